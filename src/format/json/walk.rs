//! The plain JSON parser: walks a document of any size to its grids, a step at a time.
//!
//! # How it works
//!
//! The parser keeps a stack of the open brackets, each with a [`Role`]. The innermost one says what
//! the parser [expects](Expected), and [`Walk::token`] hands the next token to the method for that.
//! A value that no name can reach is passed over by a search for its end, and so is a run of such
//! members. The grammar finds only the grids. It tells a [`Gatherer`] what it meets, and that finds
//! their answers, their groups and their text.
//!
//! A [*step*](super::step) ends after a whole record. Between steps, all that the parser knows is in
//! [`Nesting`], which has no offsets, so that another thread can guess it.
//!
//! # Example
//!
//! With `--by model`:
//!
//! ```text
//! text                expected       what happens
//! {                   Top            opens an object to search
//! "model": "m",       Member         the object notes the group
//! "usage": {"n": 3},  Member         has no `grid`, and is passed over at once
//! "cases": [          Member         opens an array to search
//! {                   SearchedItem   opens an object to search
//! "grid": "BBB…",     Member         a record, which waits for its group
//! "a": 1, "b": [[2]]  Member         the object has its grid, so both are passed over at once
//! }                   Member         the record takes the group from outside; the step ends
//! ```
//!
//! # Why it is right
//!
//! Each bracket that closes without a grid is [checked](super::failed) for whether a record should
//! have been there, and each further key of a grid for whether it [repeats](super::repeats) one. The
//! search for an end takes only strict JSON, and stops at any key that could matter. Anything else is
//! walked token by token, so both ways read and refuse the same texts.

use super::Json;
use super::gather::{Gatherer, Gathering};
use super::nesting::{Bracket, Nesting, Role};
use crate::batch::Records;
use crate::error::{Hint, ParseError, Parsed, quoted};
use crate::format::filler;
use crate::source::View;
use crate::text::{self, Lexer, Line, is_closer};

/// The most white space that is skipped along with a token, so that a step can end in a longer run.
const MAX_INDENT: usize = 256;

/// What the innermost bracket has the parser expect.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
    /// A value outside all brackets.
    Top,
    /// A key and its value.
    Member,
    /// A row number and its grid.
    Row,
    /// An item that is a grid, or a list of them.
    Grid,
    /// An item that may hold grids.
    SearchedItem,
    SkippedItem,
    /// An item of a list of answers.
    Answer,
}

impl Expected {
    fn inside(bracket: Option<&Bracket>) -> Self {
        match bracket.map(|bracket| (bracket.is_object, bracket.role)) {
            None => Self::Top,
            Some((true, Role::Grids)) => Self::Row,
            Some((true, _)) => Self::Member,
            Some((false, Role::Grids)) => Self::Grid,
            Some((false, Role::Search)) => Self::SearchedItem,
            Some((false, Role::Skip)) => Self::SkippedItem,
            Some((false, Role::Answers)) => Self::Answer,
        }
    }
}

/// The parser, for one step. What must outlast the step is in [`Nesting`].
pub(super) struct Walk<'a, 'b> {
    pub json: &'a Json,
    pub lexer: Lexer<'a>,
    pub nesting: &'b mut Nesting,
    pub out: &'b mut Records,
    pub gathering: Gathering<'a>,
}

impl<'a, 'b> Walk<'a, 'b> {
    pub fn new(
        json: &'a Json,
        view: View<'a>,
        at: usize,
        nesting: &'b mut Nesting,
        out: &'b mut Records,
    ) -> Self {
        let lexer = Lexer { view, at, cells: &json.cells };
        Self { json, lexer, nesting, gathering: Gathering::new(json, out), out }
    }

    #[inline(always)]
    pub fn gatherer(&mut self) -> Gatherer<'a, '_> {
        let Self { json, lexer, nesting, out, gathering } = self;
        Gatherer { json, lexer, nesting, out, step: gathering }
    }

    /// Reads a token, or a few that belong together. Returns false to end the step.
    #[inline]
    pub fn token(&mut self) -> Parsed<bool> {
        let expected = Expected::inside(self.nesting.brackets.last());
        if expected != Expected::Top {
            self.usual_separator();
        }
        let Some(byte) = self.lexer.view.get(self.lexer.at)? else {
            return match self.nesting.brackets.last() {
                Some(bracket) => Err(self.lexer.unexpected(&bracket.expected_closer())),
                None => Ok(false),
            };
        };
        if self.filler(byte)? {
            let ends_line = expected == Expected::Top && matches!(byte, b'\n' | b'\r');
            let leaves_line = ends_line && std::mem::take(&mut self.nesting.mid_line);
            return Ok(!leaves_line || self.gathering.awaits_answer());
        }
        match (byte, expected) {
            (b',' | b';', Expected::Top) => self.lexer.at += 1,
            (b',', _) if self.nesting.last.allows_comma => {
                self.lexer.at += 1;
                self.nesting.last.allows_comma = false;
            }
            _ if is_closer(byte) => self.close(byte)?,
            (_, Expected::Member) => self.member()?,
            (_, Expected::Row) => self.row()?,
            (_, Expected::Answer) => self.unused_answer()?,
            (_, Expected::SkippedItem) => self.skipped_item()?,
            (_, Expected::Top | Expected::Grid) if self.bare_answer()? => {}
            // The driver reports the missing answer, unless answers are optional.
            _ if self.gatherer().ends_waiting() => return Ok(false),
            (_, Expected::SearchedItem) => self.searched_item()?,
            (_, Expected::Top) => self.top_level_value()?,
            (_, Expected::Grid) => self.grids(false)?,
        }
        Ok(true)
    }

    /// Skips a comma and some indentation, which would otherwise each be a token.
    #[inline(always)]
    fn usual_separator(&mut self) {
        let Lexer { view, at, .. } = &mut self.lexer;
        if view.bytes.get(*at) == Some(&b',') && self.nesting.last.allows_comma {
            self.nesting.last.allows_comma = false;
            *at += 1;
        }
        let next = view.bytes[*at..].iter().take(MAX_INDENT);
        *at += next.take_while(|byte| matches!(byte, b' ' | b'\n')).count();
    }

    /// Skips the space, the line end or the comment that starts with `byte`, if one does.
    #[inline]
    fn filler(&mut self, byte: u8) -> Parsed<bool> {
        let start = self.lexer.at;
        let is_filler = self.lexer.skip_one()?;
        if is_filler && matches!(byte, b'#' | b'/' | b'`') {
            self.after_comment(start)?;
        }
        Ok(is_filler)
    }

    /// Reports a grid in the comment from `start` to the lexer, and notes if it is a code fence.
    #[cold]
    fn after_comment(&mut self, start: usize) -> Parsed<()> {
        let Lexer { view, at: end, cells } = self.lexer;
        self.out.findings.extend(filler::hidden_grid(Line { start, end, next: end }, view, cells));
        if view.bytes[start] == b'`' {
            if !self.nesting.mid_line {
                self.lexer.at = text::after_line_end(view, end)?;
            }
            self.out.fences.push(start..self.lexer.at);
        }
        Ok(())
    }

    fn top_level_value(&mut self) -> Parsed<()> {
        let start = self.lexer.at;
        self.nesting.check_not_after_ids(start)?;
        if self.json.paths.grid_step(0).is_some() {
            return self.inner_value(None);
        }
        let field = self.json.choice.grid();
        match self.lexer.declaration()? {
            Some(name) if !text::is_named_like(name, field) => {
                let message =
                    format!("found {}, expected {}", quoted(name), quoted(field.as_bytes()));
                Err(ParseError::bad(start, message).hinting(Hint::NAME_OTHER_VARIABLE))
            }
            _ => self.grids(false),
        }
    }
}
