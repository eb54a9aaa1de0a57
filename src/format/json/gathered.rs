//! What an open bracket has collected for the records inside it, besides their grids.

use std::sync::Arc;

use smallvec::SmallVec;

use super::short_text::ShortText;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Gathered {
    /// Whether the grids inside are items of an array or of a list of records, at this level or
    /// deeper.
    pub via_array: bool,
    /// Whether the object already has the key that `annotate` adds.
    pub has_added_key: bool,
    pub answer: Option<Answer>,
    /// The rank of another key that could be picked as the answer.
    pub runner_up: Option<usize>,
    /// The path to a field that could be the answer too, but is never picked.
    pub rival: Option<Arc<str>>,
    /// The path to a rival that counts even if this bracket holds no grid.
    pub strong_rival: Option<Arc<str>>,
    /// The rival whose value is being read. Like `pending`, it is dropped if that holds grids.
    pub pending_rival: Option<Rival>,
    /// The candidate for the answer whose value is being read. It is dropped if that value holds
    /// grids, as a key such as `result` may.
    pub pending: Option<Answer>,
    /// The path of the answer that an inner object of the same record has given.
    pub inner_answer: Option<ShortText>,
    /// Whether the object has had a value that holds no grid.
    pub has_other_fields: bool,
    /// Whether the bracket has had a value that its records would lose if they were picked out.
    pub has_context: bool,
    /// Whether the value that is being read is a group that such records gain.
    pub pending_is_gained: bool,
    /// Whether this is a top-level value after another with records.
    pub follows_record: bool,
    /// Whether the object holds a list of bare grids, so that copying the grids loses its other
    /// fields.
    pub has_bare_grids: bool,
    /// The value of each grouping field so far. The list ends at the last field that has one.
    pub groups: SmallVec<[Option<GroupValue>; 1]>,
    /// Whether the object is too long for the grids inside to wait until it closes.
    pub is_too_long: bool,
    pub places: Places,
}

impl Gathered {
    pub fn group(&self, nth: usize) -> Option<&GroupValue> {
        self.groups.get(nth)?.as_ref()
    }

    pub fn add_rival(&mut self, Rival { path, is_strong, may_be_picked }: Rival) {
        if is_strong {
            self.strong_rival.get_or_insert_with(|| path.clone());
        }
        if !may_be_picked {
            self.rival.get_or_insert(path);
        }
    }
}

/// A field whose name suggests that it holds the answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rival {
    pub path: Arc<str>,
    pub is_strong: bool,
    /// Whether the name is one that `verify` picks by itself, so that it is no rival of itself.
    pub may_be_picked: bool,
}

/// Offsets and indices that are valid for one step only, since they refer to its view and its
/// batch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Places {
    pub answer_at: Option<usize>,
    pub pending_at: Option<usize>,
    /// Where the last value ended.
    pub value_end: usize,
    /// The index in the batch of the first grid inside.
    pub first_grid: usize,
}

/// The value of a grouping field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct GroupValue {
    /// A copy of the value's text, since it may be needed after the view is gone.
    pub text: ShortText,
    /// Whether the key is the field's whole name. Such a value wins over one at the end of a dotted
    /// path.
    pub is_exact: bool,
    /// The value's offset, until the step ends.
    pub at: Option<usize>,
}

/// The best candidate for the answer that an object has had so far.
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
