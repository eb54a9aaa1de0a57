//! Where a step of the parser ends.

use super::entry::{ENOUGH_HOLDERS, describes_document};
use super::nesting::{Local, Role};
use super::walk::Walk;
use crate::error::Parsed;
use crate::source::{MAX_RECORD_LEN, View};
use crate::text::Line;

/// A step that has found nothing ends after this many bytes, which keeps memory bounded.
const BUDGET: usize = 64 << 10;
/// The same limit where a step may need to go back: for the whole text of a record, or to skip a
/// failed entry.
const LARGE_BUDGET: usize = MAX_RECORD_LEN / 2;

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
                let goes_on =
                    finishes_value && walked < BUDGET && self.goes_on_to_end_of_value(first_depth);
                !goes_on && (walked > patience || !self.nesting.is_in_doubt())
            } else {
                self.lexer.at - record_end > budget || self.has_ended_outer_value(first_depth)
            };
            if may_end && !self.gatherer().must_hold() {
                break;
            }
            if walked > MAX_RECORD_LEN && self.gatherer().is_waiting() {
                self.gatherer().give_up_waiting();
                if !self.gatherer().must_hold() || !self.out.needs.originals {
                    break;
                }
            }
            if !self.token()? {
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

    /// Whether a step that has a record goes on to the end of the value around that record's list.
    ///
    /// It does if the scan has asked about that value, or if a group may yet follow.
    fn goes_on_to_end_of_value(&self, first_depth: usize) -> bool {
        let brackets = &self.nesting.brackets;
        let Some(top) = brackets.last().filter(|top| top.role == Role::Search) else {
            return false;
        };
        if top.is_object && top.holders == ENOUGH_HOLDERS {
            return false;
        }
        let is_read_whole = self.gathering.sources.is_some() || self.gathering.has_groups();
        let is_new = top.local.opened_at.is_some();
        is_read_whole && is_new || top.is_object && (is_new || brackets.len() < first_depth)
    }

    /// Whether the step has closed a value that began in an earlier one, at the top or as an item.
    /// It ends there even without a record, so that the scan can try to take whole such values.
    fn has_ended_outer_value(&self, first_depth: usize) -> bool {
        let brackets = &self.nesting.brackets;
        brackets.len() < first_depth
            && self.json.has_objects
            && self.out.len() == self.gathering.first_grid
            && brackets.last().is_none_or(|top| !top.is_object && top.role == Role::Search)
    }

    fn has_whole_record(&self) -> bool {
        let found = self.out.len() - self.gathering.first_grid;
        let brackets = &self.nesting.brackets;
        found > 0
            && brackets.last().is_none_or(|top| {
                // An object with two records inside is none itself, so its text is not needed.
                let has_several =
                    self.out.needs.originals && found > 1 && self.nesting.last.held_grid;
                // Nor is an object that is keyed by id, or began in an earlier step.
                let is_wide = (top.holders == ENOUGH_HOLDERS || top.local.opened_at.is_none())
                    && top.holds.is_none()
                    && self.nesting.last.held_grid;
                // The items of a short list may yet turn out to be the rows of one bad grid.
                let may_be_one = top.role == Role::Grids
                    && found <= 3
                    && self.out.is_bad(self.gathering.first_grid);
                (top.found && self.json.paths.lists_records(brackets, brackets.len() - 1)
                    || top.role == Role::Grids)
                    && !may_be_one
                    || has_several
                    || is_wide
            })
    }
}
