//! Counting true and false grids.

use std::io;

use super::{Fallback, GroupTotals};
use crate::batch::{Batch, ChunkResult, Collector, InputInfo, Ledger, Needs, Plan, Reject, Sink};
use crate::board::{Counts, Table};
use crate::error::{Error, Result};
use crate::simd::{Packed, Simd};

/// The counts of one input or of several, with their groups.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    counts: Counts,
    /// For each group, the numbers of false grids, true grids and bad records.
    groups: GroupTotals<3>,
}

impl Tally {
    /// The true and the false grids, and the bad records.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Each value of the first grouping field with its counts, in sorted order.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = (&str, Counts)> {
        self.nested_groups(1).map(|(names, counts)| (names[0], counts))
    }

    /// Each combination of values of the first `depth` grouping fields with its counts, in sorted
    /// order.
    pub fn nested_groups(
        &self,
        depth: usize,
    ) -> impl ExactSizeIterator<Item = (Vec<&str>, Counts)> {
        let groups = self.groups.sorted(depth);
        groups.map(|(names, [falses, trues, invalid])| {
            (names, Counts::new(falses + trues, trues).with_invalid(invalid))
        })
    }
}

#[derive(Clone)]
pub(crate) struct Counter {
    table: Table,
    simd: Simd,
    /// How many fields records are grouped by.
    group_fields: usize,
    tally: Tally,
}

impl Counter {
    pub fn new(table: Table, simd: Simd, group_fields: usize) -> Self {
        Self { table, simd, group_fields, tally: Tally::default() }
    }

    /// Counts records that have none of the grouping fields.
    fn add_ungrouped(&mut self, counts: Counts) {
        if self.group_fields > 0 {
            self.tally.groups.add_ungrouped(
                self.group_fields,
                [counts.falses(), counts.trues(), counts.invalid()],
            );
        }
    }
}

impl Sink for Counter {
    type Chunk = Self;

    fn plan(&self, _: &InputInfo) -> Result<Plan<Self>> {
        Ok(Plan {
            needs: Needs { groups: self.group_fields > 0, ..Needs::MASKS },
            bytes_per_grid: 0,
            blank: self.clone(),
        })
    }
}

impl ChunkResult for Counter {
    fn clear(&mut self) {
        self.tally.counts = Counts::default();
        self.tally.groups.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        let mut counts = Counts::default().with_invalid(batch.invalid.len() as u64);
        for masks in batch.sound_masks() {
            counts += Counts::new(masks.len() as u64, self.simd.count(self.table.bits(), masks));
        }
        self.tally.counts += counts;
        if batch.groups.is_empty() {
            return self.add_ungrouped(counts);
        }
        let mut verdicts = vec![false; batch.masks.len()];
        self.simd.classify(self.table.bits(), batch.masks, &mut verdicts);
        let mut which: Vec<u8> = verdicts.into_iter().map(u8::from).collect();
        batch.invalid.iter().for_each(|&index| which[index as usize] = 2);
        self.tally.groups.count(batch.groups, self.group_fields, &which);
    }

    fn take_packed(&mut self, grids: Packed<'_>) {
        let counts =
            Counts::new(grids.low.len() as u64, self.simd.count_packed(self.table.bits(), grids));
        self.tally.counts += counts;
        self.add_ungrouped(counts);
    }

    fn size(&self) -> usize {
        self.tally.groups.size()
    }
}

pub(crate) type EachTally<'a> = &'a mut (dyn FnMut(&str, &Tally) -> io::Result<()> + Send);

/// The collector of `count`, which adds up the counts of each input and of all inputs.
pub(crate) struct Tallies<'a> {
    /// The callback for each input's counts. Without one, only the total is kept.
    pub each_input: Option<EachTally<'a>>,
    pub input: Tally,
    pub total: Tally,
    pub fallback: Fallback,
}

impl<'a> Tallies<'a> {
    pub fn new(each_input: Option<EachTally<'a>>, group_fields: &[String]) -> Self {
        let fallback = Fallback::new(group_fields);
        Self { each_input, input: Tally::default(), total: Tally::default(), fallback }
    }
}

impl Collector<Counter> for Tallies<'_> {
    fn open(&mut self, input: &InputInfo) -> Result<()> {
        self.fallback.open(input);
        Ok(())
    }

    fn collect(&mut self, counter: &mut Counter, _: &[Reject]) -> Result<()> {
        let sum = if self.each_input.is_some() { &mut self.input } else { &mut self.total };
        sum.counts += counter.tally.counts;
        sum.groups.add(&counter.tally.groups, &mut self.fallback)
    }

    fn close(&mut self, ledger: &Ledger) -> Result<()> {
        let input = std::mem::take(&mut self.input);
        if let Some(each_input) = &mut self.each_input {
            each_input(&ledger.cursor.name, &input).map_err(Error::write)?;
        }
        self.total.counts += input.counts;
        self.total.groups.absorb(input.groups)
    }
}
