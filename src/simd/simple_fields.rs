//! The kernel for simple tables, which most are. It has half the instructions of the general one,
//! and stops at the first byte where the two could differ.
//!
//! A simple table ends its lines with LF or CRLF, and has quotes only right around whole fields. One
//! with bars or spaces has no quotes, tabs or backslashes, and no line of it is indented.

use super::bits::{Shift, spread_last};
use super::dialect::{Dialect, LineEnds, Separator};
use super::lanes::Lanes;
use super::marks::{BlockMarks, Marks, Next};

impl Marks {
    /// Marks the fields of a simple table. Without `HAS_QUOTES`, it stops at the first quote. If it
    /// stops early, the result is invalid and the caller tries a more general kernel.
    #[inline(always)]
    pub(super) fn simple_fields<const HAS_QUOTES: bool, const IS_DRAWN: bool>(
        &mut self,
        lanes: impl Lanes,
        window: &[u8],
        Dialect { separator, may_span_lines }: Dialect,
    ) -> LineEnds {
        let byte = separator.byte().unwrap_or(b'\n');
        let (special, is_spaced) = match separator {
            Separator::Spaces => (b'\t', u64::MAX),
            _ => (b'\\', 0),
        };
        let (mut after_return, mut after_closing) = (Shift(0), Shift(0));
        let (mut after_boundary, mut after_feed) = (Shift(1), Shift(1));
        let (mut count, mut open) = (0, 0);
        let (mut all_returns, mut quoted_breaks, mut quoted_separators) = (0, 0, 0);
        let forbids_spanning = if may_span_lines { 0 } else { u64::MAX };
        self.scan(
            lanes,
            window,
            1,
            #[inline(always)]
            |_, block, next| {
                let mut feeds = lanes.equal(block, b'\n');
                let mut separators = lanes.equal(block, byte);
                let returns = lanes.equal(block, b'\r');
                let quotes = lanes.equal(block, b'"');
                all_returns |= returns;
                let mut irregular = after_return.next(returns) & !feeds;
                if HAS_QUOTES {
                    // The bytes from each opening quote up to but not including its closing quote.
                    let quoted = lanes.running_xor(quotes) ^ open;
                    open = spread_last(quoted);
                    // A doubled quote closes a field and opens it again, so a quote is a boundary too.
                    let boundaries = separators | feeds | returns | quotes;
                    irregular |= quotes & quoted & !after_boundary.next(boundaries);
                    irregular |= after_closing.next(quotes & !quoted) & !boundaries;
                    irregular |= quoted & feeds & forbids_spanning;
                    quoted_breaks |= quoted & feeds;
                    quoted_separators |= quoted & separators;
                    feeds &= !quoted;
                    separators &= !quoted;
                } else {
                    irregular |= quotes;
                }
                if IS_DRAWN {
                    irregular |= lanes.equal(block, special)
                        | after_feed.next(feeds) & separators & is_spaced;
                    separators &= before_word(separators | feeds | returns, next) | !is_spaced;
                }
                count += feeds.count_ones() as usize;
                BlockMarks { marks: separators | feeds, irregular }
            },
        );
        LineEnds {
            count,
            are_quoted_too: quoted_breaks != 0,
            has_quoted_separators: quoted_separators != 0,
            have_returns: all_returns != 0,
        }
    }
}

/// Marks the bytes that no blank follows, so that only the last of a run of spaces is a separator.
#[inline(always)]
pub(super) fn before_word(blanks: u64, next: &Next) -> u64 {
    !(blanks >> 1 | u64::from(matches!(next[0], b' ' | b'\t' | b'\r' | b'\n')) << 63)
}
