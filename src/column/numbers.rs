//! Vectorised loops that turn contiguous numbers into masks.

use super::Element;
use crate::board::Grid;
use crate::simd::{Simd, Template};
use crate::text::Cells;

/// The result for a null or a bad value. It is too large for a mask, even after a shift to a cell's
/// position, so one check finds it in a combined grid.
pub(super) const BAD: u16 = u16::MAX;

/// The index of the first number above 511.
#[inline(always)]
pub(crate) fn first_bad_mask(masks: &[u16]) -> Option<usize> {
    // A fold has no early exit, so the compiler can vectorise it.
    let all_bits = masks.iter().fold(0, |bits, mask| bits | mask);
    if Grid::from_mask(all_bits).is_some() {
        return None;
    }
    masks.iter().position(|&mask| Grid::from_mask(mask).is_none())
}

/// Reads grids of nine bytes, each of which is a cell as a character or as a number.
pub(crate) struct ByteCells {
    cells: Cells,
    /// The fast path, for grids that use the same two bytes as the example.
    template: Template,
}

impl ByteCells {
    pub fn new(cells: &Cells, example: Option<&[u8; 9]>) -> Self {
        let cells = cells.with_numbers();
        let first = example.map_or(0, |grid| grid[0]);
        let [black, white] = cells.pair_of(first).or(cells.pair_of(0)).unwrap_or([1, 0]);
        let template = Template::new(&[black; 9], &[white; 9], std::array::from_fn(|bit| bit));
        Self { cells, template }
    }

    /// Fills `masks` up to the first bad grid, and returns how many it filled.
    pub fn decode(&self, simd: Simd, grids: &[[u8; 9]], masks: &mut [u16]) -> usize {
        let fast = self.template.decode_strided(simd, grids.as_flattened(), masks);
        for (index, grid) in grids.iter().enumerate().skip(fast) {
            let Some(mask) = self.cells.mask(grid) else { return index };
            masks[index] = mask;
        }
        grids.len()
    }
}

/// Fills `masks` from stored integers, up to the first that is not a mask. Returns how many are
/// valid.
pub(super) fn stored_masks(simd: Simd, element: Element, bytes: &[u8], masks: &mut [u16]) -> usize {
    /// Narrows with saturation, so that a large number cannot wrap round to a valid mask.
    #[inline(always)]
    fn narrow<const N: usize>(bytes: &[u8], masks: &mut [u16], value: impl Fn([u8; N]) -> u64) {
        for (mask, &stored) in masks.iter_mut().zip(bytes.as_chunks().0) {
            *mask = value(stored).min(u16::MAX.into()) as u16;
        }
    }
    simd.vectorized(
        #[inline(always)]
        || {
            match (element.size, element.big_endian) {
                (2, false) => narrow(bytes, masks, |stored| u16::from_le_bytes(stored).into()),
                (2, true) => narrow(bytes, masks, |stored| u16::from_be_bytes(stored).into()),
                (4, false) => narrow(bytes, masks, |stored| u32::from_le_bytes(stored).into()),
                (4, true) => narrow(bytes, masks, |stored| u32::from_be_bytes(stored).into()),
                (8, false) => narrow(bytes, masks, u64::from_le_bytes),
                (8, true) => narrow(bytes, masks, u64::from_be_bytes),
                _ => return 0,
            }
            first_bad_mask(masks).unwrap_or(masks.len())
        },
    )
}

/// Fills `bits` from stored numbers, up to the first that is neither 0 nor 1. A 0 becomes `zero`,
/// and a 1 the other bit. Returns how many are valid.
pub(super) fn stored_bits(
    simd: Simd,
    element: Element,
    bytes: &[u8],
    zero: u16,
    bits: &mut [u16],
) -> usize {
    #[inline(always)]
    fn compare<const N: usize>(bytes: &[u8], one: [u8; 8], zero: u16, bits: &mut [u16]) {
        let one: [u8; N] = std::array::from_fn(|at| one[at]);
        for (bit, &stored) in bits.iter_mut().zip(bytes.as_chunks::<N>().0) {
            let is_one = stored == one;
            let error = if is_one | (stored == [0; N]) { 0 } else { BAD };
            *bit = (u16::from(is_one) ^ zero) | error;
        }
    }
    let Some(one) = element.stored_one() else { return 0 };
    simd.vectorized(
        #[inline(always)]
        || {
            match element.size {
                1 => compare::<1>(bytes, one, zero, bits),
                2 => compare::<2>(bytes, one, zero, bits),
                4 => compare::<4>(bytes, one, zero, bits),
                _ => compare::<8>(bytes, one, zero, bits),
            }
            first_bad_mask(bits).unwrap_or(bits.len())
        },
    )
}

/// Combines every `count` consecutive parts, of `each` bits, into one value. `count` is 3 or 9.
pub(crate) fn join_parts(simd: Simd, parts: &[u16], count: usize, each: usize, joined: &mut [u16]) {
    #[inline(always)]
    fn join<const COUNT: usize, const EACH: usize>(parts: &[u16], joined: &mut [u16]) {
        for (bits, parts) in joined.iter_mut().zip(parts.as_chunks::<COUNT>().0) {
            *bits = (0..COUNT).fold(0, |bits, nth| bits | parts[nth] << (nth * EACH));
        }
    }
    simd.vectorized(
        #[inline(always)]
        || match (count, each) {
            (9, _) => join::<9, 1>(parts, joined),
            (_, 1) => join::<3, 1>(parts, joined),
            _ => join::<3, 3>(parts, joined),
        },
    );
}
