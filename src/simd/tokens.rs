//! The kernel for JSON: it marks the first byte of each token, and the byte after it.
//!
//! A token is a string, a word, or all the strings and words that a list starts with. So a list of
//! thirty numbers costs its bytes and two marks.
//!
//! ```text
//! text      {"a": [1, 2.5], 'b': "it's"}
//! scalars    111   1  111   111  111111
//! lists            111111
//! marks      1  1  1     1  1  1 1     1
//! ```

use super::bits::{Escapes, Reach, Shift, each_bit, spread_last};
use super::lanes::{Block, Lanes, Scalar, Vector};
use super::marks::Found;
use super::{ByteSet, Marks, Simd};

/// The bytes that a JSON text is made of.
#[derive(Clone, Copy)]
pub(crate) struct Alphabet {
    pub in_word: ByteSet,
    /// Those that may stand between the items of a list.
    pub spaces: ByteSet,
    /// Without them, each item of a list is a token, and a single quote is punctuation.
    pub has_lists_or_single_quotes: bool,
}

impl Marks {
    /// Odd are two scalars that touch, a control character in a string, and two commas in a list.
    pub fn find_tokens(&mut self, simd: Simd, window: &[u8], alphabet: &Alphabet) {
        if alphabet.has_lists_or_single_quotes {
            dispatch!(wide simd, simd => self.tokens::<true>(Vector(simd), window, alphabet), else self.tokens::<true>(Scalar, window, alphabet));
        } else {
            dispatch!(wide simd, simd => self.tokens::<false>(Vector(simd), window, alphabet), else self.tokens::<false>(Scalar, window, alphabet));
        }
    }

    /// Without `FULL` it knows no lists or single quotes, and has half the instructions.
    #[inline(always)]
    fn tokens<const FULL: bool>(&mut self, lanes: impl Lanes, window: &[u8], alphabet: &Alphabet) {
        let mut strings = Strings::default();
        let mut lists = Lists::default();
        let mut after_scalar = Shift::default();
        let mut after_closing = Shift::default();
        let mut after_token = Shift::default();
        self.scan(
            lanes,
            window,
            0,
            #[inline(always)]
            |_, block, _| {
                let (quotes, quoted) = strings.next::<FULL>(lanes, block);
                let mut tokens = quoted | quotes | lanes.within(block, &alphabet.in_word);
                let mut odd = quoted & lanes.at_most(block, b'\r');
                odd |= quotes & quoted & after_scalar.next(tokens);
                odd |= after_closing.next(quotes & !quoted) & tokens;
                if FULL {
                    let openers = (lanes.equal(block, b'[') | lanes.equal(block, b'(')) & !quoted;
                    let commas = lanes.equal(block, b',') & !quoted;
                    let spaces = lanes.within(block, &alphabet.spaces);
                    let items = lists.items(openers, tokens, commas, spaces);
                    odd |= lists.after_comma.next(commas, spaces) & commas & items;
                    tokens |= items;
                }
                Found { marks: tokens ^ after_token.next(tokens), odd }
            },
        );
    }
}

#[derive(Default)]
struct Lists {
    after_opener: Reach,
    after_first: Reach,
    after_comma: Reach,
}

impl Lists {
    /// The bytes from the first scalar of a list up to the next bracket, or whatever else comes.
    #[inline(always)]
    fn items(&mut self, openers: u64, scalars: u64, commas: u64, spaces: u64) -> u64 {
        let first = self.after_opener.next(openers, spaces) & scalars;
        let members = scalars | commas | spaces;
        self.after_first.next(first, members) & members
    }
}

/// Follows strings in double quotes, and Python's in single ones.
#[derive(Default)]
struct Strings {
    escapes: Escapes,
    /// All ones while a string is open.
    open: u64,
    /// The kind of the last one.
    is_single: bool,
}

impl Strings {
    /// The quotes that open or close a string, and the bytes from each opening one up to its
    /// closing one, which is left out.
    #[inline(always)]
    fn next<const FULL: bool>(&mut self, lanes: impl Lanes, block: &Block) -> (u64, u64) {
        let escaped = self.escapes.next(lanes.equal(block, b'\\'));
        let doubles = lanes.equal(block, b'"') & !escaped;
        let singles = if FULL { lanes.equal(block, b'\'') & !escaped } else { 0 };
        let mut quotes = if FULL && self.is_single { singles } else { doubles };
        let mut quoted = lanes.running_xor(quotes) ^ self.open;
        if FULL && (doubles | singles) & !(quotes | quoted) != 0 {
            (quotes, self.is_single) =
                of_both_kinds(doubles, singles, self.open != 0, self.is_single);
            quoted = lanes.running_xor(quotes) ^ self.open;
        }
        self.open = spread_last(quoted);
        (quotes, quoted)
    }
}

/// The quotes that open or close a string, and whether the last is a single one.
#[inline(never)]
fn of_both_kinds(
    doubles: u64,
    singles: u64,
    mut is_open: bool,
    mut is_single: bool,
) -> (u64, bool) {
    let mut kept = 0;
    for quote in each_bit(doubles | singles) {
        if !is_open || is_single == (quote & singles != 0) {
            kept |= quote;
            is_open = !is_open;
            is_single = quote & singles != 0;
        }
    }
    (kept, is_single)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::marks::tests::{LEN, texts};

    fn one_by_one(text: &[u8]) -> (Vec<u16>, bool) {
        let mut marks = vec![0];
        let mut open = None;
        let mut last_visible = b' ';
        let [mut is_escaped, mut was_scalar, mut was_closed, mut was_token, mut in_list] =
            [false; 5];
        for (at, &byte) in (0..).zip(&text[..LEN]) {
            let is_quote = !is_escaped && open.map_or(b"\"'".contains(&byte), |open| open == byte);
            let is_scalar = open.is_some() || is_quote || byte == b'a';
            let touches = open.is_none() && is_scalar && (was_closed || is_quote && was_scalar);
            let is_second_comma = in_list && open.is_none() && [last_visible, byte] == *b",,";
            if touches || is_second_comma || open.is_some() && byte <= b'\r' {
                return (marks, true);
            }
            in_list = in_list && (is_scalar || b", ".contains(&byte))
                || is_scalar && open.is_none() && last_visible == b'[';
            marks.extend(((is_scalar || in_list) != was_token).then_some(at));
            was_token = is_scalar || in_list;
            was_scalar = is_scalar;
            was_closed = open.is_some() && is_quote;
            open = open.xor(is_quote.then_some(byte));
            is_escaped = byte == b'\\' && !is_escaped;
            last_visible = if byte == b' ' { last_visible } else { byte };
        }
        (marks, false)
    }

    #[test]
    fn tokens_are_where_a_loop_over_the_bytes_finds_them() {
        let alphabet = Alphabet {
            in_word: ByteSet::only(*b"a"),
            spaces: ByteSet::only(*b" "),
            has_lists_or_single_quotes: true,
        };
        let strings = [r#""é[,,'","#, r#""\"\\","#, r#""\\\"\n\\\\" "#, r#"'"\'',"#];
        let sound = [&strings[..], &["aa,", ": ", "\n", "[", "]", "  "]].concat();
        for text in texts(&sound, &["\"", "'", "a", "\\", ",", "\"a\""]) {
            for simd in Simd::available() {
                let mut marks = Marks::default();
                marks.find_tokens(simd, &text, &alphabet);
                let found = (marks.offsets().to_vec(), marks.is_cut);
                assert_eq!(found, one_by_one(&text), "{simd} {}", text.escape_ascii());
            }
        }
    }

    #[test]
    fn the_short_kernel_agrees_on_text_without_lists_or_single_quotes() {
        let marks_of = |simd, text: &[u8], has_lists_or_single_quotes| {
            let [in_word, spaces] = [b"a", b" "].map(|bytes| ByteSet::only(*bytes));
            let mut marks = Marks::default();
            marks.find_tokens(
                simd,
                text,
                &Alphabet { in_word, spaces, has_lists_or_single_quotes },
            );
            (marks.offsets().to_vec(), marks.is_cut)
        };
        for text in texts(&[r#""é\"","#, "aa,", ": ", "\n", "{", "}"], &["\"", "a", "\\"]) {
            for simd in Simd::available() {
                assert_eq!(marks_of(simd, &text, false), one_by_one(&text));
            }
        }
    }
}
