//! Verdicts on grids that are already in memory.

use crate::board::Table;
use crate::column::{self, ByteCells};
use crate::error::{Error, Place, Position, Result, counted, quoted};
use crate::simd::Simd;
use crate::text::Cells;

/// How many grids are handled at once: few enough to stay in the first-level cache between the
/// check and the lookup.
const GRIDS_AT_ONCE: usize = 1024;

impl Table {
    /// Writes the verdict on each mask to `verdicts`, with vector instructions.
    ///
    /// ```
    /// let mut verdicts = [false; 2];
    /// gridscan::Table::default().classify_masks(&[333, 341], &mut verdicts)?;
    /// assert_eq!(verdicts, [true, false]);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the lengths differ, or a mask is above 511. The place is then its index.
    pub fn classify_masks(&self, masks: &[u16], verdicts: &mut [bool]) -> Result<(), Error> {
        check_lengths(masks.len(), verdicts.len())?;
        let simd = Simd::best();
        let blocks = masks.chunks(GRIDS_AT_ONCE).zip(verdicts.chunks_mut(GRIDS_AT_ONCE));
        for (block, (masks, verdicts)) in blocks.enumerate() {
            if let Some(index) = column::first_bad_mask(masks) {
                let message = format!("found the mask {}, expected 0 to 511", masks[index]);
                return Err(bad_grid(block * GRIDS_AT_ONCE + index, message));
            }
            simd.classify(self.bits(), masks, verdicts);
        }
        Ok(())
    }

    /// Writes the verdict on each grid of nine bytes in reading order to `verdicts`.
    /// Black is the number 1, `1`, `B` or `b`,
    /// and white the number 0, `0`, `W` or `w`.
    ///
    /// ```
    /// let grids = [[1, 0, 1, 1, 0, 0, 1, 0, 1], *b"BWBWBWBWB"];
    /// let mut verdicts = [false; 2];
    /// gridscan::Table::default().classify_cells(&grids, &mut verdicts)?;
    /// assert_eq!(verdicts, [true, false]);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the lengths differ, or a byte is no cell. The place is then the index of its grid.
    pub fn classify_cells(&self, grids: &[[u8; 9]], verdicts: &mut [bool]) -> Result<(), Error> {
        check_lengths(grids.len(), verdicts.len())?;
        let simd = Simd::best();
        let cells = ByteCells::new(&Cells::default(), grids.first());
        let mut masks = [0; GRIDS_AT_ONCE];
        let blocks = grids.chunks(GRIDS_AT_ONCE).zip(verdicts.chunks_mut(GRIDS_AT_ONCE));
        for (block, (grids, verdicts)) in blocks.enumerate() {
            let masks = &mut masks[..grids.len()];
            let sound = cells.decode(simd, grids, masks);
            if let Some(grid) = grids.get(sound) {
                let message = format!("found {}, expected nine cells", quoted(grid));
                return Err(bad_grid(block * GRIDS_AT_ONCE + sound, message));
            }
            simd.classify(self.bits(), masks, verdicts);
        }
        Ok(())
    }
}

fn check_lengths(grids: usize, verdicts: usize) -> Result<()> {
    if grids == verdicts {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "found room for {}, expected {grids}",
        counted(verdicts, "verdict")
    )))
}

fn bad_grid(index: usize, message: String) -> Error {
    Error::invalid(message).at(Place::new("<memory>".into(), Position::Grid(index as u64)))
}

#[cfg(test)]
mod tests {
    use crate::board::{Grid, Table, can_make_square};

    #[test]
    fn masks_and_cells_get_the_verdicts_of_the_naive_scanner() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in (0..70).chain([1024, 3001]) {
            let masks: Vec<u16> =
                (0..len).map(|_| rng.choice([56, 341, 333, 27]).unwrap()).collect();
            let spell = |pair: [u8; 2]| -> Vec<[u8; 9]> {
                masks
                    .iter()
                    .map(|mask| std::array::from_fn(|bit| pair[usize::from(mask >> bit & 1)]))
                    .collect()
            };
            let expected: Vec<bool> =
                spell(*b"WB").iter().map(|grid| can_make_square(grid.as_chunks::<3>().0)).collect();
            let mut verdicts = vec![false; len];
            Table::default().classify_masks(&masks, &mut verdicts).unwrap();
            assert_eq!(verdicts, expected);
            for pair in [[0, 1], *b"WB", *b"wB"] {
                verdicts.fill(false);
                Table::default().classify_cells(&spell(pair), &mut verdicts).unwrap();
                assert_eq!(verdicts, expected);
            }
        }
    }

    #[test]
    fn what_is_no_grid_is_an_error_with_its_index() {
        let (table, mut verdicts) = (Table::default(), vec![false; 2000]);
        let (mut masks, mut grids) = (vec![0; 2000], vec![[0; 9]; 2000]);
        masks[1500] = Grid::COUNT as u16;
        grids[1500][8] = 2;
        for outcome in [
            table.classify_masks(&masks, &mut verdicts),
            table.classify_cells(&grids, &mut verdicts),
        ] {
            assert!(outcome.unwrap_err().to_string().starts_with("<memory>: grid 1500: found "));
        }
        assert!(table.classify_masks(&[0], &mut []).is_err());
    }
}
