//! Passing over the tokens of JSON with vector instructions.
//!
//! Each method takes the text from a token on, and returns the text after it. It returns `None` for
//! what the plain parser might read differently, and where fewer than [`STRIDE`] bytes are left.

use std::hint::select_unpredictable;

use crate::simd::{ByteSet, STRIDE, Search, escaping};
use crate::text::{Lexer, MAX_FLAT_LIST_LEN};

/// The bytes that tokens, and the space between them, are made of.
#[derive(Clone, Copy)]
pub(super) struct Alphabet {
    word: ByteSet,
    flat_list: ByteSet,
    blank: ByteSet,
}

impl Alphabet {
    /// A record that has a line to itself has no line end between its tokens.
    pub fn new(by_line: bool) -> Self {
        let blanks: &[u8] = if by_line { b" \t" } else { b" \t\r\n" };
        Self {
            word: Lexer::word_alphabet(),
            flat_list: Lexer::flat_list_alphabet(),
            blank: ByteSet::only(blanks.iter().copied()),
        }
    }

    /// Passes over any space before the next token.
    #[inline(always)]
    pub fn after_blanks<'a>(&self, search: impl Search, text: &'a [u8]) -> Option<&'a [u8]> {
        match text {
            [b'!'..=u8::MAX, ..] => Some(text),
            [b' ', rest @ ..] if rest.first() > Some(&b' ') => Some(rest),
            _ => after_run(search, text, &self.blank),
        }
    }

    /// Passes over a byte of punctuation, with any space around it.
    #[inline(always)]
    pub fn after_mark<'a>(
        &self,
        search: impl Search,
        text: &'a [u8],
        mark: u8,
    ) -> Option<&'a [u8]> {
        let rest = match text {
            [first, rest @ ..] if *first == mark => rest,
            _ => self.after_blanks(search, text)?.strip_prefix(&[mark])?,
        };
        self.after_blanks(search, rest)
    }

    /// Passes over a string, a number or a word.
    #[inline(always)]
    pub fn after_scalar<'a>(&self, search: impl Search, text: &'a [u8]) -> Option<&'a [u8]> {
        match text {
            [b'"' | b'\'', ..] => after_string(search, text),
            _ => after_run(search, text, &self.word).filter(|rest| rest.len() < text.len()),
        }
    }

    /// Passes over a word, or a string without escapes, that is shorter than [`STRIDE`]. It does
    /// not branch on which, since that cannot be predicted where keys come in any order.
    #[inline(always)]
    pub fn after_short_scalar<'a>(&self, search: impl Search, text: &'a [u8]) -> Option<&'a [u8]> {
        let bytes = text.first_chunk()?;
        let is_string = (bytes[0] == b'"') | (bytes[0] == b'\'');
        let stop = (search.string_stops(bytes, bytes[0]) & !1).trailing_zeros() as usize;
        let is_closed = bytes[stop % STRIDE] == bytes[0];
        let string_len = select_unpredictable(is_closed, stop + 1, 0);
        let word_len = search.outside(bytes, &self.word).trailing_zeros() as usize;
        let len = select_unpredictable(is_string, string_len, word_len);
        (1..STRIDE).contains(&len).then(|| &text[len..])
    }

    /// Passes over an array that the parser takes as one token of numbers and words.
    #[inline(always)]
    pub fn after_flat_list<'a>(&self, search: impl Search, text: &'a [u8]) -> Option<&'a [u8]> {
        let end = after_run(search, text.strip_prefix(b"[")?, &self.flat_list)?;
        end.strip_prefix(b"]").filter(|_| text.len() - end.len() <= MAX_FLAT_LIST_LEN)
    }

    /// Passes over brackets as if they held a grid: up to the first `closer`, or the fourth if the
    /// rows have the same brackets. Nothing in between is checked, so the caller must read that
    /// text as a grid.
    #[inline(always)]
    pub fn after_grid<'a>(
        &self,
        search: impl Search,
        mut text: &'a [u8],
        closer: u8,
    ) -> Option<&'a [u8]> {
        let (opener, inside) = text.split_first()?;
        let has_rows = self.after_blanks(search, inside)?.first() == Some(opener);
        let mut to_pass = if has_rows { 3 } else { 0 };
        loop {
            let (bytes, rest) = text.split_first_chunk()?;
            search.prefetch(bytes);
            let closers = search.equal_to(bytes, closer);
            if closers.count_ones() > to_pass {
                let wanted = (0..to_pass).fold(closers, |bits, _| bits & (bits - 1));
                return text.get(wanted.trailing_zeros() as usize + 1..);
            }
            to_pass -= closers.count_ones();
            text = rest;
        }
    }
}

/// Passes over the bytes of `set`.
#[inline(always)]
fn after_run<'a>(search: impl Search, mut text: &'a [u8], set: &ByteSet) -> Option<&'a [u8]> {
    loop {
        let (bytes, rest) = text.split_first_chunk()?;
        match search.outside(bytes, set) {
            0 => text = rest,
            others => return Some(&text[others.trailing_zeros() as usize..]),
        }
        search.prefetch(bytes);
    }
}

/// Passes over a string in double or single quotes.
#[inline(always)]
pub(super) fn after_string(search: impl Search, text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'"', inside @ ..] => after_quote(search, inside, b'"'),
        [b'\'', inside @ ..] => after_quote(search, inside, b'\''),
        _ => None,
    }
}

/// Passes over the rest of a string, up to its closing `quote`.
#[inline(always)]
fn after_quote(search: impl Search, mut text: &[u8], quote: u8) -> Option<&[u8]> {
    let bytes = text.first_chunk()?;
    let first_stop = search.string_stops(bytes, quote).trailing_zeros() as usize;
    if bytes.get(first_stop) == Some(&quote) {
        return Some(&text[first_stop + 1..]);
    }
    // Prose has escapes at random places, so this loop does not branch on them.
    let mut first_is_escaped = 0;
    loop {
        let (bytes, rest) = text.split_first_chunk()?;
        search.prefetch(bytes);
        let escapes = escaping(search.equal_to(bytes, b'\\') & !first_is_escaped);
        let quotes = search.equal_to(bytes, quote) & !(escapes << 1 | first_is_escaped);
        let stops = quotes | search.controls(bytes);
        if stops != 0 {
            let first = stops.trailing_zeros();
            return (quotes >> first & 1 == 1).then(|| &text[first as usize + 1..]);
        }
        first_is_escaped = escapes >> (STRIDE - 1);
        text = rest;
    }
}
