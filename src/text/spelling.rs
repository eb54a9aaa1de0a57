//! How a grid, or a part of one, is spelled on one line: as plain cells, or in brackets.

use std::str::FromStr;

use super::Cells;
pub(crate) use super::bracketed::{any, row, three_rows};
use super::plain::row_or_cell;
pub(crate) use super::plain::{if_plain, is_boolean, plain};
use crate::board::Grid;
use crate::error::{Error, Excerpt, ParseError, Parsed};

/// Parses a grid, a row or a cell, by the number of cells `wanted`. `in_booleans` says whether the
/// grid's first cell was a boolean, since then all must be.
#[inline]
pub(crate) fn part(text: &[u8], cells: &Cells, wanted: usize, in_booleans: bool) -> Parsed<u16> {
    match wanted {
        9 => any(text, cells),
        3 => row(text, cells),
        _ => row_or_cell(text, cells, wanted, in_booleans),
    }
}

/// Parses the grid of a line: plain cells, or three rows in brackets.
pub(crate) fn line(text: &[u8], cells: &Cells) -> Parsed<u16> {
    three_rows(text, cells).unwrap_or_else(|| plain(text, cells, 9))
}

impl Cells {
    /// Reads a grid in any one-line spelling, with these cells.
    ///
    /// # Errors
    ///
    /// If the text is anything but one 3×3 grid.
    pub fn parse_grid(&self, text: &str) -> Result<Grid, Error> {
        any(text.as_bytes(), self).map(Grid::from_low_bits).map_err(|stop| match stop {
            ParseError::Bad(mut error) => {
                error.excerpt = Some(Excerpt::new(text.as_bytes(), error.at));
                error.into_error(None)
            }
            ParseError::Incomplete => Error::invalid("found the end of the text, expected a grid"),
        })
    }
}

impl Grid {
    /// The grid with these three rows of three cells, each a `char` or a byte.
    ///
    /// # Errors
    ///
    /// If the shape is not 3×3, or a cell is not one of `BWbw10`.
    pub fn from_rows<C: Copy + Into<char>>(rows: &[impl AsRef<[C]>]) -> Result<Self, Error> {
        if rows.len() != 3 || rows.iter().any(|row| row.as_ref().len() != 3) {
            return Err(Error::invalid("found another shape, expected 3×3 cells"));
        }
        let cells = rows.iter().flat_map(AsRef::as_ref).map(|&cell| cell.into());
        cells.collect::<String>().parse()
    }
}

/// Reads any one-line spelling, such as `BWBBWWBWB`, `bwb/bww/bwb` or a JSON grid.
impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Cells::default().parse_grid(text)
    }
}
