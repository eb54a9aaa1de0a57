//! Recognising a table: its separator, its header, and the columns of the grid and the answer.

use super::Csv;
use super::columns::{Columns, Kind, Sample};
use super::row::Separator;
use crate::batch::TableHeader;
use crate::error::{Hint, ParseError, Parsed, quoted};
use crate::format::Options;
use crate::source::View;
use crate::text::{self, Filler, Line, spelling, titles};

const ROWS_SAMPLED: usize = 100;
/// Fewer rows decide if they take this many bytes.
const BYTES_SAMPLED: usize = 1 << 20;
/// This bounds the memory of the sample.
const MAX_COLUMNS: usize = 1 << 14;
/// The rarest first: a comma also occurs in numbers and in grids.
const SEPARATORS: [Separator; 4] =
    [Separator(Some(b'\t')), Separator(Some(b';')), Separator(Some(b',')), Separator(None)];

pub(in crate::format) struct Recognized {
    pub parser: Csv,
    pub header: TableHeader,
    /// Where the first row of grids starts.
    pub start: usize,
}

/// The first row of a table, which may be its header.
struct FirstRow<'a> {
    view: View<'a>,
    options: &'a Options,
    separator: Separator,
    line: Line,
    names: Vec<Vec<u8>>,
}

/// The table that starts with the line at `at`, if one does.
pub(in crate::format) fn recognize(
    view: View<'_>,
    at: usize,
    options: &Options,
) -> Parsed<Option<Recognized>> {
    let mut readings = Vec::new();
    for separator in SEPARATORS {
        if let Some((line, names)) = split(view, at, separator)?
            && (names.len() > 1) == separator.0.is_some()
        {
            readings.push(FirstRow { view, options, separator, line, names });
        }
    }
    for row in &readings {
        if let Some(table) = row.by_name()? {
            return Ok(Some(table));
        }
    }
    for row in &readings {
        if let Some(table) = row.by_content()? {
            return Ok(Some(table));
        }
    }
    Ok(None)
}

/// The row at `at` with the text of its fields, unless its quotes are broken.
fn split(view: View<'_>, at: usize, separator: Separator) -> Parsed<Option<(Line, Vec<Vec<u8>>)>> {
    let mut fields = Vec::new();
    let row = separator.split(view, at, |field| {
        if fields.len() <= MAX_COLUMNS {
            fields.push(text::trimmed(&field.text(view)).to_vec());
        }
    });
    match row {
        Ok(line) if fields.len() <= MAX_COLUMNS => Ok(Some((line, fields))),
        Ok(_) => Err(ParseError::bad(
            at,
            format!("found more than {MAX_COLUMNS} columns, which is the limit"),
        )),
        Err(ParseError::Incomplete) => Err(ParseError::Incomplete),
        Err(ParseError::Bad(_)) => Ok(None),
    }
}

impl FirstRow<'_> {
    /// The table, if this row names the grid's column.
    fn by_name(&self) -> Parsed<Option<Recognized>> {
        let field = self.options.field();
        let mut named =
            (0..self.names.len()).filter(|&column| text::same_name(&self.names[column], field));
        let Some(first) = named.next() else { return Ok(None) };
        if named.next().is_some() {
            return Err(self
                .bad(format!("found two columns named `{field}`, expected one"))
                .hinting(Hint::CHOOSE_COLUMN_BY_NUMBER));
        }
        if self.names.iter().any(|name| spelling::any(name, &self.options.cells).is_ok()) {
            return Ok(None);
        }
        let (sample, second) = self.sample()?;
        // The lone word is a title if rows, or a JSON document, follow it.
        if let (None, [below]) = (self.separator.0, &second[..]) {
            let kind = Kind::of(below, &self.options.cells);
            if kind.map_or(matches!(below[..], [b'[' | b'{', ..]), |kind| {
                kind.count == 3 && !kind.digits
            }) {
                return Ok(None);
            }
        }
        self.table(self.starting_at(first, &sample), true).map(Some)
    }

    /// The grid whose first column the user has chosen.
    fn starting_at(&self, first: usize, sample: &Sample) -> Columns {
        let kind = sample.usual_kind(first);
        let run =
            |count: &usize| (first..first + count).all(|column| sample.usual_kind(column) == kind);
        Columns { first, count: kind.map(|kind| kind.count).filter(run).unwrap_or(1) }
    }

    /// The table, if the rows from here on hold a grid each.
    fn by_content(&self) -> Parsed<Option<Recognized>> {
        let cells = &self.options.cells;
        let (mut sample, second) = self.sample()?;
        let own: Vec<_> = self.names.iter().map(|name| Kind::of(name, cells)).collect();
        let is_grid = |kinds: &[Option<Kind>]| {
            !Sample(vec![kinds.to_vec()]).candidates(kinds.len(), |_| false).is_empty()
        };
        let is_record = is_grid(&own);
        if is_record {
            sample.0.insert(0, own);
        } else if self.separator.0.is_none()
            || sample.0.iter().filter(|row| row.len() == own.len()).count() * 2 < sample.0.len()
        {
            return Ok(None);
        }
        let is_other = |column: usize| {
            let name = &self.names[column];
            text::answer_rank(name, self.options.expected.as_deref()).is_some()
                || ["", "id", "index"].iter().any(|other| text::same_name(name, other))
        };
        let candidates =
            sample.candidates(self.names.len(), |column| !is_record && is_other(column));
        let Some(&likely) = candidates.first() else { return Ok(None) };
        let has_header =
            !is_record && !self.is_damaged_record(&self.names, likely, &sample, &second);
        // A spreadsheet pads a title with empty fields.
        if has_header && self.names[likely.range()].iter().all(Vec::is_empty) {
            return Ok(None);
        }
        // Of two rows of names, the first is a title.
        if has_header
            && !is_grid(&sample.0[0])
            && second.len() == self.names.len()
            && !self.is_damaged_record(&second, likely, &sample, &[])
        {
            return Ok(None);
        }
        let list = || {
            let name = |columns: &Columns| {
                if has_header {
                    quoted(&self.names[columns.first])
                } else {
                    format!("column {}", columns.first + 1)
                }
            };
            candidates.iter().take(6).map(name).collect::<Vec<_>>().join(" and ")
        };
        let grid = match (&self.options.field, self.numbered(self.options.field.as_deref())) {
            (_, Some(first)) => self.starting_at(first, &sample),
            (Some(field), None) if !text::same_name(field.as_bytes(), Options::DEFAULT_FIELD) => {
                return Err(self
                    .bad(format!("found grids in {}, expected a column named `{field}`", list()))
                    .hinting(Hint::CHECK_FIELD));
            }
            _ if candidates.len() == 1 => likely,
            _ => {
                return Err(self
                    .bad(format!("found grids in {}, expected one such column", list()))
                    .hinting(Hint::CHOOSE_COLUMN));
            }
        };
        self.table(grid, has_header).map(Some)
    }

    /// Whether a row without a sound grid is a record all the same, and so no header. `next` is
    /// the row after it.
    fn is_damaged_record(
        &self,
        row: &[Vec<u8>],
        grid: Columns,
        sample: &Sample,
        next: &[Vec<u8>],
    ) -> bool {
        let cells = &self.options.cells;
        // pandas numbers columns that have no name.
        let numbered = row.strip_prefix(&[Vec::new()]).unwrap_or(row);
        let counts_up = numbered
            .iter()
            .enumerate()
            .all(|(number, name)| *name == number.to_string().as_bytes());
        let in_digits = next.get(grid.first).is_some_and(|text| text::is_number(text));
        if counts_up && (grid.count > 1 || !in_digits) {
            return false;
        }
        let fields = &row[grid.range()];
        let sound = fields
            .iter()
            .filter_map(|field| Kind::of(field, cells))
            .filter(|&kind| Some(kind) == sample.usual_kind(grid.first))
            .count();
        let text = fields.concat();
        let has_number = |column: usize| {
            text::is_number(&row[column])
                && next.get(column).is_some_and(|below| text::is_number(below))
        };
        sound * 2 > grid.count
            || (text.len() >= 3 || text::is_number(&text)) && titles::is_like_grid(&text, cells)
            || grid.count == 1 && (0..row.len()).any(has_number)
    }

    /// The kinds in the rows after this one, and the text of the first of them.
    fn sample(&self) -> Parsed<(Sample, Vec<Vec<u8>>)> {
        let (mut rows, mut second, mut at) = (Vec::new(), None, self.line.next);
        while rows.len() < ROWS_SAMPLED
            && at - self.line.next < BYTES_SAMPLED
            && self.view.get(at)?.is_some()
        {
            if let Some(filler) = Filler::at(self.view, at, &self.options.cells)? {
                at = filler.line.next;
                continue;
            }
            let Some((line, fields)) = split(self.view, at, self.separator)? else { break };
            rows.push(fields.iter().map(|field| Kind::of(field, &self.options.cells)).collect());
            second.get_or_insert(fields);
            at = line.next;
        }
        Ok((Sample(rows), second.unwrap_or_default()))
    }

    /// The column that a number from 1 stands for.
    fn numbered(&self, choice: Option<&str>) -> Option<usize> {
        choice?.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < self.names.len())
    }

    fn table(&self, grid: Columns, has_header: bool) -> Parsed<Recognized> {
        let expected = self.options.expected.as_deref();
        let ranks = self
            .names
            .iter()
            .enumerate()
            .filter_map(|(column, name)| Some((text::answer_rank(name, expected)?, column)));
        let answer = ranks
            .min()
            .map(|(_, column)| column)
            .filter(|_| has_header)
            .or(self.numbered(expected));
        if let (Some(name), None) = (expected, answer) {
            return Err(self
                .bad(format!("found no column named `{name}`, expected the answers there"))
                .hinting(Hint::CHECK_EXPECTED));
        }
        let Self { separator, line, .. } = *self;
        let start = if has_header { line.next } else { line.start };
        let header = TableHeader {
            line: self.view.bytes[line.start..start].to_vec(),
            names: if has_header { self.names.clone() } else { vec![Vec::new(); self.names.len()] },
            separator: separator.0,
        };
        let cells = self.options.cells.clone();
        Ok(Recognized {
            parser: Csv { cells, separator, width: self.names.len(), grid, answer, has_header },
            header,
            start,
        })
    }

    fn bad(&self, message: String) -> ParseError {
        ParseError::bad(self.line.start, message)
    }
}
