//! A string or a bare word that the lexer has taken, and the text that its escapes stand for.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::{ParseError, Parsed, quoted};

/// A string or a bare word.
#[derive(Clone, Copy)]
pub(crate) struct Scalar<'a> {
    /// The text as it is written, without the quotes and with any escapes.
    pub raw: &'a [u8],
    /// Where `raw` starts.
    pub start: usize,
    pub quote: Option<u8>,
    pub(super) escaped: bool,
}

impl<'a> Scalar<'a> {
    /// Wraps `text`, which must be exactly one valid scalar.
    #[inline]
    pub fn of(text: &'a [u8]) -> Self {
        match text {
            [quote @ (b'"' | b'\''), raw @ .., _] => {
                Self { raw, start: 1, quote: Some(*quote), escaped: raw.contains(&b'\\') }
            }
            raw => Self { raw, start: 0, quote: None, escaped: false },
        }
    }

    pub fn is_null(&self) -> bool {
        self.quote.is_none() && matches!(self.raw, b"null" | b"None")
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.raw.len()
    }

    pub fn is_row_number(&self) -> bool {
        !self.raw.is_empty() && self.raw.iter().all(u8::is_ascii_digit)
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

    /// Parses the scalar's text, and maps an error's offset back into the view.
    #[inline]
    pub fn parse<T>(&self, parse: impl FnOnce(&[u8]) -> Parsed<T>) -> Parsed<T> {
        parse(&self.text()).map_err(|stop| {
            stop.edit(|error| {
                error.at =
                    self.start + self.unescape().nth(error.at).map_or(self.raw.len(), |(at, _)| at)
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

    pub fn unexpected(&self, expected: &str) -> ParseError {
        ParseError::bad(
            self.token_start(),
            format!("found {}, expected {expected}", quoted(self.raw)),
        )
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
    let in_hex = |len: usize| {
        let mut digits = text.get(2..2 + len)?.iter().map(|&digit| char::from(digit).to_digit(16));
        char::from_u32(digits.try_fold(0, |code, digit| Some(code << 4 | digit?))?)
    };
    match text.get(1) {
        Some(b'n') => ('\n', 2),
        Some(b'r') => ('\r', 2),
        Some(b't') => ('\t', 2),
        Some(b'b') => ('\x08', 2),
        Some(b'f') => ('\x0C', 2),
        // Python writes these for what it cannot print.
        Some(b'x') => in_hex(2).map_or(('\\', 1), |character| (character, 4)),
        Some(b'U') => in_hex(8).map_or(('\\', 1), |character| (character, 10)),
        Some(&byte @ (b'"' | b'\'' | b'/' | b'\\')) => (char::from(byte), 2),
        _ => match char::decode_utf16([0, 6].into_iter().map_while(unit)).next() {
            Some(Ok(character)) => (character, 6 * character.len_utf16()),
            _ => ('\\', 1),
        },
    }
}
