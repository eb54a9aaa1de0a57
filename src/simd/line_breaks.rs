//! Counting the line breaks of a text: LF, CRLF, CR CR LF or CR.
//!
//! ```text
//! a break ends at each LF, and at each CR that is not followed by LF or by CR LF
//! ```
//!
//! Three loads, one byte apart, give each byte and the two after it.

use fearless_simd::{prelude::*, u8x32};

impl super::Simd {
    /// How many line breaks end in `text[..len]`.
    pub(crate) fn line_breaks(self, text: &[u8], len: usize) -> u64 {
        dispatch!(self, simd => vector(simd, text, len), else scalar(text, len))
    }
}

fn scalar(text: &[u8], len: usize) -> u64 {
    let ends_line = |&at: &usize| match text[at..] {
        [b'\r', b'\n', ..] | [b'\r', b'\r', b'\n', ..] => false,
        [b'\r' | b'\n', ..] => true,
        _ => false,
    };
    (0..len).filter(ends_line).count() as u64
}

#[inline(always)]
fn vector<S: Simd>(simd: S, text: &[u8], len: usize) -> u64 {
    let (mut breaks, mut at) = (0, 0);
    while at + 34 <= len {
        let bytes = &text[at..at + 34];
        let first = u8x32::from_slice(simd, &bytes[..32]);
        let second = u8x32::from_slice(simd, &bytes[1..33]);
        let third = u8x32::from_slice(simd, &bytes[2..]);
        let goes_on = second.simd_eq(b'\n') | (second.simd_eq(b'\r') & third.simd_eq(b'\n'));
        let ends = first.simd_eq(b'\n') | (first.simd_eq(b'\r') & !goes_on);
        breaks += u64::from(ends.to_bitmask().count_ones());
        at += 32;
    }
    breaks + scalar(&text[at..], len - at)
}
