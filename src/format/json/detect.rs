//! Recognising JSON, and whether its records are single lines.

use super::Json;
use super::nesting::Nesting;
use super::walk::Walk;
use crate::batch::{Needs, Records};
use crate::error::{ParseError, Parsed};
use crate::format::log;
use crate::source::View;
use crate::text::{self, Cells, Lexer, Line, closer_of, is_closer, spelling, titles};

/// How much of a text is sampled, beyond its first line.
const BYTES_SAMPLED: usize = 1 << 20;
/// How much of a line is searched for rows in brackets, or for a log's grid.
const MAX_ROWS_LEN: usize = 256;
/// How many lines show whether records are single lines.
const LINES_SAMPLED: usize = 20;

/// Whether the text at `at` starts like JSON. A title such as `[INFO] run 12` does not.
pub(super) fn opens_like_json(
    view: View<'_>,
    at: usize,
    cells: &Cells,
    masks: bool,
) -> Parsed<bool> {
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
    match lexer.opens_object() {
        Err(ParseError::Incomplete) => return Err(ParseError::Incomplete),
        Ok(false) if !declared => lexer.at += 1,
        _ => return Ok(true),
    }
    let is_mark =
        |byte| closer_of(byte).is_some() || is_closer(byte) || matches!(byte, b'"' | b'\'');
    if lexer.peek()?.is_none_or(is_mark) || lexer.array_call()? {
        return Ok(true);
    }
    let Some(word) = lexer.scalar()? else { return Ok(false) };
    if !masks && !word.is_null() && spelling::any(word.raw, cells).is_err() {
        let rest = text::line_opening(view, lexer.at, MAX_ROWS_LEN);
        view.get(lexer.at + rest.len())?;
        // A log's line may start with a time or a number in brackets.
        if matches!(rest, [b']' | b')', line @ ..] if log::has_one_grid(line, cells)) {
            return Ok(false);
        }
    }
    let is_mostly_cells =
        cells.count_in(word.raw) * 4 >= String::from_utf8_lossy(word.raw).chars().count() * 3;
    let is_mask = masks && text::is_number(word.raw);
    Ok(is_mostly_cells || is_mask || word.is_null() || cells.word(word.raw).is_some())
}

/// Whether the text at `at` starts with two rows in brackets that have none around them. Those are
/// a block, a line or columns.
pub(super) fn opens_with_rows(view: View<'_>, at: usize, cells: &Cells) -> Parsed<bool> {
    let opening = text::line_opening(view, at, MAX_ROWS_LEN);
    view.get(at + opening.len())?;
    if spelling::row(opening, cells).is_err() {
        return Ok(spelling::three_rows(opening, cells).is_some());
    }
    let Some(next) = text::next_content(view, Line::at(view, at)?.next, cells)? else {
        return Ok(false);
    };
    Ok(spelling::row(Line::at(view, next)?.text(view), cells).is_ok())
}

/// Whether the first grid is in an object, as far as the brackets before it tell.
pub(super) fn has_objects(view: View<'_>, at: usize, cells: &Cells) -> Parsed<bool> {
    let mut lexer = Lexer { view, at, cells };
    lexer.declaration()?;
    for _ in 0..super::nesting::MAX_DEPTH {
        lexer.skip_nulls()?;
        match lexer.opens_object() {
            Ok(false) if lexer.eat(b'[')? || lexer.eat(b'(')? => {}
            Err(ParseError::Bad(_)) => return Ok(true),
            opens => return opens,
        }
    }
    Ok(false)
}

impl Json {
    /// Whether the text is JSON Lines. It is if the first line is a record. If not, that line
    /// either starts a document or is damaged, and it counts as damaged if no document parses from
    /// it and one of the next lines is a record.
    pub(super) fn records_are_lines(&self, view: View<'_>, start: usize) -> Parsed<bool> {
        // Two grids in the first line show a document. Checking growing prefixes avoids searching
        // for the end of a line that may hold a whole array.
        for len in [1 << 10, 32 << 10, 1 << 20] {
            view.get(start + text::line_opening(view, start, len).len())?;
            let opening = text::line_opening(view, start, len);
            let line = Line { start: 0, end: opening.len(), next: opening.len() };
            if let (_, 2..) = self.try_line(View::whole(opening), line) {
                return Ok(false);
            }
            if opening.len() < len {
                break;
            }
        }
        let mut at = start;
        for index in 0..LINES_SAMPLED {
            let line = match Line::at(view, at) {
                Ok(line) if index == 0 || line.end - start < BYTES_SAMPLED => line,
                Err(ParseError::Incomplete)
                    if index == 0 || view.bytes.len() - start < BYTES_SAMPLED =>
                {
                    return Err(ParseError::Incomplete);
                }
                _ => break,
            };
            let text = line.text(view);
            let is_item =
                index > 0 && (text::trim(text).start > 0 || text::trimmed(text).ends_with(b","));
            if !is_item && self.is_record(view, line) {
                return Ok(true);
            }
            let is_bracket = text::trimmed(text).len() == 1;
            if is_bracket || index == 0 && self.starts_document(view, line)? {
                break;
            }
            let Some(next) = text::next_content(view, line.next, &self.cells)? else { break };
            at = next;
        }
        Ok(false)
    }

    /// Whether a document parses from `line` on. The sample has a fixed length however much text
    /// has arrived, so a pipe gives the same result as a file.
    fn starts_document(&self, view: View<'_>, line: Line) -> Parsed<bool> {
        let cut = view.bytes.get(..line.end + BYTES_SAMPLED);
        let sample = cut.map_or(view, |bytes| View { bytes, last: false, ..view });
        let (mut nesting, mut out) = (Nesting::default(), Records::new(Needs::MASKS));
        match Walk::new(self, sample, line.start, &mut nesting, &mut out).step() {
            Err(ParseError::Bad(_)) => Ok(false),
            Err(ParseError::Incomplete) if cut.is_none() => Err(ParseError::Incomplete),
            _ => Ok(true),
        }
    }

    /// Whether a text that starts with `grid =`, or below a heading, goes on with prose. It is then
    /// problem text and not JSON.
    pub(super) fn meets_prose(&self, view: View<'_>, start: usize) -> Parsed<bool> {
        if start == 0 && (Lexer { view, at: start, cells: &self.cells }).declaration()?.is_none() {
            return Ok(false);
        }
        let (mut nesting, mut out) = (Nesting::default(), Records::new(Needs::MASKS));
        let mut walk = Walk::new(self, view, start, &mut nesting, &mut out);
        while walk.lexer.at - start < BYTES_SAMPLED {
            let at = walk.lexer.at;
            let is_outside = walk.nesting.brackets.is_empty();
            match walk.token() {
                Ok(true) => {}
                Ok(false) => break,
                Err(ParseError::Incomplete) => return Err(ParseError::Incomplete),
                Err(ParseError::Bad(_)) => {
                    let is_declared =
                        matches!(Lexer { at, ..walk.lexer }.declaration(), Ok(Some(_)));
                    let line = Line::at(view, at)?.text(view);
                    let is_word = line
                        .first()
                        .is_some_and(|byte| closer_of(*byte).is_none() && !is_closer(*byte));
                    return Ok(is_outside
                        && is_word
                        && !is_declared
                        && !titles::holds_grid(line, &self.cells));
                }
            }
        }
        Ok(false)
    }
}
