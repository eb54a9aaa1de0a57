//! `cases`: pasted problem text, with a grid after each `Input:` and an answer after `Output:`.

use super::lines;
use crate::batch::{Layout, Records};
use crate::error::{ParseError, Parsed, quoted};
use crate::source::View;
use crate::stream::Parser;
use crate::text::{self, Cells, Filler, Line};

use super::detect::{Detected, Detector};
use super::registry::Reader;

/// The words that may number a case.
const NUMBERING: [&str; 6] = ["example", "case", "test", "testcase", "sample", "no"];
/// Emphasis and code marks of Markdown, and spaces.
const MARKUP: &[u8] = b"*_` \t";

/// With its bullets and numbering.
const MAX_MARKER_LEN: usize = 200;

pub(super) const READER: Reader = Reader::Text { recognize, assume: None };

fn recognize(text: &Detector<'_>, at: usize, _: usize) -> Parsed<Option<Detected>> {
    Ok(starts_case(text.view, at, &text.options.cells)?.then(|| from_the_start(text)))
}

/// All that stands before the first case is prose.
pub(super) fn from_the_start(text: &Detector<'_>) -> Detected {
    Detected::new(Cases(text.options.cells.clone()), Layout::Text, 0)
}

#[derive(Clone, PartialEq)]
struct Cases(Cells);

#[derive(Clone, Copy, PartialEq)]
enum Marker {
    Input,
    Output,
}

impl Parser for Cases {
    type State = ();

    /// Takes a line of prose, or all from an `Input:` to its `Output:`.
    fn step(&self, view: View<'_>, start: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        if let Some(filler) = Filler::at(view, start, &self.0)? {
            return Ok(lines::pass(filler, view, out));
        }
        let line = Line::at(view, start)?;
        match marker(line.text(view)) {
            Some((Marker::Input, len)) => self.case(view, start + len, out),
            // Most likely its `Input:` is damaged, and a grid would go missing.
            Some((Marker::Output, len))
                if text::parse_answer(first_word(&line.text(view)[len..])).is_some() =>
            {
                Err(ParseError::bad(
                    start,
                    "found an answer without a grid, expected `Input:` before it",
                ))
            }
            _ => Ok(line.next),
        }
    }

    fn cells(&self) -> &Cells {
        &self.0
    }
}

impl Cases {
    fn case(&self, view: View<'_>, after_marker: usize, out: &mut Records) -> Parsed<usize> {
        let start = self.value_start(view, after_marker)?;
        let (mask, end) = text::embedded_grid(view, start, &self.0)?;
        out.push(mask, start..start);
        let mut line = Line::at(view, end)?;
        let rest = line.text(view);
        if marker(rest).is_none()
            && let Some(spare) = rest.iter().position(|byte| b"[{(".contains(byte))
            && self.0.count_in(rest) >= 9
        {
            return Err(ParseError::bad(
                end + spare,
                format!("found {}, expected one grid after `Input:`", quoted(&rest[spare..])),
            ));
        }
        // The grid's own line may go on with a comma and the `Output:`.
        line.start += rest.iter().take_while(|byte| b",; `".contains(byte)).count();
        loop {
            match marker(line.text(view)) {
                Some((Marker::Input, _)) => return Ok(line.start),
                Some((Marker::Output, len)) => {
                    if out.needs.answers {
                        let at = self.value_start(view, line.start + len)?;
                        line = Line::at(view, at)?;
                        out.answer(text::answer(first_word(line.text(view)), at)?);
                    }
                    return Ok(line.next);
                }
                None => match text::next_content(view, line.next, &self.0)? {
                    Some(next) => line = Line::at(view, next)?,
                    None => return Ok(view.bytes.len()),
                },
            }
        }
    }

    /// Where the text after a marker starts, on the same line or a later one.
    fn value_start(&self, view: View<'_>, mut at: usize) -> Parsed<usize> {
        loop {
            let line = Line::at(view, at)?;
            let text = line.text(view);
            let markup = text.iter().take_while(|byte| MARKUP.contains(byte)).count();
            if !text::trimmed(text).starts_with(text::FENCE)
                && !text::trimmed(&text[markup..]).is_empty()
            {
                return Ok(at + markup + text::trim(&text[markup..]).start);
            }
            match text::next_content(view, line.next, &self.0)? {
                Some(next) => at = next,
                None => return Ok(view.bytes.len()),
            }
        }
    }
}

/// Whether the line at `at` is an `Input:` that introduces something in brackets.
pub(super) fn starts_case(view: View<'_>, at: usize, cells: &Cells) -> Parsed<bool> {
    // Only the start of the line is looked at, since a line of JSON may be endless.
    view.get(at + MAX_MARKER_LEN)?;
    let opening = text::line_opening(view, at, MAX_MARKER_LEN);
    let Some((Marker::Input, len)) = marker(opening) else { return Ok(false) };
    let start = Cases(cells.clone()).value_start(view, at + len)?;
    let text = Line::at(view, start)?.text(view);
    Ok(text.ends_with(b"=")
        || text.iter().any(|byte| b"[{".contains(byte))
        || text::starts_like_grid(text, cells))
}

/// The marker that a line starts with, after any bullets and numbering, and where it ends.
fn marker(line: &[u8]) -> Option<(Marker, usize)> {
    let mut at = 0;
    loop {
        at += line[at..]
            .iter()
            .position(|byte| byte.is_ascii_alphabetic() || b"\"'{,".contains(byte))?;
        let word =
            &line[at..at + line[at..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
        at += word.len();
        let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
        let marker = match word.len() {
            _ if is("input") => Marker::Input,
            _ if is("output") => Marker::Output,
            1 if !matches!(line.get(at), Some(b' ')) => continue,
            _ if NUMBERING.into_iter().any(is) => continue,
            _ => return None,
        };
        at += line[at..]
            .iter()
            .take_while(|byte| MARKUP.contains(byte) || byte.is_ascii_digit() || **byte == b'#')
            .count();
        let colon =
            [":", "："].into_iter().find(|colon| line[at..].starts_with(colon.as_bytes()))?;
        return Some((marker, at + colon.len()));
    }
}

/// The first word, without the marks around it.
fn first_word(text: &[u8]) -> &[u8] {
    let mut words = text.split(|byte| MARKUP.contains(byte) || b"\"'.,;".contains(byte));
    words.find(|word| !word.is_empty()).unwrap_or_default()
}
