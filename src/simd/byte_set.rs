//! Sets of bytes that two shuffles can test.

use fearless_simd::{prelude::*, u8x32};

use super::{BIT, twice};

/// Some ASCII bytes, or all bytes but those.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ByteSet {
    /// Byte `b` is listed if bit `b / 16` of entry `b % 16` is set.
    listed: [u8; 16],
    /// All ones if the set is the listed bytes, zero if it is the others.
    invert: u32,
}

impl ByteSet {
    pub fn only(bytes: impl IntoIterator<Item = u8>) -> Self {
        Self { invert: u32::MAX, ..Self::all_but(bytes) }
    }

    pub fn all_but(bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut listed = [0; 16];
        for byte in bytes {
            listed[usize::from(byte % 16)] |= 1 << (byte / 16);
        }
        Self { listed, invert: 0 }
    }

    pub(super) fn contains(&self, byte: u8) -> bool {
        let listed = byte.is_ascii() && self.listed[usize::from(byte % 16)] >> (byte / 16) & 1 == 1;
        listed == (self.invert != 0)
    }

    /// A bit for each of the bytes that is not in the set.
    #[inline(always)]
    pub(super) fn outsiders<S: Simd>(&self, simd: S, bytes: u8x32<S>) -> u32 {
        let entry = twice(simd, &self.listed).swizzle_dyn_within_blocks(bytes & 15);
        let bit = twice(simd, &BIT).swizzle_dyn_within_blocks(bytes >> 4);
        !((entry & bit).simd_eq(0).to_bitmask() as u32) ^ self.invert
    }
}
