//! Where the parser has found the values of a step's records. The scan learns from this which keys
//! the parser takes, and the parser notes it only when the scan asks.

/// What the parser has gone by in one step.
#[derive(Default)]
pub(super) struct Sources {
    pub records: Vec<RecordSources>,
    /// A bit for each array around a grid that the step has opened, by its depth in the step.
    pub list_depths: u64,
    /// Whether the records depend on values without a key that a name could match: on the members
    /// of a map, on a list of bare grids, on an empty list, or on an item that is no record.
    pub is_irregular: bool,
}

/// The offsets of a record's values.
#[derive(Default)]
pub(super) struct RecordSources {
    pub grid: usize,
    pub answer: Option<usize>,
    /// The index of each grouping field that the record has, and its offset. A value from an
    /// earlier step has none.
    pub groups: Vec<(usize, Option<usize>)>,
}

impl Sources {
    /// The sources of the step's `nth` record.
    pub fn of(&mut self, nth: usize) -> &mut RecordSources {
        self.records.resize_with(self.records.len().max(nth + 1), RecordSources::default);
        &mut self.records[nth]
    }
}
