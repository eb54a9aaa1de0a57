//! JSON whose records are single lines, which can be passed over or copied out as they stand.

use super::Json;
use super::nesting::Nesting;
use super::walk::Walk;
use crate::batch::{Needs, Records};
use crate::error::{ParseError, Parsed};
use crate::format::lines;
use crate::source::View;
use crate::text::{self, Filler, Lexer, Line};

impl Json {
    /// Walks a line by itself: whether it stands alone, and how many grids came before any fault.
    pub(super) fn try_line(&self, view: View<'_>, line: Line) -> (bool, usize) {
        let (mut nesting, mut out) = (Nesting::default(), Records::new(Needs::MASKS));
        let alone = self.walk(view, line.start, &mut nesting, &mut out).line(line).is_ok();
        (alone, out.len())
    }

    /// Whether the line stands alone, and holds one grid.
    pub(super) fn is_record(&self, view: View<'_>, line: Line) -> bool {
        self.try_line(view, line) == (true, 1)
    }

    /// A step where records are expected to be single lines. One that is not still reads.
    pub(super) fn line_step(
        &self,
        view: View<'_>,
        at: usize,
        nesting: &mut Nesting,
        out: &mut Records,
    ) -> Parsed<usize> {
        if let Some(filler) = Filler::at(view, at, &self.cells)? {
            return Ok(lines::pass(filler, view, out));
        }
        let checkpoint = out.checkpoint();
        let before = nesting.clone();
        let mut failed = None;
        match Line::at(view, at) {
            Err(ParseError::Incomplete) => return Err(ParseError::Incomplete),
            Err(ParseError::Bad(_too_long)) => {}
            Ok(line) => match self.whole_line(view, line, nesting, out)? {
                Ok(end) => return Ok(end),
                Err(stop) => failed = Some((line, stop)),
            },
        }
        out.undo(checkpoint);
        if let Some((line, stop)) = failed.take_if(|_| self.skip_invalid) {
            // A bad answer is no reason to drop a good grid.
            if out.needs.answers && self.is_record(view, line) {
                return Err(stop);
            }
            *nesting = Nesting { after_value: true, after_grid: true, ..Nesting::default() };
            return Err(stop.resuming_at(line.next));
        }
        *nesting = Nesting { mid_line: true, ..before };
        let mut walk = self.walk(view, at, nesting, out);
        match (walk.step(), failed) {
            (Ok(()), _) => Ok(walk.lexer.at),
            // A line that was cut short is to blame, not the sound one after it.
            (Err(ParseError::Bad(fault)), Some((line, stop)))
                if fault.at >= line.next && self.is_record(view, Line::at(view, line.next)?) =>
            {
                Err(stop)
            }
            (Err(stop), _) => Err(stop),
        }
    }

    /// Reads a line by itself. The inner error says that it does not stand alone.
    fn whole_line(
        &self,
        view: View<'_>,
        line: Line,
        nesting: &mut Nesting,
        out: &mut Records,
    ) -> Parsed<Parsed<usize>> {
        let mut walk = self.walk(view, line.start, nesting, out);
        if let Err(stop) = walk.line(line) {
            return Ok(Err(stop));
        }
        if walk.out.len() == walk.first_grid + 1 {
            walk.out.respan(line.start..line.next);
        }
        if walk.waiting > 0
            && let Some(next) = text::next_content(view, line.next, &self.cells)?
            && (Lexer { at: next, ..walk.lexer }).answer_word()?.is_some()
        {
            walk.line(Line::at(view, next)?)?;
        }
        Ok(Ok(walk.lexer.at))
    }
}

impl Walk<'_, '_> {
    /// Walks a line as if the text ended with it.
    fn line(&mut self, line: Line) -> Parsed<()> {
        let view = self.lexer.view;
        (self.lexer.view, self.lexer.at) = (View::whole(&view.bytes[..line.end]), line.start);
        while self.token()? {}
        (self.lexer.view, self.lexer.at) = (view, line.next);
        Ok(())
    }
}
