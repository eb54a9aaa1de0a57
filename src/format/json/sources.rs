//! Where the parser has found the values of a step's records. The scan learns from this which keys
//! the parser takes, and the parser notes it only when the scan asks.

use super::entry::ENOUGH_HOLDERS;
use super::nesting::{Bracket, Role};
use super::top_paths::TopPaths;
use crate::text::PathStep;

/// What the parser has gone by in one step.
#[derive(Default)]
pub(super) struct Sources {
    /// How many brackets were open before the step.
    pub first_depth: usize,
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

    /// Notes how a bracket that closes at `depth` has listed its records.
    pub fn note_closed(&mut self, bracket: &Bracket, depth: usize, paths: &TopPaths) {
        let is_each = paths.grid_step(depth) == Some(&PathStep::Each);
        let is_map = bracket.is_object && (is_each || bracket.holders == ENOUGH_HOLDERS);
        let is_list = bracket.found && !bracket.is_object;
        let bit = depth.checked_sub(self.first_depth).and_then(|own| 1_u64.checked_shl(own as u32));
        self.list_depths |= bit.filter(|_| is_list).unwrap_or(0);
        self.is_irregular |= match bracket.role {
            Role::Grids | Role::Answers => true,
            Role::Search if is_list => bracket.doubted.is_some() || bit.is_none(),
            Role::Search => is_map || is_each,
            Role::Skip => is_list && bit.is_none(),
        };
    }
}
