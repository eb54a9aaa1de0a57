//! Which columns of a table could hold the grid, by what they hold.

use std::ops::Range;

use crate::text::{self, Cells, spelling, titles};

/// Neighbouring columns that make a grid: one of grids, three of rows, or nine of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Columns {
    pub first: usize,
    pub count: usize,
}

impl Columns {
    pub fn range(self) -> Range<usize> {
        self.first..self.first + self.count
    }

    /// How many cells each of them holds.
    pub fn cells_each(self) -> usize {
        9 / self.count
    }
}

/// What a field holds. Cells that are written differently are of different kinds, so that an index
/// or an answer does not join the cells beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Grid,
    Row {
        digits: bool,
    },
    Cell {
        digits: bool,
    },
    /// A cell such as `1.0`.
    Decimal,
    Boolean,
    /// Too few digits for a grid, as when a spreadsheet has dropped the leading zeros.
    Shortened,
    Null,
    Other,
}

impl Kind {
    pub fn of(text: &[u8], cells: &Cells) -> Self {
        let text = text::trimmed(text);
        let digits = text.first().is_some_and(u8::is_ascii_digit);
        let is = |wanted| spelling::part(text, cells, wanted, false).is_ok();
        match cells.count_in(text) {
            _ if titles::is_null(text) => Self::Null,
            _ if cells.boolean(text).is_some() => Self::Boolean,
            _ if text.len() > 1 && cells.number(text).is_some() => Self::Decimal,
            1 if is(1) => Self::Cell { digits },
            3 if is(3) => Self::Row { digits },
            count if (count >= 9 || text.len() > 40) && is(9) => Self::Grid,
            count @ 2..9 if count == text.len() && text.iter().all(u8::is_ascii_digit) => {
                Self::Shortened
            }
            _ => Self::Other,
        }
    }

    /// How many such columns make a grid.
    fn columns(self) -> Option<usize> {
        match self {
            Self::Grid => Some(1),
            Self::Row { .. } => Some(3),
            Self::Cell { .. } | Self::Decimal | Self::Boolean => Some(9),
            Self::Shortened | Self::Null | Self::Other => None,
        }
    }

    /// As it counts when cells may be words: one column of numbers may have `1`, and the next `1.0`.
    fn with_words(self, words: bool) -> Self {
        match self {
            Self::Decimal if words => Self::Cell { digits: true },
            Self::Decimal | Self::Boolean if !words => Self::Other,
            _ => self,
        }
    }
}

/// The kinds of the fields of the first rows.
#[derive(Clone, Default)]
pub(crate) struct Sample(pub Vec<Vec<Kind>>);

/// Samples the first rows that can show which columns hold the grid.
///
/// If the first hundred show none, and some column is null in all of them, the sample starts again
/// at the next row that has a value in such a column.
#[derive(Default)]
pub(crate) struct Sampler {
    sample: Sample,
    /// The columns in which a value is being waited for.
    all_null: Vec<usize>,
}

impl Sampler {
    pub const ROWS: usize = 100;

    /// Adds a row, and returns whether more are wanted.
    pub fn add(&mut self, row: Vec<Kind>) -> bool {
        if !self.all_null.is_empty() {
            if self
                .all_null
                .iter()
                .all(|&column| row.get(column).is_none_or(|&kind| kind == Kind::Null))
            {
                return true;
            }
            *self = Self::default();
        }
        let width = row.len();
        self.sample.0.push(row);
        if self.sample.0.len() < Self::ROWS {
            return true;
        }
        let is_null = |&column: &usize| self.sample.column(column).all(|kind| kind == Kind::Null);
        self.all_null = (0..width).filter(is_null).collect();
        !self.all_null.is_empty() && self.sample.candidates(width, |_| false).is_empty()
    }

    pub fn finish(self) -> Sample {
        self.sample
    }
}

/// How many of a column's values must be alike.
#[derive(Clone, Copy)]
enum Share {
    All,
    Half,
}

impl Sample {
    fn column(&self, column: usize) -> impl Iterator<Item = Kind> + Clone {
        self.0.iter().map(move |row| row.get(column).copied().unwrap_or(Kind::Other))
    }

    /// The kind of part of a grid that so many of a column's values are. Nulls do not count.
    fn kind(&self, column: usize, share: Share, words: bool) -> Option<Kind> {
        let kinds = self
            .column(column)
            .filter(|&kind| kind != Kind::Null)
            .map(|kind| kind.with_words(words));
        let enough = match share {
            Share::All => kinds.clone().count(),
            Share::Half => kinds.clone().count().div_ceil(2),
        };
        let is_common = |kind: &Kind| kinds.clone().filter(|other| other == kind).count() >= enough;
        kinds.clone().filter(|kind| kind.columns().is_some()).find(is_common)
    }

    /// How many fields of a row are of the kind that the first of these columns mostly has.
    pub fn usual_fields(&self, columns: Columns, row: &[Kind]) -> usize {
        let usual = self.kind(columns.first, Share::Half, true);
        row.iter()
            .skip(columns.first)
            .take(columns.count)
            .filter(|kind| Some(kind.with_words(true)) == usual)
            .count()
    }

    /// The grid whose first column the user has chosen.
    pub fn starting_at(&self, first: usize, width: usize) -> Columns {
        let usual = |column| self.kind(column, Share::Half, true);
        let kind = usual(first);
        let is_run = |count: &usize| {
            first + count <= width && (first..first + count).all(|column| usual(column) == kind)
        };
        Columns { first, count: kind.and_then(Kind::columns).filter(is_run).unwrap_or(1) }
    }

    /// All that could be the grid, leaving out the `excluded` columns. Half the rows are enough,
    /// so that a damaged row gets its own error and cannot hide a rival column. Cells that are
    /// words count only where there are no others, since scores and flags look the same.
    pub fn candidates(&self, width: usize, excluded: impl Fn(usize) -> bool) -> Vec<Columns> {
        let runs = |words| {
            [Share::All, Share::Half]
                .map(|share| self.runs(width, share, words, &excluded))
                .concat()
        };
        let mut found = runs(false);
        if found.is_empty() {
            found = runs(true);
        }
        if found.is_empty() && self.0.len() > 1 {
            // Reading such a column gives the error that explains it.
            let shortened = (0..width).filter(|&column| self.has_lost_zeros(column));
            found.extend(shortened.map(|first| Columns { first, count: 1 }));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn runs(
        &self,
        width: usize,
        share: Share,
        words: bool,
        excluded: impl Fn(usize) -> bool,
    ) -> Vec<Columns> {
        let kind = |column| {
            self.kind(column, share, words).filter(|&kind| kind == Kind::Grid || !excluded(column))
        };
        let kinds: Vec<_> = (0..width).map(kind).collect();
        let mut found = Vec::new();
        let mut first = 0;
        for run in kinds.chunk_by(|a, b| a == b) {
            if let Some(count) = run[0].and_then(Kind::columns)
                && run.len().is_multiple_of(count)
            {
                found.extend(
                    (first..first + run.len()).step_by(count).map(|first| Columns { first, count }),
                );
            }
            first += run.len();
        }
        found
    }

    fn has_lost_zeros(&self, column: usize) -> bool {
        let in_digits = |kind| {
            matches!(
                kind,
                Kind::Grid
                    | Kind::Shortened
                    | Kind::Row { digits: true }
                    | Kind::Cell { digits: true }
            )
        };
        self.column(column).all(in_digits)
            && self.column(column).any(|kind| kind == Kind::Shortened)
    }
}
