//! The steps between 64 bytes and 64 bits, each with its scalar twin.

use fearless_simd::{prelude::*, u8x32, u16x8};

use super::{ByteSet, prefetch_ahead};

pub(super) const BLOCK_LEN: usize = 64;
pub(super) type Block = [u8; BLOCK_LEN];

/// Each test gives a bit for each byte of a block, the first in bit 0.
pub(super) trait Lanes: Copy {
    fn equal(self, block: &Block, byte: u8) -> u64;

    fn at_most(self, block: &Block, byte: u8) -> u64;

    fn within(self, block: &Block, set: &ByteSet) -> u64;

    /// Writes the index of each set bit, plus `base`, to the start of `room`. What comes after
    /// them is arbitrary.
    fn write_offsets(self, bits: u64, base: u16, room: &mut [u16; BLOCK_LEN]);

    fn prefetch_after(self, _block: &Block) {}
}

#[derive(Clone, Copy)]
pub(super) struct Scalar;

impl Scalar {
    #[inline(always)]
    fn test(block: &Block, test: impl Fn(u8) -> bool) -> u64 {
        block.iter().rfold(0, |bits, &byte| bits << 1 | u64::from(test(byte)))
    }
}

impl Lanes for Scalar {
    fn equal(self, block: &Block, byte: u8) -> u64 {
        Self::test(block, |found| found == byte)
    }

    fn at_most(self, block: &Block, byte: u8) -> u64 {
        Self::test(block, |found| found <= byte)
    }

    fn within(self, block: &Block, set: &ByteSet) -> u64 {
        Self::test(block, |found| set.contains(found))
    }

    fn write_offsets(self, mut bits: u64, base: u16, room: &mut [u16; BLOCK_LEN]) {
        for offset in &mut room[..bits.count_ones() as usize] {
            *offset = base + bits.trailing_zeros() as u16;
            bits &= bits - 1;
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Vector<S>(pub S);

/// For each byte, the indices of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (byte, bit) = (index / 8, index % 8);
        if byte >> bit & 1 == 1 {
            let set_below = (byte & ((1_usize << bit) - 1)).count_ones();
            table[byte][set_below as usize] = bit as u16;
        }
        index += 1;
    }
    table
};

impl<S: Simd> Vector<S> {
    #[inline(always)]
    fn test(self, block: &Block, test: impl Fn(u8x32<S>) -> u32) -> u64 {
        let low = test(u8x32::from_slice(self.0, &block[..32]));
        let high = test(u8x32::from_slice(self.0, &block[32..]));
        u64::from(low) | u64::from(high) << 32
    }
}

impl<S: Simd> Lanes for Vector<S> {
    #[inline(always)]
    fn equal(self, block: &Block, byte: u8) -> u64 {
        self.test(
            block,
            #[inline(always)]
            |half| half.simd_eq(byte).to_bitmask() as u32,
        )
    }

    #[inline(always)]
    fn at_most(self, block: &Block, byte: u8) -> u64 {
        self.test(
            block,
            #[inline(always)]
            |half| half.simd_le(byte).to_bitmask() as u32,
        )
    }

    #[inline(always)]
    fn within(self, block: &Block, set: &ByteSet) -> u64 {
        !self.test(
            block,
            #[inline(always)]
            |half| set.outsiders(self.0, half),
        )
    }

    /// Eight bits at a time, by a table. How many are set is hard to predict, so eight offsets
    /// are written each time, and the next overwrite the excess.
    #[inline(always)]
    fn write_offsets(self, bits: u64, base: u16, room: &mut [u16; BLOCK_LEN]) {
        let mut base = u16x8::splat(self.0, base);
        for shift in [0, 8, 16, 24, 32, 40, 48, 56] {
            let indices = u16x8::from_slice(self.0, &SET_BITS[usize::from((bits >> shift) as u8)]);
            let before = (bits & ((1 << shift) - 1)).count_ones() as usize;
            (base + indices).store_slice(&mut room[before..before + 8]);
            base += 8;
        }
    }

    #[inline(always)]
    fn prefetch_after(self, block: &Block) {
        prefetch_ahead(self.0, block, 0);
    }
}
