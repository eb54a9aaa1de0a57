//! Matching records against the layout of an earlier one.
//!
//! A template is a record spelled twice: with all cells black, and with all cells white. Input
//! matches where every byte equals one of the two, and the bytes that equal the black one are the
//! grid. So two compares both validate and decode.

use std::ops::Range;

use fearless_simd::{i8x16, prelude::*, u8x16};

use super::ByteSet;

pub(super) const LANE: usize = 16;
/// Gaps are searched in vectors of this length.
pub(super) const WIDE: usize = 32;
/// Gaps within this many bytes of the example share a vector, with room for longer ones.
const NEAR: usize = 26;
/// No template matches a gap of this length. It is left to the parser, which knows the limits.
pub(super) const MAX_GAP_LEN: usize = 4096;
/// As a shuffle index, it gives zero with every instruction set in use.
const NO_CELL: u8 = 0x80;

/// A part of a record that varies and is passed over, such as an id.
#[derive(Clone, Debug)]
pub(crate) struct Gap {
    pub range: Range<usize>,
    /// Any run of these bytes may stand here.
    pub bytes: ByteSet,
    pub shortest: usize,
}

/// Up to 16 bytes of a record, and the gap that follows them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub black: [u8; LANE],
    pub white: [u8; LANE],
    /// All ones in the bytes from `len` on.
    pub unused: [u8; LANE],
    /// For each bit of the mask, the byte of this piece that holds its cell.
    pub cells: [u8; LANE],
    pub len: usize,
    pub gap: Option<Run>,
}

impl Piece {
    /// If the bytes match, a vector with all ones in byte `i` where cell `i` is here and black.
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

/// The top bit of each byte.
#[inline(always)]
pub(super) fn mask_of<S: Simd>(bytes: u8x16<S>) -> u16 {
    bytes.bitcast::<i8x16<S>>().simd_lt(0).to_bitmask() as u16
}

/// How to pass over a gap.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub allowed: ByteSet,
    pub shortest: usize,
    /// It likely ends within the vector that was loaded for an earlier gap. Using that again
    /// spares waiting for the earlier gap's length.
    pub is_near: bool,
}

/// The layout of a record.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub(super) pieces: Vec<Piece>,
    pub(super) stride: Option<u16>,
}

impl Template {
    /// The template of a record with these two spellings, in which cell `i` is at `cells[i]`.
    pub fn new(black: &[u8], white: &[u8], cells: [usize; 9], gaps: &[Gap]) -> Self {
        let (mut pieces, mut loaded_at) = (Vec::new(), None);
        let (mut at, mut gaps_left) = (0, gaps.iter().peekable());
        while at < black.len() || gaps_left.peek().is_some() {
            let end = gaps_left.peek().map_or(black.len(), |gap| gap.range.start).min(at + LANE);
            let lane = |byte: &dyn Fn(usize) -> Option<u8>, or| {
                std::array::from_fn(|i| byte(i).unwrap_or(or))
            };
            let inside = |offset: &&usize| (at..end).contains(offset);
            let gap = gaps_left.next_if(|gap| gap.range.start == end);
            pieces.push(Piece {
                black: lane(&|i| black[at..end].get(i).copied(), 0),
                white: lane(&|i| white[at..end].get(i).copied(), 0),
                unused: lane(&|i| (at + i < end).then_some(0), u8::MAX),
                cells: lane(
                    &|i| cells.get(i).filter(inside).map(|cell| (cell - at) as u8),
                    NO_CELL,
                ),
                len: end - at,
                gap: gap.map(|gap| {
                    let is_near = loaded_at.is_some_and(|start| gap.range.end - start <= NEAR);
                    loaded_at = loaded_at.filter(|_| is_near).or(Some(gap.range.start));
                    Run { allowed: gap.bytes, shortest: gap.shortest, is_near }
                }),
            });
            at = gap.map_or(end, |gap| gap.range.end);
        }
        Self { pieces, stride: u16::try_from(black.len()).ok().filter(|_| gaps.is_empty()) }
    }

    /// The template that matches just this text.
    pub fn literal(text: &[u8]) -> Self {
        Self::new(text, text, [usize::MAX; 9], &[])
    }

    /// The length of every record, unless there are gaps.
    pub fn stride(&self) -> Option<usize> {
        self.stride.map(usize::from)
    }

    /// The mask and the end of the record at `at`, if it matches.
    pub(super) fn match_scalar(&self, bytes: &[u8], mut at: usize) -> Option<(u16, usize)> {
        let mut mask = 0;
        for piece in &self.pieces {
            let found = bytes.get(at..at + piece.len)?;
            let allowed = piece.black.iter().zip(&piece.white);
            if !found
                .iter()
                .zip(allowed)
                .fold(true, |all, (byte, (black, white))| all & ((byte == black) | (byte == white)))
            {
                return None;
            }
            for (bit, &cell) in piece.cells[..9].iter().enumerate() {
                if let Some(&byte) = found.get(usize::from(cell)) {
                    mask |= u16::from(byte == piece.black[usize::from(cell)]) << bit;
                }
            }
            at += piece.len;
            if let Some(Run { allowed, shortest, .. }) = &piece.gap {
                let mut rest = bytes[at..].iter().take(MAX_GAP_LEN);
                at +=
                    rest.position(|&byte| !allowed.contains(byte)).filter(|len| len >= shortest)?;
            }
        }
        Some((mask, at))
    }
}
