//! Which columns of a table hold the grid.

use std::ops::Range;

use super::row::Field;
use crate::error::Parsed;
use crate::source::View;
use crate::text::{self, Cells, spelling};

/// Neighbouring columns that make a grid: one of grids, three of rows, or nine of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Columns {
    pub first: usize,
    pub count: usize,
}

impl Columns {
    pub fn range(self) -> Range<usize> {
        self.first..self.first + self.count
    }

    /// The grid in `fields`, which start with the first of these columns.
    #[inline]
    pub fn mask(self, fields: &[Field], view: View<'_>, cells: &Cells) -> Parsed<u16> {
        let width = 9 / self.count;
        let mut mask = 0;
        for (index, field) in fields[..self.count].iter().enumerate() {
            mask |= field.parse(view, |text| part(text, cells, width))? << (index * width);
        }
        Ok(mask)
    }
}

/// A grid, a row or a cell.
#[inline]
fn part(text: &[u8], cells: &Cells, width: usize) -> Parsed<u16> {
    if width == 9 { spelling::any(text, cells) } else { spelling::plain(text, cells, width) }
}

/// What a field holds. Digits and letters differ, so that an index or a label of 0s and 1s does
/// not join the cells beside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kind {
    /// How many such columns make a grid.
    pub count: usize,
    pub digits: bool,
}

impl Kind {
    /// Too few digits for a grid, as when a spreadsheet has dropped the leading zeros.
    const SHORTENED: Self = Self { count: 0, digits: true };

    pub fn of(text: &[u8], cells: &Cells) -> Option<Self> {
        let count = match cells.count_in(text) {
            1 => 9,
            3 => 3,
            9.. => 1,
            len @ 2.. if len == text.len() && text.iter().all(u8::is_ascii_digit) => {
                return Some(Self::SHORTENED);
            }
            _ => return None,
        };
        let digits = count > 1 && text::trimmed(text).first().is_some_and(u8::is_ascii_digit);
        part(text, cells, 9 / count).is_ok().then_some(Self { count, digits })
    }
}

/// The kinds of the fields of the first rows.
pub(super) struct Sample(pub Vec<Vec<Option<Kind>>>);

impl Sample {
    /// The kind that a column has in at least `rows` rows.
    fn kind(&self, column: usize, rows: usize) -> Option<Kind> {
        let kinds = || {
            self.0
                .iter()
                .filter_map(|row| *row.get(column)?)
                .filter(|&kind| kind != Kind::SHORTENED)
        };
        kinds().find(|&kind| kinds().filter(|&other| other == kind).count() >= rows)
    }

    /// The kind that a column has in half the rows or more.
    pub fn usual_kind(&self, column: usize) -> Option<Kind> {
        self.kind(column, self.0.len().div_ceil(2))
    }

    /// All that could be the grid, leaving out the `excluded` columns. Half the rows are enough,
    /// so that a damaged row gets its own error and cannot hide a rival column.
    pub fn candidates(&self, width: usize, excluded: impl Fn(usize) -> bool) -> Vec<Columns> {
        let mut found = Vec::new();
        for rows in [self.0.len(), self.0.len().div_ceil(2)] {
            let kinds: Vec<_> = (0..width)
                .map(|column| {
                    self.kind(column, rows).filter(|kind| kind.count == 1 || !excluded(column))
                })
                .collect();
            let mut first = 0;
            for run in kinds.chunk_by(|a, b| a == b) {
                if let Some(Kind { count, .. }) = run[0]
                    && run.len() % count == 0
                {
                    found.extend(
                        (first..first + run.len())
                            .step_by(count)
                            .map(|first| Columns { first, count }),
                    );
                }
                first += run.len();
            }
        }
        if found.is_empty() && self.0.len() > 1 {
            // Reading such a column gives the error that explains it.
            let kinds =
                |column: usize| self.0.iter().map(move |row| row.get(column).copied().flatten());
            let lost_zeros = |&column: &usize| {
                kinds(column).all(|kind| kind.is_some_and(|kind| kind.digits || kind.count == 1))
                    && kinds(column).any(|kind| kind == Some(Kind::SHORTENED))
            };
            found.extend((0..width).filter(lost_zeros).map(|first| Columns { first, count: 1 }));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
