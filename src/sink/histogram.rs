//! Counting each of the 512 grids.

use crate::batch::{Batch, ChunkResult, Collector, InputInfo, Plan, Reject, Sink};
use crate::board::{Grid, Histogram};
use crate::error::Result;

/// The number of separate sets of bins. Consecutive grids go to different sets, so that in a run of
/// equal grids no increment waits for the one before.
const SETS: usize = 4;

#[derive(Clone)]
pub(crate) struct Bins(Box<[[u64; Grid::COUNT]; SETS]>);

impl Default for Bins {
    fn default() -> Self {
        Self(Box::new([[0; Grid::COUNT]; SETS]))
    }
}

impl Bins {
    #[inline]
    fn add(&mut self, masks: &[u16]) {
        for (bins, &mask) in self.0.iter_mut().zip(masks) {
            bins[usize::from(mask) % Grid::COUNT] += 1;
        }
    }
}

impl Sink for Bins {
    type Chunk = Self;

    fn plan(&self, _: &InputInfo) -> Result<Plan<Self>> {
        Ok(Plan::of(self.clone(), 0))
    }
}

impl ChunkResult for Bins {
    fn clear(&mut self) {
        self.0.as_flattened_mut().fill(0);
    }

    fn take(&mut self, batch: &Batch<'_>) {
        for masks in batch.sound_masks() {
            let (groups, rest) = masks.as_chunks::<SETS>();
            groups.iter().for_each(|group| self.add(group));
            self.add(rest);
        }
    }
}

impl Collector<Bins> for Histogram {
    fn collect(&mut self, sets: &mut Bins, _: &[Reject]) -> Result<()> {
        for bins in &*sets.0 {
            Grid::all().zip(bins).for_each(|(grid, &count)| self.record(grid, count));
        }
        Ok(())
    }
}
