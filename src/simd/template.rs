//! Matching records against the layout of an earlier one.
//!
//! A template is a record spelled twice: with all cells black, and with all cells white. Input
//! matches where every byte equals one of the two, and the bytes that equal the black one are the
//! grid. So two compares both validate and decode.

use std::ops::Range;

use fearless_simd::{mask8x32, prelude::*, u8x16, u8x32};

use super::{ByteSet, prefetch_ahead};

const LANE: usize = 16;
/// The records that one round of the stride kernel takes.
const GROUP: usize = 8;
/// A longer gap is left to the parser, which knows the limits.
const LONGEST_GAP: usize = 4096;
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
#[derive(Clone, Debug)]
struct Piece {
    black: [u8; LANE],
    white: [u8; LANE],
    /// All ones in the bytes from `len` on.
    unused: [u8; LANE],
    /// For each bit of the mask, the byte of this piece that holds its cell.
    cells: [u8; LANE],
    len: usize,
    gap: Option<Gap>,
}

/// The layout of a record.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    pieces: Vec<Piece>,
    stride: Option<u16>,
}

impl Template {
    /// The template of a record with these two spellings, in which cell `i` is at `cells[i]`.
    pub fn new(black: &[u8], white: &[u8], cells: [usize; 9], gaps: &[Gap]) -> Self {
        let mut pieces = Vec::new();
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
                gap: gap.cloned(),
            });
            at = gap.map_or(end, |gap| gap.range.end);
        }
        Self { pieces, stride: u16::try_from(black.len()).ok().filter(|_| gaps.is_empty()) }
    }

    /// The length of every record, unless there are gaps.
    pub fn stride(&self) -> Option<usize> {
        self.stride.map(usize::from)
    }

    /// Decodes the matching records at the start of `bytes` into `masks`, and returns their
    /// number. With gaps, it also notes where each one ends. The last records of `bytes` may be
    /// left, since no load reaches past its end.
    pub fn decode(
        &self,
        simd: super::Simd,
        bytes: &[u8],
        masks: &mut [u16],
        ends: &mut [u32],
    ) -> usize {
        dispatch!(simd, simd => {
            let done = match (self.stride, &self.pieces[..]) {
                // Spelled out, so that a single piece stays in registers.
                (Some(stride), [piece]) => by_stride(simd, std::slice::from_ref(piece), stride, bytes, masks),
                (Some(stride), pieces) => by_stride(simd, pieces, stride, bytes, masks),
                (None, _) => 0,
            };
            let start = done * self.stride().unwrap_or(0);
            done + one_by_one(start, &mut masks[done..], ends, #[inline(always)] |at| self.match_vector(simd, bytes, at))
        }, else one_by_one(0, masks, ends, |at| self.match_scalar(bytes, at)))
    }

    /// The mask and the end of the record at `at`, if it matches.
    fn match_scalar(&self, bytes: &[u8], mut at: usize) -> Option<(u16, usize)> {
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
            if let Some(gap) = &piece.gap {
                let mut rest = bytes[at..].iter().take(LONGEST_GAP);
                at += rest
                    .position(|&byte| !gap.bytes.contains(byte))
                    .filter(|&len| len >= gap.shortest)?;
            }
        }
        Some((mask, at))
    }

    #[inline(always)]
    fn match_vector<S: Simd>(&self, simd: S, bytes: &[u8], mut at: usize) -> Option<(u16, usize)> {
        prefetch_ahead(simd, bytes, at);
        let mut cells = u8x16::splat(simd, 0);
        let mut valid = u8x16::splat(simd, u8::MAX);
        for piece in &self.pieces {
            let found = u8x16::from_slice(simd, bytes.get(at..at + LANE)?);
            let black = found.simd_eq(u8x16::from_slice(simd, &piece.black));
            let white = found.simd_eq(u8x16::from_slice(simd, &piece.white));
            valid &= (black | white).to_vector().bitcast::<u8x16<S>>()
                | u8x16::from_slice(simd, &piece.unused);
            let black: u8x16<S> = black.to_vector().bitcast();
            cells |= black.swizzle_dyn_within_blocks(u8x16::from_slice(simd, &piece.cells));
            at += piece.len;
            if let Some(gap) = &piece.gap {
                at += gap_len(simd, gap, bytes, at)?;
            }
        }
        valid
            .simd_eq(u8::MAX)
            .all_true()
            .then_some((cells.simd_eq(u8::MAX).to_bitmask() as u16, at))
    }
}

#[inline(always)]
fn gap_len<S: Simd>(simd: S, gap: &Gap, bytes: &[u8], start: usize) -> Option<usize> {
    for passed in (0..LONGEST_GAP).step_by(LANE) {
        let found = u8x16::from_slice(simd, bytes.get(start + passed..start + passed + LANE)?);
        let outsiders = gap.bytes.outsiders(simd, found);
        if outsiders != 0 {
            let len = passed + outsiders.trailing_zeros() as usize;
            return (len >= gap.shortest).then_some(len);
        }
    }
    None
}

#[inline(always)]
fn one_by_one(
    mut at: usize,
    masks: &mut [u16],
    ends: &mut [u32],
    record_at: impl Fn(usize) -> Option<(u16, usize)>,
) -> usize {
    let mut done = 0;
    for (mask, end) in masks.iter_mut().zip(ends) {
        let Some(record) = record_at(at) else { break };
        (*mask, at) = record;
        *end = at as u32;
        done += 1;
    }
    done
}

/// Decodes whole groups of equally long records, two to a vector, until a group has a mismatch.
#[inline(always)]
fn by_stride<S: Simd>(
    simd: S,
    pieces: &[Piece],
    stride: u16,
    bytes: &[u8],
    masks: &mut [u16],
) -> usize {
    let stride = usize::from(stride);
    let reach = (GROUP - 1) * stride + LANE;
    let mut done = 0;
    for masks in masks.as_chunks_mut::<GROUP>().0 {
        let mut valid = u8x32::splat(simd, u8::MAX);
        let mut cells = [u8x32::splat(simd, 0); GROUP / 2];
        for (index, piece) in pieces.iter().enumerate() {
            let at = done * stride + index * LANE;
            let Some(lanes) = bytes.get(at..at + reach) else { return done };
            prefetch_ahead(simd, bytes, done * stride + index * GROUP * LANE);
            prefetch_ahead(simd, bytes, done * stride + index * GROUP * LANE + 64);
            let mut matches = mask8x32::splat(simd, true);
            for (pair, cells) in cells.iter_mut().enumerate() {
                let first = u8x16::from_slice(simd, &lanes[2 * pair * stride..][..LANE]);
                let second = u8x16::from_slice(simd, &lanes[(2 * pair + 1) * stride..][..LANE]);
                let found = first.combine(second);
                let black = found.simd_eq(twice(simd, &piece.black));
                matches &= black | found.simd_eq(twice(simd, &piece.white));
                let black: u8x32<S> = black.to_vector().bitcast();
                *cells |= black.swizzle_dyn_within_blocks(twice(simd, &piece.cells));
            }
            valid &= matches.to_vector().bitcast::<u8x32<S>>() | twice(simd, &piece.unused);
        }
        if top_bits(valid) != u32::MAX {
            break;
        }
        for (masks, &cells) in masks.as_chunks_mut().0.iter_mut().zip(&cells) {
            let both = top_bits(cells);
            *masks = [both as u16, (both >> 16) as u16];
        }
        done += GROUP;
    }
    done
}

#[inline(always)]
fn twice<S: Simd>(simd: S, lane: &[u8; LANE]) -> u8x32<S> {
    u8x32::block_splat(u8x16::from_slice(simd, lane))
}

#[inline(always)]
fn top_bits<S: Simd>(bytes: u8x32<S>) -> u32 {
    bytes.bitcast::<fearless_simd::i8x32<S>>().simd_lt(0).to_bitmask() as u32
}
