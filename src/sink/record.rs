//! A record as the caller gets it.

use crate::batch::Reject;
use crate::board::Grid;

/// A record of an input.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub(crate) index: u64,
    pub(crate) grid: Result<Grid, &'a Reject>,
}

impl<'a> Record<'a> {
    /// The record's index in the whole sequence of inputs, from 0.
    pub fn index(&self) -> u64 {
        self.index
    }

    /// The record's grid.
    ///
    /// # Errors
    ///
    /// If this is a bad record that was passed over.
    pub fn grid(&self) -> Result<Grid, &'a Reject> {
        self.grid
    }
}
