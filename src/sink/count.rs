//! Counting true and false grids.

use std::ops::{Add, AddAssign};

use super::{Part, Sink};
use crate::decode::Batch;
use crate::error::Result;
use crate::place::Locator;
use crate::simd::Packed;
use crate::{Error, Input, Scanner, Simd, Table};

/// How many grids are true and how many false. Counts of separate inputs add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counts {
    grids: u64,
    trues: u64,
}

impl Counts {
    pub(crate) fn new(grids: u64, trues: u64) -> Self {
        Self { grids, trues }
    }

    /// The number of grids.
    pub fn grids(&self) -> u64 {
        self.grids
    }

    /// The number of true grids.
    pub fn trues(&self) -> u64 {
        self.trues
    }

    /// The number of false grids.
    pub fn falses(&self) -> u64 {
        self.grids - self.trues
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.grids + other.grids, self.trues + other.trues)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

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

impl Part for Counter {
    fn clear(&mut self) {
        self.counts = Counts::default();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        self.counts +=
            Counts::new(batch.masks.len() as u64, self.simd.count(&self.table, batch.masks));
    }

    fn take_packed(&mut self, grids: Packed<'_>) {
        self.counts +=
            Counts::new(grids.low.len() as u64, self.simd.count_packed(&self.table, grids));
    }
}

impl Sink for Counter {
    type Part = Self;

    fn part(&self) -> Self {
        Self { counts: Counts::default(), ..*self }
    }

    fn commit(&mut self, part: &mut Self, _: &mut Locator<'_>) -> Result<()> {
        self.counts += part.counts;
        Ok(())
    }
}
