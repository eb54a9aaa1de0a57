//! The original text of records, for sinks that write whole records back.

use std::ops::Range;

/// The range of a record's text, and the offset at which a new field can be inserted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Original {
    start: u32,
    end: u32,
    insert: u32,
    pub slot: VerdictSlot,
}

/// How a record's verdict appears in the field that `annotate` adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum VerdictSlot {
    /// No field can be added: the record is a bare grid, or too damaged.
    #[default]
    None,
    /// The verdict is the field's whole value.
    Value,
    /// The verdict is one item of an array, because the object holds an array of grids. The grid is
    /// not a record by itself.
    Item,
    /// The verdict is one member of an object, because the grids are keyed by row number, as pandas
    /// writes them. The original's text is that key.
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
