//! Totals of verdicts.

use std::ops::{Add, AddAssign};

/// How many grids are true and how many false. Counts of separate inputs add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counts {
    grids: u64,
    trues: u64,
    invalid: u64,
}

impl Counts {
    pub(crate) fn new(grids: u64, trues: u64) -> Self {
        Self { grids, trues, invalid: 0 }
    }

    pub(crate) fn with_invalid(self, invalid: u64) -> Self {
        Self { invalid, ..self }
    }

    /// The number of bad records that were passed over. They are not among the grids.
    pub fn invalid(&self) -> u64 {
        self.invalid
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
            .with_invalid(self.invalid + other.invalid)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
