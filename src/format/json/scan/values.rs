//! Parses the values that the JSON scan has located, with the plain parser's own functions.

use std::borrow::Cow;

use crate::format::json::Json;
use crate::format::json::gather::group_name;
use crate::source::View;
use crate::stream::scan::ValueParser;
use crate::text::{self, Cells, Lexer, Scalar};

pub(super) struct JsonValues<'a> {
    pub json: &'a Json,
    pub is_in_brackets: bool,
}

impl JsonValues<'_> {
    fn lexer<'a>(&'a self, text: &'a [u8]) -> Lexer<'a> {
        Lexer { view: View::whole(text), at: 0, cells: &self.json.cells }
    }

    fn bracketed_grid(&self, text: &[u8]) -> Option<u16> {
        let spans_lines = memchr::memchr2(b'\n', b'\r', text).is_some();
        if self.json.choice.masks || self.json.by_line && spans_lines {
            return None;
        }
        let mut lexer = self.lexer(text);
        lexer.grid().ok().filter(|_| lexer.at == text.len())
    }
}

impl ValueParser for JsonValues<'_> {
    fn spelled_with(&self) -> Option<&Cells> {
        (!self.json.choice.masks).then_some(&self.json.cells)
    }

    fn grid(&self, text: &[u8]) -> Option<u16> {
        if text.first().copied().and_then(text::closer_of).is_some() {
            return self.bracketed_grid(text);
        }
        let mut lexer = self.lexer(text);
        let scalar = lexer.scalar().ok()?.filter(|_| lexer.at == text.len())?;
        self.json.grid_in(scalar, self.is_in_brackets).ok()
    }

    fn answer(&self, text: &[u8]) -> Option<bool> {
        text::parse_answer(&Scalar::of(text).text())
    }

    fn group<'a>(&self, text: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        (!text.is_empty()).then(|| group_name(Scalar::of(text)))
    }
}
