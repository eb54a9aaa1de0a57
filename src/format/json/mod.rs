//! `json`: JSON, JSON Lines, and the arrays that programs print.

mod answers;
mod by_line;
mod detect;
mod nesting;
mod walk;

pub(super) use detect::recognize;
pub(crate) use nesting::Nesting;
use walk::Walk;

use super::Options;
use crate::error::{ParseError, Parsed};
use crate::source::View;
use crate::stream::{Parser, Records, State};
use crate::text::{Cells, Lexer};

pub(super) struct Json {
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

    pub fn by_line(&self) -> bool {
        self.by_line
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
    fn step(
        &self,
        view: View<'_>,
        at: usize,
        state: &mut State,
        out: &mut Records,
    ) -> Parsed<usize> {
        let nesting = &mut state.json;
        let step = if self.by_line && nesting.frames.is_empty() && !nesting.mid_line {
            self.line_step(view, at, nesting, out)
        } else {
            let mut walk = self.walk(view, at, nesting, out);
            walk.step().map(|()| walk.lexer.at)
        };
        // The last token of a text that ends too soon may lie in an earlier step.
        step.map_err(|stop| stop.edit(|fault| fault.at = fault.at.max(at)))
    }

    fn finish(&self, view: View<'_>, state: &State) -> Parsed<()> {
        let Some(frame) = state.json.frames.last() else { return Ok(()) };
        Err(ParseError::bad(
            view.bytes.len(),
            format!("found the end of the text, expected `{}`", char::from(frame.closer)),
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
