//! Deciding whether the first row of a table is its header, a record, or no part of it.

use crate::column::{Columns, Kind, Sample, Sampler};
use crate::error::{ParseError, Parsed};
use crate::simd::Separator;
use crate::source::View;
use crate::text::{self, Cells, Filler, Line, titles};

/// The sample ends after this many bytes, even if it has fewer than [`Sampler::ROWS`] rows.
const BYTES_SAMPLED: usize = 1 << 20;
/// How many bytes of null rows are skipped in search of a sample.
const BYTES_SEARCHED: usize = 8 << 20;
/// The most columns that a text table may have. It bounds the memory of the sample.
const MAX_COLUMNS: usize = 1 << 14;

/// A row that has been split at one candidate separator.
#[derive(Clone)]
pub(super) struct SplitRow {
    pub line: Line,
    pub fields: Vec<Vec<u8>>,
    /// Where the last field ends.
    pub end: usize,
}

impl SplitRow {
    /// Splits the row at offset `at`. Returns `None` if its quotes are broken.
    pub fn at(view: View<'_>, at: usize, separator: Separator) -> Parsed<Option<Self>> {
        let mut fields = Vec::new();
        let mut end = at;
        let line = separator.split(view, at, |field| {
            end = field.end;
            if fields.len() <= MAX_COLUMNS {
                fields.push(text::trimmed(&field.text(view)).to_vec());
            }
        });
        match line {
            Ok(line) if fields.len() <= MAX_COLUMNS => Ok(Some(Self { line, fields, end })),
            // A long line of prose is no table.
            Ok(_) if separator == Separator::Spaces => Ok(None),
            Ok(_) => Err(ParseError::bad(
                at,
                format!("found more than {MAX_COLUMNS} columns, which is the limit"),
            )),
            Err(ParseError::Incomplete) => Err(ParseError::Incomplete),
            Err(ParseError::Bad(_)) => Ok(None),
        }
    }

    pub fn kinds(&self, cells: &Cells) -> Vec<Kind> {
        self.fields.iter().map(|field| Kind::of(field, cells)).collect()
    }
}

/// A sample of the rows below a table's first row.
pub(super) struct Below {
    pub rows: Vec<SplitRow>,
    pub sample: Sample,
}

impl Below {
    /// Samples at most `wanted` rows, or by default as many as the [`Sampler`] asks for.
    pub fn new(
        view: View<'_>,
        first: &SplitRow,
        separator: Separator,
        cells: &Cells,
        wanted: Option<usize>,
    ) -> Parsed<Self> {
        let mut rows = Vec::new();
        let mut at = first.line.next;
        let mut sampler = Sampler::default();
        let mut wants_more = true;
        while wants_more && view.get(at)?.is_some() {
            let limit = if rows.len() < Sampler::ROWS { BYTES_SAMPLED } else { BYTES_SEARCHED };
            if at - first.line.next >= limit {
                break;
            }
            let filler = Filler::at(view, at, cells)?;
            if let Some(Filler { line, comment }) = filler
                && (comment.is_none() || !titles::holds_grid(line.text(view), cells))
            {
                at = line.next;
                continue;
            }
            let Some(row) = SplitRow::at(view, at, separator)? else { break };
            at = row.line.next;
            let text = row.line.text(view);
            let is_comment = filler.is_some() && row.fields.len() != first.fields.len();
            let is_drawing = separator.is_drawn()
                && (titles::is_rule(text, cells) || titles::is_footer(text, cells));
            if !is_comment && !is_drawing {
                wants_more = sampler.add(row.kinds(cells)) && wanted != Some(rows.len() + 1);
                if rows.len() < Sampler::ROWS {
                    rows.push(row);
                }
            }
        }
        Ok(Self { rows, sample: sampler.finish() })
    }

    /// Counts the rows that have `width` fields.
    pub fn with_width(&self, width: usize) -> usize {
        self.rows.iter().filter(|row| row.fields.len() == width).count()
    }
}

/// What a first row without a valid grid can be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowRole {
    Header,
    /// A record whose grid is damaged or missing.
    Record,
    Title,
}

/// Decides the [`RowRole`] of a first row, by comparing it with the rows below.
pub(super) struct HeaderRules<'a> {
    pub grid: Columns,
    pub below: &'a Below,
    pub cells: &'a Cells,
}

impl HeaderRules<'_> {
    pub fn role(&self, first: &SplitRow) -> RowRole {
        let next = self.below.rows.first();
        if self.is_damaged(first, next) {
            return RowRole::Record;
        }
        if self.header_follows(first) {
            return RowRole::Title;
        }
        match self.has_null(first) {
            true if is_padded_title(first) => RowRole::Title,
            true => RowRole::Record,
            false => RowRole::Header,
        }
    }

    /// Whether another row of names follows, which makes `first` a title.
    fn header_follows(&self, first: &SplitRow) -> bool {
        let has_shape = |row: &&SplitRow| row.fields.len() == first.fields.len();
        // Padded titles may stand between.
        let mut rows = self
            .below
            .rows
            .iter()
            .take_while(has_shape)
            .skip_while(|row| self.has_null(first) && self.has_null(row));
        rows.next().is_some_and(|row| {
            !self.has_null(row) && !self.is_damaged(row, None) && !self.is_sound(row)
        })
    }

    fn is_sound(&self, row: &SplitRow) -> bool {
        !Sample(vec![row.kinds(self.cells)]).candidates(row.fields.len(), |_| false).is_empty()
    }

    fn has_null(&self, row: &SplitRow) -> bool {
        row.fields[self.grid.range()].iter().all(|field| titles::is_null(field))
    }

    /// Whether a row is a record with a damaged grid. It is if the grid's columns hold most of a
    /// grid, or if it has a number where the `next` row has one too.
    fn is_damaged(&self, row: &SplitRow, next: Option<&SplitRow>) -> bool {
        let below = |column: usize| next.and_then(|next| next.fields.get(column));
        let is_number_below = |column| below(column).is_some_and(|field| text::is_number(field));
        if counts_up(row) && (self.grid.count > 1 || !is_number_below(self.grid.first)) {
            return false;
        }
        let place = row.fields[self.grid.range()].concat();
        let is_mostly_sound =
            2 * self.below.sample.usual_fields(self.grid, &row.kinds(self.cells)) > self.grid.count;
        let is_near = (place.len() >= 3 || text::is_number(&place))
            && titles::is_like_grid(&place, self.cells);
        let has_number =
            |column: usize| text::is_number(&row.fields[column]) && is_number_below(column);
        is_mostly_sound || is_near || self.grid.count == 1 && (0..row.fields.len()).any(has_number)
    }
}

/// Whether the row is `0, 1, 2, …`, the header that pandas writes for unnamed columns.
fn counts_up(row: &SplitRow) -> bool {
    let numbered = row.fields.strip_prefix(&[Vec::new()]).unwrap_or(&row.fields);
    numbered.iter().enumerate().all(|(number, name)| *name == number.to_string().as_bytes())
}

/// Whether the row is a title that a spreadsheet padded with empty fields. One empty field is not
/// enough, since that may be a missing grid.
fn is_padded_title(row: &SplitRow) -> bool {
    row.fields.len() > 2
        && !text::is_number(&row.fields[0])
        && row.fields[1..].iter().all(Vec::is_empty)
}
