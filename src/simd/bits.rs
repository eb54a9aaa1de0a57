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

/// Yields each set bit as a mask of its own, lowest first.
pub(super) fn each_bit(mut bits: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = bits & bits.wrapping_neg();
        bits ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// Shifts a bitmask to the next byte, carrying the last bit into the next block.
#[derive(Default)]
pub(super) struct Shift(pub u64);

impl Shift {
    #[inline(always)]
    pub fn next(&mut self, bits: u64) -> u64 {
        bits << 1 | std::mem::replace(&mut self.0, bits >> 63)
    }
}

/// Moves each bit to the next byte, and spreads it from there over any padding, up to and including
/// the first byte that is not padding.
///
/// ```text
/// text      a,  b  c
/// bits       1
/// padding     11 11
/// reached     111
/// ```
#[derive(Default)]
pub(super) struct SkipPadding(pub u64);

impl SkipPadding {
    #[inline(always)]
    pub fn next(&mut self, bits: u64, padding: u64) -> u64 {
        let starts = bits << 1 | self.0;
        let reached = (padding.wrapping_add(starts & padding) ^ padding) | starts;
        self.0 = (bits | reached & padding) >> 63;
        reached
    }
}

/// Follows runs of set bits by addition: a 1 that is added to a run ripples through to its end.
///
/// ```text
/// text      a: 12, b: 3
/// runs         11     1     the digits
/// starts       1      1
/// sum            1     1    each start has cleared the rest of its run, and set the bit after it
/// ```
#[derive(Default)]
pub(super) struct Ripple(pub bool);

impl Ripple {
    /// Marks the first byte after each run that holds one of the `starts`.
    #[inline(always)]
    pub fn after(&mut self, starts: u64, runs: u64) -> u64 {
        self.sum(starts, runs) & !runs
    }

    /// Marks the bytes from each of the `starts` to the end of its run. A run may have at most one
    /// start.
    #[inline(always)]
    pub fn through(&mut self, starts: u64, runs: u64) -> u64 {
        runs & !self.sum(starts, runs)
    }

    /// Marks the `starts` that are not the first in their run.
    #[inline(always)]
    pub fn repeated(&mut self, starts: u64, runs: u64) -> u64 {
        starts & self.sum(starts, runs)
    }

    #[inline(always)]
    fn sum(&mut self, starts: u64, runs: u64) -> u64 {
        let sum;
        (sum, self.0) = runs.carrying_add(starts, self.0);
        sum
    }
}

/// Finds the bytes that a backslash escapes.
///
/// In a run of backslashes, the first escapes the second, the third the fourth, and so on. So the
/// escaping ones lie on even bits in a run that starts on an even bit, and on odd bits in any other
/// run. Adding its first bit to a run clears it, which tells the two kinds of run apart.
///
/// ```text
/// bit           0123456789
/// text          \\\" \\"
/// backslashes   111  11
/// even starts   1             the sum clears the first run
/// odd runs           11
/// escaping      1 1  1        the backslashes on even bits, xor the odd runs
/// escaped        1 1  1       so the first quote is escaped, and the second is not
/// ```
#[derive(Default)]
pub(super) struct Escapes {
    /// 1 if the block before ended with an escaping backslash.
    first_is_escaped: u64,
}

impl Escapes {
    #[inline(always)]
    pub fn next(&mut self, backslashes: u64) -> u64 {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        if backslashes | self.first_is_escaped == 0 {
            return 0;
        }
        let runs = backslashes & !self.first_is_escaped;
        let starts = runs & !(runs << 1);
        let odd_runs = runs & runs.wrapping_add(starts & EVEN);
        let escaping = (runs & EVEN) ^ odd_runs;
        escaping << 1 | std::mem::replace(&mut self.first_is_escaped, escaping >> 63)
    }
}
