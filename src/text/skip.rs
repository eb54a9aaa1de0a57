//! Passes over strict JSON that holds nothing of interest, with no other state than its depth.
//!
//! Anything unusual is left untouched, for the parser to read token by token.

use super::string_end::plain_string_len;
use super::{Lexer, PLAIN_WORD};
use crate::error::{ParseError, Parsed};

/// The most text that is skipped at once.
const MAX_LEN: usize = 64 << 10;
const IN_PLAIN_WORD: [bool; 256] = PLAIN_WORD.table();

impl<'a> Lexer<'a> {
    /// Takes the array or the object that starts here, and returns whether it did. It does not if
    /// the value is long, opens more than `max_depth` brackets, or has a key that `is_wanted`.
    #[inline]
    pub fn skip_plain(
        &mut self,
        max_depth: usize,
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> Parsed<bool> {
        let mut text = self.strict();
        let len = text.value(max_depth, &is_wanted).map_or(0, |()| text.at);
        self.advance(len, &text)
    }

    /// Takes the value of a member, and the members after it up to a key that `is_wanted`. Returns
    /// whether it took any. It stops before a null or a bracket if `max_depth` is 0.
    #[inline]
    pub fn skip_members(
        &mut self,
        max_depth: usize,
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> Parsed<bool> {
        let (mut text, mut len) = (self.strict(), 0);
        let mut take_member = || {
            text.peek().filter(|byte| max_depth > 0 || !b"nN".contains(byte))?;
            text.value(max_depth, &|_| false)?;
            let end = text.at;
            let separator = text.next().filter(|byte| matches!(byte, b',' | b'}'))?;
            len = end;
            (separator == b',' && !is_wanted(text.key()?)).then_some(())
        };
        while take_member().is_some() {}
        self.advance(len, &text)
    }

    #[inline(always)]
    fn strict(&self) -> Strict<'a> {
        let rest = &self.view.bytes[self.at..];
        Strict { bytes: &rest[..rest.len().min(MAX_LEN)], at: 0, has_run_out: false }
    }

    #[inline(always)]
    fn advance(&mut self, len: usize, text: &Strict<'_>) -> Parsed<bool> {
        // The outcome must not depend on where the view ends.
        if text.has_run_out && text.bytes.len() < MAX_LEN && !self.view.last {
            return Err(ParseError::Incomplete);
        }
        self.at += len;
        Ok(len > 0)
    }
}

/// A place in a text. Each method returns `None` if it does not find strict JSON there.
struct Strict<'a> {
    bytes: &'a [u8],
    at: usize,
    has_run_out: bool,
}

impl<'a> Strict<'a> {
    #[inline(always)]
    fn byte(&mut self) -> Option<u8> {
        let byte = self.bytes.get(self.at).copied();
        self.has_run_out |= byte.is_none();
        byte
    }

    /// Moves to the next byte that is no white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.byte()? {
                b' ' | b'\n' | b'\t' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.at += 1)
    }

    /// Moves past the next quote, backslash or line end, and returns it.
    #[inline(always)]
    fn end_of_plain_text(&mut self) -> Option<u8> {
        self.at += plain_string_len(&self.bytes[self.at..], b'"');
        self.byte().inspect(|_| self.at += 1)
    }

    /// Takes a key without escapes, and its colon.
    #[inline(always)]
    fn key(&mut self) -> Option<&'a [u8]> {
        self.next().filter(|&byte| byte == b'"')?;
        let start = self.at;
        self.end_of_plain_text().filter(|&byte| byte == b'"')?;
        let key = &self.bytes[start..self.at - 1];
        (self.next()? == b':').then_some(key)
    }

    #[inline(always)]
    fn value(&mut self, max_depth: usize, is_wanted: &impl Fn(&[u8]) -> bool) -> Option<()> {
        match self.next()? {
            b'"' => loop {
                match self.end_of_plain_text()? {
                    b'"' => return Some(()),
                    b'\\' if matches!(self.byte()?, b' '..=b'~') => self.at += 1,
                    _ => return None,
                }
            },
            b'{' => self.items(b'}', max_depth.checked_sub(1)?, is_wanted),
            b'[' => self.items(b']', max_depth.checked_sub(1)?, is_wanted),
            first if IN_PLAIN_WORD[usize::from(first)] => {
                while IN_PLAIN_WORD[usize::from(self.byte()?)] {
                    self.at += 1;
                }
                Some(())
            }
            _ => None,
        }
    }

    /// Takes the rest of an object or an array.
    fn items(
        &mut self,
        closer: u8,
        max_depth: usize,
        is_wanted: &impl Fn(&[u8]) -> bool,
    ) -> Option<()> {
        if self.peek()? == closer {
            return self.next().map(drop);
        }
        loop {
            if closer == b'}' && is_wanted(self.key()?) {
                return None;
            }
            self.value(max_depth, is_wanted)?;
            match self.next()? {
                b',' => {}
                byte => return (byte == closer).then_some(()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::View;
    use crate::text::Cells;

    /// How much of the members after a colon is skipped, or `None` if more must be seen.
    fn skipped(text: &str, max_depth: usize) -> Option<usize> {
        let view = View { bytes: text.as_bytes(), origin: 0, last: false };
        let mut lexer = Lexer { view, at: 0, cells: &Cells::default() };
        lexer.skip_members(max_depth, |key| key == b"grid").ok().map(|_| lexer.at)
    }

    #[test]
    fn members_are_skipped_up_to_the_first_that_may_matter_wherever_the_view_ends() {
        for (plain, rest, max_depth) in [
            (r#" 1, "a": "x\"y", "b": [1, {"grid": null}]"#, r#", "grid": 2}"#, 2),
            ("null,\n  \"a\": {}", " }", 1),
            (r#"1, "a": true"#, r#", "b": null}"#, 0),
            ("1", r#", "b": [[2]]}"#, 1),
            ("1", r#", "b": date(2024)}"#, 9),
            ("1", r#", "gr\u0069d": 2}"#, 9),
            ("", r#""a"b", "c": 1}"#, 9),
        ] {
            let text = [plain, rest].concat();
            assert_eq!(skipped(&text, max_depth), Some(plain.len()), "{text}");
            for end in 0..text.len() {
                let len = skipped(&text[..end], max_depth);
                assert!(len.is_none_or(|len| len == plain.len()), "{len:?} in {end} of {text}");
            }
        }
    }
}
