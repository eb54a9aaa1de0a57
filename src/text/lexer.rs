//! The tokens of JSON, and of what programs print in its place.

use super::string_end::{plain_string_len, short_string_len};
use super::{Cells, Line, Scalar, after_line_end, comment_sign, space_len};
use crate::error::{ParseError, Parsed, quoted_character};
use crate::simd::ByteSet;
use crate::source::{MAX_RECORD_LEN, View};

/// A position in a view.
#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    pub view: View<'a>,
    pub at: usize,
    pub cells: &'a Cells,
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
