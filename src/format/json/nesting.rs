//! The brackets that are open, and what else the JSON parser remembers between steps.

use std::sync::Arc;

use crate::batch::Slot;

/// The deepest nesting.
pub(super) const MAX_DEPTH: usize = 128;
/// Lists are counted this far, which tells whether nine booleans after one are its answers.
pub(super) const MAX_COUNTED: u8 = 10;

/// What a value is to the search for grids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// It must be a grid, or hold grids.
    Grids,
    /// It is no grid, but an object in it may have the key.
    Search,
    /// It is the answers to the array before it.
    Answers,
    /// It is passed over.
    #[default]
    Skip,
}

/// An open bracket.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Bracket {
    pub closer: u8,
    pub role: Role,
    pub is_object: bool,
    /// How much of a dotted name for the grid's key leads to it.
    pub path_len: usize,
    /// In an array on that path, how many more items come before the one that the name has.
    pub items_before_path: Option<usize>,
    /// An object has had the grid's key, with one grid or several.
    pub holds: Option<Slot>,
    /// Some item has held a grid.
    pub found: bool,
    /// How many have, up to [`MAX_COUNTED`].
    pub count: u8,
    /// Those grids are in an array somewhere below.
    pub via_array: bool,
    /// An object in this array has held none.
    pub lacking: bool,
    /// An object has the key that is to be added.
    pub has_added_key: bool,
    pub answer: Option<Answer>,
    /// The rank of another key that could be the answer.
    pub rival: Option<usize>,
    /// The same for the array or object being read, unless that turns out to hold grids.
    pub may_be_rival: Option<usize>,
    /// The value of each field to group by, as far as the last that it has had.
    pub groups: Vec<Option<GroupValue>>,
    /// Grids inside no longer wait for it to close, since it is too long.
    pub is_too_long: bool,
    pub local: Local,
}

impl Bracket {
    pub fn group(&self, nth: usize) -> Option<&GroupValue> {
        self.groups.get(nth)?.as_ref()
    }

    pub fn expected_closer(&self) -> String {
        format!("`{}`", char::from(self.closer))
    }
}

/// A value to group by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct GroupValue {
    /// A copy of it as it is written, since it may outlast the view.
    pub text: Arc<[u8]>,
    /// It is under the very name, and not at the end of a path.
    pub is_exact: bool,
}

/// What a bracket knows only during one step, since it refers to that step's view and batch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Local {
    pub opened_at: Option<usize>,
    pub lacking_at: Option<usize>,
    pub answer_at: Option<usize>,
    /// Where the last value ended.
    pub value_end: usize,
    /// The index in the batch of the first grid inside.
    pub first_grid: usize,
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

/// The state of the JSON parser.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Nesting {
    pub brackets: Vec<Bracket>,
    pub last: LastValue,
    pub seen: Seen,
    /// The line so far was not read as a whole.
    pub mid_line: bool,
}

/// The value that has just ended, if one has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct LastValue {
    pub allows_comma: bool,
    /// So a bare answer may come.
    pub held_grid: bool,
    /// How many grids it listed, up to [`MAX_COUNTED`]. An array of answers may come.
    pub listed: u8,
}

impl LastValue {
    /// A grid, or an object with one.
    pub const GRID: Self = Self { allows_comma: true, held_grid: true, listed: 0 };
}

/// What has happened once in the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Seen {
    pub record: bool,
    pub dropped_fields: bool,
    /// The rank of the key that the first answer came from.
    pub answer_rank: Option<usize>,
}

impl Clone for Nesting {
    fn clone(&self) -> Self {
        Self { brackets: self.brackets.clone(), ..*self }
    }

    /// The driver saves the state before every step, so this must not allocate.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.brackets.clear();
        if !source.brackets.is_empty() {
            self.brackets.extend_from_slice(&source.brackets);
        }
        self.last = source.last;
        self.seen = source.seen;
        self.mid_line = source.mid_line;
    }
}
