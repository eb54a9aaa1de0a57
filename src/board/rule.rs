//! The question that is asked of a grid, answered with popcount.

use super::{Color, Grid};

/// The masks of the four 2×2 windows, in reading order. Each octal digit is one row of the grid,
/// with the top row in the lowest digit.
pub(crate) const WINDOWS: [u16; 4] = [0o033, 0o066, 0o330, 0o660];

/// When a grid is true: how many cells may change, and which colour the square may have.
///
/// ```
/// use gridscan::{Color, Rule};
///
/// let grid = "BWB/BWW/BWB".parse()?;
/// assert!(Rule::default().holds(grid));
/// assert!(!Rule::new(0).holds(grid));
/// assert!(!Rule::new(1).only(Color::Black).holds(grid));
/// # Ok::<(), gridscan::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    max_changes: u8,
    color: Option<Color>,
}

impl Rule {
    /// A square of either colour, after changing at most `max_changes` cells.
    pub const fn new(max_changes: u8) -> Self {
        Self { max_changes, color: None }
    }

    /// The same rule, counting only squares of this colour.
    #[must_use]
    pub const fn only(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }

    /// How many cells may change.
    pub const fn max_changes(self) -> u8 {
        self.max_changes
    }

    /// Whether a square of this colour counts.
    pub const fn allows(self, color: Color) -> bool {
        match self.color {
            Some(only) => only as u8 == color as u8,
            None => true,
        }
    }

    /// The fewest changes that give the grid a square of an allowed colour, from 0 to 4.
    #[inline]
    pub const fn changes_needed(self, grid: Grid) -> u8 {
        let (mut least_black, mut most_black, mut window) = (4, 0, 0);
        while window < WINDOWS.len() {
            let black = (grid.mask() & WINDOWS[window]).count_ones() as u8;
            least_black = if black < least_black { black } else { least_black };
            most_black = if black > most_black { black } else { most_black };
            window += 1;
        }
        let for_black = if self.allows(Color::Black) { 4 - most_black } else { 4 };
        let for_white = if self.allows(Color::White) { least_black } else { 4 };
        if for_black < for_white { for_black } else { for_white }
    }

    /// The verdict on one grid. For many, a [`Table`](crate::Table) is faster.
    #[inline]
    pub const fn holds(self, grid: Grid) -> bool {
        self.changes_needed(grid) <= self.max_changes
    }
}

/// One change, either colour.
impl Default for Rule {
    fn default() -> Self {
        Self::new(1)
    }
}
