//! What the structural scan needs to know of a table: its shape, and what its values mean.

use std::borrow::Cow;

use super::parser::Csv;
use super::row::RawField;

use crate::simd::Dialect;
use crate::source::View;
use crate::stream::scan::{TableShape, ValueParser};
use crate::text::{self, Cells};

impl Csv {
    pub fn shape(&self) -> TableShape<'_> {
        // A comment may hold an unpaired quote, so with comments the scan must treat each line
        // alone.
        let may_span_lines = !self.has_comments;
        TableShape {
            dialect: Dialect { separator: self.separator, may_span_lines },
            width: self.width,
            grid: self.columns.grid.range(),
            answer: self.columns.answer,
            groups: &self.columns.groups,
            may_join_rows: !self.separator.always_quotes(),
        }
    }

    /// Parses `text` as a single field, with any quotes and padding.
    fn field(&self, text: View<'_>) -> Option<RawField> {
        let mut found = None;
        self.separator.split(text, 0, |field| found = Some(field)).ok()?;
        found
    }
}

impl ValueParser for Csv {
    fn spelled_with(&self) -> Option<&Cells> {
        (!self.masks).then_some(&self.cells)
    }

    fn grid(&self, text: &[u8]) -> Option<u16> {
        let view = View::whole(text);
        let mut fields: [RawField; 9] = Default::default();
        let mut count = 0;
        let keep = |field| {
            fields[count % fields.len()] = field;
            count += 1;
        };
        self.separator.split(view, 0, keep).ok()?;
        self.mask(&fields, view).ok().filter(|_| count == self.columns.grid.count)
    }

    fn answer(&self, text: &[u8]) -> Option<bool> {
        text::parse_answer(&self.field(View::whole(text))?.text(View::whole(text)))
    }

    fn group<'a>(&self, text: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        // Between two bars, padding alone is an empty field.
        Some(self.field(View::whole(text)).unwrap_or_default().group(View::whole(text)))
    }
}
