//! Arithmetic on the bitmasks of one block after another. Bit `i` stands for byte `i`, and each
//! type holds what a block carries into the next.

/// All bits below the lowest that is set.
#[inline(always)]
pub(super) fn before_first(bits: u64) -> u64 {
    !bits & bits.wrapping_sub(1)
}

/// All ones if the last bit is set, and otherwise zero.
#[inline(always)]
pub(super) fn spread_last(bits: u64) -> u64 {
    (bits.cast_signed() >> 63).cast_unsigned()
}

/// Each set bit by itself, from the lowest on.
pub(super) fn each_bit(mut bits: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = bits & bits.wrapping_neg();
        bits ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// Moves each bit on by one byte.
#[derive(Default)]
pub(super) struct Shift(pub u64);

impl Shift {
    #[inline(always)]
    pub fn next(&mut self, bits: u64) -> u64 {
        bits << 1 | std::mem::replace(&mut self.0, bits >> 63)
    }
}

/// Moves each bit on by one byte, and from there through a run of `members`, as a carry does.
///
/// ```text
/// text      a,  b  c
/// bits       1
/// members     11 11
/// reached     111
/// ```
#[derive(Default)]
pub(super) struct Reach(pub u64);

impl Reach {
    #[inline(always)]
    pub fn next(&mut self, bits: u64, members: u64) -> u64 {
        let starts = bits << 1 | self.0;
        let reached = (members.wrapping_add(starts & members) ^ members) | starts;
        self.0 = (bits | reached & members) >> 63;
        reached
    }
}
