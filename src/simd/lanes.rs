//! The primitives that turn 64 bytes into a 64-bit mask and back, each with its scalar twin.

use fearless_simd::{mask8x64, prelude::*, u8x16, u8x32, u8x64, u16x8};

use super::{BIT, ByteSet, has_wide_shuffles, prefetch_ahead};

pub(super) const BLOCK_LEN: usize = 64;
pub(super) type Block = [u8; BLOCK_LEN];
pub(super) type Half = [u8; BLOCK_LEN / 2];

/// Operations on a block. Each test returns one bit for each byte, with the first byte in bit 0.
pub(super) trait Lanes: Copy {
    fn equal(self, block: &Block, byte: u8) -> u64;

    fn at_most(self, block: &Block, byte: u8) -> u64;

    fn within(self, block: &Block, set: &ByteSet) -> u64;

    /// Marks the positions at which two half blocks differ.
    fn differing(self, half: &Half, other: &Half) -> u32;

    /// Writes the index of each set bit, plus `base`, to the start of `room`. The rest of `room`
    /// may be overwritten with anything.
    fn write_offsets(self, bits: u64, base: u16, room: &mut [u16; BLOCK_LEN]);

    /// The prefix xor: each bit of the result is the xor of that bit and all lower ones.
    #[inline(always)]
    fn running_xor(self, bits: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].iter().fold(bits, |bits, distance| bits ^ bits << distance)
    }

    /// Whether [`Self::write_offsets`] is one instruction.
    fn compresses(self) -> bool {
        false
    }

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

    fn differing(self, half: &Half, other: &Half) -> u32 {
        half.iter().zip(other).rfold(0, |bits, (a, b)| bits << 1 | u32::from(a != b))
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
    /// Writes offsets for eight bits at a time. A branch on how many are set would be mispredicted,
    /// so eight are always written, and the next round overwrites the excess.
    #[inline(always)]
    fn offsets_by_table(self, bits: u64, base: u16, room: &mut [u16; BLOCK_LEN]) {
        let mut base = u16x8::splat(self.0, base);
        for shift in [0, 8, 16, 24, 32, 40, 48, 56] {
            let indices = u16x8::from_slice(self.0, &SET_BITS[usize::from((bits >> shift) as u8)]);
            let before = (bits & ((1 << shift) - 1)).count_ones() as usize;
            (base + indices).store_slice(&mut room[before..before + 8]);
            base += 8;
        }
    }

    #[inline(always)]
    fn offsets_by_compressing(self, bits: u64, base: u16, room: &mut [u16; BLOCK_LEN]) {
        let indices = u8x64::from_fn(self.0, |index| index as u8);
        let (first, second) = indices.compress(mask8x64::from_bitmask(self.0, bits)).widen();
        (first + base).store_slice(&mut room[..32]);
        if bits.count_ones() > 32 {
            (second + base).store_slice(&mut room[32..]);
        }
    }
}

impl<S: Simd> Lanes for Vector<S> {
    #[inline(always)]
    fn equal(self, block: &Block, byte: u8) -> u64 {
        u8x64::from_slice(self.0, block).simd_eq(byte).to_bitmask()
    }

    #[inline(always)]
    fn at_most(self, block: &Block, byte: u8) -> u64 {
        u8x64::from_slice(self.0, block).simd_le(byte).to_bitmask()
    }

    /// One shuffle looks up each byte's low four bits in the set, and another turns its high four
    /// bits into the bit to test.
    #[inline(always)]
    fn within(self, block: &Block, set: &ByteSet) -> u64 {
        let bytes = u8x64::from_slice(self.0, block);
        let entries = u8x64::block_splat(u8x16::from_slice(self.0, &set.listed));
        let bits = u8x64::block_splat(u8x16::from_slice(self.0, &BIT));
        let entry = entries.swizzle_dyn_within_blocks(bytes & 15);
        let bit = bits.swizzle_dyn_within_blocks(bytes >> 4);
        !(entry & bit).simd_eq(0).to_bitmask()
    }

    #[inline(always)]
    fn differing(self, half: &Half, other: &Half) -> u32 {
        !u8x32::from_slice(self.0, half).simd_eq(u8x32::from_slice(self.0, other)).to_bitmask()
            as u32
    }

    #[inline(always)]
    fn write_offsets(self, bits: u64, base: u16, room: &mut [u16; BLOCK_LEN]) {
        if has_wide_shuffles(self.0) {
            self.offsets_by_compressing(bits, base, room);
        } else {
            self.offsets_by_table(bits, base, room);
        }
    }

    /// A carry-less multiplication by all ones computes the prefix xor in one instruction.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn running_xor(self, bits: u64) -> u64 {
        use std::arch::x86_64::{
            _mm_clmulepi64_si128, _mm_cvtsi64_si128, _mm_cvtsi128_si64, _mm_set1_epi8,
        };
        fearless_simd::kernel!(
            #[inline(always)]
            fn multiply(_token: Avx512, bits: i64) -> i64 {
                _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(
                    _mm_cvtsi64_si128(bits),
                    _mm_set1_epi8(-1),
                ))
            }
        );
        match self.0.level().as_avx512() {
            Some(token) => multiply(token, bits.cast_signed()).cast_unsigned(),
            None => Scalar.running_xor(bits),
        }
    }

    #[inline(always)]
    fn compresses(self) -> bool {
        has_wide_shuffles(self.0)
    }

    #[inline(always)]
    fn prefetch_after(self, block: &Block) {
        prefetch_ahead(self.0, block, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[inline(always)]
    fn offsets(lanes: impl Lanes, bits: u64) -> Vec<u16> {
        let mut room = [0; BLOCK_LEN];
        lanes.write_offsets(bits, 1000, &mut room);
        room[..bits.count_ones() as usize].to_vec()
    }

    #[test]
    fn any_number_of_bits_give_their_offsets() {
        let mut order: Vec<u16> = (0..64).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut order);
        for simd in crate::simd::Simd::available() {
            for count in 0..=64 {
                let bits = order[..count].iter().map(|bit| 1 << bit).sum();
                let mut expected: Vec<_> = order[..count].iter().map(|bit| 1000 + bit).collect();
                expected.sort_unstable();
                let found = dispatch!(wide simd, simd => offsets(Vector(simd), bits), else offsets(Scalar, bits));
                assert_eq!(found, expected, "{simd}");
            }
        }
    }

    #[test]
    fn wide_kernels_get_the_wide_instructions() {
        for simd in crate::simd::Simd::available() {
            let is_wide = dispatch!(wide simd, simd => has_wide_shuffles(simd), else false);
            assert_eq!(is_wide, simd.name() == "avx512");
        }
    }
}
