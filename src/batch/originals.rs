//! What a record has besides its grid and its answer.

use std::ops::Range;

/// A record as it stands in the text, and where a field can be added to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Original {
    start: u32,
    end: u32,
    insert: u32,
    pub slot: Slot,
}

/// What a record's verdict becomes in the field that is added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Slot {
    /// The record is a bare grid, or too broken to take a field.
    #[default]
    None,
    /// The whole value.
    Value,
    /// An item of an array, since the object has an array of grids. It is no record by itself.
    Item,
    /// The same for an object of grids by row number. Its text is that key.
    Row,
}

impl Original {
    #[inline]
    pub fn new(text: Range<usize>, insert: usize, slot: Slot) -> Self {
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

/// The value that each record is grouped by.
#[derive(Default)]
pub(crate) struct Groups {
    /// For each record, its part of `text`, or `None` for a null.
    values: Vec<Option<(u32, u32)>>,
    text: Vec<u8>,
}

impl Groups {
    pub const NONE: &Self = &Self { values: Vec::new(), text: Vec::new() };

    #[inline]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        let (start, end) = (*self.values.get(index)?)?;
        Some(&self.text[start as usize..end as usize])
    }

    /// Gives these records one value.
    #[inline]
    pub fn set(&mut self, indices: impl IntoIterator<Item = usize>, value: &[u8]) {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(value);
        for index in indices {
            self.values[index] = Some((start, self.text.len() as u32));
        }
    }

    /// New records have no value.
    #[inline]
    pub(super) fn resize(&mut self, len: usize) {
        self.values.resize(len, None);
        if len == 0 {
            self.text.clear();
        }
    }
}
