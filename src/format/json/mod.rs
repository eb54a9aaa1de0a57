//! `json`: JSON, JSON Lines, and the arrays that programs print.

mod answers;
mod grid;
mod lexer;
mod nesting;
mod walk;

pub(super) use grid::{embedded_grid, lone_grid, starts_like_grid};
use lexer::{Lexer, closer_of, is_closer};
pub(crate) use nesting::Nesting;
use walk::Walk;

use super::Options;
use super::text::{self, Filler, Line};
use crate::Cells;
use crate::decode::{Needs, Parser, Records, State, Step, Stop, View};

/// A first line that is longer than this is not taken for a record of JSON Lines.
const LONGEST_FIRST_LINE: usize = 1 << 20;
/// How many lines show whether records are single lines.
const LINES_SAMPLED: usize = 20;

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
    pub fn new(view: View<'_>, start: usize, options: &Options) -> Step<Self> {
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

    /// Whether the first line is a record by itself. If it is not, it either opens a document, or
    /// is damaged: then the document fails, and one of the next lines is a record.
    fn records_are_lines(&self, view: View<'_>, start: usize) -> Step<bool> {
        let mut at = start;
        for index in 0..LINES_SAMPLED {
            let line = match Line::at(view, at) {
                Ok(line) if line.end - start < LONGEST_FIRST_LINE => line,
                Err(Stop::Incomplete) if view.bytes.len() - start < LONGEST_FIRST_LINE => {
                    return Err(Stop::Incomplete);
                }
                _ => break,
            };
            let text = line.text(view);
            let is_item =
                index > 0 && (text::trim(text).start > 0 || text::trimmed(text).ends_with(b","));
            if !is_item && self.is_record(view, line) {
                return Ok(true);
            }
            if text::trimmed(text).len() == 1 {
                break;
            }
            let mut out = Records::new(Needs::Masks);
            if index == 0
                && !matches!(
                    self.walk(view, at, &mut Nesting::default(), &mut out).step(),
                    Err(Stop::Bad(_))
                )
            {
                break;
            }
            let Some(next) = text::next_content(view, line.next, &self.cells)? else { break };
            at = next;
        }
        Ok(false)
    }

    fn is_record(&self, view: View<'_>, line: Line) -> bool {
        let (mut nesting, mut out) = (Nesting::default(), Records::new(Needs::Masks));
        self.walk(view, line.start, &mut nesting, &mut out).line(line).is_ok() && out.len() == 1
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

    /// A step where records are expected to be single lines. One that is not still reads.
    fn line_step(
        &self,
        view: View<'_>,
        at: usize,
        nesting: &mut Nesting,
        out: &mut Records,
    ) -> Step<usize> {
        if let Some(filler) = Filler::at(view, at, &self.cells)? {
            return Ok(filler.pass(view, out));
        }
        let (first, before) = (out.len(), nesting.clone());
        let mut failed = None;
        match Line::at(view, at) {
            Err(Stop::Incomplete) => return Err(Stop::Incomplete),
            Err(Stop::Bad(_too_long)) => {}
            Ok(line) => match self.whole_line(view, line, nesting, out)? {
                Ok(end) => return Ok(end),
                Err(stop) => failed = Some((line, stop)),
            },
        }
        out.undo(first, at);
        if let Some((line, stop)) = failed.take_if(|_| self.skip_invalid) {
            // A bad answer is no reason to drop a good grid.
            if out.needs(Needs::Answers) && self.is_record(view, line) {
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
            (Err(Stop::Bad(fault)), Some((line, stop)))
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
    ) -> Step<Step<usize>> {
        let mut walk = self.walk(view, line.start, nesting, out);
        if let Err(stop) = walk.line(line) {
            return Ok(Err(stop));
        }
        if walk.out.len() == walk.first_grid + 1 {
            walk.out.respan(line.start..line.next);
        }
        if walk.waiting > 0
            && let Some(next) = text::next_content(view, line.next, &self.cells)?
        {
            let mut ahead = Lexer { at: next, ..walk.lexer };
            if ahead.peek()?.is_some_and(|byte| byte.is_ascii_alphabetic())
                && ahead.scalar()?.is_some_and(|word| text::parse_answer(word.raw).is_some())
            {
                walk.line(Line::at(view, next)?)?;
            }
        }
        Ok(Ok(walk.lexer.at))
    }
}

impl Walk<'_, '_> {
    /// Walks a line as if the text ended with it.
    fn line(&mut self, line: Line) -> Step<()> {
        let view = self.lexer.view;
        (self.lexer.view, self.lexer.at) = (View::whole(&view.bytes[..line.end]), line.start);
        while self.token()? {}
        (self.lexer.view, self.lexer.at) = (view, line.next);
        Ok(())
    }
}

impl Parser for Json {
    fn step(&self, view: View<'_>, at: usize, state: &mut State, out: &mut Records) -> Step<usize> {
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

    fn finish(&self, view: View<'_>, state: &State) -> Step<()> {
        let Some(frame) = state.json.frames.last() else { return Ok(()) };
        Err(Stop::bad(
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

/// Whether the text at `at` opens like JSON. A title such as `[INFO] run 12` does not.
pub(super) fn recognize(view: View<'_>, at: usize, cells: &Cells) -> Step<bool> {
    let mut lexer = Lexer { view, at, cells };
    let declared = lexer.declaration()?.is_some();
    if lexer.array_call()? {
        return Ok(true);
    }
    let first = lexer.peek()?;
    if matches!(first, Some(b'"' | b'\'')) {
        // A lone string is JSON if it holds a grid. Otherwise it is a field of a CSV row.
        let Ok(Some(string)) = lexer.scalar() else { return Ok(false) };
        let rest = text::trimmed(Line::at(view, lexer.at)?.text(view));
        return Ok(matches!(rest, b"" | b"," | b";") && lexer.spelled(string).is_ok());
    }
    if first.and_then(closer_of).is_none() {
        return Ok(false);
    }
    if declared || !matches!(lexer.opens_object(), Ok(false) | Err(Stop::Incomplete)) {
        return Ok(true);
    }
    lexer.opens_object()?;
    lexer.at += 1;
    Ok(match lexer.peek()? {
        Some(byte)
            if closer_of(byte).is_none() && !is_closer(byte) && !matches!(byte, b'"' | b'\'') =>
        {
            lexer.array_call()?
                || lexer.scalar()?.is_some_and(|word| {
                    cells.count_in(word.raw) * 4 >= word.raw.len() * 3
                        || !word.raw.is_ascii() && cells.first(word.raw).is_some()
                })
        }
        _ => true,
    })
}
