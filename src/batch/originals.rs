//! Records as they stand in the text.

use std::ops::Range;

/// A record as it stands in the text, and where a field can be added to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Original {
    start: u32,
    end: u32,
    insert: u32,
    pub slot: VerdictSlot,
}

/// What a record's verdict becomes in the field that is added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum VerdictSlot {
    /// The record is a bare grid, or too broken to take a field.
    #[default]
    None,
    /// The whole value.
    Value,
    /// An item of an array, since the object has an array of grids. It is no record by itself.
    Item,
    /// A member of an object, since the grids stand by row number. Its text is that key.
    Row,
}

impl Original {
    #[inline]
    pub fn new(text: Range<usize>, insert: usize, slot: VerdictSlot) -> Self {
        Self { start: text.start as u32, end: text.end as u32, insert: insert as u32, slot }
    }

    #[inline]
    pub fn text(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn insert(&self) -> usize {
        self.insert as usize
    }
}
