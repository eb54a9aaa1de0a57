//! Counting each of the 512 grids.

use std::ops::AddAssign;

use super::{Part, Sink};
use crate::decode::Batch;
use crate::error::Result;
use crate::place::Locator;
use crate::{Counts, Error, Grid, Input, Scanner, Table};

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

    pub(super) fn record(&mut self, grid: Grid) {
        self.0[usize::from(grid.mask())] += 1;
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

impl Scanner {
    /// Counts how often each grid occurs.
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// let dump = Input::bytes("dump", b"BWBWBWBWB\nWWWWWWWWW\nBWBWBWBWB\n");
    /// let histogram = Scanner::new().histogram(dump)?;
    /// assert_eq!(histogram.get("BWB/WBW/BWB".parse()?), 2);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad.
    pub fn histogram<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
    ) -> Result<Histogram, Error> {
        let mut histogram = Histogram::default();
        self.scan(inputs, &mut histogram)?;
        Ok(histogram)
    }
}

/// Neighbours go to different sets of bins, so that a run of equal grids does not make each
/// increment wait for the one before.
const SETS: usize = 4;

/// A chunk has far fewer than 2³² grids.
#[derive(Clone)]
pub(crate) struct Bins(Box<[[u32; Grid::COUNT]; SETS]>);

impl Part for Bins {
    fn clear(&mut self) {
        self.0.as_flattened_mut().fill(0);
    }

    fn take(&mut self, batch: &Batch<'_>) {
        let (groups, rest) = batch.masks.as_chunks::<SETS>();
        let mut add = |masks: &[u16]| {
            for (bins, &mask) in self.0.iter_mut().zip(masks) {
                bins[usize::from(mask) % Grid::COUNT] += 1;
            }
        };
        groups.iter().for_each(|group| add(group));
        add(rest);
    }
}

impl Sink for Histogram {
    type Part = Bins;

    fn part(&self) -> Bins {
        Bins(Box::new([[0; Grid::COUNT]; SETS]))
    }

    fn commit(&mut self, part: &mut Bins, _: &mut Locator<'_>) -> Result<()> {
        for bins in &*part.0 {
            self.0.iter_mut().zip(bins).for_each(|(sum, &count)| *sum += u64::from(count));
        }
        Ok(())
    }
}
