//! Reading the rows of a table.

use super::row::RawField;
use crate::batch::{Original, Records, VerdictSlot};
use crate::column::Chosen;
use crate::error::{Finding, FindingKind, Hint, InputError, ParseError, Parsed, counted};
use crate::format::filler::{self, LeadingLines};
use crate::format::log;
use crate::simd::{Separator, Simd};
use crate::source::View;
use crate::stream::scan::TableScan;
use crate::stream::{Parser, Taken};
use crate::text::{self, Cells, Filler, Line, spelling, titles};

/// How far empty lines are followed, to see whether the table goes on after them.
const MAX_EMPTY_LEN: usize = 64 << 10;

#[derive(Clone, PartialEq)]
pub(super) struct Csv {
    pub cells: Cells,
    pub separator: Separator,
    /// How many fields each row has.
    pub width: usize,
    pub columns: Chosen,
    pub masks: bool,
    /// The names in the header, if there is one.
    pub names: Vec<Vec<u8>>,
    /// Whether a line that starts with a comment sign may be a comment.
    pub has_comments: bool,
    pub skip_invalid: bool,
    pub leading_lines: LeadingLines,
}

/// The fields of a row that matter.
#[derive(Default)]
struct Row {
    grid: [RawField; 9],
    answer: Option<RawField>,
    /// The grouping fields, each with its index among the `--by` fields.
    groups: Vec<(usize, RawField)>,
    count: usize,
    /// Where the table's last column ends.
    end: usize,
    /// The offset of the first non-empty field past the table's width. Spreadsheets add empty ones,
    /// which are harmless.
    spare: Option<usize>,
}

impl Parser for Csv {
    type State = ();
    type Memory = TableScan;

    fn step(&self, view: View<'_>, at: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        match Filler::at(view, at, &self.cells)? {
            Some(Filler { comment: None, .. }) => return self.empty_rows(view, at, out),
            Some(comment) if self.is_comment(view, comment.line) => {
                return Ok(filler::pass(comment, view, &self.cells, out));
            }
            _ => {}
        }
        let mut row = Row::default();
        let line = match self.split(view, at, &mut row) {
            Ok(line) => line,
            Err(error) => return Err(broken_quotes(error, view, at)?),
        };
        let spans_lines = || memchr::memchr2(b'\n', b'\r', line.text(view)).is_some();
        if !self.separator.always_quotes() && spans_lines() && self.joins_rows(line.text(view)) {
            return Err(self.stray_quote(view, line));
        }
        let has_shape = row.count >= self.width && row.spare.is_none();
        let mask =
            if has_shape { self.mask(&row.grid, view) } else { Err(self.misshapen(&row, line)) };
        match mask {
            Ok(mask) => out.push(mask, at..line.next),
            Err(error) => {
                if self.is_rule(view, line) {
                    return Ok(line.next);
                }
                if let Some(finding) =
                    self.leading_lines.excuse(line, view, &self.cells, out.needs)?
                {
                    out.findings.push(finding);
                    return Ok(line.next);
                }
                if self.repeats_header(view, line)? {
                    out.findings.push(filler::on_line(FindingKind::RepeatedHeader, line, view));
                    return Ok(line.next);
                }
                if (!has_shape || spans_lines())
                    && let Some(error) = escaped_quote(view, at, line.end)?
                {
                    return Err(error);
                }
                let may_be_log = self.names.is_empty() && self.separator == Separator::Spaces;
                let error = match may_be_log && log::has_one_grid(line.text(view), &self.cells) {
                    true => error.hinting(Hint::READ_AS_LOG),
                    false => error,
                };
                match error {
                    ParseError::Bad(error) if has_shape && self.skip_invalid => {
                        out.push_bad(at..line.next, *error)
                    }
                    // A stray quote has joined an unknown number of rows, so this cannot be skipped
                    // as one.
                    _ if spans_lines() && !has_shape => {
                        return Err(error.edit(|error| {
                            error.at = at;
                            error.message += "; a quote joins lines in this row";
                        }));
                    }
                    _ if spans_lines() => return Err(error),
                    _ => return Err(error.resuming_at(line.next)),
                }
            }
        }
        self.read_other_fields(&row, line, view, out)?;
        Ok(line.next)
    }

    fn scan(
        &self,
        simd: Simd,
        bytes: &[u8],
        at: usize,
        _: &(),
        scan: &mut TableScan,
        out: &mut Records,
    ) -> Taken {
        scan.take(simd, bytes, at, &self.shape(), self, out)
    }

    fn has_groups(&self) -> bool {
        self.columns.groups.iter().any(Option::is_some)
    }

    fn no_answer(&self, at: usize) -> ParseError {
        ParseError::no_answer(at, None)
    }

    fn cells(&self) -> &Cells {
        &self.cells
    }
}

impl Csv {
    #[inline]
    fn split(&self, view: View<'_>, at: usize, row: &mut Row) -> Parsed<Line> {
        let Chosen { grid, answer, ref groups } = self.columns;
        self.separator.split(view, at, |field| {
            let column = row.count;
            row.count += 1;
            if column >= self.width {
                let is_empty = text::trim(&view.bytes[field.range.clone()]).is_empty();
                if !is_empty {
                    row.spare.get_or_insert(field.range.start);
                }
                return;
            }
            row.end = field.end;
            if grid.range().contains(&column) {
                row.grid[column - grid.first] = field.clone();
            }
            if answer == Some(column) {
                row.answer = Some(field.clone());
            }
            for nth in (0..groups.len()).filter(|&nth| groups[nth] == Some(column)) {
                row.groups.push((nth, field.clone()));
            }
        })
    }

    #[inline]
    pub fn mask(&self, fields: &[RawField; 9], view: View<'_>) -> Parsed<u16> {
        let grid = self.columns.grid;
        if self.masks {
            return fields[0].parse(view, text::parse_field_mask);
        }
        let in_booleans = grid.count == 9 && spelling::is_boolean(&fields[0].text(view));
        let mut mask = 0;
        for (index, field) in fields[..grid.count].iter().enumerate() {
            let part = field.parse(view, |text| {
                spelling::part(text, &self.cells, grid.cells_each(), in_booleans)
            });
            mask |= part.map_err(ParseError::in_field)? << (index * grid.cells_each());
        }
        Ok(mask)
    }

    #[inline]
    fn read_other_fields(
        &self,
        row: &Row,
        line: Line,
        view: View<'_>,
        out: &mut Records,
    ) -> Parsed<()> {
        let index = out.len() - 1;
        if let Some(original) = out.originals.get_mut(index) {
            *original = Original::new(line.start..line.next, row.end, VerdictSlot::Value);
        }
        if out.needs.groups {
            for (nth, field) in &row.groups {
                out.group_field(*nth).set([index], &field.group(view));
            }
        }
        match &row.answer {
            Some(field) if out.needs.answers && !out.is_bad(index) => {
                out.read_answer(index, &field.text(view), field.range.start)
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn misshapen(&self, row: &Row, line: Line) -> ParseError {
        let model = if self.names.is_empty() { "other rows" } else { "header" };
        let found = counted(row.count, "field");
        let message = format!("found {found}, expected {} as in the {model}", self.width);
        ParseError::bad(row.spare.unwrap_or(line.end), message)
    }

    /// Whether a line that starts with a comment sign is a comment. It is a row instead if it has
    /// the table's width, and the grid's columns hold a grid, a damaged grid or a null.
    #[cold]
    pub fn is_comment(&self, view: View<'_>, line: Line) -> bool {
        let text = text::trimmed(line.text(view));
        if !self.has_comments {
            return text.starts_with(text::FENCE)
                && self.separator.byte().is_none_or(|byte| !text.contains(&byte));
        }
        let alone = View::whole(line.text(view));
        let mut row = Row::default();
        if self.split(alone, 0, &mut row).is_err() {
            return true;
        }
        // In a table that is separated by spaces, `# ` starts a comment and is not a field.
        let stands_apart =
            text.iter().find(|byte| !b"#/".contains(byte)).is_none_or(u8::is_ascii_whitespace);
        if row.count < self.width
            || row.spare.is_some()
            || stands_apart && self.separator == Separator::Spaces
        {
            return true;
        }
        let fields = row.grid[..self.columns.grid.count].iter();
        let place: Vec<u8> = fields.flat_map(|field| field.text(alone).into_owned()).collect();
        let is_null =
            titles::is_null(&place) && !(stands_apart && text::trimmed(&place).is_empty());
        let is_near = self.columns.grid.first > 0
            && text::trimmed(&place).len() >= 7
            && titles::is_like_grid(&place, &self.cells);
        !(self.mask(&row.grid, alone).is_ok() || is_near || is_null)
    }

    fn is_rule(&self, view: View<'_>, line: Line) -> bool {
        self.separator.is_drawn() && titles::is_rule(line.text(view), &self.cells)
    }

    /// Skips lines that hold only spaces and separators. A line that could be a row of nulls is
    /// reported, unless the table has ended.
    #[cold]
    fn empty_rows(&self, view: View<'_>, start: usize, out: &mut Records) -> Parsed<usize> {
        let mut at = start;
        let mut rows = Vec::new();
        while at - start < MAX_EMPTY_LEN && view.get(at)?.is_some() {
            let Some(Filler { line, comment: None }) = Filler::at(view, at, &self.cells)? else {
                break;
            };
            let separators =
                line.text(view).iter().filter(|&&byte| Some(byte) == self.separator.byte());
            if self.separator != Separator::Spaces && separators.count() + 1 >= self.width {
                rows.push(line);
            }
            at = line.next;
        }
        let Some(first) = rows.first() else { return Ok(at) };
        if view.get(at)?.is_none() || self.is_after_table(view, at)? {
            return Ok(at);
        }
        // In a table of one column, some tools write a null as an empty line.
        const MAY_BE_NULL: &str = "found an empty line, which may be a null; expected a grid";
        if self.width == 1 && self.skip_invalid {
            for line in rows {
                out.push_bad(line.start..line.next, InputError::new(line.start, MAY_BE_NULL));
                if let Some(original) = out.originals.last_mut() {
                    *original =
                        Original::new(line.start..line.next, line.start, VerdictSlot::Value);
                }
            }
        } else if self.width == 1 && out.needs.by_position {
            return Err(ParseError::bad(first.start, MAY_BE_NULL).hinting(Hint::KEEP_NULL));
        } else {
            let finding = Finding::new(FindingKind::EmptyRow, first.start, String::new());
            out.findings.push(Finding { count: rows.len() as u64, ..finding });
        }
        Ok(at)
    }

    fn is_after_table(&self, view: View<'_>, at: usize) -> Parsed<bool> {
        let line = Line::at(view, at)?.text(view);
        Ok(line.starts_with(text::FENCE) || titles::is_footer(line, &self.cells))
    }
}

/// Returns the error for the row at `start`, which could not be split.
///
/// The row can be skipped only if the error is on its first line. Otherwise the start of the next
/// row is unknown.
#[cold]
fn broken_quotes(error: ParseError, view: View<'_>, start: usize) -> Parsed<ParseError> {
    let ParseError::Bad(bad) = &error else { return Err(error) };
    let line = Line::at(view, start)?;
    if let Some(escaped) = escaped_quote(view, start, bad.at.max(line.end))? {
        return Ok(escaped);
    }
    let is_inside = bad.at > start && bad.at < line.end && view.bytes[bad.at] != b'"';
    Ok(if is_inside { error.resuming_at(line.next) } else { error })
}

/// Returns the error for a broken row that has `\"` before `end`, which is how JSON escapes a
/// quote.
///
/// The row can be skipped only if it ends on its first line when the escapes are honoured.
#[cold]
fn escaped_quote(view: View<'_>, start: usize, end: usize) -> Parsed<Option<ParseError>> {
    let Some(offset) = memchr::memmem::find(&view.bytes[start..end], b"\\\"") else {
        return Ok(None);
    };
    let line = Line::at(view, start)?;
    let (mut is_quoted, mut is_escaped) = (false, false);
    for &byte in line.text(view) {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
    }
    let message = "found a quote that is escaped with a backslash, expected it doubled: `\"\"`";
    let error = ParseError::bad(start + offset, message);
    Ok(Some(if is_quoted || start + offset > line.end {
        error
    } else {
        error.resuming_at(line.next)
    }))
}
