//! The brackets that are open, which is all that the JSON parser remembers between steps.

/// The deepest nesting.
pub(super) const MAX_DEPTH: usize = 128;

/// What a value is to the search for grids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It must be a grid, or hold grids.
    Grids,
    /// It is no grid, but an object in it may have the key.
    Search,
    /// It is passed over.
    Skip,
}

/// An open bracket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bracket {
    pub closer: u8,
    pub role: Role,
    pub is_object: bool,
    /// An object has had the grid's key.
    pub has_key: bool,
    /// Some item has held a grid.
    pub found: bool,
    /// An object in this array has held none.
    pub lacking: bool,
    pub answer: Option<Answer>,
    pub local: Local,
}

/// What a bracket knows only during one step, since it refers to that step's view and batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Local {
    pub opened_at: Option<usize>,
    pub lacking_at: Option<usize>,
    pub answer_at: Option<usize>,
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
    /// An array, with an answer for each grid.
    List,
}

/// The state of the JSON parser.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Nesting {
    pub(super) brackets: Vec<Bracket>,
    /// A value has just ended, so a comma may come.
    pub(super) after_value: bool,
    /// That value held a grid, so a bare answer may come.
    pub(super) after_grid: bool,
    /// The line so far was not read as a whole.
    pub(super) mid_line: bool,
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
        (self.after_value, self.after_grid) = (source.after_value, source.after_grid);
        self.mid_line = source.mid_line;
    }
}
