//! The first stage of the structural scan: finds where lines, fields or values start.
//!
//! ```text
//! for each block of 64 bytes:
//!     make a bitmask of each kind of byte that matters
//!     quoted    = the prefix xor of the quotes
//!     marks     = the bytes that matter, outside the quotes
//!     irregular = the bytes that the plain parser might read differently
//!     stop at the first irregular byte
//! write the offset of each mark
//! ```
//!
//! This stage knows no records and reports no errors. It never branches on a single byte, which is
//! what makes a parser slow where fields differ in length. The design is that of simdjson's first
//! stage: Langdale and Lemire, "Parsing Gigabytes of JSON per Second".

use super::Simd;
use super::bits::before_first;
use super::lanes::{BLOCK_LEN, Block, Lanes, Scalar, Vector};

/// The kernels for a table, from the quickest to the most general.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kernel {
    #[default]
    Unquoted,
    Quoted,
    General,
}

/// The longest window, so that every offset fits in 16 bits.
pub(crate) const MAX_WINDOW_LEN: usize = (1 << 16) - BLOCK_LEN;

/// The two bytes after a block, which show whether a CR at its end is a line end by itself.
pub(super) type Next = [u8; 2];

/// The marked offsets in a window of text, in ascending order. The first is always 0.
///
/// The window must start outside quotes. It is scanned in whole blocks that have two more bytes
/// after them, so its last few bytes get no marks.
#[derive(Default)]
pub(crate) struct Marks {
    /// The marks of each block, as a bitmask.
    bits: Vec<u64>,
    offsets: Vec<u16>,
    len: usize,
    /// Whether marking stopped at an irregular byte, before the end of the window.
    pub stopped_early: bool,
    /// The quickest kernel that has been able to read this table so far.
    pub(super) kernel: Kernel,
}

/// What a kernel finds in a block.
pub(super) struct BlockMarks {
    pub marks: u64,
    pub irregular: u64,
}

impl Marks {
    pub fn offsets(&self) -> &[u16] {
        &self.offsets[..self.len]
    }

    /// Marks the byte after each line end.
    pub fn find_lines(&mut self, simd: Simd, window: &[u8]) {
        dispatch!(wide simd, simd => self.lines(Vector(simd), window), else self.lines(Scalar, window));
    }

    #[inline(always)]
    fn lines(&mut self, lanes: impl Lanes, window: &[u8]) {
        let mut breaks = Breaks::default();
        self.scan(
            lanes,
            window,
            1,
            #[inline(always)]
            |_, block, next| BlockMarks { marks: breaks.next(lanes, block, next).0, irregular: 0 },
        );
    }

    /// Calls `find` on each block, and stores the offset of every mark that it returns, plus
    /// `shift`.
    #[inline(always)]
    pub(super) fn scan(
        &mut self,
        lanes: impl Lanes,
        window: &[u8],
        shift: u16,
        mut find: impl FnMut(usize, &Block, &Next) -> BlockMarks,
    ) {
        assert!(window.len() <= MAX_WINDOW_LEN);
        // Blocks that start two bytes later, so each ends with the bytes that follow the real
        // block.
        let shifted: &[Block] = window.get(size_of::<Next>()..).unwrap_or_default().as_chunks().0;
        self.bits.resize(shifted.len(), 0);
        self.stopped_early = false;
        let mut scanned = 0;
        for ((block, shifted), bits) in window.as_chunks().0.iter().zip(shifted).zip(&mut self.bits)
        {
            lanes.prefetch_after(block);
            let next = shifted.last_chunk().expect("a block is longer");
            let BlockMarks { marks, irregular } = find(scanned * BLOCK_LEN, block, next);
            *bits = marks;
            scanned += 1;
            if irregular != 0 {
                *bits &= before_first(irregular);
                self.stopped_early = true;
                break;
            }
        }
        // The offsets are written in a second loop. In the first, the address of each store would
        // depend on the long chain of instructions for its block.
        self.offsets.resize(self.offsets.len().max(1 + window.len()), 0);
        let bits = &self.bits[..scanned];
        let marks: usize = bits.iter().step_by(4).map(|bits| 4 * bits.count_ones() as usize).sum();
        let offsets = &mut self.offsets[..];
        // Writing each offset by itself takes fewer instructions where marks are few.
        #[expect(clippy::redundant_closure, reason = "a function would not be inlined")]
        let len = if lanes.compresses() || marks >= 8 * scanned {
            write_all(
                bits,
                shift,
                offsets,
                #[inline(always)]
                |bits, base, room| lanes.write_offsets(bits, base, room),
            )
        } else if marks >= 2 * scanned {
            write_all(
                bits,
                shift,
                offsets,
                #[inline(always)]
                |bits, base, room| write_few::<8>(bits, base, room),
            )
        } else {
            write_all(
                bits,
                shift,
                offsets,
                #[inline(always)]
                |bits, base, room| write_few::<4>(bits, base, room),
            )
        };
        self.len = len;
    }
}

/// Calls `write` to turn each block's bits into offsets, from index 1 on. Returns the number of
/// offsets, including the initial 0.
#[inline(always)]
fn write_all(
    bits: &[u64],
    shift: u16,
    offsets: &mut [u16],
    write: impl Fn(u64, u16, &mut [u16; BLOCK_LEN]),
) -> usize {
    let mut len = 1;
    for (block, &bits) in (0..).zip(bits) {
        let room = offsets[len..].first_chunk_mut().expect("a byte has at most one mark");
        write(bits, shift + block * BLOCK_LEN as u16, room);
        len += bits.count_ones() as usize;
    }
    len
}

/// Writes `AT_ONCE` offsets in each round, even if fewer bits are set, so that the loop's exit is
/// easy to predict. The next block overwrites the excess.
#[inline(always)]
fn write_few<const AT_ONCE: usize>(mut bits: u64, base: u16, room: &mut [u16; BLOCK_LEN]) {
    for offsets in room.as_chunks_mut::<AT_ONCE>().0 {
        for offset in offsets {
            *offset = base + bits.trailing_zeros() as u16;
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
}

/// Finds line ends: LF, CR LF, CR CR LF or CR.
#[derive(Default)]
pub(super) struct Breaks {
    /// Whether any CR has been seen. It is never reset, so the branch on it stays predictable.
    pub has_returns: bool,
}

impl Breaks {
    /// Returns two masks: the last byte of each line end, and all bytes of line ends.
    #[inline(always)]
    pub fn next(&mut self, lanes: impl Lanes, block: &Block, next: &Next) -> (u64, u64) {
        let feeds = lanes.equal(block, b'\n');
        let returns = lanes.equal(block, b'\r');
        self.has_returns |= returns != 0;
        if !self.has_returns {
            return (feeds, feeds);
        }
        let before_feed = feeds >> 1 | u64::from(next[0] == b'\n') << 63;
        let before_pair = (returns & before_feed) >> 1 | u64::from(next == b"\r\n") << 63;
        (feeds | returns & !(before_feed | before_pair), feeds | returns)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use fastrand::Rng;

    use super::*;

    /// How much of each text is scanned.
    pub const LEN: usize = 5 * BLOCK_LEN;

    /// Random texts that are made of `sound` pieces, with a few `irregular` ones.
    pub fn texts(sound: &[&str], irregular: &[&str]) -> Vec<Vec<u8>> {
        let mut rng = Rng::with_seed(1);
        let mut text = || {
            let mut pattern =
                || if rng.u8(..100) == 0 { rng.choice(irregular) } else { rng.choice(sound) };
            let patterns: String = (0..400).map(|_| *pattern().unwrap()).collect();
            patterns.as_bytes()[..LEN + size_of::<Next>()].to_vec()
        };
        (0..300).map(|_| text()).collect()
    }

    #[test]
    fn each_line_break_has_a_mark() {
        for text in texts(&["a", "\r", "\n"], &["\""]) {
            for simd in Simd::available() {
                let mut marks = Marks::default();
                marks.find_lines(simd, &text);
                let ends_line = |&len: &usize| simd.line_breaks(&text[len - 1..], 1) == 1;
                let expected = (1..=LEN).filter(ends_line).map(|len| len as u16);
                assert_eq!(marks.offsets()[1..], Vec::from_iter(expected), "{simd}");
            }
        }
    }
}
