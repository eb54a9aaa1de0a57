//! The structural scan: where the fields of a table start, or the tokens of JSON start and end.
//!
//! ```text
//! for each block of 64 bytes:
//!     make a bitmask of each kind of byte that matters
//!     quoted = each bit xor all before it, of the quotes
//!     marks  = the places that matter, outside the quotes
//!     odd    = the places where the plain parser would see it otherwise
//!     stop at the first odd place
//! write the offset of each mark
//! ```
//!
//! It knows no records and reports no faults. Nothing in it branches on a single byte, which is
//! what makes a parser slow where fields differ in length.

use super::lanes::{BLOCK_LEN, Block, Lanes, Scalar, Vector};
use super::{ByteSet, Simd};

/// Offsets have 16 bits.
pub(crate) const MAX_WINDOW_LEN: usize = (1 << 16) - BLOCK_LEN;

/// Offsets in a window of text, rising. The first is 0. The window starts outside quotes, and its
/// last bytes are left out unless they fill a block.
#[derive(Default)]
pub(crate) struct Marks {
    /// Those of each block, as bits.
    bits: Vec<u64>,
    offsets: Vec<u16>,
    len: usize,
    /// They stop at an odd place, and not at the end of the window.
    pub is_cut: bool,
}

/// How the rows of a table are written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    /// With one column, it is LF.
    pub separator: u8,
    /// Each line ends with CR LF, and otherwise each with LF.
    pub is_crlf: bool,
    pub may_span_lines: bool,
}

/// The line ends among the marks of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LineEnds {
    pub count: usize,
    /// There may be others, inside quotes.
    pub are_quoted_too: bool,
}

impl Marks {
    pub fn offsets(&self) -> &[u16] {
        &self.offsets[..self.len]
    }

    /// Marks the byte after each separator and each line end. A quote is odd unless it is the
    /// first or the last byte of a field, or doubled.
    pub fn find_fields(&mut self, simd: Simd, window: &[u8], dialect: Dialect) -> LineEnds {
        dispatch!(wide simd, simd => self.fields(Vector(simd), window, dialect), else self.fields(Scalar, window, dialect))
    }

    /// Marks the first byte of each string and each word, and the byte after it. Two tokens that
    /// touch are odd, and so is a control character in a string.
    pub fn find_tokens(&mut self, simd: Simd, window: &[u8], in_word: &ByteSet) {
        dispatch!(wide simd, simd => self.tokens(Vector(simd), window, in_word), else self.tokens(Scalar, window, in_word));
    }

    #[inline(always)]
    fn fields(&mut self, lanes: impl Lanes, window: &[u8], dialect: Dialect) -> LineEnds {
        let every_line_feed = if dialect.is_crlf { u64::MAX } else { 0 };
        let mut line_ends = LineEnds::default();
        let mut in_quotes = Parity::default();
        let mut after_return = Shift::default();
        let mut after_closing = Shift::default();
        let mut after_end = Shift(1);
        self.scan(
            lanes,
            window,
            1,
            #[inline(always)]
            |block| {
                let quotes = lanes.equal(block, b'"');
                let mut returns = lanes.equal(block, b'\r');
                let mut feeds = lanes.equal(block, b'\n');
                let mut ends = lanes.equal(block, dialect.separator) | feeds;
                let mut odd = 0;
                if quotes | in_quotes.0 | after_closing.0 == 0 {
                    after_end.next(ends);
                } else {
                    let quoted = in_quotes.next(lanes, quotes);
                    let quoted_breaks = quoted & (feeds | returns);
                    line_ends.are_quoted_too |= quoted_breaks != 0;
                    returns &= !quoted;
                    feeds &= !quoted;
                    ends &= !quoted;
                    let closed = after_closing.next(quotes & !quoted);
                    odd |= quotes & quoted & !(after_end.next(ends) | closed);
                    odd |= closed & !(ends | returns | quotes);
                    odd |= if dialect.may_span_lines { 0 } else { quoted_breaks };
                }
                odd |= after_return.next(returns) ^ (feeds & every_line_feed);
                odd |= returns & !every_line_feed;
                line_ends.count += (feeds & before_first(odd)).count_ones() as usize;
                Found { marks: ends, odd }
            },
        );
        line_ends
    }

    #[inline(always)]
    fn tokens(&mut self, lanes: impl Lanes, window: &[u8], in_word: &ByteSet) {
        let mut escapes = Escapes::default();
        let mut in_quotes = Parity::default();
        let mut after_token = Shift::default();
        let mut after_closing = Shift::default();
        self.scan(
            lanes,
            window,
            0,
            #[inline(always)]
            |block| {
                let quotes = lanes.equal(block, b'"') & !escapes.next(lanes.equal(block, b'\\'));
                let quoted = in_quotes.next(lanes, quotes);
                let tokens = quoted | quotes | lanes.within(block, in_word);
                let follows_token = after_token.next(tokens);
                let mut odd = quoted & lanes.at_most(block, b'\r');
                odd |= quotes & quoted & follows_token;
                odd |= after_closing.next(quotes & !quoted) & tokens;
                Found { marks: tokens ^ follows_token, odd }
            },
        );
    }

    /// Writes the offset of each mark that `find` gives, plus `shift`.
    #[inline(always)]
    fn scan(
        &mut self,
        lanes: impl Lanes,
        window: &[u8],
        shift: u16,
        mut find: impl FnMut(&Block) -> Found,
    ) {
        assert!(window.len() <= MAX_WINDOW_LEN);
        let blocks = window.as_chunks().0;
        self.bits.resize(blocks.len(), 0);
        self.is_cut = false;
        let mut scanned = 0;
        for (block, bits) in blocks.iter().zip(&mut self.bits) {
            lanes.prefetch_after(block);
            let Found { marks, odd } = find(block);
            *bits = marks;
            scanned += 1;
            if odd != 0 {
                *bits &= before_first(odd);
                self.is_cut = true;
                break;
            }
        }
        // In one loop, the addresses of these stores would wait for the long chain of each block.
        self.offsets.resize(self.offsets.len().max(1 + window.len()), 0);
        let offsets = &mut self.offsets[..];
        let mut len = 1;
        for (block, &bits) in (0..).zip(&self.bits[..scanned]) {
            let room = offsets[len..].first_chunk_mut().expect("a byte has at most one mark");
            lanes.write_offsets(bits, shift + block * BLOCK_LEN as u16, room);
            len += bits.count_ones() as usize;
        }
        self.len = len;
    }
}

struct Found {
    marks: u64,
    odd: u64,
}

/// All bits below the lowest that is set.
#[inline(always)]
fn before_first(bits: u64) -> u64 {
    !bits & bits.wrapping_sub(1)
}

/// Moves each bit on by one byte, and keeps the last for the next block.
#[derive(Default)]
struct Shift(u64);

impl Shift {
    #[inline(always)]
    fn next(&mut self, bits: u64) -> u64 {
        bits << 1 | std::mem::replace(&mut self.0, bits >> 63)
    }
}

/// Sets the bits from each opening quote up to its closing one, which is left out. It holds all
/// ones while a quote is open.
#[derive(Default)]
struct Parity(u64);

impl Parity {
    #[inline(always)]
    fn next(&mut self, lanes: impl Lanes, quotes: u64) -> u64 {
        let quoted = lanes.running_xor(quotes) ^ self.0;
        self.0 = (quoted.cast_signed() >> 63).cast_unsigned();
        quoted
    }
}

/// Finds the bytes that a backslash escapes. It holds 1 if the next block starts with one.
#[derive(Default)]
struct Escapes(u64);

impl Escapes {
    /// In a run of backslashes, the first escapes and then every second one. So those are on the
    /// even bits in a run that starts on one, and on the odd bits in the others. Adding its first
    /// bit to a run clears it, which picks out the runs of the first kind.
    #[inline(always)]
    fn next(&mut self, backslashes: u64) -> u64 {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        if backslashes | self.0 == 0 {
            return 0;
        }
        let runs = backslashes & !self.0;
        let starts = runs & !(runs << 1);
        let odd_runs = runs & runs.wrapping_add(starts & EVEN);
        let escaping = (runs & EVEN) ^ odd_runs;
        escaping << 1 | std::mem::replace(&mut self.0, escaping >> 63)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Texts of whole blocks, from pieces that are mostly sound.
    fn texts(sound: &[&str], odd: &[&str]) -> Vec<Vec<u8>> {
        let mut rng = Rng::with_seed(1);
        let mut text = || {
            let mut piece = || if rng.u8(..200) == 0 { rng.choice(odd) } else { rng.choice(sound) };
            let pieces: String = (0..400).map(|_| *piece().unwrap()).collect();
            pieces.as_bytes()[..5 * BLOCK_LEN].to_vec()
        };
        (0..300).map(|_| text()).collect()
    }

    fn fields_one_by_one(text: &[u8], dialect: Dialect) -> (Vec<u16>, bool) {
        let mut marks = vec![0];
        let mut is_quoted = false;
        for (at, &byte) in text.iter().enumerate() {
            let before = at.checked_sub(1).map_or(b'\n', |before| text[before]);
            let is_odd = match (is_quoted, before, byte) {
                (true, _, b'\r' | b'\n') => !dialect.may_span_lines,
                (true, ..) => false,
                (false, b'\r', _) => byte != b'\n',
                (false, _, b'\n') => dialect.is_crlf,
                (false, _, b'\r') => !dialect.is_crlf,
                (false, b'"', _) => !b",\"".contains(&byte),
                (false, _, _) => byte == b'"' && !b",\n".contains(&before),
            };
            if is_odd {
                return (marks, true);
            }
            is_quoted ^= byte == b'"';
            marks.extend((!is_quoted && b",\n".contains(&byte)).then_some(at as u16 + 1));
        }
        (marks, false)
    }

    #[test]
    fn fields_are_where_a_loop_over_the_bytes_finds_them() {
        for (end, may_span_lines) in [("x\n", true), ("\r\n", true), ("\n", false)] {
            let dialect = Dialect { separator: b',', is_crlf: end == "\r\n", may_span_lines };
            let sound = ["abc,", ",", "\"a,\"\"b\",", "\"\",", end];
            for text in texts(&sound, &["\"", "a", "\r", "\n", "\"\n\",", "\"\r\n\"\r\n"]) {
                for simd in Simd::available() {
                    let mut marks = Marks::default();
                    let line_ends = marks.find_fields(simd, &text, dialect);
                    let found = (marks.offsets().to_vec(), marks.is_cut);
                    assert_eq!(
                        found,
                        fields_one_by_one(&text, dialect),
                        "{simd} {}",
                        text.escape_ascii()
                    );
                    let ends_line = |&&mark: &&u16| text[usize::from(mark) - 1] == b'\n';
                    assert_eq!(line_ends.count, found.0[1..].iter().filter(ends_line).count());
                }
            }
        }
    }

    fn tokens_one_by_one(text: &[u8]) -> (Vec<u16>, bool) {
        let mut marks = vec![0];
        let [mut is_quoted, mut is_escaped, mut was_token, mut was_closed] = [false; 4];
        for (at, &byte) in (0..).zip(text) {
            let is_quote = byte == b'"' && !is_escaped;
            let is_token = is_quoted || is_quote || byte == b'a';
            let touches = !is_quoted && is_token && (was_closed || is_quote && was_token);
            if touches || is_quoted && byte <= b'\r' {
                return (marks, true);
            }
            marks.extend((is_token != was_token).then_some(at));
            was_token = is_token;
            was_closed = is_quoted && is_quote;
            is_quoted ^= is_quote;
            is_escaped = byte == b'\\' && !is_escaped;
        }
        (marks, false)
    }

    #[test]
    fn tokens_are_where_a_loop_over_the_bytes_finds_them() {
        let sound = ["aa,", ": ", "\n", r#""é,","#, r#""\"\\","#, r#""\\\"\n\\\\" "#];
        for text in texts(&sound, &["\"", "a", "\\", "\"a\""]) {
            for simd in Simd::available() {
                let mut marks = Marks::default();
                marks.find_tokens(simd, &text, &ByteSet::only(*b"a"));
                let found = (marks.offsets().to_vec(), marks.is_cut);
                assert_eq!(found, tokens_one_by_one(&text), "{simd} {}", text.escape_ascii());
            }
        }
    }
}
