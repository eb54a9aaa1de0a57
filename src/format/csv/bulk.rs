//! The rows that the structural scan takes: those with one byte between their fields.

use std::borrow::Cow;

use super::parser::Csv;
use super::row::{Field, Separator};
use crate::source::View;
use crate::stream::scan::{TableShape, Values};
use crate::text::{self, Cells};

impl Csv {
    pub fn shape(&self) -> Option<TableShape> {
        matches!(self.separator, Separator::None | Separator::Byte(_)).then(|| TableShape {
            separator: self.separator.byte(),
            // Whether a line is a comment is told from that line alone.
            may_span_lines: self.separator.always_quotes() && !self.has_comments,
            width: self.width,
            grid: self.columns.grid.range(),
            answer: self.columns.answer,
            group: self.columns.group,
            has_originals: true,
        })
    }
}

impl Values for Csv {
    fn spelled_with(&self) -> Option<&Cells> {
        (!self.masks).then_some(&self.cells)
    }

    fn grid(&self, text: &[u8]) -> Option<u16> {
        let view = View::whole(text);
        let mut fields: [Field; 9] = Default::default();
        let mut count = 0;
        let keep = |field| {
            fields[count % fields.len()] = field;
            count += 1;
        };
        self.separator.split(view, 0, keep).ok()?;
        self.mask(&fields, view).ok().filter(|_| count == self.columns.grid.count)
    }

    fn answer(&self, text: &[u8]) -> Option<bool> {
        text::parse_answer(&Field::of(text).text(View::whole(text)))
    }

    fn group<'a>(&self, text: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        Field::of(text).group(View::whole(text))
    }
}
