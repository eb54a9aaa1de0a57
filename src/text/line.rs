//! The rules for all text: line ends, spaces, empty rows, comments and answers.

use super::{Cells, space_len};
use crate::error::{ParseError, Parsed};
use crate::source::{MAX_RECORD_LEN, View};

/// A Markdown code fence, which comes along when text is pasted. It counts as a comment.
pub(crate) const FENCE: &[u8] = b"```";

const MAX_FORMULA_ERROR_LEN: usize = 20;

/// A line of a view.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub start: usize,
    /// The offset of the line end. `next` is the offset after it.
    pub end: usize,
    pub next: usize,
}

impl Line {
    /// Finds the line that starts at `start`.
    #[inline]
    pub fn at(view: View<'_>, start: usize) -> Parsed<Self> {
        let rest = &view.bytes[start..view.bytes.len().min(start + MAX_RECORD_LEN + 1)];
        let end = start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        if end - start > MAX_RECORD_LEN {
            return Err(ParseError::too_long(start, "line"));
        }
        Ok(Self { start, end, next: after_line_end(view, end)? })
    }

    pub fn text<'a>(self, view: View<'a>) -> &'a [u8] {
        &view.bytes[self.start..self.end]
    }
}

/// Returns at most `len` bytes of the line at `at`, without searching for the end of a very long
/// line.
pub(crate) fn line_opening(view: View<'_>, at: usize, len: usize) -> &[u8] {
    let bytes = &view.bytes[at..view.bytes.len().min(at + len)];
    &bytes[..memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())]
}

/// Where the next line starts, given a line end or the end of the view at `end`.
#[inline]
pub(crate) fn after_line_end(view: View<'_>, end: usize) -> Parsed<usize> {
    Ok(match view.get(end)? {
        None => end,
        Some(b'\r') => match view.get(end + 1)? {
            Some(b'\n') => end + 2,
            Some(b'\r') if view.get(end + 2)? == Some(b'\n') => end + 3,
            _ => end + 1,
        },
        Some(_) => end + 1,
    })
}

/// Appends a line end if the text lacks one, as the last line of an input may.
pub(crate) fn with_line_end(mut text: Vec<u8>) -> Vec<u8> {
    if !matches!(text.last(), None | Some(b'\n' | b'\r')) {
        text.push(b'\n');
    }
    text
}

pub(crate) fn without_line_end(line: &[u8]) -> &[u8] {
    let line_end = line.iter().rev().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
    &line[..line.len() - line_end]
}

/// The length of the comment sign at `at`, if there is one.
#[inline]
pub(crate) fn comment_sign(view: View<'_>, at: usize, cells: &Cells) -> Parsed<Option<usize>> {
    let len = match view.get(at)? {
        Some(b'#') if starts_with_formula_error(view, at)? => return Ok(None),
        Some(b'#') => 1,
        Some(b'/') if view.get(at + 1)? == Some(b'/') => 2,
        Some(b'`') if view.get(at + 2)?.is_some() && view.bytes[at..].starts_with(FENCE) => 3,
        _ => return Ok(None),
    };
    Ok(cells.first(&view.bytes[at..]).is_none().then_some(len))
}

/// Whether the field at `at` is what a spreadsheet shows for a formula that has failed.
fn starts_with_formula_error(view: View<'_>, at: usize) -> Parsed<bool> {
    let mut end = at;
    while end - at <= MAX_FORMULA_ERROR_LEN
        && view.get(end)?.is_some_and(|byte| !b" \t\r\n,;|]})".contains(&byte))
    {
        end += 1;
    }
    Ok(is_formula_error(&view.bytes[at..end]))
}

/// Whether a word is such as `#VALUE!`, `#NAME?` or `#N/A`. Spreadsheets translate these, so they
/// are known by their shape: a word in capitals, with a mark after it.
pub(crate) fn is_formula_error(word: &[u8]) -> bool {
    const UNMARKED: [&[u8]; 6] = [b"#N/A", b"#N/D", b"#N/B", b"#NV", b"#GETTING_DATA", b"#ERROR"];
    let in_name = |byte: &u8| matches!(byte, b'A'..=b'Z' | b'0' | b'/' | b'_' | b'.' | 0x80..);
    match word {
        _ if word.len() > MAX_FORMULA_ERROR_LEN => false,
        [b'#', name @ .., b'!' | b'?'] => name.len() >= 3 && name.iter().all(in_name),
        _ => UNMARKED.contains(&word),
    }
}

/// A line that holds no record.
#[derive(Clone, Copy)]
pub(crate) struct Filler {
    pub line: Line,
    /// For a comment, the offset of its text. Any other filler has only spaces and separators.
    pub comment: Option<usize>,
}

impl Filler {
    /// Returns the line at `start` if it is filler. The end of any other line is not searched for,
    /// since it may be very far away.
    #[inline]
    pub fn at(view: View<'_>, start: usize, cells: &Cells) -> Parsed<Option<Self>> {
        match view.bytes.get(start) {
            Some(byte) if byte.is_ascii_alphanumeric() => Ok(None),
            _ => Self::look_closely(view, start, cells),
        }
    }

    fn look_closely(view: View<'_>, start: usize, cells: &Cells) -> Parsed<Option<Self>> {
        let (mut at, mut separators) = (start, false);
        let comment = loop {
            if !separators && let Some(len) = comment_sign(view, at, cells)? {
                break Some(at + len);
            }
            match view.get(at)? {
                None | Some(b'\n' | b'\r') => break None,
                _ if at - start > MAX_RECORD_LEN => break None,
                Some(b',' | b';' | b'|' | b'/') if cells.first(&view.bytes[at..]).is_none() => {
                    at += 1;
                    separators = true;
                }
                Some(0x80..) if !view.last && at + 3 > view.bytes.len() => {
                    return Err(ParseError::Incomplete);
                }
                _ => match space_len(&view.bytes[at..]) {
                    0 => return Ok(None),
                    len => at += len,
                },
            }
        };
        Ok(Some(Self { line: Line::at(view, start)?, comment }))
    }
}

/// The start of the first line from `at` on that is not filler, if there is one.
pub(crate) fn next_content(view: View<'_>, mut at: usize, cells: &Cells) -> Parsed<Option<usize>> {
    while view.get(at)?.is_some() {
        match Filler::at(view, at, cells)? {
            Some(filler) => at = filler.line.next,
            None => return Ok(Some(at)),
        }
    }
    Ok(None)
}
