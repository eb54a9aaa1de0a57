//! Grids at nine bits each, as a `.g9` block holds them.

use fearless_simd::{prelude::*, u8x32};

use super::lookup::{BitTable, Shuffles, bit};
use super::prefetch_ahead;

/// Masks in two planes: the low byte of each, and the ninth bits packed eight to a byte.
#[derive(Clone, Copy)]
pub(crate) struct Packed<'a> {
    pub low: &'a [u8],
    pub ninth: &'a [u8],
}

impl Packed<'_> {
    /// Appends the low bytes of little-endian masks, then their ninth bits.
    pub fn write(masks: &[[u8; 2]], out: &mut Vec<u8>) {
        out.extend(masks.iter().map(|&mask| u16::from_le_bytes(mask) as u8));
        out.extend(
            masks.chunks(8).map(|eight| eight.iter().rfold(0, |bits, mask| bits << 1 | mask[1])),
        );
    }

    /// Fills `masks` from grid `first` on, which is a multiple of 8.
    pub fn unpack(self, first: usize, masks: &mut [u16]) {
        let eights = self.low[first..].chunks(8).zip(&self.ninth[first / 8..]);
        for (masks, (low, &ninth)) in masks.chunks_mut(8).zip(eights) {
            for (bit, (mask, &low)) in masks.iter_mut().zip(low).enumerate() {
                *mask = u16::from(low) | u16::from(ninth >> bit & 1) << 8;
            }
        }
    }
}

impl super::Simd {
    /// Counts the true grids without unpacking them.
    pub(crate) fn count_packed(self, table: &BitTable, grids: Packed<'_>) -> u64 {
        dispatch!(self, simd => vector(simd, table, grids), else scalar(table, grids, 0))
    }
}

fn scalar(table: &BitTable, grids: Packed<'_>, first: usize) -> u64 {
    let mask = |i: usize| u16::from(grids.low[i]) | u16::from(grids.ninth[i / 8] >> (i % 8)) << 8;
    (first..grids.low.len()).filter(|&i| bit(table, mask(i))).count() as u64
}

#[inline(always)]
fn vector<S: Simd>(simd: S, table: &BitTable, grids: Packed<'_>) -> u64 {
    let shuffles = Shuffles::new(simd, table);
    let (lows, _) = grids.low.as_chunks::<32>();
    let mut trues = 0;
    for (index, (low, &ninth)) in lows.iter().zip(grids.ninth.as_chunks().0).enumerate() {
        // The checksum has brought this block into the cache, so fetch the next one meanwhile.
        prefetch_ahead(simd, grids.ninth, index * 36);
        let verdicts = shuffles.verdicts(u8x32::from_slice(simd, low), u32::from_le_bytes(ninth));
        trues += u64::from(verdicts.count_ones());
    }
    trues + scalar(table, grids, lows.len() * 32)
}
