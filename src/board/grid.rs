//! The 3×3 bitboard.

use std::fmt::{self, Write};

use crate::error::Error;

/// The colour of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    /// Written `B`; a set bit.
    Black,
    /// Written `W`; a clear bit.
    White,
}

impl Color {
    pub(crate) const fn letter(self) -> char {
        match self {
            Self::Black => 'B',
            Self::White => 'W',
        }
    }
}

/// Writes `B` or `W`.
impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char(self.letter())
    }
}

/// A 3×3 grid of black and white cells, held as a 9-bit mask.
///
/// The cell in row `r` and column `c` is bit `3r + c`, and black is 1.
///
/// ```
/// use gridscan::{Color, Grid};
///
/// let grid = Grid::from_rows(&[
///     ['B', 'W', 'B'],
///     ['B', 'W', 'W'],
///     ['B', 'W', 'B'],
/// ])?;
/// assert_eq!(grid, "BWB/BWW/BWB".parse()?);
/// assert_eq!(grid.mask(), 333);
/// assert_eq!(grid.rows()[1][2], Color::White);
/// assert_eq!(grid.to_string(), "BWBBWWBWB");
/// # Ok::<(), gridscan::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Grid(u16);

impl Grid {
    /// How many different grids there are.
    pub(crate) const COUNT: usize = 512;

    /// The grid with this mask, or `None` above 511.
    pub const fn from_mask(mask: u16) -> Option<Self> {
        if (mask as usize) < Self::COUNT { Some(Self(mask)) } else { None }
    }

    /// The grid in the low nine bits.
    pub(crate) const fn from_low_bits(bits: u16) -> Self {
        Self(bits % Self::COUNT as u16)
    }

    /// All 512 grids, in mask order.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..Self::COUNT as u16).map(Self)
    }

    /// The mask, from 0 to 511.
    pub const fn mask(self) -> u16 {
        self.0
    }

    /// The nine letters in reading order.
    pub(crate) fn letters(self) -> [u8; 9] {
        std::array::from_fn(|bit| if self.0 >> bit & 1 == 1 { b'B' } else { b'W' })
    }

    fn from_cells(is_black: &[bool]) -> Self {
        Self(is_black.iter().rfold(0, |mask, &cell| mask << 1 | u16::from(cell)))
    }

    /// The cells, indexed by row and then by column.
    pub fn rows(self) -> [[Color; 3]; 3] {
        let color = |bit: u16| if self.0 >> bit & 1 == 1 { Color::Black } else { Color::White };
        [0, 3, 6].map(|first| [color(first), color(first + 1), color(first + 2)])
    }
}

/// The grid with this mask, which is at most 511.
impl TryFrom<u16> for Grid {
    type Error = Error;

    fn try_from(mask: u16) -> Result<Self, Error> {
        Self::from_mask(mask)
            .ok_or_else(|| Error::invalid(format!("found the mask {mask}, expected 0 to 511")))
    }
}

/// From nine cells in reading order. Black is true.
impl From<[bool; 9]> for Grid {
    fn from(is_black: [bool; 9]) -> Self {
        Self::from_cells(&is_black)
    }
}

/// From three rows. Black is true.
impl From<[[bool; 3]; 3]> for Grid {
    fn from(is_black: [[bool; 3]; 3]) -> Self {
        Self::from_cells(is_black.as_flattened())
    }
}

/// From three rows, as [`Grid::rows`] gives them.
impl From<[[Color; 3]; 3]> for Grid {
    fn from(rows: [[Color; 3]; 3]) -> Self {
        rows.map(|row| row.map(|color| color == Color::Black)).into()
    }
}

/// Gives `B` or `W`, so that [`Grid::rows`] can go wherever rows of letters can.
impl From<Color> for char {
    fn from(color: Color) -> Self {
        color.letter()
    }
}

/// Writes the nine letters in reading order.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().as_flattened().iter().try_for_each(|cell| cell.fmt(f))
    }
}

/// Draws the board: on one line, or with `{:#?}` on three.
impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows().map(|[a, b, c]| format!("{a}{b}{c}"));
        f.write_str(&rows.join(if f.alternate() { "\n" } else { "/" }))
    }
}
