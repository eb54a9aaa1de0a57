//! Counting each of the 512 grids.

use super::{ChunkResult, Sink};
use crate::batch::Batch;
use crate::board::{Grid, Histogram};
use crate::error::{Error, Result};
use crate::scanner::Scanner;
use crate::source::{Input, Locator};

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

impl ChunkResult for Bins {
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
    type ChunkResult = Bins;

    fn part(&self) -> Bins {
        Bins(Box::new([[0; Grid::COUNT]; SETS]))
    }

    fn commit(&mut self, part: &mut Bins, _: &mut Locator<'_>) -> Result<()> {
        for bins in &*part.0 {
            Grid::all().zip(bins).for_each(|(grid, &count)| self.record(grid, count.into()));
        }
        Ok(())
    }
}
