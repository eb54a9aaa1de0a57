//! Tests on 32 bytes at a time, for code that moves through text from token to token.

use fearless_simd::{prelude::*, u8x32};

use super::lanes::{Scalar, Vector};
use super::{BIT, ByteSet, prefetch_ahead, twice};

pub(crate) const STRIDE: usize = 32;
pub(crate) type Stride = [u8; STRIDE];

/// Each test gives a bit for each of the bytes, the first in bit 0.
pub(crate) trait Search: Copy {
    fn equal_to(self, bytes: &Stride, byte: u8) -> u32;
    /// The bytes up to CR, among which are the line ends.
    fn controls(self, bytes: &Stride) -> u32;
    /// All that [`Self::controls`] finds, backslashes, and this quote.
    fn string_stops(self, bytes: &Stride, quote: u8) -> u32;
    fn outside(self, bytes: &Stride, set: &ByteSet) -> u32;
    fn differing(self, bytes: &Stride, other: &Stride) -> u32;
    /// Runs `work`, which must be `#[inline(always)]`, with these instructions. A function that is
    /// not inlined needs this to use them.
    #[inline(always)]
    fn vectorized<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
    /// Asks for text some way after `bytes`.
    fn prefetch(self, _bytes: &[u8]) {}
}

/// Work that is compiled once for each instruction set. Its `run` must be `#[inline(always)]`.
pub(crate) trait Searching {
    type Output;

    fn run(self, search: impl Search) -> Self::Output;
}

impl super::Simd {
    pub(crate) fn search<W: Searching>(self, work: W) -> W::Output {
        dispatch!(self, simd => work.run(Vector(simd)), else work.run(Scalar))
    }
}

#[inline(always)]
fn bits_of(bytes: &Stride, test: impl Fn(u8) -> bool) -> u32 {
    bytes.iter().rfold(0, |bits, &byte| bits << 1 | u32::from(test(byte)))
}

impl Search for Scalar {
    fn equal_to(self, bytes: &Stride, byte: u8) -> u32 {
        bits_of(bytes, |found| found == byte)
    }

    fn controls(self, bytes: &Stride) -> u32 {
        bits_of(bytes, |found| found <= b'\r')
    }

    fn string_stops(self, bytes: &Stride, quote: u8) -> u32 {
        bits_of(bytes, |found| (found <= b'\r') | (found == b'\\') | (found == quote))
    }

    fn outside(self, bytes: &Stride, set: &ByteSet) -> u32 {
        bits_of(bytes, |found| !set.contains(found))
    }

    fn differing(self, bytes: &Stride, other: &Stride) -> u32 {
        bits_of(&std::array::from_fn(|at| bytes[at] ^ other[at]), |difference| difference != 0)
    }
}

impl<S: Simd> Search for Vector<S> {
    #[inline(always)]
    fn equal_to(self, bytes: &Stride, byte: u8) -> u32 {
        u8x32::from_slice(self.0, bytes).simd_eq(byte).to_bitmask() as u32
    }

    #[inline(always)]
    fn controls(self, bytes: &Stride) -> u32 {
        u8x32::from_slice(self.0, bytes).simd_le(b'\r').to_bitmask() as u32
    }

    #[inline(always)]
    fn string_stops(self, bytes: &Stride, quote: u8) -> u32 {
        let bytes = u8x32::from_slice(self.0, bytes);
        (bytes.simd_le(b'\r') | bytes.simd_eq(b'\\') | bytes.simd_eq(quote)).to_bitmask() as u32
    }

    #[inline(always)]
    fn outside(self, bytes: &Stride, set: &ByteSet) -> u32 {
        let bytes = u8x32::from_slice(self.0, bytes);
        let entry = twice(self.0, &set.listed).swizzle_dyn_within_blocks(bytes & 15);
        let bit = twice(self.0, &BIT).swizzle_dyn_within_blocks(bytes >> 4);
        (entry & bit).simd_eq(0).to_bitmask() as u32
    }

    #[inline(always)]
    fn differing(self, bytes: &Stride, other: &Stride) -> u32 {
        !u8x32::from_slice(self.0, bytes).simd_eq(u8x32::from_slice(self.0, other)).to_bitmask()
            as u32
    }

    #[inline(always)]
    fn vectorized<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.vectorize(work)
    }

    #[inline(always)]
    fn prefetch(self, bytes: &[u8]) {
        prefetch_ahead(self.0, bytes, 0);
    }
}

/// The backslashes that escape the next byte, in text that does not start with an escaped one.
///
/// In a run of backslashes, the first escapes, and then every second one. So those lie on the even
/// bits in a run that starts on an even bit, and on the odd bits in any other run. Adding its lowest
/// bit to a run clears the run, which tells the two kinds apart without a loop.
///
/// ```text
/// text          \\\" a\\"
/// backslashes   111   11
/// even starts   1     1      added, they clear both runs, so no run is odd
/// escaping      1 1   1      the first quote is escaped, and the second is not
/// ```
#[inline(always)]
pub(crate) fn escaping(backslashes: u32) -> u32 {
    const EVEN: u32 = 0x5555_5555;
    let starts = backslashes & !(backslashes << 1);
    let odd_runs = backslashes & backslashes.wrapping_add(starts & EVEN);
    (backslashes & EVEN) ^ odd_runs
}
