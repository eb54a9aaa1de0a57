//! The tokens of JSON, and of what programs print in its place.

use std::borrow::Cow;
use std::num::NonZero;
use std::ops::Range;

use super::{Cells, Line, after_line_end, comment_sign, space_len};
use crate::error::{ParseError, Parsed, quoted, quoted_character};
use crate::simd::ByteSet;
use crate::source::{MAX_RECORD_LEN, View};

/// A position in a view.
#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    pub view: View<'a>,
    pub at: usize,
    pub cells: &'a Cells,
}

/// A string or a bare word.
#[derive(Clone, Copy)]
pub(crate) struct Scalar<'a> {
    /// The text as it is written, without the quotes and with any escapes.
    pub raw: &'a [u8],
    /// Where `raw` starts.
    pub start: usize,
    pub quote: Option<u8>,
    escaped: bool,
}

/// The bracket that closes `byte`, if that opens one.
#[inline]
pub(crate) fn closer_of(byte: u8) -> Option<u8> {
    match byte {
        b'[' => Some(b']'),
        b'{' => Some(b'}'),
        b'(' => Some(b')'),
        _ => None,
    }
}

#[inline]
pub(crate) fn is_closer(byte: u8) -> bool {
    matches!(byte, b']' | b'}' | b')')
}

/// The bytes that start neither a space nor a comment.
const STARTS_TOKEN: [bool; 256] = printable_but(b"#/`", false);
const IN_WORD: [bool; 256] = printable_but(b"\"'(),:;=[]{}", true);

const fn printable_but(mut excluded: &[u8], beyond_ascii: bool) -> [bool; 256] {
    let (mut set, mut byte) = ([false; 256], b'!' as usize);
    while byte < set.len() {
        set[byte] = byte < 128 || beyond_ascii;
        byte += 1;
    }
    while let [byte, rest @ ..] = excluded {
        set[*byte as usize] = false;
        excluded = rest;
    }
    set
}

/// Enough for numbers, `true` and `null`, and nothing that could start a comment.
pub(crate) const PLAIN_WORD: ByteSet =
    ByteSet::only(b"0123456789+-._abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");

impl<'a> Lexer<'a> {
    /// Skips one space, line end or comment, and returns whether there was one.
    #[inline(always)]
    pub fn skip_one(&mut self) -> Parsed<bool> {
        match self.view.bytes.get(self.at) {
            Some(&byte) if STARTS_TOKEN[usize::from(byte)] => Ok(false),
            Some(b' ') => {
                self.at += 1;
                Ok(true)
            }
            _ => self.skip_rarer(),
        }
    }

    fn skip_rarer(&mut self) -> Parsed<bool> {
        self.at = match self.view.get(self.at)? {
            Some(b'\t' | b'\n') => self.at + 1,
            Some(b'\r') => after_line_end(self.view, self.at)?,
            Some(b'#' | b'/' | b'`') if comment_sign(self.view, self.at, self.cells)?.is_some() => {
                Line::at(self.view, self.at)?.end
            }
            Some(0x80..) => {
                self.view.get(self.at + 2)?;
                match space_len(&self.view.bytes[self.at..]) {
                    0 => return Ok(false),
                    len => self.at + len,
                }
            }
            _ => return Ok(false),
        };
        Ok(true)
    }

    /// Moves to the next token and returns its first byte.
    #[inline(always)]
    pub fn peek(&mut self) -> Parsed<Option<u8>> {
        while self.skip_one()? {}
        self.view.get(self.at)
    }

    /// Takes the next token if it is this byte.
    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> Parsed<bool> {
        let found = self.peek()? == Some(byte);
        self.at += usize::from(found);
        Ok(found)
    }

    /// Takes the next token if it is a string or a word.
    #[inline(always)]
    pub fn scalar(&mut self) -> Parsed<Option<Scalar<'a>>> {
        let first = self.peek()?;
        // Most scalars are short strings without escapes.
        if let (Some(b'"'), start) = (first, self.at + 1)
            && let rest = &self.view.bytes[start..]
            && let Some(len) = short_string_len(rest, b'"').filter(|&len| rest[len] == b'"')
        {
            self.at = start + len + 1;
            return Ok(Some(Scalar { raw: &rest[..len], start, quote: first, escaped: false }));
        }
        self.any_scalar(first.filter(|byte| matches!(byte, b'"' | b'\'')))
    }

    fn any_scalar(&mut self, quote: Option<u8>) -> Parsed<Option<Scalar<'a>>> {
        let start = self.at + usize::from(quote.is_some());
        let rest = &self.view.bytes[start..];
        let (mut len, mut escaped) = (0, false);
        match quote {
            None => len = rest.iter().take_while(|&&byte| IN_WORD[usize::from(byte)]).count(),
            Some(quote) => loop {
                len += plain_string_len(&rest[len..], quote);
                match rest[len..] {
                    [b'\\', b'\n' | b'\r', ..] | [b'\\'] => len += 1,
                    [b'\\', ..] => {
                        len += 2;
                        escaped = true;
                    }
                    _ => break,
                }
            },
        }
        if len > MAX_RECORD_LEN {
            return Err(ParseError::too_long(self.at, "string"));
        }
        if self.view.get(start + len)? != quote && quote.is_some() {
            return Err(ParseError::bad(
                self.at,
                "found a string that does not end on its line, expected a closing quote",
            ));
        }
        self.at = start + len + usize::from(quote.is_some());
        Ok((quote.is_some() || len > 0).then_some(Scalar {
            raw: &rest[..len],
            start,
            quote,
            escaped,
        }))
    }

    /// Takes the next token of any kind, and returns its first byte.
    pub fn token(&mut self) -> Parsed<Option<u8>> {
        let first = self.peek()?;
        if first.is_some() && self.scalar()?.is_none() {
            self.at += 1;
        }
        Ok(first)
    }

    /// Takes a scalar, which must be there.
    #[inline(always)]
    pub fn expect_scalar(&mut self, expected: &str) -> Parsed<Scalar<'a>> {
        self.scalar()?.ok_or_else(|| self.unexpected(expected))
    }

    /// Takes a scalar whose value is not needed. Its content is not checked, so an unescaped quote
    /// inside it shows only as a word or a string directly after it, which is an error.
    #[inline(always)]
    pub fn other_scalar(&mut self) -> Parsed<Option<Scalar<'a>>> {
        let scalar = self.scalar()?;
        if scalar.is_some_and(|scalar| scalar.quote.is_some())
            && self
                .view
                .get(self.at)?
                .is_some_and(|byte| byte.is_ascii_alphanumeric() || b"\"'_".contains(&byte))
        {
            return Err(
                self.unexpected("a comma after the string: is a quote inside it not escaped?")
            );
        }
        Ok(scalar)
    }

    /// Passes over a value of any kind, checking only its quotes and brackets.
    pub fn skip_value(&mut self) -> Parsed<()> {
        let mut closers = Vec::new();
        loop {
            match self.peek()? {
                Some(byte) if closers.last() == Some(&byte) => {
                    closers.pop();
                    self.at += 1;
                }
                Some(b',' | b':' | b'=') if !closers.is_empty() => self.at += 1,
                byte => match byte.and_then(closer_of) {
                    Some(closer) => {
                        closers.push(closer);
                        self.at += 1;
                    }
                    None => {
                        let scalar =
                            self.other_scalar()?.ok_or_else(|| self.unexpected("a value"))?;
                        // Python prints calls, such as `date(2024, 4, 27)`.
                        if scalar.quote.is_none() && self.view.get(self.at)? == Some(b'(') {
                            continue;
                        }
                    }
                },
            }
            if closers.is_empty() {
                return Ok(());
            }
        }
    }

    /// Passes over any nulls, with their commas.
    pub fn skip_nulls(&mut self) -> Parsed<()> {
        while matches!(self.peek()?, Some(b'n' | b'N')) {
            let mut ahead = *self;
            if !ahead.scalar()?.is_some_and(|word| word.is_null()) {
                break;
            }
            ahead.eat(b',')?;
            *self = ahead;
        }
        Ok(())
    }

    /// Whether the bracket here is empty.
    pub fn opens_nothing(mut self) -> Parsed<bool> {
        self.at += 1;
        Ok(self.peek()?.is_some_and(is_closer))
    }

    /// Whether the bracket here opens an object whose first key is a row number.
    pub fn opens_rows(mut self) -> Parsed<bool> {
        Ok(self.eat(b'{')?
            && self.scalar()?.is_some_and(|key| key.is_row_number())
            && self.eat(b':')?)
    }

    /// Whether the bracket here opens an object, as opposed to a C or Java array.
    #[inline]
    pub fn opens_object(mut self) -> Parsed<bool> {
        Ok(self.eat(b'{')? && (self.eat(b'}')? || self.scalar()?.is_some() && self.eat(b':')?))
    }

    /// The error for the token here. At the end of the text it points after the last token.
    #[cold]
    pub fn unexpected(&self, expected: &str) -> ParseError {
        match &self.view.bytes[self.at..] {
            [] => ParseError::at_end(self.view.bytes.trim_ascii_end().len(), expected),
            [0x80..=0xFF, ..] if self.view.get(self.at + 3).is_err() => ParseError::Incomplete,
            rest => ParseError::bad(
                self.at,
                format!("found {}, expected {expected}", quoted_character(rest)),
            ),
        }
    }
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

/// How many bytes come before the next quote, backslash or line end.
#[inline(always)]
pub(super) fn plain_string_len(text: &[u8], quote: u8) -> usize {
    short_string_len(text, quote).unwrap_or_else(|| long_string_len(text, quote))
}

/// Searches the first two words, each without a branch.
#[inline(always)]
fn short_string_len(text: &[u8], quote: u8) -> Option<usize> {
    let [first, second] = *text.as_chunks().0.first_chunk()?;
    match stops_in(first, quote) {
        0 => NonZero::new(stops_in(second, quote)).map(|it| 8 + it.trailing_zeros() as usize / 8),
        stops => Some(stops.trailing_zeros() as usize / 8),
    }
}

/// Searches in blocks, which the compiler vectorises.
fn long_string_len(text: &[u8], quote: u8) -> usize {
    let is_stop =
        |&byte: &u8| (byte == quote) | (byte == b'\\') | (byte == b'\n') | (byte == b'\r');
    let is_plain = |block: &&[u8; 16]| !block.iter().fold(false, |any, byte| any | is_stop(byte));
    let plain = 16 * text.as_chunks().0.iter().take_while(is_plain).count();
    plain + text[plain..].iter().take_while(|byte| !is_stop(byte)).count()
}

/// A number whose lowest set bit lies in the first quote, backslash or line end of `word`, or 0.
#[inline(always)]
fn stops_in(word: [u8; 8], quote: u8) -> u64 {
    let in_each_byte = |byte| u64::from_le_bytes([byte; 8]);
    let word = u64::from_le_bytes(word);
    // Subtracting 1 sets the high bit of a byte that is zero, and disturbs only those after it.
    let borrows = |stop| (word ^ in_each_byte(stop)).wrapping_sub(in_each_byte(1));
    (borrows(quote) | borrows(b'\\') | borrows(b'\n') | borrows(b'\r')) & !word & in_each_byte(0x80)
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
