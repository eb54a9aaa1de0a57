//! Counting true and false grids.

use std::io;

use super::GroupTotals;
use crate::batch::{Batch, ChunkResult, Collector, Layout, Ledger, Needs, Plan, Reject, Sink};
use crate::board::{Counts, Grid, Table};
use crate::error::{Error, Result};
use crate::simd::{Packed, Simd};

/// The counts of one input or of several, with their groups.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    counts: Counts,
    invalid: u64,
    /// The false grids, and the true ones.
    groups: GroupTotals<2>,
}

impl Tally {
    /// The true and the false grids.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// How many bad records were passed over.
    pub fn invalid(&self) -> u64 {
        self.invalid
    }

    /// Each value of the field that records were grouped by, in order, with its counts.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = (&str, Counts)> {
        self.groups
            .sorted()
            .map(|(value, [falses, trues])| (value, Counts::new(falses + trues, trues)))
    }
}

#[derive(Clone)]
pub(crate) struct Counter {
    table: Table,
    simd: Simd,
    is_grouped: bool,
    tally: Tally,
}

impl Counter {
    pub fn new(table: Table, simd: Simd, is_grouped: bool) -> Self {
        Self { table, simd, is_grouped, tally: Tally::default() }
    }
}

impl Sink for Counter {
    type Chunk = Self;

    fn plan(&self, _: &Layout) -> Plan<Self> {
        Plan {
            needs: Needs { groups: self.is_grouped, ..Needs::MASKS },
            bytes_per_grid: 0,
            blank: self.clone(),
        }
    }
}

impl ChunkResult for Counter {
    fn clear(&mut self) {
        self.tally.counts = Counts::default();
        self.tally.groups.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        for masks in batch.sound_masks() {
            let trues = self.simd.count(self.table.bits(), masks);
            self.tally.counts += Counts::new(masks.len() as u64, trues);
        }
        if self.is_grouped {
            let table = &self.table;
            let verdict =
                |index: usize| (index, table.get(Grid::from_low_bits(batch.masks[index])).into());
            self.tally.groups.count(batch.groups, batch.sound_indices().map(verdict));
        }
    }

    fn take_packed(&mut self, grids: Packed<'_>) {
        let counts =
            Counts::new(grids.low.len() as u64, self.simd.count_packed(self.table.bits(), grids));
        self.tally.counts += counts;
        if self.is_grouped && counts.grids() > 0 {
            let [falses, trues] = self.tally.groups.entry(None);
            *falses += counts.falses();
            *trues += counts.trues();
        }
    }

    fn size(&self) -> usize {
        self.tally.groups.size()
    }
}

pub(crate) type EachTally<'a> = &'a mut (dyn FnMut(&str, &Tally) -> io::Result<()> + Send);

/// Adds up the counts of each input, and those of all.
pub(crate) struct Tallies<'a> {
    /// Without it, only the total is kept.
    pub each_input: Option<EachTally<'a>>,
    pub input: Tally,
    pub total: Tally,
}

impl Collector<Counter> for Tallies<'_> {
    fn collect(&mut self, counter: &mut Counter, _: &[Reject]) -> Result<()> {
        let sum = if self.each_input.is_some() { &mut self.input } else { &mut self.total };
        sum.counts += counter.tally.counts;
        sum.groups.add(&counter.tally.groups)
    }

    fn close(&mut self, ledger: &Ledger) -> Result<()> {
        let input = Tally { invalid: ledger.skipped, ..std::mem::take(&mut self.input) };
        if let Some(each_input) = &mut self.each_input {
            each_input(&ledger.cursor.name, &input).map_err(Error::write)?;
        }
        self.total.counts += input.counts;
        self.total.invalid += input.invalid;
        self.total.groups.absorb(input.groups)
    }
}
