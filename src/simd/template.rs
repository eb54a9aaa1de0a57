//! Matching records against the layout of an earlier one.
//!
//! A template is a record spelled twice: with all cells black, and with all cells white. Input
//! matches where every byte equals one of the two, and the bytes that equal the black one are the
//! grid. So two compares both validate and decode.

use fearless_simd::{i8x16, prelude::*, u8x16};

pub(super) const LANE: usize = 16;
/// A shuffle index that yields zero on every supported instruction set.
const NO_CELL: u8 = 0x80;

/// Up to 16 bytes of a template, which is one vector's worth.
#[derive(Clone, Copy, Debug)]
pub(super) struct LanePattern {
    pub black: [u8; LANE],
    pub white: [u8; LANE],
    /// All ones in the bytes from `len` on.
    pub unused: [u8; LANE],
    /// For each bit of the mask, the byte of this pattern that holds its cell.
    pub cells: [u8; LANE],
    pub len: usize,
}

impl LanePattern {
    #[inline]
    fn allows(&self, found: &[u8; LANE]) -> bool {
        let mut is_allowed = true;
        for (at, &byte) in found.iter().enumerate() {
            is_allowed &=
                (byte == self.black[at]) | (byte == self.white[at]) | (self.unused[at] != 0);
        }
        is_allowed
    }

    /// Matches 16 bytes. On a match, byte `i` of the result is all ones if cell `i` lies in this
    /// pattern and is black.
    #[inline(always)]
    pub fn cells_in<S: Simd>(&self, simd: S, bytes: &[u8; LANE]) -> Option<u8x16<S>> {
        let found = u8x16::from_slice(simd, bytes);
        let black: u8x16<S> =
            found.simd_eq(u8x16::from_slice(simd, &self.black)).to_vector().bitcast();
        let white: u8x16<S> =
            found.simd_eq(u8x16::from_slice(simd, &self.white)).to_vector().bitcast();
        if mask_of(black | white | u8x16::from_slice(simd, &self.unused)) != u16::MAX {
            return None;
        }
        Some(black.swizzle_dyn_within_blocks(u8x16::from_slice(simd, &self.cells)))
    }
}

/// Gathers the top bit of each byte into a mask.
#[inline(always)]
pub(super) fn mask_of<S: Simd>(bytes: u8x16<S>) -> u16 {
    bytes.bitcast::<i8x16<S>>().simd_lt(0).to_bitmask() as u16
}

/// The fixed layout of a record, with nine bytes that are its cells.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub(super) patterns: Vec<LanePattern>,
    len: usize,
    /// The offset of each cell in a record, and its byte if it is black.
    cells: [(usize, u8); 9],
}

impl Template {
    /// The template of a record with these two spellings, in which cell `i` is at `cells[i]`.
    pub fn new(black: &[u8], white: &[u8], cells: [usize; 9]) -> Self {
        let pattern = |start: usize| {
            let len = LANE.min(black.len() - start);
            let mut pattern = LanePattern {
                black: [0; LANE],
                white: [0; LANE],
                unused: [u8::MAX; LANE],
                cells: [NO_CELL; LANE],
                len,
            };
            pattern.black[..len].copy_from_slice(&black[start..start + len]);
            pattern.white[..len].copy_from_slice(&white[start..start + len]);
            pattern.unused[..len].fill(0);
            for (index, cell) in pattern.cells.iter_mut().zip(cells) {
                if (start..start + len).contains(&cell) {
                    *index = (cell - start) as u8;
                }
            }
            pattern
        };
        let patterns = (0..black.len()).step_by(LANE).map(pattern).collect();
        Self { patterns, len: black.len(), cells: cells.map(|at| (at, black[at])) }
    }

    /// The length of every record.
    pub fn stride(&self) -> usize {
        self.len
    }

    /// The mask of the record at `at`, if it matches.
    #[inline]
    pub(super) fn match_scalar(&self, bytes: &[u8], at: usize) -> Option<u16> {
        let record = bytes.get(at..at + self.patterns.len() * LANE)?;
        let mut patterns = self.patterns.iter().zip(record.as_chunks().0);
        if !patterns.all(|(pattern, found)| pattern.allows(found)) {
            return None;
        }
        Some(
            self.cells
                .iter()
                .rfold(0, |mask, &(at, black)| mask << 1 | u16::from(record[at] == black)),
        )
    }
}
