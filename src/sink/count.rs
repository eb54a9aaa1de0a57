//! Counting true and false grids.

use crate::batch::{Batch, ChunkResult, Collector, Layout, Plan, Reject, Sink};
use crate::board::{Counts, Table};
use crate::error::Result;
use crate::simd::{Packed, Simd};

#[derive(Clone)]
pub(crate) struct Counter {
    table: Table,
    simd: Simd,
    counts: Counts,
}

impl Counter {
    pub fn new(table: Table, simd: Simd) -> Self {
        Self { table, simd, counts: Counts::default() }
    }
}

impl Sink for Counter {
    type Chunk = Self;

    fn plan(&self, _: &Layout) -> Plan<Self> {
        Plan::of(self.clone(), 0)
    }
}

impl ChunkResult for Counter {
    fn clear(&mut self) {
        self.counts = Counts::default();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        for masks in batch.sound_masks() {
            let trues = self.simd.count(self.table.bits(), masks);
            self.counts += Counts::new(masks.len() as u64, trues);
        }
    }

    fn take_packed(&mut self, grids: Packed<'_>) {
        let trues = self.simd.count_packed(self.table.bits(), grids);
        self.counts += Counts::new(grids.low.len() as u64, trues);
    }
}

impl Collector<Counter> for Counts {
    fn collect(&mut self, counter: &mut Counter, _: &[Reject]) -> Result<()> {
        *self += counter.counts;
        Ok(())
    }
}
