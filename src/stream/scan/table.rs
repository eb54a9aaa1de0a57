//! The rows of a table, each of which has a mark for each of its fields.

use std::ops::Range;

use super::{Anchor, Field, Fields, RowReader, Rows, Values, Window};
use crate::batch::Records;
use crate::simd::{Dialect, Marks, Simd};
use crate::stream::Taken;

/// What a format says about its rows.
pub(crate) struct TableShape {
    pub separator: Option<u8>,
    pub may_span_lines: bool,
    pub width: usize,
    pub grid: Range<usize>,
    pub answer: Option<usize>,
    pub group: Option<usize>,
    /// A row can take another field.
    pub has_originals: bool,
}

impl TableShape {
    /// Lines that are a grid and nothing else.
    pub const ONE_COLUMN: Self = Self {
        separator: None,
        may_span_lines: false,
        width: 1,
        grid: 0..1,
        answer: None,
        group: None,
        has_originals: false,
    };

    fn fields(&self, is_crlf: bool) -> Fields {
        let line_end_len = 1 + i32::from(is_crlf);
        let end_before =
            |mark| Anchor { mark, offset: if mark == self.width { -line_end_len } else { -1 } };
        let columns = |range: Range<usize>| Field {
            start: Anchor::at(range.start),
            end: end_before(range.end),
        };
        let one = |column: Option<usize>| {
            column.map(|column| columns(column..column + 1)).unwrap_or_default()
        };
        let span = Field::between(0, self.width);
        Fields {
            grid: columns(self.grid.clone()),
            answer: one(self.answer),
            group: one(self.group),
            span,
            original: self.has_originals.then(|| (span, end_before(self.width))),
        }
    }
}

/// What is kept from one window of a table to the next.
#[derive(Default)]
pub(crate) struct TableScan {
    window: Window,
    marks: Marks,
    reader: RowReader,
}

impl TableScan {
    /// Takes the rows of a window from `bytes[start]` on, where a line has just ended.
    pub fn take(
        &mut self,
        simd: Simd,
        bytes: &[u8],
        start: usize,
        shape: &TableShape,
        values: &dyn Values,
        out: &mut Records,
    ) -> Taken {
        let text = &bytes[start..];
        let dialect = Dialect {
            separator: shape.separator.unwrap_or(b'\n'),
            is_crlf: bytes[..start].ends_with(b"\r\n"),
            may_span_lines: shape.may_span_lines,
        };
        let line_ends = self.marks.find_fields(simd, self.window.of(text), dialect);
        let marks = self.marks.offsets();
        let sound = count_sound(text, &marks[1..], shape.width, line_ends.count);
        let rows = Rows { text, start, marks, stride: shape.width };
        let taken =
            self.reader.read(simd, &rows, sound, &shape.fields(dialect.is_crlf), values, out);
        Taken {
            len: marks[taken * shape.width].into(),
            lines: (!line_ends.are_quoted_too).then_some(taken),
            goes_on: self.window.goes_on(text, taken, self.marks.is_cut || taken < line_ends.count),
        }
    }
}

/// How many lines at the start have `width` fields, given where each field's separator ends.
fn count_sound(text: &[u8], ends: &[u16], width: usize, lines: usize) -> usize {
    let ends_line = |end: &u16| text[usize::from(*end) - 1] == b'\n';
    let rows = ends.chunks_exact(width);
    // If each line ends where a row should, no line end is left for any other place.
    if width == 1 || rows.clone().take_while(|row| ends_line(&row[width - 1])).count() == lines {
        return lines;
    }
    rows.take_while(|row| row.iter().position(ends_line) == Some(width - 1)).count()
}
