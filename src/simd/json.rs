//! The kernel for JSON: it marks the first byte of each value, and the byte after its last.
//!
//! A *value* here is the string, number or word after a colon, or all of those that an array starts
//! with. So thirty numbers in a list cost two marks. Keys and brackets get none.
//!
//! ```text
//! text       {"a": 17, "b": [1, 2], "c": "x:y"}
//! scalars     111  11  111   1  1   111  11111     strings, and the bytes of words
//! members          11                    11111     the scalar after each colon outside a string
//! items                      1111                  from an array's first scalar up to a bracket
//! marks            1 1       1   1       1    1    where either starts or ends
//! ```
//!
//! The kernel vouches for the syntax inside the values, and its caller for the text between them.
//! Finding strings with a running xor of the quotes, and escapes by addition, follows simdjson:
//! Langdale and Lemire, "Parsing Gigabytes of JSON per Second".

use super::bits::{Escapes, Ripple, Shift, each_bit, spread_last};
use super::lanes::{Block, Lanes, Scalar, Vector};
use super::marks::BlockMarks;
use super::{ByteSet, Marks, Simd};

/// How much of JSON's syntax a text uses. Each dialect includes those before it, and costs more to
/// scan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum JsonDialect {
    Objects,
    Arrays,
    /// With single quotes and tuples.
    Python,
}

/// What the kernel has to know about a JSON text.
#[derive(Clone, Copy)]
pub(crate) struct JsonSyntax {
    /// The bytes of numbers, and of words such as `true`.
    pub word: ByteSet,
    /// The bytes that may stand between the items of an array.
    pub blank: ByteSet,
    pub dialect: JsonDialect,
    /// Whether each scalar at the start of an array is marked as a value by itself.
    pub splits_arrays: bool,
    /// Whether the text has no keys, so that every scalar is a value by itself.
    pub has_no_keys: bool,
}

impl Marks {
    /// Marks the values in `window`, which starts outside any string.
    ///
    /// Marking stops at the first byte that the plain parser might read differently: two scalars
    /// with nothing between them, a control character in a string, or two commas in a row.
    pub fn find_json_values(&mut self, simd: Simd, window: &[u8], syntax: &JsonSyntax) {
        match syntax.dialect {
            JsonDialect::Objects => self.find_values::<false, false>(simd, window, syntax),
            JsonDialect::Arrays => self.find_values::<true, false>(simd, window, syntax),
            JsonDialect::Python => self.find_values::<true, true>(simd, window, syntax),
        }
    }

    fn find_values<const ARRAYS: bool, const PYTHON: bool>(
        &mut self,
        simd: Simd,
        window: &[u8],
        syntax: &JsonSyntax,
    ) {
        dispatch!(wide simd, simd => self.values::<ARRAYS, PYTHON>(Vector(simd), window, syntax), else self.values::<ARRAYS, PYTHON>(Scalar, window, syntax));
    }

    #[inline(always)]
    fn values<const ARRAYS: bool, const PYTHON: bool>(
        &mut self,
        lanes: impl Lanes,
        window: &[u8],
        syntax: &JsonSyntax,
    ) {
        let mut strings = Strings::default();
        let [mut past_opener, mut in_array, mut past_comma] = [false; 3].map(Ripple);
        let (mut past_colon, mut member) = (Ripple::default(), Ripple::default());
        let [mut after_scalar, mut after_string, mut after_value] = [0; 3].map(Shift);
        let separators_kept = if syntax.splits_arrays || syntax.has_no_keys { 0 } else { u64::MAX };
        let all_scalars = if syntax.has_no_keys { u64::MAX } else { 0 };
        self.scan(
            lanes,
            window,
            0,
            #[inline(always)]
            |_, block, _| {
                let (quotes, quoted) = strings.next::<PYTHON>(lanes, block);
                let mut irregular = quoted & lanes.at_most(block, b'\r');
                // A block that lies wholly inside a string has no marks, and changes no carry.
                if quoted & !quotes == u64::MAX {
                    return BlockMarks { marks: 0, irregular };
                }
                let scalars = quoted | quotes | lanes.within(block, &syntax.word);
                irregular |= quotes & quoted & after_scalar.next(scalars);
                irregular |= after_string.next(quotes & !quoted) & scalars;

                let blanks = if ARRAYS {
                    lanes.within(block, &syntax.blank)
                } else {
                    lanes.equal(block, b' ')
                };
                let colons = lanes.equal(block, b':') & !quoted;
                let member_starts = past_colon.after(colons, colons | blanks) & scalars;
                let mut values = member.through(member_starts, scalars);
                if ARRAYS {
                    let tuples = if PYTHON { lanes.equal(block, b'(') } else { 0 };
                    let openers = (lanes.equal(block, b'[') | tuples) & !quoted;
                    let commas = lanes.equal(block, b',') & !quoted;
                    let starts = past_opener.after(openers, openers | blanks) & scalars;
                    let items = in_array.through(starts, scalars | commas | blanks);
                    irregular |= past_comma.repeated(commas, commas | blanks);
                    values |= (items | all_scalars) & (scalars | separators_kept);
                }
                BlockMarks { marks: values ^ after_value.next(values), irregular }
            },
        );
    }
}

/// Follows strings in double quotes, and Python's in single quotes.
#[derive(Default)]
struct Strings {
    escapes: Escapes,
    /// All ones while a string is open.
    open: u64,
    /// Whether the last string had single quotes. The next one probably has the same kind.
    is_single: bool,
}

impl Strings {
    /// Returns the quotes that open or close a string, and the bytes from each opening quote up to
    /// its closing quote, which is left out.
    #[inline(always)]
    fn next<const PYTHON: bool>(&mut self, lanes: impl Lanes, block: &Block) -> (u64, u64) {
        let escaped = self.escapes.next(lanes.equal(block, b'\\'));
        let doubles = lanes.equal(block, b'"') & !escaped;
        let singles = if PYTHON { lanes.equal(block, b'\'') & !escaped } else { 0 };
        let mut quotes = if PYTHON && self.is_single { singles } else { doubles };
        let mut quoted = lanes.running_xor(quotes) ^ self.open;
        let has_other_kind = PYTHON && (doubles | singles) & !(quotes | quoted) != 0;
        if has_other_kind {
            (quotes, self.is_single) =
                of_both_kinds(doubles, singles, self.open != 0, self.is_single);
            quoted = lanes.running_xor(quotes) ^ self.open;
        }
        self.open = spread_last(quoted);
        (quotes, quoted)
    }
}

/// The slow path for a block with both kinds of quote, which takes them one at a time. Returns
/// those that open or close a string, and whether the last of them is a single quote.
#[cold]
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

    /// The marks that a loop over the bytes finds, and whether it stops early.
    fn byte_by_byte(text: &[u8], syntax: &JsonSyntax) -> (Vec<u16>, bool) {
        let mut marks = vec![0];
        let (mut open, mut last_visible) = (None, b' ');
        let mut in_array = false;
        let [mut is_escaped, mut was_scalar, mut was_closed, mut was_value, mut in_member] =
            [false; 5];
        for (at, &byte) in (0..).zip(&text[..LEN]) {
            let is_quote = !is_escaped && open.map_or(b"\"'".contains(&byte), |open| open == byte);
            let is_scalar = open.is_some() || is_quote || byte == b'a';
            let is_outside = open.is_none();
            let touches = is_outside && is_scalar && (was_closed || is_quote && was_scalar);
            let is_second_comma = is_outside && [last_visible, byte] == *b",,";
            let has_arrays = syntax.dialect != JsonDialect::Objects;
            if touches || is_second_comma && has_arrays || !is_outside && byte <= b'\r' {
                return (marks, true);
            }
            in_member = is_scalar && (in_member || is_outside && last_visible == b':');
            in_array = in_array && (is_scalar || b", ".contains(&byte))
                || is_scalar && is_outside && last_visible == b'[';
            let is_item = in_array && (is_scalar || !syntax.splits_arrays);
            let is_value = if syntax.has_no_keys { is_scalar } else { in_member || is_item };
            marks.extend((is_value != was_value).then_some(at));
            (was_value, was_scalar, was_closed) = (is_value, is_scalar, !is_outside && is_quote);
            open = open.xor(is_quote.then_some(byte));
            is_escaped = byte == b'\\' && !is_escaped;
            last_visible = if byte == b' ' { last_visible } else { byte };
        }
        (marks, false)
    }

    #[test]
    fn values_are_where_a_loop_over_the_bytes_finds_them() {
        let simple = [r#""é:,,","#, r#""\"\\":"#, r#""\\\"\n\\\\" "#, "aa,", ": ", "\n", "}", "  "];
        let arrays = [&simple[..], &[r#""'[","#, "[", "[ ", "]"]].concat();
        let python = [&arrays[..], &[r#"'"\'',"#]].concat();
        let irregular = ["\"", "a", "\\", ",", "\"a\"", "'"];
        for (dialect, splits_arrays, texts) in [
            (JsonDialect::Objects, false, texts(&simple, &irregular[..5])),
            (JsonDialect::Python, false, texts(&python, &irregular)),
            (JsonDialect::Python, true, texts(&python, &irregular)),
            (
                JsonDialect::Arrays,
                false,
                texts(&[&simple[..], &arrays[9..]].concat(), &irregular[..5]),
            ),
        ] {
            let [word, blank] = [b"a", b" "].map(|bytes| ByteSet::only(bytes));
            for (nth, text) in texts.iter().enumerate() {
                let has_no_keys = splits_arrays && nth % 2 == 0;
                let syntax = JsonSyntax { word, blank, dialect, splits_arrays, has_no_keys };
                for simd in Simd::available() {
                    let mut marks = Marks::default();
                    marks.find_json_values(simd, text, &syntax);
                    let found = (marks.offsets().to_vec(), marks.stopped_early);
                    assert_eq!(
                        found,
                        byte_by_byte(text, &syntax),
                        "{simd} {}",
                        text.escape_ascii()
                    );
                }
            }
        }
    }
}
