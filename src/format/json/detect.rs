//! Recognising JSON, and whether its records are single lines.

use super::Json;
use super::nesting::Nesting;
use crate::batch::{Needs, Records};
use crate::error::{ParseError, Parsed};
use crate::source::View;
use crate::text::{self, Cells, Lexer, Line, closer_of, is_closer};

/// A first line that is longer than this is not taken for a record of JSON Lines.
const MAX_FIRST_LINE_LEN: usize = 1 << 20;
/// How many lines show whether records are single lines.
const LINES_SAMPLED: usize = 20;

/// Whether the text at `at` opens like JSON. A title such as `[INFO] run 12` does not.
pub(super) fn opens_like_json(view: View<'_>, at: usize, cells: &Cells) -> Parsed<bool> {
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
    Ok(cells.count_in(word.raw) * 4 >= String::from_utf8_lossy(word.raw).chars().count() * 3)
}

impl Json {
    /// Whether the first line is a record by itself. If it is not, it either opens a document, or
    /// is damaged: then the document fails, and one of the next lines is a record.
    pub(super) fn records_are_lines(&self, view: View<'_>, start: usize) -> Parsed<bool> {
        // This spares looking for the end of a line that holds a whole array.
        let opening = View::whole(text::line_opening(view, start, 1024));
        if let (_, 2..) = self.try_line(opening, Line::at(opening, 0)?) {
            return Ok(false);
        }
        let mut at = start;
        for index in 0..LINES_SAMPLED {
            let line = match Line::at(view, at) {
                Ok(line) if line.end - start < MAX_FIRST_LINE_LEN => line,
                Err(ParseError::Incomplete) if view.bytes.len() - start < MAX_FIRST_LINE_LEN => {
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
            if is_bracket || index == 0 && self.starts_document(view, at) {
                break;
            }
            let Some(next) = text::next_content(view, line.next, &self.cells)? else { break };
            at = next;
        }
        Ok(false)
    }

    fn starts_document(&self, view: View<'_>, at: usize) -> bool {
        let (mut nesting, mut out) = (Nesting::default(), Records::new(Needs::MASKS));
        !matches!(self.walk(view, at, &mut nesting, &mut out).step(), Err(ParseError::Bad(_)))
    }
}
