//! Finds the columns of a table that could hold the grid, from a sample of their values.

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

    /// How many cells each of the columns holds.
    pub fn cells_each(self) -> usize {
        9 / self.count
    }
}

/// What a field holds. Cells in digits and cells in letters are different kinds, so that an index
/// or an answer is not taken for part of the grid beside it.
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
            4.. if text::closer_of(text[0]).is_some() && is(3) => Self::Row { digits },
            count if (count >= 9 || text.len() > 40) && is(9) => Self::Grid,
            count @ 2..9 if count == text.len() && text.iter().all(u8::is_ascii_digit) => {
                Self::Shortened
            }
            _ => Self::Other,
        }
    }

    /// How many columns of this kind make a grid, if any number does.
    fn columns(self) -> Option<usize> {
        match self {
            Self::Grid => Some(1),
            Self::Row { .. } => Some(3),
            Self::Cell { .. } | Self::Decimal | Self::Boolean => Some(9),
            Self::Shortened | Self::Null | Self::Other => None,
        }
    }

    /// Adjusts the kind to whether cells may be spelled as words, such as `1.0` or `true`. If they
    /// may, `1.0` is the same kind as `1`, since neighbouring columns can mix the two.
    fn with_words(self, words: bool) -> Self {
        match self {
            Self::Decimal if words => Self::Cell { digits: true },
            Self::Decimal | Self::Boolean if !words => Self::Other,
            _ => self,
        }
    }
}

/// The kind of each field in the first rows of a table, row by row.
#[derive(Clone, Default)]
pub(crate) struct Sample(pub Vec<Vec<Kind>>);

/// Collects a [`Sample`] from the first rows of a table.
///
/// A table may start with many rows whose grid is null. If the first hundred rows show no grid, and
/// some column is null in all of them, the sample starts again at the next row that has a value in
/// such a column.
#[derive(Default)]
pub(crate) struct Sampler {
    sample: Sample,
    /// The columns that were null in a whole sample. Rows are skipped until one of them has a
    /// value.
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

    /// The kind that at least `share` of a column's non-null values have, if it is part of a grid.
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

    /// Counts the fields of `row`, within `columns`, that have the usual kind of the first of those
    /// columns.
    pub fn usual_fields(&self, columns: Columns, row: &[Kind]) -> usize {
        let usual = self.kind(columns.first, Share::Half, true);
        row.iter()
            .skip(columns.first)
            .take(columns.count)
            .filter(|kind| Some(kind.with_words(true)) == usual)
            .count()
    }

    /// Returns the columns of a grid that starts at `first`: three or nine if the sample shows rows
    /// or cells there, and otherwise one.
    pub fn starting_at(&self, first: usize, width: usize) -> Columns {
        let usual = |column| self.kind(column, Share::Half, true);
        let kind = usual(first);
        let is_run = |count: &usize| {
            first + count <= width && (first..first + count).all(|column| usual(column) == kind)
        };
        Columns { first, count: kind.and_then(Kind::columns).filter(is_run).unwrap_or(1) }
    }

    /// Returns every set of columns that could be the grid, apart from the `excluded` ones.
    ///
    /// A column qualifies if half of its values do, so that a damaged row gets its own error and
    /// cannot hide a second candidate. Cells spelled as words count only if nothing else qualifies,
    /// since scores and flags look the same.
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
            // A column that lost its leading zeros is chosen, so that reading it gives the error
            // that explains this.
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
