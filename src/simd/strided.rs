//! The kernel for records of one length: two to a vector, and no branch on any of them.
//!
//! ```text
//! for each group of records:
//!     for each 16-byte pattern of the template, and each pair of records:
//!         found  = that pattern of both records
//!         black  = found == the pattern with all cells black
//!         valid &= black | found == the pattern with all cells white
//!         cells |= black, shuffled so that cell i lands in byte i
//!     the masks are the top bits of cells
//!     stop unless all is valid
//! ```
//!
//! A shuffle gathers the cells because `pext` is very slow on older AMD processors, and NEON has
//! none. Masks are written before they are known to be valid, which spares a dependency; the
//! caller keeps only those that are counted.

use fearless_simd::{i8x32, mask8x32, prelude::*, u8x16, u8x32};

use super::template::{LANE, LanePattern, Template};
use super::{prefetch_ahead, twice};

/// The kernel takes records in groups of at most this many.
pub(crate) const MAX_GROUP: usize = 16;

impl Template {
    /// Decodes matching records from the start of `bytes` into `masks`, and returns their number.
    /// It may stop up to a group early.
    pub fn decode_strided(&self, simd: super::Simd, bytes: &[u8], masks: &mut [u16]) -> usize {
        // A stride that fits 16 bits lets the compiler drop its overflow checks.
        let Ok(stride) = u16::try_from(self.stride()) else { return 0 };
        // A constant stride becomes part of each load, and a copied pattern stays in registers.
        dispatch!(simd, simd => match (usize::from(stride), &self.patterns[..]) {
            (9, [pattern]) => vector::<_, MAX_GROUP>(simd, &[*pattern], 9, bytes, masks),
            (10, [pattern]) => vector::<_, MAX_GROUP>(simd, &[*pattern], 10, bytes, masks),
            (11, [pattern]) => vector::<_, MAX_GROUP>(simd, &[*pattern], 11, bytes, masks),
            (stride, [pattern]) => vector::<_, MAX_GROUP>(simd, &[*pattern], stride, bytes, masks),
            (stride, [a, b]) => vector::<_, 8>(simd, &[*a, *b], stride.max(LANE), bytes, masks),
            (stride, patterns) => vector::<_, 8>(simd, patterns, stride.max(LANE), bytes, masks),
        }, else {
            let records = (0..).map_while(|nth| self.match_scalar(bytes, nth * usize::from(stride)));
            masks.iter_mut().zip(records).map(|(slot, mask)| *slot = mask).count()
        })
    }
}

#[inline(always)]
fn vector<S: Simd, const GROUP: usize>(
    simd: S,
    patterns: &[LanePattern],
    stride: usize,
    bytes: &[u8],
    masks: &mut [u16],
) -> usize {
    debug_assert!(GROUP.is_multiple_of(2) && GROUP <= MAX_GROUP);
    debug_assert_eq!(patterns.iter().map(|pattern| pattern.len).sum::<usize>(), stride);
    // The bytes that one pattern's loads span, from the group's first record to its last.
    let reach = (GROUP - 1) * stride + LANE;
    let mut done = 0;
    for masks in masks.as_chunks_mut::<GROUP>().0 {
        let mut valid = u8x32::splat(simd, u8::MAX);
        let mut cells = [u8x32::splat(simd, 0); GROUP];
        for (index, pattern) in patterns.iter().enumerate() {
            let at = done * stride + index * LANE;
            let Some(lanes) = bytes.get(at..at + reach) else { return done };
            for line in (0..GROUP * stride.min(LANE)).step_by(64) {
                prefetch_ahead(simd, bytes, done * stride + index * GROUP * LANE + line);
            }
            let mut matches = mask8x32::splat(simd, true);
            for (pair, cells) in cells[..GROUP / 2].iter_mut().enumerate() {
                let first = u8x16::from_slice(simd, &lanes[2 * pair * stride..][..LANE]);
                let second = u8x16::from_slice(simd, &lanes[(2 * pair + 1) * stride..][..LANE]);
                let found = first.combine(second);
                let black = found.simd_eq(twice(simd, &pattern.black));
                matches &= black | found.simd_eq(twice(simd, &pattern.white));
                let black: u8x32<S> = black.to_vector().bitcast();
                *cells |= black.swizzle_dyn_within_blocks(twice(simd, &pattern.cells));
            }
            valid &= matches.to_vector().bitcast::<u8x32<S>>() | twice(simd, &pattern.unused);
        }
        for (masks, &cells) in masks.as_chunks_mut().0.iter_mut().zip(&cells) {
            let both = top_bits(cells);
            *masks = [both as u16, (both >> 16) as u16];
        }
        if top_bits(valid) != u32::MAX {
            break;
        }
        done += GROUP;
    }
    done
}

#[inline(always)]
fn top_bits<S: Simd>(bytes: u8x32<S>) -> u32 {
    bytes.bitcast::<i8x32<S>>().simd_lt(0).to_bitmask() as u32
}
