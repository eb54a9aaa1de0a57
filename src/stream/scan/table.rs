//! The structural scan of a table, in which every field has one mark.

use std::ops::Range;

use super::{Anchor, Field, Fields, RowReader, Rows, ScanWindow, ValueParser};
use crate::batch::{Original, Records};
use crate::simd::{Dialect, Marks, Separator, Simd};
use crate::stream::Taken;

/// What the scan needs to know about a table's rows.
pub(crate) struct TableShape<'a> {
    pub dialect: Dialect,
    pub width: usize,
    pub grid: Range<usize>,
    pub answer: Option<usize>,
    pub groups: &'a [Option<usize>],
    /// Whether a stray quote may join rows. A row that is wide enough for two is then left to the
    /// parser.
    pub may_join_rows: bool,
}

impl TableShape<'_> {
    /// The number of extra fields at each end of a row. The kernel sees an outer bar as a separator
    /// beside an empty field.
    fn margin(&self) -> usize {
        (self.dialect.separator == Separator::Bars).into()
    }

    /// The range of these columns. At the end of a row it includes any CR before the LF.
    fn columns(&self, range: Range<usize>) -> Field {
        Field {
            start: Anchor::at(self.margin() + range.start),
            end: Anchor { mark: self.margin() + range.end, offset: -1 },
        }
    }

    fn column(&self, column: Option<usize>) -> Option<Field> {
        column.map(|column| self.columns(column..column + 1))
    }

    /// The fields of rows whose line ends at the mark with this index.
    fn fields(&self, line_end: usize) -> Fields {
        let span = Field::between(0, line_end);
        Fields {
            grid: self.columns(self.grid.clone()),
            answer: self.column(self.answer).unwrap_or_default(),
            groups: self.groups.iter().map(|&column| self.column(column)).collect(),
            span,
            original: span,
            insert: self.columns(0..self.width).end,
        }
    }

    /// Whether a row spans lines, and has enough separators for two rows.
    fn could_be_two_rows(&self, row: &[u8]) -> bool {
        let count = |byte| memchr::memchr_iter(byte, row).count();
        let separators = match self.dialect.separator {
            Separator::Spaces => count(b' ') + count(b'\t'),
            separator => separator.byte().map_or(0, count),
        };
        separators >= 2 * (self.width - 1)
            && memchr::memchr2(b'\n', b'\r', row.trim_ascii_end()).is_some()
    }

    /// Whether each of the first `lines` lines has `stride` marks, and nothing outside any outer
    /// bars.
    fn is_regular(&self, text: &[u8], marks: &[u16], stride: usize, lines: usize) -> bool {
        let Some(marks) = marks.get(..=lines * stride) else { return false };
        let (mut starts, mut ends) = (marks.chunks_exact(stride), marks[1..].chunks_exact(stride));
        let byte_at = |mark: u16| text[usize::from(mark)];
        // There are only `lines` line ends. If each row ends at one, none is left for the middle of
        // a row.
        match self.dialect.separator {
            Separator::None => true,
            Separator::Bars => {
                starts.all(|row| byte_at(row[0]) == b'|' && is_break(byte_at(row[stride - 1])))
            }
            _ => ends.all(|row| is_break(byte_at(row[stride - 1] - 1))),
        }
    }

    /// The slower path for irregular rows. Copies the marks of each row's columns and of its line
    /// end to `rows`. It drops those of empty lines and of empty trailing fields, as the parser
    /// does, and stops at any other irregular line.
    fn gather(&self, text: &[u8], mut marks: &[u16], rows: &mut Vec<u16>) -> Completeness {
        let separator = self.dialect.separator;
        let is_blank = |from: u16, to: u16| {
            let is_spare =
                |&byte: &u8| byte == b' ' || is_break(byte) || Some(byte) == separator.byte();
            text[from.into()..to.into()].iter().all(is_spare)
        };
        let last = self.margin() + self.width;
        while let Some(fields) =
            marks[1..].iter().position(|&end| is_break(text[usize::from(end) - 1]))
        {
            let line = &marks[..fields + 2];
            let end = line[fields + 1];
            let is_row = line.len() > last + self.margin()
                && is_blank(line[last], end)
                && (self.margin() == 0 || text[usize::from(line[0])] == b'|');
            if is_row {
                rows.extend_from_slice(&line[..=last]);
                rows.push(end);
            } else if fields > 0 || self.width == 1 || !is_blank(line[0], end) {
                return Completeness::UpToIrregularLine;
            }
            marks = &marks[fields + 1..];
        }
        Completeness::All
    }
}

#[derive(PartialEq)]
enum Completeness {
    All,
    UpToIrregularLine,
}

#[inline]
fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The scan of a table, with all that it keeps from one window to the next.
#[derive(Default)]
pub(crate) struct TableScan {
    window: ScanWindow,
    marks: Marks,
    gathered: Vec<u16>,
    reader: RowReader,
}

impl TableScan {
    /// Reads the rows in one window from `bytes[start]` on, where a line has just ended.
    pub fn take(
        &mut self,
        simd: Simd,
        bytes: &[u8],
        start: usize,
        shape: &TableShape<'_>,
        values: &dyn ValueParser,
        out: &mut Records,
    ) -> Taken {
        let text = &bytes[start..];
        let line_ends = self.marks.find_fields(simd, self.window.of(text), shape.dialect);
        let stride = shape.width + 2 * shape.margin();
        let mut rows = Rows { text, start, marks: self.marks.offsets(), stride };
        let (mut count, mut fields) = (line_ends.count, shape.fields(stride));
        let mut has_declined = self.marks.stopped_early;
        let is_regular = shape.is_regular(text, rows.marks, stride, count);
        if !is_regular {
            self.gathered.clear();
            has_declined |= shape.gather(text, rows.marks, &mut self.gathered) != Completeness::All;
            rows = Rows { marks: &self.gathered, stride: shape.margin() + shape.width + 2, ..rows };
            count = rows.marks.len() / rows.stride;
            fields = shape.fields(rows.stride - 1);
        }
        let mut sure = count;
        if line_ends.are_quoted_too && line_ends.has_quoted_separators && shape.may_join_rows {
            let texts = rows.column(fields.span, 0).take(count);
            sure = texts.take_while(|row| !shape.could_be_two_rows(&text[row.clone()])).count();
        }
        let first = out.len();
        let taken = self.reader.read(simd, &rows, sure, &fields, values, out);
        let has_spaces = shape.dialect.separator == Separator::Spaces;
        if out.needs.originals && (line_ends.have_returns || has_spaces) {
            insert_before_blanks(bytes, has_spaces, &mut out.originals[first..]);
        }
        Taken {
            len: rows.end_of(fields.span, taken).unwrap_or(0),
            lines: (is_regular && !line_ends.are_quoted_too).then_some(taken),
            goes_on: self.window.goes_on(text, taken, has_declined || taken < count),
        }
    }
}

/// Moves each row's insertion point back over a CR or trailing spaces, which are not part of its
/// last field.
fn insert_before_blanks(bytes: &[u8], has_spaces: bool, rows: &mut [Original]) {
    let is_blank = |&&byte: &&u8| byte == b'\r' || has_spaces && matches!(byte, b' ' | b'\t');
    for row in rows {
        let blanks = bytes[..row.insert()].iter().rev().take_while(is_blank).count();
        *row = Original::new(row.text(), row.insert() - blanks, row.slot);
    }
}
