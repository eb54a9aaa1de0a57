//! Checking another program's answers.

use std::io;
use std::sync::Mutex;

use crate::batch::{
    AnswerSource, Batch, ChunkResult, Collector, Layout, Needs, Plan, Reject, Sink,
};
use crate::board::{Grid, Histogram, Table};
use crate::error::{Error, Hint, NO_ANSWER, Place, Result};
use crate::exec;
use crate::source::Locator;

/// A grid whose stored answer is wrong.
#[derive(Clone, Debug)]
pub struct Mismatch {
    place: Place,
    grid: Grid,
    stored: bool,
}

impl Mismatch {
    /// Where the record is.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The grid.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// The stored answer. The right one is its opposite.
    pub fn stored(&self) -> bool {
        self.stored
    }
}

/// The totals of `Scanner::verify`.
#[derive(Clone, Debug, Default)]
pub struct Verification {
    agree: u64,
    disagree: u64,
    histogram: Histogram,
}

impl Verification {
    /// How many answers are right.
    pub fn agree(&self) -> u64 {
        self.agree
    }

    /// How many answers are wrong.
    pub fn disagree(&self) -> u64 {
        self.disagree
    }

    /// The grids that were checked, which shows how much the answers prove.
    pub fn histogram(&self) -> &Histogram {
        &self.histogram
    }
}

/// Compares the answers of a chunk with the verdicts.
#[derive(Clone)]
pub(crate) struct Checker<'a, 'b> {
    table: Table,
    separate: Option<&'a Mutex<Box<dyn AnswerSource + 'b>>>,
    /// The records that are not yet settled.
    cases: Vec<Case>,
    totals: Verification,
    mismatches: Vec<Mismatch>,
}

#[derive(Clone, Copy)]
struct Case {
    grid: Option<Grid>,
    start: Option<u32>,
    stored: Option<bool>,
}

impl<'a, 'b> Checker<'a, 'b> {
    pub fn new(table: Table, separate: Option<&'a Mutex<Box<dyn AnswerSource + 'b>>>) -> Self {
        Self {
            table,
            separate,
            cases: Vec::new(),
            totals: Verification::default(),
            mismatches: Vec::new(),
        }
    }
}

impl Sink for Checker<'_, '_> {
    type Chunk = Self;

    fn plan(&self, _: &Layout) -> Plan<Self> {
        let needs = if self.separate.is_some() { Needs::SPANS } else { Needs::ANSWERS };
        Plan { needs, bytes_per_grid: size_of::<(Case, Mismatch)>(), blank: self.clone() }
    }

    /// Separate answers are read as the chunks are settled.
    fn reads_ahead(&self) -> bool {
        self.separate.is_none()
    }
}

impl ChunkResult for Checker<'_, '_> {
    fn clear(&mut self) {
        self.cases.clear();
        self.totals = Verification::default();
        self.mismatches.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        let first = self.cases.len();
        self.cases.extend(batch.masks.iter().enumerate().map(|(index, &mask)| Case {
            grid: Grid::from_mask(mask),
            start: batch.spans.get(index).map(|span| span.start as u32),
            stored: batch.answers.get(index).copied().flatten(),
        }));
        for &index in batch.invalid {
            self.cases[first + index as usize].grid = None;
        }
    }

    fn settle(&mut self, locator: &mut Locator<'_>) -> Result<()> {
        let mut separate = self.separate.map(exec::lock);
        for (index, case) in (0..).zip(self.cases.drain(..)) {
            let mut place = || match case.start {
                Some(start) => locator.place(start as usize),
                None => locator.record(index),
            };
            let stored = match &mut separate {
                Some(answers) => answers.next(case.grid.is_none(), &mut place)?,
                None => case.stored,
            };
            let Some(grid) = case.grid else { continue };
            let stored = stored
                .ok_or_else(|| Error::invalid(NO_ANSWER).hinting(Hint::FIND_ANSWERS).at(place()))?;
            self.totals.histogram.record(grid, 1);
            if stored == self.table.get(grid) {
                self.totals.agree += 1;
            } else {
                self.totals.disagree += 1;
                self.mismatches.push(Mismatch { place: place(), grid, stored });
            }
        }
        Ok(())
    }

    fn size(&self) -> usize {
        size_of_val(&self.mismatches[..])
    }
}

pub(crate) struct Mismatches<F> {
    pub wrong: F,
    pub totals: Verification,
}

impl<F: FnMut(Mismatch) -> io::Result<()> + Send> Collector<Checker<'_, '_>> for Mismatches<F> {
    fn collect(&mut self, checker: &mut Checker<'_, '_>, _: &[Reject]) -> Result<()> {
        self.totals.agree += checker.totals.agree;
        self.totals.disagree += checker.totals.disagree;
        self.totals.histogram += &checker.totals.histogram;
        checker.mismatches.drain(..).try_for_each(&mut self.wrong).map_err(Error::write)
    }
}
