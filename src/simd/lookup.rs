//! Looking masks up in a table, 32 at a time.
//!
//! The table has 512 bits, and a byte shuffle looks up 128. So the mask is taken apart:
//!
//! ```text
//! bits 7 and 8    choose one of four shuffles
//! bits 3 to 6     are the index in it, which gives a byte of eight verdicts
//! bits 0 to 2     choose the verdict in that byte, by a fifth shuffle
//! ```
//!
//! With AVX-512, one shuffle holds the whole table.

use fearless_simd::{prelude::*, u8x32, u8x64, u16x16, u16x32};

use super::{BIT, has_wide_shuffles, twice};

/// The 512 verdicts. The verdict on mask `m` is bit `m % 8` of byte `m / 8`.
pub(super) type BitTable = [u8; 64];

/// Each byte's bits as eight booleans, lowest first.
static SPREAD: [[bool; 8]; 256] = {
    let mut spread = [[false; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        spread[index / 8][index % 8] = (index / 8) >> (index % 8) & 1 == 1;
        index += 1;
    }
    spread
};

pub(super) fn bit(table: &BitTable, mask: u16) -> bool {
    table[usize::from(mask / 8) % table.len()] >> (mask % 8) & 1 == 1
}

impl super::Simd {
    /// How many of the masks are true.
    pub(crate) fn count(self, table: &BitTable, masks: &[u16]) -> u64 {
        let mut trues = 0;
        self.verdicts(table, masks, |word| trues += u64::from(word.count_ones()));
        trues
    }

    /// Writes the verdict on each mask to `verdicts`, which must have the same length.
    pub(crate) fn classify(self, table: &BitTable, masks: &[u16], verdicts: &mut [bool]) {
        let (words, rest) = verdicts.as_chunks_mut::<32>();
        let (whole, last) = masks.split_at(32 * words.len());
        let mut words = words.iter_mut();
        self.verdicts(
            table,
            whole,
            #[inline(always)]
            |word| {
                let Some(slots) = words.next() else { return };
                for (eight, byte) in slots.as_chunks_mut().0.iter_mut().zip(word.to_le_bytes()) {
                    *eight = SPREAD[usize::from(byte)];
                }
            },
        );
        for (verdict, &mask) in rest.iter_mut().zip(last) {
            *verdict = bit(table, mask);
        }
    }

    /// Calls `each` with the verdicts on every 32 masks, the first in bit 0. The unused bits of the
    /// last word are zero.
    #[inline(always)]
    pub(crate) fn verdicts(self, table: &BitTable, masks: &[u16], mut each: impl FnMut(u32)) {
        dispatch!(wide self, simd => vector(simd, table, masks, each), else {
            masks.chunks(32).for_each(|masks| each(scalar(table, masks)));
        });
    }
}

fn scalar(table: &BitTable, masks: &[u16]) -> u32 {
    let verdicts = masks.iter().map(|&mask| bit(table, mask));
    verdicts.rfold(0, |word, verdict| word << 1 | u32::from(verdict))
}

#[inline(always)]
fn vector<S: Simd>(simd: S, table: &BitTable, masks: &[u16], mut each: impl FnMut(u32)) {
    let shuffles = Shuffles::new(simd, table);
    let (words, rest) = masks.as_chunks::<32>();
    for masks in words {
        if has_wide_shuffles(simd) {
            each(in_one_shuffle(simd, table, masks));
            continue;
        }
        let first = u16x16::from_slice(simd, &masks[..16]);
        let second = u16x16::from_slice(simd, &masks[16..]);
        let low = (first & 0xFF).relaxed_narrow(second & 0xFF);
        let ninth = (first >> 8).relaxed_narrow(second >> 8).simd_eq(1);
        each(shuffles.verdicts(low, ninth.to_bitmask() as u32));
    }
    if !rest.is_empty() {
        each(scalar(table, rest));
    }
}

#[inline(always)]
fn in_one_shuffle<S: Simd>(simd: S, table: &BitTable, masks: &[u16; 32]) -> u32 {
    let masks = u16x32::from_slice(simd, masks);
    let indices: u8x64<S> = (masks >> 3).bitcast();
    let bytes: u16x32<S> = u8x64::from_slice(simd, table).swizzle_dyn(indices).bitcast();
    ((bytes >> (masks & 7)) & 1).simd_eq(1).to_bitmask() as u32
}

/// A table as four 16-byte shuffles, one for each value of a mask's top two bits.
pub(super) struct Shuffles<S: Simd> {
    quarters: [u8x32<S>; 4],
    bits: u8x32<S>,
}

impl<S: Simd> Shuffles<S> {
    #[inline(always)]
    pub fn new(simd: S, table: &BitTable) -> Self {
        let (quarters, _) = table.as_chunks();
        Self {
            quarters: [
                twice(simd, &quarters[0]),
                twice(simd, &quarters[1]),
                twice(simd, &quarters[2]),
                twice(simd, &quarters[3]),
            ],
            bits: twice(simd, &BIT),
        }
    }

    /// The verdicts on 32 masks, from their low bytes and their ninth bits.
    #[inline(always)]
    pub fn verdicts(&self, low: u8x32<S>, ninth: u32) -> u32 {
        let byte = (low >> 3) & 15;
        let bit = self.bits.swizzle_dyn_within_blocks(low & 7);
        let eighth = low.simd_ge(128);
        let [a, b, c, d] = self.quarters;
        let below =
            eighth.select(b.swizzle_dyn_within_blocks(byte), a.swizzle_dyn_within_blocks(byte));
        let above =
            eighth.select(d.swizzle_dyn_within_blocks(byte), c.swizzle_dyn_within_blocks(byte));
        let below = (below & bit).simd_eq(bit).to_bitmask() as u32;
        let above = (above & bit).simd_eq(bit).to_bitmask() as u32;
        (above & ninth) | (below & !ninth)
    }
}
