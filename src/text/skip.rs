//! Passes over a value of strict JSON by searching for its end, with no other state than its depth.

use super::lexer::plain_string_len;
use super::{Lexer, PLAIN_WORD};
use crate::error::{ParseError, Parsed};

/// The longest value that is skipped at once.
const MAX_LEN: usize = 64 << 10;

/// What may come next.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Value,
    ValueOrEnd,
    Key,
    KeyOrEnd,
    Colon,
    CommaOrEnd,
}

impl Lexer<'_> {
    /// Takes the array or the object that starts here, and returns whether it did. It does not if
    /// the value is long, is anything but strict JSON, opens more than `max_depth` brackets, or has
    /// a key that `is_wanted`.
    #[inline]
    pub fn skip_plain(
        &mut self,
        max_depth: usize,
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> Parsed<bool> {
        let rest = &self.view.bytes[self.at..];
        let text = &rest[..rest.len().min(MAX_LEN)];
        // A bit for each open bracket, with the innermost lowest. It is set for an object.
        let (mut objects, mut depth) = (0_u64, 0);
        let (mut at, mut expect) = (0, Expect::Value);
        while let Some(&byte) = text.get(at) {
            at += 1;
            expect = match (byte, expect) {
                (b' ' | b'\n' | b'\t' | b'\r', _) => continue,
                (b'"', Expect::Key | Expect::KeyOrEnd | Expect::Value | Expect::ValueOrEnd) => {
                    let is_key = matches!(expect, Expect::Key | Expect::KeyOrEnd);
                    let start = at;
                    at += plain_string_len(&text[at..], b'"');
                    while let (false, [b'\\', b' '..=b'~', rest @ ..]) = (is_key, &text[at..]) {
                        at += 2 + plain_string_len(rest, b'"');
                    }
                    match text[at..] {
                        [] | [b'\\'] => break,
                        [b'"', ..] if !(is_key && is_wanted(&text[start..at])) => at += 1,
                        _ => return Ok(false),
                    }
                    if is_key { Expect::Colon } else { Expect::CommaOrEnd }
                }
                (b':', Expect::Colon) => Expect::Value,
                (b',', Expect::CommaOrEnd) if objects & 1 == 1 => Expect::Key,
                (b',', Expect::CommaOrEnd) => Expect::Value,
                (b'{' | b'[', Expect::Value | Expect::ValueOrEnd) if depth < max_depth.min(64) => {
                    objects = objects << 1 | u64::from(byte == b'{');
                    depth += 1;
                    if byte == b'{' { Expect::KeyOrEnd } else { Expect::ValueOrEnd }
                }
                (b'}' | b']', Expect::CommaOrEnd | Expect::KeyOrEnd | Expect::ValueOrEnd)
                    if (objects & 1 == 1) == (byte == b'}') =>
                {
                    objects >>= 1;
                    depth -= 1;
                    if depth == 0 {
                        self.at += at;
                        return Ok(true);
                    }
                    Expect::CommaOrEnd
                }
                (_, Expect::Value | Expect::ValueOrEnd)
                    if PLAIN_WORD.contains(byte) && depth > 0 =>
                {
                    at += text[at..].iter().take_while(|&&byte| PLAIN_WORD.contains(byte)).count();
                    Expect::CommaOrEnd
                }
                _ => return Ok(false),
            };
        }
        // The outcome must not depend on where the view ends.
        if text.len() < MAX_LEN && !self.view.last {
            Err(ParseError::Incomplete)
        } else {
            Ok(false)
        }
    }
}
