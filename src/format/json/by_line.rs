//! JSON Lines: JSON whose records are single lines, which can be skipped or copied whole.

use super::nesting::{LastValue, Nesting};
use super::walk::Walk;
use super::{Json, answers};
use crate::batch::{Needs, Records};
use crate::error::{ParseError, Parsed};
use crate::format::filler;
use crate::source::{MAX_RECORD_LEN, View};
use crate::text::{self, Filler, Lexer, Line};

impl Json {
    /// Parses a line in isolation. Returns whether it is complete and valid, and how many grids
    /// came before any error.
    pub(super) fn try_line(&self, view: View<'_>, line: Line) -> (bool, usize) {
        let (mut nesting, mut out) = (Nesting::default(), Records::new(Needs::MASKS));
        let is_alone = Walk::new(self, view, line.start, &mut nesting, &mut out).line(line).is_ok();
        (is_alone, out.len())
    }

    /// Whether the line is complete and valid, and holds exactly one grid.
    pub(super) fn is_record(&self, view: View<'_>, line: Line) -> bool {
        self.try_line(view, line) == (true, 1)
    }

    /// One step of the parser where records are expected to be single lines. A record that spans
    /// several lines is still read, as in a document.
    pub(super) fn line_step(
        &self,
        view: View<'_>,
        at: usize,
        nesting: &mut Nesting,
        out: &mut Records,
    ) -> Parsed<usize> {
        if let Some(filler) = Filler::at(view, at, &self.cells)? {
            if text::trimmed(filler.line.text(view)).starts_with(text::FENCE) {
                out.fences.push(at..filler.line.next);
            }
            return Ok(filler::pass(filler, view, &self.cells, out));
        }
        let checkpoint = out.checkpoint();
        let before = nesting.clone();
        let mut failed = None;
        match Line::at(view, at) {
            Err(ParseError::Incomplete) => return Err(ParseError::Incomplete),
            Err(ParseError::Bad(_too_long)) => {}
            Ok(line) => match self.whole_line(view, line, nesting, out)? {
                Ok(end) => return Ok(end),
                Err(error) => failed = Some((line, error)),
            },
        }
        out.undo(checkpoint);
        let is_skipped = match &failed {
            Some((_, ParseError::Bad(error))) if error.is_fatal => false,
            Some((line, error)) if self.skip_invalid => !self.goes_on(view, *line, error)?,
            _ => false,
        };
        if is_skipped && let Some((line, error)) = failed.take() {
            // The grid is valid, so the error is a bad answer or a name that is taken. Those are
            // never skipped.
            if self.is_record(view, line) {
                return Err(error);
            }
            *nesting = Nesting { last: LastValue::GRID, ..before };
            return Err(error.resuming_at(line.next));
        }
        *nesting = Nesting { mid_line: true, ..before };
        let mut walk = Walk::new(self, view, at, nesting, out);
        match (walk.step(), failed) {
            (Ok(()), _) => Ok(walk.lexer.at),
            // The error belongs to the line that was cut short, and not to the valid record after
            // it.
            (Err(ParseError::Bad(later)), Some((line, error)))
                if later.at >= line.next && self.is_record(view, Line::at(view, line.next)?) =>
            {
                Err(error)
            }
            (Err(error), _) => Err(error),
        }
    }

    /// Whether an incomplete line starts a valid value that spans several lines, and was not just
    /// cut short.
    fn goes_on(&self, view: View<'_>, line: Line, error: &ParseError) -> Parsed<bool> {
        if !matches!(error, ParseError::Bad(error) if error.is_at_end) {
            return Ok(false);
        }
        // If the next two lines are records without a comma between them, they are not items of
        // this line's array.
        let second = Line::at(view, line.next)?;
        let is_separate = |line: Line| {
            self.is_record(view, line) && !line.text(view).trim_ascii_end().ends_with(b",")
        };
        if is_separate(second) && self.is_record(view, Line::at(view, second.next)?) {
            return Ok(false);
        }
        let (mut nesting, mut out) = (Nesting::default(), Records::new(Needs::MASKS));
        let mut walk = Walk::new(self, view, line.start, &mut nesting, &mut out);
        while walk.lexer.at <= line.end
            || !walk.nesting.brackets.is_empty() && walk.lexer.at - line.start < MAX_RECORD_LEN
        {
            match walk.token() {
                Ok(true) => {}
                Ok(false) | Err(ParseError::Bad(_)) => return Ok(false),
                Err(ParseError::Incomplete) => return Err(ParseError::Incomplete),
            }
        }

        Ok(true)
    }

    /// Reads one line as a complete value, and returns its end. The inner error means that the line
    /// is not one.
    fn whole_line(
        &self,
        view: View<'_>,
        line: Line,
        nesting: &mut Nesting,
        out: &mut Records,
    ) -> Parsed<Parsed<usize>> {
        let mut walk = Walk::new(self, view, line.start, nesting, out);
        if let Err(error) = walk.line(line) {
            return Ok(Err(error));
        }
        let is_record = walk.out.len() == walk.gathering.first_grid + 1;
        if is_record {
            walk.out.respan(line.start..line.next);
            walk.out.show_last_as(line.start..line.next);
        }
        if is_record && walk.out.needs.copies_lines {
            walk.gathering.keep_all();
        }
        walk.gatherer().report();
        if walk.gathering.awaits_answer()
            && let Some(next) = text::next_content(view, line.next, &self.cells)?
        {
            let mut ahead = Lexer { at: next, ..walk.lexer };
            if answers::opens_answers(ahead, walk.nesting.last.listed)?
                || answers::bare_word(&mut ahead)?.is_some()
            {
                walk.line(Line { start: line.next, ..Line::at(view, next)? })?;
                walk.gatherer().report();
            }
        }
        Ok(Ok(walk.lexer.at))
    }
}
