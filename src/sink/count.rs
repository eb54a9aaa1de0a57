//! Counting true and false grids.

use super::{ChunkResult, Sink};
use crate::batch::Batch;
use crate::board::{Counts, Table};
use crate::error::{Error, Result};
use crate::scanner::Scanner;
use crate::simd::{Packed, Simd};
use crate::source::{Input, Locator};

impl Scanner {
    /// Counts the true and the false grids.
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad.
    pub fn count<'a>(&self, inputs: impl IntoIterator<Item = Input<'a>>) -> Result<Counts, Error> {
        let mut counter = Counter { table: self.table, simd: self.simd, counts: Counts::default() };
        self.scan(inputs, &mut counter)?;
        Ok(counter.counts)
    }
}

#[derive(Clone)]
struct Counter {
    table: Table,
    simd: Simd,
    counts: Counts,
}

impl ChunkResult for Counter {
    fn clear(&mut self) {
        self.counts = Counts::default();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        self.counts +=
            Counts::new(batch.masks.len() as u64, self.simd.count(self.table.bits(), batch.masks));
    }

    fn take_packed(&mut self, grids: Packed<'_>) {
        self.counts +=
            Counts::new(grids.low.len() as u64, self.simd.count_packed(self.table.bits(), grids));
    }
}

impl Sink for Counter {
    type ChunkResult = Self;

    fn part(&self) -> Self {
        Self { counts: Counts::default(), ..*self }
    }

    fn commit(&mut self, part: &mut Self, _: &mut Locator<'_>) -> Result<()> {
        self.counts += part.counts;
        Ok(())
    }
}
