//! Sets of bytes that two shuffles can test.

use fearless_simd::{prelude::*, u8x16, u8x64};

use super::BIT;

/// Some ASCII bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ByteSet {
    /// Byte `b` is listed if bit `b / 16` of entry `b % 16` is set.
    listed: [u8; 16],
}

impl ByteSet {
    pub fn only(bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut listed = [0; 16];
        for byte in bytes {
            listed[usize::from(byte % 16)] |= 1 << (byte / 16);
        }
        Self { listed }
    }

    pub(super) fn contains(&self, byte: u8) -> bool {
        byte.is_ascii() && self.listed[usize::from(byte % 16)] >> (byte / 16) & 1 == 1
    }

    /// A bit for each of the bytes that is in the set.
    #[inline(always)]
    pub(super) fn members<S: Simd>(&self, simd: S, bytes: u8x64<S>) -> u64 {
        let listed = u8x64::block_splat(u8x16::from_slice(simd, &self.listed));
        let bits = u8x64::block_splat(u8x16::from_slice(simd, &BIT));
        let entry = listed.swizzle_dyn_within_blocks(bytes & 15);
        let bit = bits.swizzle_dyn_within_blocks(bytes >> 4);
        !(entry & bit).simd_eq(0).to_bitmask()
    }
}
