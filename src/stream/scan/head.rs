//! Comparing and hashing a short text without a branch on its length.

use std::ops::Range;

const HEAD_LEN: usize = size_of::<u128>();

/// The first bytes of a text, with zeros for those that it lacks, and its length.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Head {
    bytes: u128,
    len: usize,
}

impl Head {
    /// That of `text[range]`, unless it is too near the end for a load.
    #[inline(always)]
    pub fn of(text: &[u8], range: Range<usize>) -> Option<Self> {
        const KEPT: [u128; HEAD_LEN + 1] = {
            let mut kept = [u128::MAX; HEAD_LEN + 1];
            let mut len = 0;
            while len < HEAD_LEN {
                kept[len] = (1 << (8 * len)) - 1;
                len += 1;
            }
            kept
        };
        let len = range.end.wrapping_sub(range.start);
        let loaded =
            u128::from_le_bytes(*text.get(range.start..range.start + HEAD_LEN)?.first_chunk()?);
        Some(Self { bytes: loaded & KEPT[len.min(HEAD_LEN)], len })
    }

    /// Whether texts with this head are equal.
    #[inline(always)]
    pub fn is_whole(self) -> bool {
        self.len <= HEAD_LEN
    }

    #[inline(always)]
    pub fn hash(self, bits: u32) -> usize {
        spread(self.bytes as u64 ^ ((self.bytes >> 64) as u64).rotate_left(29), bits)
    }
}

/// A hash of so many bits: the top ones of a product with the fraction of √5, which happens to
/// give each mask a slot of its own in a memo.
#[inline(always)]
pub(super) fn spread(key: u64, bits: u32) -> usize {
    (key.wrapping_mul(0x3C6E_F372_FE94_F82B) >> (u64::BITS - bits)) as usize
}
