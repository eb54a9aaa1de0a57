//! Masks from numbers that lie side by side.

use crate::board::Grid;
use crate::simd::{Simd, Template};
use crate::text::Cells;

/// The index of the first number that is no mask.
#[inline(always)]
pub(crate) fn first_bad_mask(masks: &[u16]) -> Option<usize> {
    // This has no branch, so the compiler makes vector code of it.
    let all_bits = masks.iter().fold(0, |bits, mask| bits | mask);
    if Grid::from_mask(all_bits).is_some() {
        return None;
    }
    masks.iter().position(|&mask| Grid::from_mask(mask).is_none())
}

/// Reads grids of nine bytes, each of which is a cell as a character or as a number.
pub(crate) struct ByteCells {
    cells: Cells,
    /// For the grids that are written like the example.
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

    /// Fills `masks` up to the first bad grid, and returns how many came before that.
    pub fn decode(&self, simd: Simd, grids: &[[u8; 9]], masks: &mut [u16]) -> usize {
        let fast = self.template.decode_strided(simd, grids.as_flattened(), masks);
        for (index, grid) in grids.iter().enumerate().skip(fast) {
            let Some(mask) = self.cells.mask(grid) else { return index };
            masks[index] = mask;
        }
        grids.len()
    }
}

/// Fills `masks` from integers of `size` bytes, up to the first that is no mask, and returns how
/// many came before that.
pub(crate) fn stored_masks(
    simd: Simd,
    bytes: &[u8],
    size: usize,
    big_endian: bool,
    masks: &mut [u16],
) -> usize {
    /// A number that does not fit becomes one that is no mask.
    #[inline(always)]
    fn narrow<const N: usize>(bytes: &[u8], masks: &mut [u16], value: impl Fn([u8; N]) -> u64) {
        for (mask, &stored) in masks.iter_mut().zip(bytes.as_chunks().0) {
            *mask = value(stored).min(u16::MAX.into()) as u16;
        }
    }
    simd.vectorized(
        #[inline(always)]
        || {
            match (size, big_endian) {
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

/// The same for grids of nine numbers, each of which is all zeros or has the bytes of `one`.
pub(crate) fn stored_cells(
    bytes: &[u8],
    one: &[u8],
    one_is_black: bool,
    masks: &mut [u16],
) -> usize {
    fn decode<const N: usize>(bytes: &[u8], one: &[u8], flipped: u16, masks: &mut [u16]) -> usize {
        let Some(&one) = one.first_chunk::<N>() else { return 0 };
        let grids = bytes.as_chunks::<N>().0.as_chunks::<9>().0;
        for (index, (mask, cells)) in masks.iter_mut().zip(grids).enumerate() {
            let bits_equal_to = |value: [u8; N]| {
                cells.iter().rfold(0, |bits, &cell| bits << 1 | u16::from(cell == value))
            };
            let ones = bits_equal_to(one);
            if ones | bits_equal_to([0; N]) != 0o777 {
                return index;
            }
            *mask = ones ^ flipped;
        }
        masks.len()
    }
    let flipped = if one_is_black { 0 } else { 0o777 };
    match one.len() {
        2 => decode::<2>(bytes, one, flipped, masks),
        4 => decode::<4>(bytes, one, flipped, masks),
        _ => decode::<8>(bytes, one, flipped, masks),
    }
}
