//! The JSON parser's state between steps: the open brackets, and what it has seen so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::gathered::Gathered;
use super::short_text::ShortText;
use crate::batch::VerdictSlot;
use crate::text::{self, PathStep};

/// The deepest nesting that is accepted.
pub(super) const MAX_DEPTH: usize = 128;
/// Where counting a list's grids stops. It only has to show whether there were exactly nine.
pub(super) const MAX_COUNTED: u8 = 10;

/// What the parser expects inside a bracket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// Each item is a grid, or holds grids.
    Grids,
    /// The items are not grids, but an object among them may have the grid's key.
    Search,
    /// The items are the answers to the grids of the previous array.
    Answers,
    /// The items are checked for syntax and skipped.
    #[default]
    Skip,
}

/// An open bracket.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Bracket {
    pub closer: u8,
    pub role: Role,
    pub is_object: bool,
    /// The key whose value this bracket is, if it is searched for grids. A key that varies from
    /// record to record is cleared when the step ends, so that another thread can guess the state.
    pub key: Option<ShortText>,
    /// The number of items so far in an array, up to the highest index in any path from the top.
    pub items: usize,
    /// For a record, the first place where the grid's key occurred in a nested value.
    pub first_key: Option<FirstKey>,
    /// How many bytes of the grid's dotted name lead to this bracket.
    pub path_len: usize,
    /// For an array on that path, how many more items come before the one that the name selects.
    pub items_before_path: Option<usize>,
    /// The length of a key of this object that was a step of the grid's name.
    pub step_len: Option<usize>,
    /// For an object that has had the grid's key, the form that its verdict takes.
    pub holds: Option<VerdictSlot>,
    /// Whether some item or member has held a grid.
    pub found: bool,
    /// How many items have held a grid, up to [`MAX_COUNTED`].
    pub count: u8,
    /// How many values have held a record, as far as [failed entries](super::failed) depend on it.
    pub holders: u8,
    /// How many will, by [`Nesting::hindsight`].
    pub foreseen_holders: u8,
    /// The number of holders that would make an earlier value a failed entry.
    pub doubted: Option<u8>,
    /// Whether the grid's path leads through this bracket to a `[]` that has no items.
    pub has_empty_list: bool,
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
    pub path: KeyPath,
    /// How many brackets enclose the key.
    pub depth: usize,
    /// Whether the key is direct: no array lies between the record and the key.
    pub is_direct: bool,
    /// Whether the record is the first top-level value, and so may be a document keyed by id.
    pub starts_input: bool,
}

/// The keys that lead from the top to a value, packed so that noting them for each record is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct KeyPath(ShortText);

impl KeyPath {
    /// These end a key, and stand for any item. Neither byte occurs in UTF-8.
    const END: u8 = 0xFF;
    const EACH: u8 = 0xFE;

    pub fn push(&mut self, key: Option<&[u8]>) {
        self.0.extend_from_slice(key.unwrap_or(&[Self::EACH]));
        self.0.push(Self::END);
    }

    pub fn steps(&self) -> Vec<PathStep> {
        let step = |part: &[u8]| match &part[..part.len() - 1] {
            [Self::EACH] => PathStep::Each,
            key => PathStep::Key(String::from_utf8_lossy(key).into_owned()),
        };
        self.0.split_inclusive(|&byte| byte == Self::END).map(step).collect()
    }

    pub fn written(&self) -> String {
        text::write_top_path(&self.steps())
    }
}

/// The part of a bracket's state that is valid for one step only, since it refers to that step's
/// view.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Local {
    pub opened_at: Option<usize>,
    pub doubted_at: Option<usize>,
    /// Whether an earlier member of the enclosing object has held a grid.
    pub follows_grid: bool,
}

/// The state of the JSON parser.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Nesting {
    pub brackets: Vec<Bracket>,
    pub last: LastValue,
    pub seen: Seen,
    /// Whether the parser is inside a line that could not be read as one record.
    pub mid_line: bool,
    /// The paths of the first two grids, if the input is read as one object of records by id.
    pub paths_by_id: Option<Arc<[String; 2]>>,
    /// While a step is read again, the holders that a bracket turned out to have, by the offset of
    /// a value that was doubted in it. It is empty between steps.
    pub hindsight: BTreeMap<usize, u8>,
}

impl Nesting {
    /// The path from the top to this key of the innermost object.
    pub fn path_to(&self, key: &[u8]) -> KeyPath {
        let mut path = KeyPath::default();
        self.brackets[1..].iter().for_each(|bracket| path.push(bracket.key.as_deref()));
        path.push(Some(key));
        path
    }
}

/// What the previous value allows to follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct LastValue {
    pub allows_comma: bool,
    /// Whether the value held a grid, so that a bare answer may follow.
    pub held_grid: bool,
    /// How many grids the value listed, up to [`MAX_COUNTED`]. If any, an array of answers may
    /// follow.
    pub listed: u8,
}

impl LastValue {
    /// The state after a grid, or after an object with one.
    pub const GRID: Self = Self { allows_comma: true, held_grid: true, listed: 0 };
}

/// Facts about the input that are settled by its first records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Seen {
    pub record: bool,
    /// How many records have been searched for rivals of the answer. It stops at a limit.
    pub searched_records: u8,
    pub grid_key: bool,
    /// The rank of the key that the first answer came from.
    pub answer_rank: Option<usize>,
}

impl Clone for Nesting {
    fn clone(&self) -> Self {
        let mut copy = Self { hindsight: self.hindsight.clone(), ..Self::default() };
        copy.clone_from(self);
        copy
    }

    /// Reuses the allocation, since the driver saves the state before every step.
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
