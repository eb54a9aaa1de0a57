//! Totals of each of the 512 grids.

use std::ops::AddAssign;

use super::{Counts, Grid, Table};

/// How often each of the 512 grids occurs. Histograms of separate inputs add up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Histogram(Box<[u64; Grid::COUNT]>);

impl Histogram {
    /// How often this grid occurs.
    pub fn get(&self, grid: Grid) -> u64 {
        self.0[usize::from(grid.mask())]
    }

    /// The grids that occur, in mask order, each with its number.
    pub fn iter(&self) -> impl Iterator<Item = (Grid, u64)> {
        Grid::all().map(|grid| (grid, self.get(grid))).filter(|&(_, count)| count > 0)
    }

    /// The totals under any rule, without reading the input again.
    pub fn counts(&self, table: &Table) -> Counts {
        let counts =
            self.iter().map(|(grid, count)| Counts::new(count, count * u64::from(table.get(grid))));
        counts.fold(Counts::default(), |sum, counts| sum + counts)
    }

    pub(crate) fn record(&mut self, grid: Grid, times: u64) {
        self.0[usize::from(grid.mask())] += times;
    }
}

/// The histogram of no grids.
impl Default for Histogram {
    fn default() -> Self {
        Self(Box::new([0; Grid::COUNT]))
    }
}

impl AddAssign<&Self> for Histogram {
    fn add_assign(&mut self, other: &Self) {
        self.0.iter_mut().zip(*other.0).for_each(|(sum, count)| *sum += count);
    }
}
