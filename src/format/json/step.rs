//! Where a step of the parser ends.
//!
//! Between steps the driver saves the state, tries the fast paths, and may meet another thread's
//! guess. All of that works best where the state is the same each time. So a step reads a short
//! value whole, with all its records, and only in a long list does it end after each:
//!
//! ```text
//! {"model": "a", "tries": [R, R]}␊{"model": "b", "tries": [R]}␊{"tries": [R, R, … R, R, R]}␊
//!                                ^                            ^                    ^  ^  ^ ^
//! ```

use super::entry::{ENOUGH_HOLDERS, describes_document};
use super::nesting::{Local, Role};
use super::walk::Walk;
use crate::error::Parsed;
use crate::source::{MAX_RECORD_LEN, View};
use crate::text::Line;

/// A value of up to this length is read in one step.
const SHORT: usize = 2 << 10;
/// A step that has found nothing ends after this many bytes, which keeps memory bounded.
const BUDGET: usize = 64 << 10;
/// The same limit where a step may need to go back: for the whole text of a record, or to skip a
/// failed entry.
const LARGE_BUDGET: usize = MAX_RECORD_LEN / 2;

/// How far a step has come.
struct Progress {
    start: usize,
    /// How many brackets were open at the start.
    first_depth: usize,
    record_end: usize,
}

impl Walk<'_, '_> {
    /// Walks a line as if the text ended with it.
    pub fn line(&mut self, line: Line) -> Parsed<()> {
        let view = self.lexer.view;
        self.lexer.view = View::whole(&view.bytes[..line.end]);
        self.lexer.at = line.start;
        loop {
            while self.token()? {}
            if self.lexer.at == line.end {
                break;
            }
            // The walk stopped early because the grids so far have no answer. They will get none.
            self.gathering.forgo_answers();
        }
        self.lexer.view = view;
        self.lexer.at = line.next;
        Ok(())
    }

    /// Walks to the end of the next array item or top-level value that holds a grid.
    pub fn step(&mut self) -> Parsed<()> {
        let (start, first_depth) = (self.lexer.at, self.nesting.brackets.len());
        let mut progress = Progress { start, first_depth, record_end: start };
        // The scan asks about whole values.
        let short = if self.gathering.sources.is_some() { BUDGET } else { SHORT };
        // The first record of a pipe waits for no other.
        let short_end = if self.nesting.seen.record { start + short } else { start };
        while self.token()? {
            let is_in_short_value = self.lexer.at < short_end
                && self.nesting.brackets.last().is_some_and(|top| top.local.opened_at.is_some());
            if !is_in_short_value && self.ends_step(&mut progress)? {
                break;
            }
        }
        self.gatherer().on_step_end()?;
        for bracket in &mut self.nesting.brackets {
            let matters = |key: &[u8]| self.json.paths.has_key(key) || describes_document(key);
            bracket.key.take_if(|key| bracket.local.follows_grid && !matters(key));
            bracket.local = Local::default();
        }
        Ok(())
    }

    fn ends_step(&mut self, progress: &mut Progress) -> Parsed<bool> {
        let walked = self.lexer.at - progress.start;
        let (needs_text, skips) = (self.out.needs.originals, self.json.skip_invalid);
        let may_end = if self.has_whole_record() {
            progress.record_end = self.lexer.at;
            self.gatherer().inherit_groups()?;
            let patience = if skips { LARGE_BUDGET / 2 } else { BUDGET };
            walked > patience || !self.nesting.is_in_doubt()
        } else {
            let budget = if needs_text || skips { LARGE_BUDGET } else { BUDGET };
            self.lexer.at - progress.record_end > budget || self.has_ended_outer_value(progress)
        };
        let mut gatherer = self.gatherer();
        if may_end && !gatherer.must_hold() {
            return Ok(true);
        }
        if walked <= MAX_RECORD_LEN || !gatherer.is_waiting() {
            return Ok(false);
        }
        gatherer.give_up_waiting();
        Ok(!needs_text || !gatherer.must_hold())
    }

    /// Whether the step has closed a value that began in an earlier one, at the top or as an item.
    /// It ends there even without a record, so that the scan can try to take whole such values.
    fn has_ended_outer_value(&self, progress: &Progress) -> bool {
        let brackets = &self.nesting.brackets;
        brackets.len() < progress.first_depth
            && self.json.has_objects
            && self.out.len() == self.gathering.first_grid
            && brackets.last().is_none_or(|top| !top.is_object && top.role == Role::Search)
    }

    /// Whether this step has found a record in the innermost bracket, and that bracket is not a part
    /// of the record.
    fn has_whole_record(&self) -> bool {
        let (first, brackets) = (self.gathering.first_grid, &self.nesting.brackets);
        let first = brackets.last().map_or(first, |top| first.max(top.gathered.places.first_grid));
        let found = self.out.len() - first;
        let Some(top) = brackets.last().filter(|_| found > 0) else { return found > 0 };
        let held_grid = self.nesting.last.held_grid;
        let is_in_list = top.role == Role::Grids
            || top.found && self.json.paths.lists_records(brackets, brackets.len() - 1);
        // The items of a short list may yet turn out to be the rows of one bad grid.
        let may_be_one = top.role == Role::Grids && found <= 3 && self.out.is_bad(first);
        // An object with two records inside is none itself, so its text is not needed.
        let has_several = self.out.needs.originals && found > 1 && held_grid;
        // Nor is an object that is keyed by id, or began in an earlier step.
        let is_wide = (top.holders == ENOUGH_HOLDERS || top.local.opened_at.is_none())
            && top.holds.is_none()
            && held_grid;
        is_in_list && !may_be_one || has_several || is_wide
    }
}
