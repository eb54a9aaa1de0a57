//! The offsets that the scan keeps of each record, until its values are read.

use std::ops::{Index, IndexMut};

use crate::stream::scan::Field;

/// Where something starts and ends in the text that is being scanned.
pub(super) type Offsets = [u16; 2];

/// With more fields to group by, records are left to the parser.
pub(super) const MAX_GROUPS: usize = 4;

/// The number of a part of a record in its row.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Slot(u8);

impl Slot {
    pub const GRID: Self = Self(0);
    pub const ANSWER: Self = Self(1);
    /// The record's line, or an empty range at its grid.
    pub const SPAN: Self = Self(2);
    /// The record's value.
    pub const ORIGINAL: Self = Self(3);
    /// The empty range where a verdict goes.
    pub const INSERT: Self = Self(4);
    /// It takes what nobody reads, which spares a branch.
    pub const UNUSED: Self = Self(5);
    pub const COUNT: usize = 6 + MAX_GROUPS;

    pub fn group(nth: usize) -> Self {
        Self((Self::COUNT - MAX_GROUPS + nth) as u8)
    }

    /// The slots of the values that are read.
    pub fn values() -> impl Iterator<Item = Self> {
        [Self::GRID, Self::ANSWER].into_iter().chain((0..MAX_GROUPS).map(Self::group))
    }

    pub fn field(self) -> Field {
        Field::between(2 * usize::from(self.0), 2 * usize::from(self.0) + 1)
    }
}

/// A slot is `[0, 0]` if the record lacks that part.
pub(super) type Row = [Offsets; Slot::COUNT];

impl Index<Slot> for Row {
    type Output = Offsets;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Offsets {
        &self[usize::from(slot.0)]
    }
}

impl IndexMut<Slot> for Row {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut Offsets {
        &mut self[usize::from(slot.0)]
    }
}
