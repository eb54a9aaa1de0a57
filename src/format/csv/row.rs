//! Splitting a row into fields, as RFC 4180 has it.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::{ParseError, Parsed, quoted_character};
use crate::simd::ByteSet;
use crate::source::{MAX_RECORD_LEN, View};
use crate::text::{self, Line};

/// What stands between fields. A table of one column has nothing, so a comma is part of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Separator(pub Option<u8>);

/// A field as it is written, without its quotes.
#[derive(Clone, Default)]
pub(super) struct Field {
    pub range: Range<usize>,
    pub quoted: bool,
}

impl Separator {
    /// Hands `each` the fields of the row at `start`, and returns the row as a line.
    #[inline]
    pub fn split(self, view: View<'_>, start: usize, mut each: impl FnMut(Field)) -> Parsed<Line> {
        let separator = self.0.unwrap_or(b'\n');
        let ends_field = |byte: u8| byte == separator || byte == b'\n' || byte == b'\r';
        let bytes = &view.bytes[..view.bytes.len().min(start + MAX_RECORD_LEN + 1)];
        let after_spaces = |at: usize| {
            at + bytes[at..]
                .iter()
                .take_while(|&&byte| matches!(byte, b' ' | b'\t') && byte != separator)
                .count()
        };
        let mut at = start;
        loop {
            let first = after_spaces(at);
            let field = if bytes.get(first) == Some(&b'"') {
                let close = closing_quote(bytes, first + 1);
                at = close.map_or(bytes.len(), |close| after_spaces(close + 1));
                if close.is_none() && view.last && at - start <= MAX_RECORD_LEN {
                    return Err(ParseError::bad(
                        first,
                        "found a quote that is never closed, expected `\"`",
                    ));
                }
                Field { range: first + 1..close.unwrap_or(at), quoted: true }
            } else {
                let end =
                    first + bytes[first..].iter().take_while(|&&byte| !ends_field(byte)).count();
                Field { range: std::mem::replace(&mut at, end)..end, quoted: false }
            };
            if at - start > MAX_RECORD_LEN {
                return Err(ParseError::too_long(start, "row"));
            }
            let next = view.get(at)?;
            each(field);
            match next {
                None | Some(b'\n' | b'\r') => {
                    return Ok(Line { start, end: at, next: text::after_line_end(view, at)? });
                }
                Some(byte) if byte == separator => at += 1,
                Some(_) => {
                    view.get(at + 3)?;
                    let found = quoted_character(&view.bytes[at..]);
                    return Err(ParseError::bad(
                        at,
                        format!(
                            "found {found} after a closing quote, expected the end of the field"
                        ),
                    ));
                }
            }
        }
    }

    /// The bytes that could stand in a field without changing how its row is split.
    pub fn alphabet(self, field: &Field, also_not: &[u8]) -> ByteSet {
        if field.quoted {
            return ByteSet::all_but(*b"\"");
        }
        ByteSet::all_but(b"\"\r\n".iter().chain(also_not).copied().chain(self.0))
    }
}

fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

impl Field {
    /// The text, with doubled quotes made single.
    #[inline]
    pub fn text<'a>(&self, view: View<'a>) -> Cow<'a, [u8]> {
        let raw = &view.bytes[self.range.clone()];
        if self.quoted && raw.contains(&b'"') {
            return Cow::Owned(self.offsets(view).map(|at| view.bytes[at]).collect());
        }
        Cow::Borrowed(raw)
    }

    /// Parses the text, and puts any fault at its place in the view.
    #[inline]
    pub fn parse<T>(&self, view: View<'_>, parse: impl FnOnce(&[u8]) -> Parsed<T>) -> Parsed<T> {
        parse(&self.text(view)).map_err(|stop| {
            stop.edit(|fault| fault.at = self.offsets(view).nth(fault.at).unwrap_or(self.range.end))
        })
    }

    /// Where each byte of the text is written.
    fn offsets(&self, view: View<'_>) -> impl Iterator<Item = usize> {
        let mut second_quote = false;
        self.range.clone().filter(move |&at| {
            let keep = !second_quote;
            second_quote = keep && self.quoted && view.bytes[at] == b'"';
            keep
        })
    }
}
