//! Masks from numbers that lie side by side.

use crate::board::Grid;
use crate::simd::{Simd, Template};
use crate::text::Cells;

/// The index of the first number that is no mask.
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
        let template = Template::new(&[black; 9], &[white; 9], std::array::from_fn(|bit| bit), &[]);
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
