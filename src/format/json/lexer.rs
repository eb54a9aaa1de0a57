//! The tokens of JSON, and of what programs print in its place.

use std::borrow::Cow;
use std::ops::Range;

use crate::Cells;
use crate::decode::{RECORD_LIMIT, Step, Stop, View};
use crate::error::{quoted, quoted_character};
use crate::format::text::{self, Line};
use crate::simd::ByteSet;

/// A position in a view.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    pub view: View<'a>,
    pub at: usize,
    pub cells: &'a Cells,
}

/// A string or a bare word.
#[derive(Clone, Copy)]
pub(super) struct Scalar<'a> {
    /// As written, without the quotes.
    pub raw: &'a [u8],
    /// Where `raw` starts.
    pub start: usize,
    pub quote: Option<u8>,
    escaped: bool,
}

/// The bracket that closes `byte`, if that opens one.
#[inline]
pub(super) fn closer_of(byte: u8) -> Option<u8> {
    match byte {
        b'[' => Some(b']'),
        b'{' => Some(b'}'),
        b'(' => Some(b')'),
        _ => None,
    }
}

#[inline]
pub(super) fn is_closer(byte: u8) -> bool {
    matches!(byte, b']' | b'}' | b')')
}

#[inline]
fn ends_word(byte: u8) -> bool {
    matches!(
        byte,
        0..=b' '
            | b'"'
            | b'\''
            | b'('
            | b')'
            | b','
            | b':'
            | b';'
            | b'='
            | b'['
            | b']'
            | b'{'
            | b'}'
    )
}

impl<'a> Lexer<'a> {
    /// Passes over one space, line end or comment, and tells whether there was any.
    #[inline]
    pub fn skip_one(&mut self) -> Step<bool> {
        self.at = match self.view.get(self.at)? {
            Some(b' ' | b'\t' | b'\n') => self.at + 1,
            Some(b'\r') => text::after_line_end(self.view, self.at)?,
            Some(b'#' | b'/') if text::comment_sign(self.view, self.at, self.cells)?.is_some() => {
                Line::at(self.view, self.at)?.end
            }
            Some(0x80..) => {
                self.view.get(self.at + 2)?;
                match text::space_len(&self.view.bytes[self.at..]) {
                    0 => return Ok(false),
                    len => self.at + len,
                }
            }
            _ => return Ok(false),
        };
        Ok(true)
    }

    /// Moves to the next token and returns its first byte.
    #[inline]
    pub fn peek(&mut self) -> Step<Option<u8>> {
        while self.skip_one()? {}
        self.view.get(self.at)
    }

    /// Takes the next token if it is this byte.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> Step<bool> {
        let found = self.peek()? == Some(byte);
        self.at += usize::from(found);
        Ok(found)
    }

    /// Takes the next token if it is a string or a word.
    #[inline]
    pub fn scalar(&mut self) -> Step<Option<Scalar<'a>>> {
        let quote = self.peek()?.filter(|byte| matches!(byte, b'"' | b'\''));
        let start = self.at + usize::from(quote.is_some());
        let (mut end, mut escaped) = (start, false);
        loop {
            if end - start > RECORD_LIMIT {
                return Err(Stop::too_long(self.at, "string"));
            }
            match (self.view.get(end)?, quote) {
                (byte, None) if byte.is_none_or(ends_word) => break,
                (None | Some(b'\n' | b'\r'), _) => {
                    return Err(Stop::bad(
                        self.at,
                        "found a string that does not end on its line, expected a closing quote",
                    ));
                }
                (byte, _) if byte == quote => break,
                (Some(b'\\'), Some(_))
                    if !matches!(self.view.get(end + 1)?, None | Some(b'\n' | b'\r')) =>
                {
                    (end, escaped) = (end + 2, true);
                }
                _ => end += 1,
            }
        }
        self.at = end + usize::from(quote.is_some());
        let scalar = Scalar { raw: &self.view.bytes[start..end], start, quote, escaped };
        Ok((quote.is_some() || end > start).then_some(scalar))
    }

    /// Takes a scalar, which must be there.
    #[inline]
    pub fn expect_scalar(&mut self, expected: &str) -> Step<Scalar<'a>> {
        self.scalar()?.ok_or_else(|| self.unexpected(expected))
    }

    /// Whether the bracket here opens an object, as opposed to a C or Java array.
    pub fn opens_object(mut self) -> Step<bool> {
        Ok(self.eat(b'{')? && (self.eat(b'}')? || self.scalar()?.is_some() && self.eat(b':')?))
    }

    /// The fault for the token here. At the end of the text it points after the last token.
    #[cold]
    pub fn unexpected(&self, expected: &str) -> Stop {
        match &self.view.bytes[self.at..] {
            [] => Stop::bad(
                self.view.bytes.trim_ascii_end().len(),
                format!("found the end of the text, expected {expected}"),
            ),
            [0x80..=0xFF, ..] if self.view.get(self.at + 3).is_err() => Stop::Incomplete,
            rest => {
                Stop::bad(self.at, format!("found {}, expected {expected}", quoted_character(rest)))
            }
        }
    }
}

impl<'a> Scalar<'a> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.raw.len()
    }

    /// Where the token starts, with its quote.
    pub fn token_start(&self) -> usize {
        self.start - usize::from(self.quote.is_some())
    }

    /// The text, with escapes resolved.
    #[inline]
    pub fn text(&self) -> Cow<'a, [u8]> {
        if self.escaped {
            Cow::Owned(self.unescape().map(|(_, byte)| byte).collect())
        } else {
            Cow::Borrowed(self.raw)
        }
    }

    /// Parses the text, and puts any fault at its place in the view.
    #[inline]
    pub fn parse<T>(&self, parse: impl FnOnce(&[u8]) -> Step<T>) -> Step<T> {
        parse(&self.text()).map_err(|stop| {
            stop.edit(|fault| {
                fault.at =
                    self.start + self.unescape().nth(fault.at).map_or(self.raw.len(), |(at, _)| at)
            })
        })
    }

    /// Each byte of the text, with the offset in `raw` that it comes from.
    fn unescape(&self) -> impl Iterator<Item = (usize, u8)> {
        let mut next = 0;
        let pieces = std::iter::from_fn(move || {
            let (at, mut bytes) = (next, [0; 4]);
            let (read, len) = match self.raw[at..] {
                [] => return None,
                [b'\\', ..] if self.escaped => {
                    let (character, read) = escape(&self.raw[at..]);
                    (read, character.encode_utf8(&mut bytes).len())
                }
                [byte, ..] => {
                    bytes[0] = byte;
                    (1, 1)
                }
            };
            next += read;
            Some(bytes.into_iter().take(len).map(move |byte| (at, byte)))
        });
        pieces.flatten()
    }

    /// The bytes that could stand in its place without changing how it is read as a token.
    pub fn alphabet(&self) -> ByteSet {
        match self.quote {
            Some(quote) => ByteSet::all_but([quote, b'\\', b'\r', b'\n']),
            None => ByteSet::only(
                (0..128).filter(|byte: &u8| byte.is_ascii_alphanumeric() || b"+-._".contains(byte)),
            ),
        }
    }

    pub fn unexpected(&self, expected: &str) -> Stop {
        Stop::bad(self.token_start(), format!("found {}, expected {expected}", quoted(self.raw)))
    }
}

/// The character that the escape at the start of `text` means, and the escape's length. An
/// unknown escape means the backslash itself, which is no cell.
fn escape(text: &[u8]) -> (char, usize) {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits
            .iter()
            .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    match text.get(1) {
        Some(b'n') => ('\n', 2),
        Some(b'r') => ('\r', 2),
        Some(b't') => ('\t', 2),
        Some(&byte @ (b'"' | b'\'' | b'/' | b'\\')) => (char::from(byte), 2),
        _ => match char::decode_utf16([0, 6].into_iter().map_while(unit)).next() {
            Some(Ok(character)) => (character, 6 * character.len_utf16()),
            _ => ('\\', 1),
        },
    }
}
