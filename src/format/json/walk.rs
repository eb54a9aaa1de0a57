//! The plain JSON parser: walks a document of any size to its grids, a step at a time.
//!
//! # How it works
//!
//! The parser keeps a stack of the open brackets, each with a [`Role`]. The innermost one says what
//! the parser [expects](Expected), and [`Walk::token`] hands the next token to the method for that.
//! A value that no name can reach is passed over by a search for its end.
//!
//! A *step* ends after a whole record. Between steps, all that the parser knows is in [`Nesting`],
//! which has no offsets, so that another thread can guess it.
//!
//! # Example
//!
//! With `--by model`:
//!
//! ```text
//! text                expected       what happens
//! {                   Top            opens an object to search
//! "model": "m",       Member         the object notes the group
//! "usage": {"n": 3},  Member         has no `grid`, and is passed over at once
//! "cases": [          Member         opens an array to search
//! {                   SearchedItem   opens an object to search
//! "grid": "BBB…",     Member         a record, which waits for its group
//! "seen": [[1], 2]    Member         the object has its grid, so this is passed over
//! }                   Member         the record takes the group from outside; the step ends
//! ```
//!
//! # Why it is right
//!
//! Each bracket that closes without a grid is [checked](super::failed) for whether a record should
//! have been there, and each further key of a grid for whether it [repeats](super::repeats) one. The
//! search for an end takes only strict JSON without the grid's key. Anything else is walked token
//! by token, so both ways give the same records and the same errors.

use smallvec::{SmallVec, smallvec};

use super::Json;
use super::entry::{ENOUGH_HOLDERS, Entry, describes_document};
use super::nesting::{Bracket, Local, MAX_DEPTH, Nesting, Role};
use super::sources::Sources;
use crate::batch::{Records, VerdictSlot};
use crate::error::{Hint, ParseError, Parsed, quoted};
use crate::format::filler;
use crate::source::{MAX_RECORD_LEN, View};
use crate::text::{self, Lexer, Line, Scalar, closer_of, is_closer};

/// A step that has found nothing ends after this many bytes, which keeps memory bounded.
const BUDGET: usize = 64 << 10;
/// The same limit where a step may need to go back: for the whole text of a record, or to skip a
/// failed entry.
const LARGE_BUDGET: usize = MAX_RECORD_LEN / 2;

/// What the innermost bracket has the parser expect.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
    /// A value outside all brackets.
    Top,
    /// A key and its value.
    Member,
    /// A row number and its grid.
    Row,
    /// An item that is a grid, or a list of them.
    Grid,
    /// An item that may hold grids.
    SearchedItem,
    SkippedItem,
    /// An item of a list of answers.
    Answer,
}

impl Expected {
    fn inside(bracket: Option<&Bracket>) -> Self {
        match bracket.map(|bracket| (bracket.is_object, bracket.role)) {
            None => Self::Top,
            Some((true, Role::Grids)) => Self::Row,
            Some((true, _)) => Self::Member,
            Some((false, Role::Grids)) => Self::Grid,
            Some((false, Role::Search)) => Self::SearchedItem,
            Some((false, Role::Skip)) => Self::SkippedItem,
            Some((false, Role::Answers)) => Self::Answer,
        }
    }
}

/// The indices of some records of a step, in ascending order.
pub(super) type Waiting = SmallVec<[usize; 4]>;

/// The state of one step of the parser. What must outlast the step is in [`Nesting`].
pub(super) struct Walk<'a, 'b> {
    pub json: &'a Json,
    pub lexer: Lexer<'a>,
    pub nesting: &'b mut Nesting,
    pub out: &'b mut Records,
    /// How many records the batch held before this step.
    pub first_grid: usize,
    /// The records that still lack their answer, in order.
    pub unanswered: Waiting,
    /// For each field to group by, the records that still lack it.
    pub ungrouped: SmallVec<[Waiting; 2]>,
    /// The key of each record of the step, if the records are keyed by row number.
    pub rows: Vec<Scalar<'a>>,
    /// Whether some object has had a value that holds no grid.
    pub has_other_fields: bool,
    /// The offset of the step's first object with fields that the output would drop.
    pub dropped_at: Option<usize>,
    /// The path of the input's first answer, if this step has found that.
    pub answer_field: Option<String>,
    /// How many brackets were open before this step.
    pub first_depth: usize,
    pub sources: Option<Box<Sources>>,
}

impl<'a, 'b> Walk<'a, 'b> {
    pub fn new(
        json: &'a Json,
        view: View<'a>,
        at: usize,
        nesting: &'b mut Nesting,
        out: &'b mut Records,
    ) -> Self {
        let lexer = Lexer { view, at, cells: &json.cells };
        Self {
            json,
            lexer,
            first_depth: nesting.brackets.len(),
            sources: None,
            nesting,
            first_grid: out.len(),
            ungrouped: smallvec![
                Waiting::new();
                if out.needs.groups { json.choice.groups.len() } else { 0 }
            ],
            out,
            unanswered: Waiting::new(),
            rows: Vec::new(),
            has_other_fields: false,
            dropped_at: None,
            answer_field: None,
        }
    }

    /// Walks to the end of the next array item or top-level value that holds a grid.
    pub fn step(&mut self) -> Parsed<()> {
        let start = self.lexer.at;
        let may_go_back = self.out.needs.originals || self.json.skip_invalid;
        let budget = if may_go_back { LARGE_BUDGET } else { BUDGET };
        let patience = if self.json.skip_invalid { LARGE_BUDGET / 2 } else { BUDGET };
        // The first record of a pipe waits for no other.
        let finishes_value = self.nesting.seen.record;
        let mut record_end = start;
        loop {
            let walked = self.lexer.at - start;
            let may_end = if self.has_whole_record() {
                record_end = self.lexer.at;
                let goes_on = finishes_value && walked < BUDGET && self.goes_on_to_end_of_value();
                !goes_on && (walked > patience || !self.is_in_doubt())
            } else {
                self.lexer.at - record_end > budget || self.has_ended_outer_value()
            };
            if may_end && !self.must_hold() {
                break;
            }
            if walked > MAX_RECORD_LEN && self.is_waiting() {
                self.give_up_waiting();
                if !self.must_hold() || !self.out.needs.originals {
                    break;
                }
            }
            if !self.token()? {
                break;
            }
        }
        self.on_step_end()?;
        for bracket in &mut self.nesting.brackets {
            let matters = |key: &[u8]| self.json.paths.has_key(key) || describes_document(key);
            bracket.key.take_if(|key| bracket.local.follows_grid && !matters(key));
            bracket.local = Local::default();
        }
        Ok(())
    }

    /// Whether a step that has a record goes on to the end of the value around that record's list.
    ///
    /// It does if the scan has asked about that value, or if a group may yet follow.
    fn goes_on_to_end_of_value(&self) -> bool {
        let brackets = &self.nesting.brackets;
        let Some(top) = brackets.last().filter(|top| top.role == Role::Search) else {
            return false;
        };
        if top.is_object && top.holders == ENOUGH_HOLDERS {
            return false;
        }
        let is_read_whole = self.sources.is_some() || !self.ungrouped.is_empty();
        let is_new = top.local.opened_at.is_some();
        is_read_whole && is_new || top.is_object && (is_new || brackets.len() < self.first_depth)
    }

    /// Whether the step has closed a value that began in an earlier one, at the top or as an item.
    /// It ends there even without a record, so that the scan can try to take whole such values.
    fn has_ended_outer_value(&self) -> bool {
        let brackets = &self.nesting.brackets;
        brackets.len() < self.first_depth
            && self.json.has_objects
            && self.out.len() == self.first_grid
            && brackets.last().is_none_or(|top| !top.is_object && top.role == Role::Search)
    }

    fn has_whole_record(&self) -> bool {
        let found = self.out.len() - self.first_grid;
        found > 0
            && self.nesting.brackets.last().is_none_or(|top| {
                // An object with two records inside is none itself, so its text is not needed.
                let has_several =
                    self.out.needs.originals && found > 1 && self.nesting.last.held_grid;
                // Nor is an object that is keyed by id, or began in an earlier step.
                let is_wide = (top.holders == ENOUGH_HOLDERS || top.local.opened_at.is_none())
                    && top.holds.is_none()
                    && self.nesting.last.held_grid;
                // The items of a short list may yet turn out to be the rows of one bad grid.
                let may_be_one =
                    top.role == Role::Grids && found <= 3 && self.out.is_bad(self.first_grid);
                (top.found && self.lists_records(self.nesting.brackets.len() - 1)
                    || top.role == Role::Grids)
                    && !may_be_one
                    || has_several
                    || is_wide
            })
    }

    /// Reads a token, or a few that belong together. Returns false to end the step.
    #[inline]
    pub fn token(&mut self) -> Parsed<bool> {
        let expected = Expected::inside(self.nesting.brackets.last());
        let Some(byte) = self.lexer.view.get(self.lexer.at)? else {
            return match self.nesting.brackets.last() {
                Some(bracket) => Err(self.lexer.unexpected(&bracket.expected_closer())),
                None => Ok(false),
            };
        };
        if self.filler(byte)? {
            let ends_line = expected == Expected::Top && matches!(byte, b'\n' | b'\r');
            let leaves_line = ends_line && std::mem::take(&mut self.nesting.mid_line);
            return Ok(!leaves_line || !self.unanswered.is_empty());
        }
        match (byte, expected) {
            (b',' | b';', Expected::Top) => self.lexer.at += 1,
            (b',', _) if self.nesting.last.allows_comma => {
                self.lexer.at += 1;
                self.nesting.last.allows_comma = false;
            }
            _ if is_closer(byte) => self.close(byte)?,
            (_, Expected::Member) => self.member()?,
            (_, Expected::Row) => self.row()?,
            (_, Expected::Answer) => self.unused_answer()?,
            (_, Expected::SkippedItem) => self.skipped_item()?,
            (_, Expected::Top | Expected::Grid) if self.bare_answer()? => {}
            // The driver reports the missing answer, unless answers are optional.
            _ if self.ends_waiting() => return Ok(false),
            (_, Expected::SearchedItem) => self.searched_item()?,
            (_, Expected::Top) => self.top_level_value()?,
            (_, Expected::Grid) => self.grids(false)?,
        }
        Ok(true)
    }

    /// Skips the space, the line end or the comment that starts with `byte`, if one does.
    #[inline]
    fn filler(&mut self, byte: u8) -> Parsed<bool> {
        let start = self.lexer.at;
        let is_filler = self.lexer.skip_one()?;
        if is_filler && matches!(byte, b'#' | b'/' | b'`') {
            self.after_comment(start)?;
        }
        Ok(is_filler)
    }

    /// Reports a grid in the comment from `start` to the lexer, and notes if it is a code fence.
    #[cold]
    fn after_comment(&mut self, start: usize) -> Parsed<()> {
        let Lexer { view, at: end, cells } = self.lexer;
        self.out.findings.extend(filler::hidden_grid(Line { start, end, next: end }, view, cells));
        if view.bytes[start] == b'`' {
            if !self.nesting.mid_line {
                self.lexer.at = text::after_line_end(view, end)?;
            }
            self.out.fences.push(start..self.lexer.at);
        }
        Ok(())
    }

    fn top_level_value(&mut self) -> Parsed<()> {
        let start = self.lexer.at;
        self.check_not_after_ids()?;
        if self.json.paths.grid_step(0).is_some() {
            return self.inner_value(None);
        }
        let field = self.json.choice.grid();
        match self.lexer.declaration()? {
            Some(name) if !text::is_named_like(name, field) => {
                let message =
                    format!("found {}, expected {}", quoted(name), quoted(field.as_bytes()));
                Err(ParseError::bad(start, message).hinting(Hint::NAME_OTHER_VARIABLE))
            }
            _ => self.grids(false),
        }
    }

    /// Reads a value that must be a grid or hold grids.
    pub fn grids(&mut self, under_key: bool) -> Parsed<()> {
        self.lexer.peek()?;
        let value = self.lexer;
        let (mask, start) = match self.grid_or_list(under_key) {
            Ok(None) => return Ok(()),
            Ok(Some(grid)) => grid,
            Err(error) => return self.skip_bad_grid(value, error),
        };
        self.out.push(mask, start..start);
        if let Some(sources) = &mut self.sources {
            sources.of(self.out.len() - 1 - self.first_grid).grid = start;
        }
        self.record_ended()
    }

    /// Reads a grid and returns its mask and offset, or else opens a bracket that holds several
    /// grids.
    fn grid_or_list(&mut self, under_key: bool) -> Parsed<Option<(u16, usize)>> {
        let is_wrapped = self.lexer.array_call()?;
        let byte = self.lexer.peek()?;
        let opener = self.lexer;
        if byte.and_then(closer_of).is_none() {
            return Ok(self.scalar_grid()?.map(|mask| (mask, opener.at)));
        }
        if byte == Some(b'{') && opener.opens_object()? {
            match under_key {
                false => self.open(Role::Search, true)?,
                true if opener.opens_rows()? => self.open_list(VerdictSlot::Row)?,
                true if self.json.paths.ends_with_each && opener.opens_nothing()? => {
                    self.open_list(VerdictSlot::Row)?
                }
                true => {
                    return Err(ParseError::bad(opener.at, "found an object, expected a grid")
                        .hinting(Hint::NAME_INNER_KEY));
                }
            }
            return Ok(None);
        }
        match self.lexer.grid() {
            Ok(mask) if !self.json.choice.masks => Ok(Some((mask, opener.at))),
            Err(ParseError::Incomplete) => Err(ParseError::Incomplete),
            Err(error) if !(is_wrapped || self.json.choice.masks || opener.opens_list()?) => {
                Err(error)
            }
            _ => {
                self.lexer = opener;
                self.open_list(VerdictSlot::Item)?;
                Ok(None)
            }
        }
    }

    fn scalar_grid(&mut self) -> Parsed<Option<u16>> {
        let scalar = self.lexer.expect_scalar("a grid")?;
        if scalar.raw == b"dtype" && self.lexer.eat(b'=')? {
            self.lexer.expect_scalar("a type")?;
            self.nesting.last.allows_comma = true;
            return Ok(None);
        }
        self.json.grid_in(scalar, !self.nesting.brackets.is_empty()).map(Some)
    }

    /// Whether a bad grid here can be skipped by itself. Among lines of bare grids, the whole line
    /// is skipped instead.
    pub fn may_skip(&self) -> bool {
        let brackets = &self.nesting.brackets;
        let is_item = !brackets.is_empty() && (!self.json.by_line || self.json.has_objects);
        let is_among_objects = !self.json.by_line && self.json.has_objects
            || brackets.iter().any(|open| open.is_object);
        self.json.skip_invalid && (is_item || is_among_objects)
    }

    /// Skips the value after `lexer` as a bad record. Fails with `error` if the value is malformed,
    /// or may contain a valid grid that would be lost.
    #[cold]
    pub fn skip_bad_grid(&mut self, mut lexer: Lexer<'a>, error: ParseError) -> Parsed<()> {
        let ParseError::Bad(error) = error else { return Err(error) };
        let start = lexer.at;
        let is_skipped = self.may_skip()
            && self.nesting.brackets.len() < MAX_DEPTH
            && match lexer.skip_value() {
                Err(ParseError::Incomplete) => return Err(ParseError::Incomplete),
                skipped => skipped.is_ok(),
            };
        let value = &lexer.view.bytes[start..lexer.at];
        let hides_grid = value.starts_with(b"[")
            && value.windows(9).any(|nine| lexer.cells.mask(nine).is_some());
        if !is_skipped || hides_grid {
            return Err(ParseError::Bad(error));
        }
        self.lexer = lexer;
        self.out.push_bad(start..start, *error);
        self.out.show_last_as(start..lexer.at);
        self.record_ended()
    }

    fn record_ended(&mut self) -> Parsed<()> {
        self.on_record();
        self.value_ended(true)
    }

    /// Passes over the bracket here at once, if nothing in it matters and it is no failed entry.
    /// Returns whether it did.
    #[inline]
    fn pass_over(&mut self, role: Role, key: Option<&[u8]>) -> Parsed<bool> {
        let name = self.json.choice.grid();
        let leads_to_grid = |key: &[u8]| {
            role == Role::Search
                && (text::same_name(key, name) || text::after_key(name, key).is_some())
        };
        let (value, mut after) = (self.lexer, self.lexer);
        if self.looks_for_rivals()
            || !after.skip_plain(MAX_DEPTH - self.nesting.brackets.len(), leads_to_grid)?
        {
            return Ok(false);
        }
        let entry = match value.view.bytes[value.at] {
            _ if role != Role::Search => None,
            b'{' => Some(Entry::Object),
            _ => (!value.opens_nothing()?).then_some(Entry::Other),
        };
        if entry.is_some_and(|entry| self.failed_entry(entry, key, Some(value.at)).is_some()) {
            return Ok(false);
        }
        self.lexer = after;
        self.value_ended(false).map(|()| true)
    }

    /// Reads a value that is not a grid, or opens its bracket with this role. `key` is the value's
    /// key, if it is a member.
    pub fn other_value(&mut self, role: Role, key: Option<&[u8]>) -> Parsed<()> {
        if matches!(self.lexer.peek()?, Some(b'{' | b'[')) && self.pass_over(role, key)? {
            return Ok(());
        }
        let value = self.lexer;
        let entry = if self.lexer.flat_list()? {
            (!value.opens_nothing()?).then_some(Entry::Other)
        } else {
            match (self.lexer.other_scalar()?, self.lexer.view.get(self.lexer.at)?) {
                // Python prints calls, such as `date(2024, 4, 27)` and `array([1], dtype=int8)`.
                (Some(Scalar { quote: None, .. }), Some(b'(')) => return self.open(role, false),
                (Some(Scalar { quote: None, .. }), Some(b'=')) if key.is_none() => {
                    self.lexer.at += 1;
                    return Ok(());
                }
                (Some(scalar), _) if scalar.is_null() => Some(Entry::Null),
                (Some(_), _) => Some(Entry::Other),
                (None, byte) if byte.and_then(closer_of).is_some() => {
                    return self.open(role, self.lexer.opens_object()?);
                }
                (None, _) => return Err(self.lexer.unexpected("a value")),
            }
        };
        let entry = entry.filter(|_| role == Role::Search);
        match entry.and_then(|entry| self.failed_entry(entry, key, Some(value.at))) {
            Some(error) => self.skip_bad_grid(value, error),
            None => self.value_ended(false),
        }
    }
}
