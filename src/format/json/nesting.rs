//! The brackets that are open, and what else the JSON parser remembers between steps.

use std::sync::Arc;

use super::gathered::Gathered;
use crate::batch::VerdictSlot;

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
    /// The key that it stands under, if it is searched for grids. Where keys vary from record to
    /// record, it is forgotten when the step ends, so that a thread can guess the state.
    pub key: Option<Arc<[u8]>>,
    /// How many items an array has had, as far as a path from the top needs to know.
    pub items: usize,
    /// For a record: where the grid's key first stood in it, unless that was its own key.
    pub first_key: Option<FirstKey>,
    /// How much of a dotted name for the grid's key leads to it.
    pub path_len: usize,
    /// In an array on that path, how many more items come before the one that the name has.
    pub items_before_path: Option<usize>,
    /// An object has had the grid's key, with one grid or several.
    pub holds: Option<VerdictSlot>,
    /// Some item has held a grid.
    pub found: bool,
    /// How many have, up to [`MAX_COUNTED`].
    pub count: u8,
    /// An object in this array has held none.
    pub lacking: bool,
    pub local: Local,
    pub gathered: Gathered,
}

impl Bracket {
    pub fn expected_closer(&self) -> String {
        format!("`{}`", char::from(self.closer))
    }
}

/// The first place of the grid's key in a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct FirstKey {
    pub path: Arc<str>,
    /// How many brackets stand around it.
    pub depth: usize,
    /// No array of the record stands around it.
    pub is_direct: bool,
    /// The record is the first top-level value, and so may be a document keyed by id.
    pub starts_input: bool,
}

/// What a bracket knows only during one step, since it refers to that step's view.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Local {
    pub opened_at: Option<usize>,
    pub lacking_at: Option<usize>,
    /// An earlier member of the object around it has held a grid.
    pub follows_grid: bool,
}

/// The state of the JSON parser.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Nesting {
    pub brackets: Vec<Bracket>,
    pub last: LastValue,
    pub seen: Seen,
    /// The line so far was not read as a whole.
    pub mid_line: bool,
    /// The paths of the first two grids, if the input is read as one object of records by id.
    pub paths_by_id: Option<Arc<[String; 2]>>,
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
    /// The rank of the key that the first answer came from.
    pub answer_rank: Option<usize>,
}

impl Clone for Nesting {
    fn clone(&self) -> Self {
        Self { brackets: self.brackets.clone(), paths_by_id: self.paths_by_id.clone(), ..*self }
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
        self.paths_by_id.clone_from(&source.paths_by_id);
    }
}
