//! Sets of bytes that two shuffles can test.

use fearless_simd::{prelude::*, u8x16};

use super::BIT;

/// Some ASCII bytes, or all bytes but those.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ByteSet {
    /// Byte `b` is listed if bit `b / 16` of entry `b % 16` is set.
    listed: [u8; 16],
    /// All ones if the set is the listed bytes, zero if it is the others.
    invert: u64,
}

impl ByteSet {
    pub fn only(bytes: impl IntoIterator<Item = u8>) -> Self {
        Self { invert: u64::MAX, ..Self::all_but(bytes) }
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

    /// A bit for each of the bytes that is not in the set. Bits beyond them are arbitrary.
    #[inline(always)]
    pub(super) fn outsiders<S: Simd, V>(&self, simd: S, bytes: V) -> u64
    where
        V: SimdInt<S, Element = u8, Block = u8x16<S>, ByteVector = V>,
    {
        let listed = V::block_splat(u8x16::from_slice(simd, &self.listed));
        let bits = V::block_splat(u8x16::from_slice(simd, &BIT));
        let entry = listed.swizzle_dyn_within_blocks(bytes & 15);
        let bit = bits.swizzle_dyn_within_blocks(bytes >> 4);
        !(entry & bit).simd_eq(0).to_bitmask() ^ self.invert
    }
}
