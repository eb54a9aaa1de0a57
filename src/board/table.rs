//! The lookup table of all 512 verdicts.

use std::fmt;

use super::{Counts, Grid, Rule};
use crate::simd::Simd;

/// The verdict on each of the 512 grids. It is all that the engine knows of a rule, so
/// every table runs at the same speed.
///
/// ```
/// use gridscan::{Grid, Table};
///
/// let grids: Vec<Grid> = Grid::all().collect();
/// assert_eq!(Table::default().count(&grids).trues(), 498);
///
/// let mostly_black = Table::from_fn(|grid| grid.mask().count_ones() > 4);
/// assert!(mostly_black.get("BWB/WBW/BWB".parse()?));
/// # Ok::<(), gridscan::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Table {
    /// The verdict on mask `m` is bit `m % 8` of byte `m / 8`.
    bits: [u8; Grid::COUNT / 8],
}

impl Table {
    /// The table of a rule. In a `const` it is computed at build time.
    pub const fn new(rule: Rule) -> Self {
        let mut bits = [0; Grid::COUNT / 8];
        let mut mask = 0;
        while mask < Grid::COUNT {
            bits[mask / 8] |= (rule.holds(Grid::from_low_bits(mask as u16)) as u8) << (mask % 8);
            mask += 1;
        }
        Self { bits }
    }

    /// The table of a rule of your own, which is called once for each grid.
    pub fn from_fn(mut verdict: impl FnMut(Grid) -> bool) -> Self {
        let mut bits = [0; Grid::COUNT / 8];
        for grid in Grid::all() {
            bits[usize::from(grid.mask() / 8)] |= u8::from(verdict(grid)) << (grid.mask() % 8);
        }
        Self { bits }
    }

    /// The verdict on one grid.
    #[inline]
    pub const fn get(&self, grid: Grid) -> bool {
        let mask = grid.mask() as usize % Grid::COUNT;
        self.bits[mask / 8] >> (mask % 8) & 1 == 1
    }

    /// Counts the true and the false grids of a slice, with vector instructions.
    pub fn count(&self, grids: &[Grid]) -> Counts {
        let simd = Simd::best();
        let mut masks = [0; 1024];
        let mut trues = 0;
        for batch in grids.chunks(masks.len()) {
            masks.iter_mut().zip(batch).for_each(|(mask, grid)| *mask = grid.mask());
            trues += simd.count(self.bits(), &masks[..batch.len()]);
        }
        Counts::new(grids.len() as u64, trues)
    }

    pub(crate) const fn bits(&self) -> &[u8; Grid::COUNT / 8] {
        &self.bits
    }
}

/// The table of the default rule: one change, either colour.
impl Default for Table {
    fn default() -> Self {
        const { Self::new(Rule::new(1)) }
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let trues = Grid::all().filter(|&grid| self.get(grid)).count();
        write!(f, "Table({trues} of {} true)", Grid::COUNT)
    }
}
