//! The kernel that matches a template at each of many known offsets.
//!
//! No offset depends on the previous match, so the processor overlaps many of them.

use std::ops::Range;

use fearless_simd::{prelude::*, u8x16};

use super::template::{LANE, LanePattern, Template, mask_of};

impl Template {
    /// Calls `each` with the mask of each of the `values` in `bytes`. Stops at the first value that
    /// does not match the template, or is too near the end for a vector load. Returns how many it
    /// decoded.
    #[inline(always)]
    pub fn decode_at<T>(
        &self,
        simd: super::Simd,
        bytes: &[u8],
        values: impl Iterator<Item = (Range<usize>, T)>,
        each: impl Fn(T, u16),
    ) -> usize {
        let len = self.stride();
        // A copied pattern stays in registers.
        dispatch!(simd, simd => match &self.patterns[..] {
            &[pattern] => take(values, len, each, #[inline(always)] |at| vector(simd, &[pattern], bytes, at)),
            patterns => take(values, len, each, #[inline(always)] |at| vector(simd, patterns, bytes, at)),
        }, else take(values, len, each, |at| self.match_scalar(bytes, at)))
    }
}

#[inline(always)]
fn take<T>(
    values: impl Iterator<Item = (Range<usize>, T)>,
    len: usize,
    each: impl Fn(T, u16),
    mask_at: impl Fn(usize) -> Option<u16>,
) -> usize {
    let mut taken = 0;
    for (value, slot) in values {
        if value.start + len != value.end {
            break;
        }
        let Some(mask) = mask_at(value.start) else { break };
        each(slot, mask);
        taken += 1;
    }
    taken
}

#[inline(always)]
fn vector<S: Simd>(simd: S, patterns: &[LanePattern], bytes: &[u8], at: usize) -> Option<u16> {
    let lanes = bytes.get(at..at + patterns.len() * LANE)?.as_chunks().0;
    let mut cells = u8x16::splat(simd, 0);
    for (pattern, lane) in patterns.iter().zip(lanes) {
        cells |= pattern.cells_in(simd, lane)?;
    }
    Some(mask_of(cells))
}
