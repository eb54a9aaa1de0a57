//! The general kernel for tables: it marks the byte after each separator and each line end.
//!
//! ```text
//! text         7,"a,b",BWB␊8,c"d,WBW␊
//! quotes         1   1        1          the last does not start its field, so it is text
//! quoted         1111
//! separators    1  1  1     1   1
//! marks        1 1     1   1 1   1   1
//! ```

use super::bits::{Shift, SkipPadding, before_first, each_bit, spread_last};
use super::dialect::{Dialect, LineEnds, Separator};
use super::lanes::{Block, Lanes, Scalar, Vector};
use super::marks::{BlockMarks, Breaks, Kernel};
use super::simple_fields::before_word;
use super::{Marks, Simd};

impl Marks {
    /// Marks the start of each field of a table, with the quickest kernel that can read the window.
    ///
    /// Marking stops at the first byte that the plain parser might read differently: text after a
    /// closing quote, Markdown's `\|`, or a possible comment in a table that is separated by
    /// spaces.
    pub fn find_fields(&mut self, simd: Simd, window: &[u8], dialect: Dialect) -> LineEnds {
        let is_drawn = matches!(dialect.separator, Separator::Bars | Separator::Spaces);
        // Only the general kernel looks for comments.
        if dialect.separator == Separator::Spaces && !dialect.may_span_lines {
            self.kernel = Kernel::General;
        }
        loop {
            let (found, more_general) = match self.kernel {
                Kernel::Unquoted if is_drawn => {
                    (self.find_simple::<false, true>(simd, window, dialect), Kernel::General)
                }
                Kernel::Unquoted => {
                    (self.find_simple::<false, false>(simd, window, dialect), Kernel::Quoted)
                }
                Kernel::Quoted => {
                    (self.find_simple::<true, false>(simd, window, dialect), Kernel::General)
                }
                Kernel::General => {
                    return dispatch!(wide simd, simd => self.fields(Vector(simd), window, dialect), else self.fields(Scalar, window, dialect));
                }
            };
            if !self.stopped_early {
                return found;
            }
            self.kernel = more_general;
        }
    }

    fn find_simple<const QUOTES: bool, const DRAWN: bool>(
        &mut self,
        simd: Simd,
        window: &[u8],
        dialect: Dialect,
    ) -> LineEnds {
        dispatch!(wide simd, simd => self.simple_fields::<QUOTES, DRAWN>(Vector(simd), window, dialect), else self.simple_fields::<QUOTES, DRAWN>(Scalar, window, dialect))
    }

    #[inline(always)]
    fn fields(&mut self, lanes: impl Lanes, window: &[u8], dialect: Dialect) -> LineEnds {
        let Dialect { separator, may_span_lines } = dialect;
        let byte = separator.byte().unwrap_or(b'\n');
        let mut found = LineEnds::default();
        let mut breaks = Breaks::default();
        let mut quoting = None;
        let mut after_backslash = Shift::default();
        let mut indent = SkipPadding(1);
        self.scan(
            lanes,
            window,
            1,
            #[inline(always)]
            |at, block, next| {
                let (mut line_ends, in_breaks) = breaks.next(lanes, block, next);
                let mut separators = lanes.equal(block, byte);
                if separator == Separator::Spaces {
                    separators |= lanes.equal(block, b'\t');
                }
                let quotes = lanes.equal(block, b'"');
                if quotes != 0 && quoting.is_none() {
                    quoting = Some(Quoting::after(&window[..at], separator));
                }
                let mut irregular = 0;
                if let Some(quoting) = &mut quoting {
                    let padding = padding(lanes, block, separator);
                    let quoted;
                    (quoted, irregular) =
                        quoting.next(lanes, quotes, separators | in_breaks, padding);
                    found.are_quoted_too |= quoted & in_breaks != 0;
                    found.has_quoted_separators |= quoted & separators != 0;
                    irregular |= if may_span_lines { 0 } else { quoted & in_breaks };
                    line_ends &= !quoted;
                    separators &= !quoted;
                }
                if separator == Separator::Bars {
                    irregular |= after_backslash.next(lanes.equal(block, b'\\')) & separators;
                } else if separator == Separator::Spaces {
                    let line_starts = indent.next(line_ends, separators);
                    irregular |= line_starts & may_start_comment(lanes, block);
                    separators &= !line_starts & before_word(separators | in_breaks, next);
                }
                found.count += (line_ends & before_first(irregular)).count_ones() as usize;
                BlockMarks { marks: separators | line_ends, irregular }
            },
        );
        LineEnds { have_returns: breaks.has_returns, ..found }
    }
}

#[inline(always)]
fn padding(lanes: impl Lanes, block: &Block, separator: Separator) -> u64 {
    match separator {
        Separator::Spaces => 0,
        Separator::Byte(b'\t') => lanes.equal(block, b' '),
        _ => lanes.equal(block, b' ') | lanes.equal(block, b'\t'),
    }
}

/// Marks the comment signs, and the first bytes of the Unicode spaces that may precede one.
#[inline(always)]
fn may_start_comment(lanes: impl Lanes, block: &Block) -> u64 {
    let signs = lanes.equal(block, b'#') | lanes.equal(block, b'/') | lanes.equal(block, b'`');
    signs | lanes.equal(block, 0xC2) | lanes.equal(block, 0xEF)
}

/// Follows the quotes of a table, from the first block that has one.
struct Quoting {
    /// All ones while a quote is open.
    open: u64,
    after_closing: Shift,
    field_start: SkipPadding,
    field_end: SkipPadding,
}

impl Quoting {
    /// Returns the state for the block that follows `text`, which has no quotes.
    #[inline(always)]
    fn after(text: &[u8], separator: Separator) -> Self {
        let is_field_start = match text.iter().rposition(|&byte| !separator.is_padding(byte)) {
            None => true,
            Some(last) if separator == Separator::Spaces && last + 1 < text.len() => true,
            Some(last) => b"\r\n".contains(&text[last]) || Some(text[last]) == separator.byte(),
        };
        Self {
            open: 0,
            after_closing: Shift::default(),
            field_start: SkipPadding(is_field_start.into()),
            field_end: SkipPadding::default(),
        }
    }

    /// Returns two masks: the bytes from each opening quote up to but not including its closing
    /// quote, and the irregular bytes.
    #[inline(always)]
    fn next(&mut self, lanes: impl Lanes, mut quotes: u64, ends: u64, padding: u64) -> (u64, u64) {
        let may_open = self.field_start.next(ends, padding) | self.after_closing.0;
        let mut quoted = lanes.running_xor(quotes) ^ self.open;
        let doubled = (quotes & !quoted) << 1;
        let stray = quotes & quoted & !(may_open | doubled);
        if stray != 0 {
            quotes = without_text(quotes, may_open, self.open != 0);
            quoted = lanes.running_xor(quotes) ^ self.open;
        }
        self.open = spread_last(quoted);
        let closing = quotes & !quoted;
        let doubled = self.after_closing.next(closing) & quotes;
        let irregular = self.field_end.next(closing, padding) & !(padding | ends | doubled);
        (quoted, irregular)
    }
}

/// Removes the quotes that are plain text, because they occur inside an unquoted field.
#[inline(never)]
fn without_text(quotes: u64, mut may_open: u64, mut is_open: bool) -> u64 {
    let mut kept = 0;
    for quote in each_bit(quotes) {
        if is_open || quote & may_open != 0 {
            kept |= quote;
            is_open = !is_open;
            may_open |= quote << 1;
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::marks::tests::{LEN, texts};

    #[derive(Clone, Copy, PartialEq)]
    enum Place {
        LineStart,
        FieldStart,
        Text,
        Quoted,
        JustClosed,
        Closed,
    }

    fn one_by_one(text: &[u8], Dialect { separator, may_span_lines }: Dialect) -> (Vec<u16>, bool) {
        let is_spaces = separator == Separator::Spaces;
        let mut marks = vec![0];
        let mut place = Place::LineStart;
        for at in 0..LEN {
            let is_separator = Some(text[at]) == separator.byte() || is_spaces && text[at] == b'\t';
            let mut is_marked = false;
            place = match (place, &text[at..]) {
                (Place::Quoted, [b'"', ..]) => Place::JustClosed,
                (Place::Quoted, [b'\r' | b'\n', ..]) if !may_span_lines => return (marks, true),
                (Place::Quoted, _) => Place::Quoted,
                (_, [b'\r', b'\n', ..] | [b'\r', b'\r', b'\n', ..]) => Place::FieldStart,
                (_, [b'\r' | b'\n', ..]) => {
                    is_marked = true;
                    Place::LineStart
                }
                (Place::LineStart, [b'#', ..]) if is_spaces => return (marks, true),
                (Place::LineStart, _) if is_spaces && is_separator => Place::LineStart,
                (_, [b'|', ..]) if separator == Separator::Bars && text[..at].ends_with(b"\\") => {
                    return (marks, true);
                }
                (_, [_, next, ..]) if is_separator => {
                    is_marked = !is_spaces || !next.is_ascii_whitespace();
                    Place::FieldStart
                }
                (Place::LineStart | Place::FieldStart | Place::JustClosed, [b'"', ..]) => {
                    Place::Quoted
                }
                (Place::JustClosed, [byte, ..]) if separator.is_padding(*byte) => Place::Closed,
                (_, [byte, ..]) if separator.is_padding(*byte) => place,
                (Place::JustClosed | Place::Closed, _) => return (marks, true),
                _ => Place::Text,
            };
            marks.extend(is_marked.then_some(at as u16 + 1));
        }
        (marks, false)
    }

    #[test]
    fn fields_are_where_a_loop_over_the_bytes_finds_them() {
        let separators =
            [Separator::Byte(b','), Separator::Byte(b'\t'), Separator::Bars, Separator::Spaces];
        for (separator, may_span_lines) in separators.into_iter().zip([true, false, false, true]) {
            let dialect = Dialect { separator, may_span_lines };
            let quoted = ["\"a,\"\"b\",", "  \"\" ,", "a\"b,", "\"\"\n"];
            let plain = ["abc,", ",", "   ", "\n", "\r", "x\r\n"];
            let irregular = ["\"", "a", "\t", "\\", "#", "\"\n\",", "\"\r\n\"\r\n"];
            let mut all = texts(&[&plain[..], &quoted].concat(), &irregular);
            all.extend(texts(&plain, &quoted));
            for mut text in all {
                text.iter_mut()
                    .filter(|byte| **byte == b',')
                    .for_each(|byte| *byte = separator.byte().unwrap());
                for simd in Simd::available() {
                    let mut marks = Marks::default();
                    let line_ends = marks.find_fields(simd, &text, dialect);
                    let found = (marks.offsets().to_vec(), marks.stopped_early);
                    assert_eq!(found, one_by_one(&text, dialect), "{simd} {}", text.escape_ascii());
                    let ends_line = |&&mark: &&u16| b"\r\n".contains(&text[usize::from(mark) - 1]);
                    assert_eq!(line_ends.count, found.0[1..].iter().filter(ends_line).count());
                }
            }
        }
    }
}
