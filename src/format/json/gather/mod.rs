//! Collects answers, groups and original text while the parser walks a JSON text.
//!
//! The grammar tells a [`Gatherer`] of each bracket, key, value and record, and asks it whether a
//! step [must go on](Gatherer::must_hold). The gatherer may look ahead, but cannot move the lexer.

mod answers;
mod fields;
mod losses;
mod rivals;

pub(super) use fields::group_name;

use smallvec::{SmallVec, smallvec};

use super::Json;
use super::gathered::{AnswerValue, Gathered, Places};
use super::nesting::{Bracket, Nesting, Role};
use super::sources::Sources;
use crate::batch::{Records, VerdictSlot};
use crate::error::{Finding, Parsed};
use crate::text::{self, Lexer, Scalar};

/// The indices of some records of a step, in ascending order.
type Waiting = SmallVec<[usize; 4]>;

/// What has been gathered in one step. What must outlast the step is in each bracket's
/// [`Gathered`].
pub(super) struct Gathering<'a> {
    /// How many records the batch held before this step.
    pub first_grid: usize,
    /// Where the records' values were found, if the scan has asked.
    pub sources: Option<Box<Sources>>,
    /// The records that still lack their answer.
    unanswered: Waiting,
    /// For each field to group by, the records that still lack it.
    ungrouped: SmallVec<[Waiting; 2]>,
    /// The key of each record of the step, if the records are keyed by row number.
    rows: Vec<Scalar<'a>>,
    /// Whether some object has had a value that holds no grid.
    has_other_fields: bool,
    /// The offset of the step's first object with fields that the output would drop.
    dropped_at: Option<usize>,
    /// The path of the input's first answer, if this step has found that.
    answer_field: Option<String>,
}

impl Gathering<'_> {
    pub fn new(json: &Json, out: &Records) -> Self {
        let groups = if out.needs.groups { json.choice.groups.len() } else { 0 };
        Self {
            first_grid: out.len(),
            sources: None,
            unanswered: Waiting::new(),
            ungrouped: smallvec![Waiting::new(); groups],
            rows: Vec::new(),
            has_other_fields: false,
            dropped_at: None,
            answer_field: None,
        }
    }

    pub fn awaits_answer(&self) -> bool {
        !self.unanswered.is_empty()
    }

    /// Leaves the records so far without an answer.
    pub fn forgo_answers(&mut self) {
        self.unanswered.clear();
    }

    /// Notes that the output copies all the text of the step, and so drops nothing.
    pub fn keep_all(&mut self) {
        self.dropped_at = None;
    }
}

/// A [`Gathering`], with the parts of the parser that it is lent for one call.
pub(super) struct Gatherer<'a, 'w> {
    pub json: &'a Json,
    pub lexer: &'w Lexer<'a>,
    pub nesting: &'w mut Nesting,
    pub out: &'w mut Records,
    pub step: &'w mut Gathering<'a>,
}

impl Gatherer<'_, '_> {
    fn lists_records(&self, depth: usize) -> bool {
        self.json.paths.lists_records(&self.nesting.brackets, depth)
    }

    /// Called after an opening bracket.
    #[inline]
    pub fn on_open(&self) -> Gathered {
        let places =
            Places { value_end: self.lexer.at, first_grid: self.out.len(), ..Places::default() };
        let follows_record =
            self.guards_context() && self.nesting.brackets.is_empty() && self.nesting.seen.record;
        Gathered { places, follows_record, ..Gathered::default() }
    }

    /// Called after a key, before its value.
    #[inline]
    pub fn on_key(&mut self, key: &[u8], holds_grid: bool) -> Parsed<()> {
        if let (Some(added), Some(object)) =
            (&self.json.choice.added, self.nesting.brackets.last_mut())
        {
            object.gathered.has_added_key |= text::same_name(key, added);
        }
        (0..self.step.ungrouped.len()).try_for_each(|nth| self.note_group(key, nth))?;
        if self.out.needs.answers && !holds_grid { self.note_answer(key) } else { Ok(()) }
    }

    /// Called after a value.
    #[inline]
    pub fn on_value(&mut self, held_grid: bool) -> Parsed<()> {
        let guards_context = self.guards_context();
        let Some(Bracket { is_object, gathered, .. }) = self.nesting.brackets.last_mut() else {
            return Ok(());
        };
        gathered.places.value_end = self.lexer.at;
        let candidate = gathered.pending.take();
        let is_gained = std::mem::take(&mut gathered.pending_is_gained);
        if let Some(rival) = gathered.pending_rival.take().filter(|_| !held_grid) {
            gathered.add_rival(rival);
        }
        if held_grid {
            let has_ended_list = *is_object && gathered.via_array;
            return if has_ended_list { self.inherit_groups() } else { Ok(()) };
        }
        gathered.has_other_fields |= *is_object;
        gathered.has_context |= guards_context && !is_gained;
        self.step.has_other_fields |= *is_object;
        let at = gathered.places.pending_at;
        candidate.map_or(Ok(()), |candidate| self.add_candidate(candidate, at))
    }

    /// Called after a record is added, whose grid starts at `at`. It then waits for its answer and
    /// its groups.
    #[inline]
    pub fn on_record(&mut self, at: usize) {
        let index = self.out.len() - 1;
        if let Some(sources) = &mut self.step.sources {
            sources.of(index - self.step.first_grid).grid = at;
        }
        if self.out.needs.answers {
            self.step.unanswered.push(index);
        }
        self.step.ungrouped.iter_mut().for_each(|waiting| waiting.push(index));
        self.nesting.seen.record = true;
        self.nesting.seen.searched_records += u8::from(self.looks_for_rivals());
    }

    pub fn forget_records_from(&mut self, index: usize) {
        self.out.undo(self.out.checkpoint().with_len(index));
        for waiting in self.step.ungrouped.iter_mut().chain([&mut self.step.unanswered]) {
            waiting.retain(|record| *record < index);
        }
    }

    /// Called before a closing bracket. `is_object` is set for an object that was searched for
    /// grids.
    #[inline]
    pub fn on_close(&mut self, bracket: &Bracket, is_object: bool) -> Parsed<()> {
        if let Some(sources) = &mut self.step.sources {
            sources.note_closed(bracket, self.nesting.brackets.len(), &self.json.paths);
        }
        let mut answer_path = bracket.gathered.inner_answer.clone();
        if is_object {
            answer_path = self.assign_answers(bracket)?.or(answer_path);
            (0..self.step.ungrouped.len()).try_for_each(|nth| self.assign_group(bracket, nth))?;
        }
        self.pass_rival_on(bracket);
        if is_object && bracket.found {
            self.assign_originals(bracket)?;
        }
        let has_bare_grids = bracket.gathered.has_bare_grids
            || matches!(bracket.holds, Some(VerdictSlot::Item | VerdictSlot::Row));
        let is_copied = self.out.needs.originals && !has_bare_grids;
        if bracket.found && bracket.gathered.has_other_fields && !is_copied {
            self.note_dropped(bracket);
        }
        self.check_context(bracket)?;
        if !bracket.found || self.nesting.brackets.is_empty() {
            return Ok(());
        }
        let depth = self.nesting.brackets.len() - 1;
        let is_item = self.lists_records(depth);
        // In a document keyed by id, copying a record out would lose its id.
        if self.nesting.brackets[depth].found
            && !is_item
            && is_object
            && !bracket.gathered.via_array
        {
            self.note_dropped(bracket);
        }
        let parent = &mut self.nesting.brackets[depth];
        parent.gathered.via_array |=
            bracket.gathered.via_array || is_item || bracket.role != Role::Search;
        if !is_item {
            parent.gathered.has_bare_grids |= has_bare_grids;
            parent.gathered.inner_answer = parent.gathered.inner_answer.take().or(answer_path);
        }
        Ok(())
    }

    /// Moves the step's findings and the answer's path into the batch.
    pub fn report(&mut self) {
        if let Some(at) = self.step.dropped_at.take()
            && self.out.needs.finds_dropped
        {
            let fits_own_format = self.json.has_objects && !self.out.needs.originals;
            self.out.findings.push(Finding::dropped(
                at,
                "an id, an answer or other fields",
                fits_own_format,
            ));
        }
        if let Some(mut path) = self.step.answer_field.take() {
            // In a document keyed by id, the path starts with the first record's id.
            if self.nesting.paths_by_id.is_some() {
                path.drain(..path.find('.').map_or(0, |dot| dot + 1));
            }
            self.out.report.answer_field = Some(path);
        }
    }

    /// Called at the end of a step. Offsets into this view are cleared, since the next view
    /// differs.
    pub fn on_step_end(&mut self) -> Parsed<()> {
        self.inherit_groups()?;
        self.report();
        for bracket in &mut self.nesting.brackets {
            bracket.gathered.places = Places::default();
            for group in bracket.gathered.groups.iter_mut().flatten() {
                group.at = None;
            }
        }
        Ok(())
    }

    /// Marks the open objects as too long, so that their grids stop waiting for them to close.
    pub fn give_up_waiting(&mut self) {
        for bracket in &mut self.nesting.brackets {
            bracket.gathered.is_too_long = bracket.is_object;
        }
    }

    fn lacks_groups(&self) -> bool {
        self.step.ungrouped.iter().take(self.json.awaited_groups).any(|waiting| !waiting.is_empty())
    }

    pub fn is_waiting(&self) -> bool {
        !self.step.unanswered.is_empty() || self.lacks_groups()
    }

    /// Whether an open object may still supply the waiting grids with an answer or a group.
    fn may_be_served(&self) -> bool {
        self.nesting
            .brackets
            .iter()
            .any(|bracket| bracket.is_object && !bracket.gathered.is_too_long)
    }

    /// Whether the sink needs the text of an object that holds its grids in this way. An object
    /// with a list of grids is needed only by `annotate`.
    fn needs_text_of(&self, holds: Option<VerdictSlot>) -> bool {
        self.out.needs.originals
            && holds
                .is_some_and(|slot| slot == VerdictSlot::Value || self.json.choice.added.is_some())
    }

    /// Whether the step must go on, because an answer, a group or a record's text is incomplete.
    pub fn must_hold(&self) -> bool {
        let holds_step = |bracket: &Bracket| {
            let has_list = [bracket.gathered.answer, bracket.gathered.pending]
                .iter()
                .flatten()
                .any(|answer| answer.value == AnswerValue::List);
            has_list || self.needs_text_of(bracket.holds)
        };
        !self.step.unanswered.is_empty()
            || self.lacks_groups() && self.may_be_served()
            || self.nesting.brackets.iter().any(holds_step)
    }

    /// Whether the waiting grids can no longer get an answer, given that the next value is not one.
    pub fn ends_waiting(&self) -> bool {
        // An array of answers may follow an array of bare grids.
        let in_bare_list = !self.step.has_other_fields
            && self.nesting.brackets.last().is_some_and(|top| top.role == Role::Grids);
        !self.step.unanswered.is_empty() && !self.may_be_served() && !in_bare_list
    }
}
