//! Handing the records to the caller.

use std::io;

use crate::batch::{Batch, ChunkResult, Collector, InputInfo, Needs, Plan, Reject, Sink};
use crate::board::Grid;
use crate::error::{Error, Result};

/// A record of an input.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    index: u64,
    grid: Result<Grid, &'a Reject>,
}

impl<'a> Record<'a> {
    /// Its index in the whole sequence of inputs, from 0.
    pub fn index(&self) -> u64 {
        self.index
    }

    /// Its grid.
    ///
    /// # Errors
    ///
    /// If it is a bad record that was passed over.
    pub fn grid(&self) -> Result<Grid, &'a Reject> {
        self.grid
    }
}

/// The sound grids of a chunk, and where among them the bad records were.
#[derive(Clone)]
pub(crate) struct GridList {
    needs: Needs,
    grids: Vec<Grid>,
    /// For each bad record, how many grids come before it.
    bad_after: Vec<usize>,
}

impl GridList {
    pub fn new(needs: Needs) -> Self {
        Self { needs, grids: Vec::new(), bad_after: Vec::new() }
    }
}

impl Sink for GridList {
    type Chunk = Self;

    fn plan(&self, _: &InputInfo) -> Result<Plan<Self>> {
        Ok(Plan { needs: self.needs, bytes_per_grid: size_of::<Grid>(), blank: self.clone() })
    }
}

impl ChunkResult for GridList {
    fn clear(&mut self) {
        self.grids.clear();
        self.bad_after.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        for (sound, bad) in batch.stretches() {
            self.grids.extend(batch.masks[sound].iter().map(|&mask| Grid::from_low_bits(mask)));
            if bad.is_some() && self.needs.rejects {
                self.bad_after.push(self.grids.len());
            }
        }
    }

    fn size(&self) -> usize {
        size_of_val(&self.grids[..])
    }
}

pub(crate) struct EachSlice<F>(pub F);

impl<F: FnMut(&[Grid]) -> io::Result<()> + Send> Collector<GridList> for EachSlice<F> {
    fn collect(&mut self, list: &mut GridList, _: &[Reject]) -> Result<()> {
        if list.grids.is_empty() {
            return Ok(());
        }
        (self.0)(&list.grids).map_err(Error::write)
    }
}

pub(crate) struct EachRecord<F> {
    pub each: F,
    pub index: u64,
}

impl<F: FnMut(Record<'_>) -> io::Result<()> + Send> Collector<GridList> for EachRecord<F> {
    fn collect(&mut self, list: &mut GridList, rejects: &[Reject]) -> Result<()> {
        let mut hand_over = |grid| {
            let record = Record { index: self.index, grid };
            self.index += 1;
            (self.each)(record).map_err(Error::write)
        };
        let mut start = 0;
        for (&end, reject) in list.bad_after.iter().zip(rejects) {
            list.grids[start..end].iter().try_for_each(|&grid| hand_over(Ok(grid)))?;
            hand_over(Err(reject))?;
            start = end;
        }
        list.grids[start..].iter().try_for_each(|&grid| hand_over(Ok(grid)))
    }
}
