//! What an open bracket has gathered for the records inside it. The grammar never looks at it.

use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Gathered {
    /// Its grids are items of an array or a list of records: its own, or one further in.
    pub via_array: bool,
    /// An object has the key that is to be added.
    pub has_added_key: bool,
    pub answer: Option<Answer>,
    /// The rank of another key that could be the answer.
    pub rival: Option<usize>,
    /// The candidate whose value is being read. It counts unless that value holds grids, as a key
    /// such as `result` may.
    pub pending: Option<Answer>,
    /// The path of the answer that an inner object of the same record has given.
    pub inner_answer: Option<Arc<str>>,
    /// An object has had a value that is no grid.
    pub has_other_fields: bool,
    /// Its grids are not each in an object of their own, so copying objects loses its other fields.
    pub has_bare_grids: bool,
    /// The value of each field to group by, as far as the last that it has had.
    pub groups: Vec<Option<GroupValue>>,
    /// Grids inside no longer wait for it to close, since it is too long.
    pub is_too_long: bool,
    pub places: Places,
}

impl Gathered {
    pub fn group(&self, nth: usize) -> Option<&GroupValue> {
        self.groups.get(nth)?.as_ref()
    }
}

/// They hold only during one step, since they refer to that step's view and batch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Places {
    pub answer_at: Option<usize>,
    pub pending_at: Option<usize>,
    /// Where the last value ended.
    pub value_end: usize,
    /// The index in the batch of the first grid inside.
    pub first_grid: usize,
}

/// A value to group by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct GroupValue {
    /// A copy of it as it is written, since it may outlast the view.
    pub text: Arc<[u8]>,
    /// It is under the very name, and not at the end of a path.
    pub is_exact: bool,
    /// Where it starts, until the step ends.
    pub at: Option<usize>,
}

/// The best answer key that an object has had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Answer {
    pub rank: usize,
    pub value: AnswerValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AnswerValue {
    One(bool),
    Unreadable,
    /// An array, or an object by row number, with an answer for each grid.
    List,
}
