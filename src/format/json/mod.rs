//! `json`: JSON, JSON Lines, and the arrays that programs print.

mod answers;
mod by_line;
mod detect;
mod nesting;
mod walk;
mod write;

use nesting::Nesting;
use walk::Walk;
pub(super) use write::{ARRAY_OF_GRIDS, LINES_OF_GRIDS, verdicts};

use super::detect::{Detected, Detector};
use super::registry::Reader;

use super::Options;
use crate::batch::{Layout, Records};
use crate::error::{ParseError, Parsed};
use crate::source::View;
use crate::stream::Parser;
use crate::text::{Cells, Lexer};

pub(super) const READER: Reader = Reader::Text { recognize, assume: Some(assume) };

fn recognize(text: &Detector<'_>, at: usize, start: usize) -> Parsed<Option<Detected>> {
    detect::opens_like_json(text.view, at, &text.options.cells)?
        .then(|| assume(text, start))
        .transpose()
}

fn assume(text: &Detector<'_>, start: usize) -> Parsed<Detected> {
    let json = Json::new(text.view, start, text.options)?;
    let layout = if json.by_line { Layout::JsonLines } else { Layout::Json };
    Ok(Detected::new(json, layout, start))
}

#[derive(Clone, PartialEq)]
struct Json {
    cells: Cells,
    field: String,
    expected: Option<String>,
    skip_invalid: bool,
    /// Records are single lines, so they can be passed over or copied out as they stand.
    by_line: bool,
}

impl Json {
    /// The parser for the text from `start` on.
    pub fn new(view: View<'_>, start: usize, options: &Options) -> Parsed<Self> {
        let Options { cells, expected, skip_invalid, .. } = options.clone();
        let mut json = Self {
            cells,
            field: options.field().to_owned(),
            expected,
            skip_invalid,
            by_line: true,
        };
        json.by_line = json.records_are_lines(view, start)?;
        Ok(json)
    }

    fn walk<'a, 'b>(
        &'a self,
        view: View<'a>,
        at: usize,
        nesting: &'b mut Nesting,
        out: &'b mut Records,
    ) -> Walk<'a, 'b> {
        let lexer = Lexer { view, at, cells: &self.cells };
        Walk { json: self, lexer, nesting, first_grid: out.len(), out, waiting: 0 }
    }
}

impl Parser for Json {
    type State = Nesting;
    fn step(
        &self,
        view: View<'_>,
        at: usize,
        nesting: &mut Nesting,
        out: &mut Records,
    ) -> Parsed<usize> {
        let step = if self.by_line && nesting.brackets.is_empty() && !nesting.mid_line {
            self.line_step(view, at, nesting, out)
        } else {
            let mut walk = self.walk(view, at, nesting, out);
            walk.step().map(|()| walk.lexer.at)
        };
        // The last token of a text that ends too soon may lie in an earlier step.
        step.map_err(|stop| stop.edit(|fault| fault.at = fault.at.max(at)))
    }

    fn finish(&self, view: View<'_>, nesting: &Nesting) -> Parsed<()> {
        let Some(bracket) = nesting.brackets.last() else { return Ok(()) };
        Err(ParseError::bad(
            view.bytes.len(),
            format!("found the end of the text, expected `{}`", char::from(bracket.closer)),
        ))
    }

    fn cells(&self) -> &Cells {
        &self.cells
    }

    fn may_start(&self, before: u8, byte: u8) -> bool {
        matches!(before, b'\n' | b'\r')
            || !self.by_line && matches!(byte, b'[' | b'{' | b'(' | b'"' | b'\'')
    }
}
