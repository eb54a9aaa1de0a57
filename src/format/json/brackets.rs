//! What happens when a bracket opens or closes, and when a value ends.

use super::entry::Entry;
use super::failed::Belated;
use super::nesting::{Bracket, LastValue, Local, MAX_COUNTED, MAX_DEPTH, Role};
use super::walk::Walk;
use crate::batch::VerdictSlot;
use crate::error::{Hint, ParseError, Parsed, quoted};
use crate::text::{Lexer, PathStep, closer_of};

impl Walk<'_, '_> {
    pub fn open(&mut self, role: Role, is_object: bool) -> Parsed<()> {
        let at = self.lexer.at;
        let closer = closer_of(self.lexer.view.bytes[at])
            .ok_or_else(|| self.lexer.unexpected("a bracket"))?;
        if self.nesting.brackets.len() == MAX_DEPTH {
            return Err(ParseError::bad(
                at,
                format!("found nesting deeper than {MAX_DEPTH} levels, which is the limit"),
            ));
        }
        self.lexer.at += 1;
        let local = Local { opened_at: Some(at), ..Local::default() };
        let gathered = self.gatherer().on_open();
        self.nesting.brackets.push(Bracket {
            closer,
            role,
            is_object,
            local,
            gathered,
            ..Bracket::default()
        });
        self.nesting.last = LastValue::default();
        Ok(())
    }

    /// Opens an array of grids, or an object whose grids are keyed by row number.
    pub fn open_list(&mut self, slot: VerdictSlot) -> Parsed<()> {
        if let Some(Bracket { holds: Some(holds), .. }) = self.nesting.brackets.last_mut() {
            *holds = slot;
        }
        self.open(Role::Grids, slot == VerdictSlot::Row)
    }

    /// Merges the bad items of an array under the grid's key, such as `[[], [], []]`, into one bad
    /// grid. Its verdict is then a plain null like that of any bad grid, and not a list of nulls.
    fn merge_bad_items(&mut self, list: &Bracket) {
        let first = list.gathered.places.first_grid;
        let Some(Bracket { holds: Some(holds), .. }) = self.nesting.brackets.last_mut() else {
            return;
        };
        let is_all_bad = (first..self.out.len()).all(|index| self.out.is_bad(index));
        let is_one = |start: usize| match self.out.len() - first {
            1 => true,
            2 | 3 => self.json.cells.count_in(&self.lexer.view.bytes[start..self.lexer.at]) < 9,
            _ => false,
        };
        if is_all_bad && list.local.opened_at.is_some_and(is_one) {
            *holds = VerdictSlot::Value;
            self.gatherer().forget_records_from(first + 1);
        }
    }

    pub fn close(&mut self, closer: u8) -> Parsed<()> {
        let mut bracket = match self.nesting.brackets.pop() {
            Some(bracket) if bracket.closer == closer => bracket,
            Some(bracket) => return Err(self.lexer.unexpected(&bracket.expected_closer())),
            None => return Err(self.lexer.unexpected("a grid")),
        };
        let is_object = bracket.is_object && bracket.role == Role::Search;
        if !bracket.found
            && let Some(error) = self.lacks_grid(&bracket)
        {
            self.skip_empty(&bracket, error)?;
            bracket.found = true;
            bracket.holds = is_object.then_some(VerdictSlot::Value);
        }
        if bracket.role == Role::Grids && !bracket.is_object {
            self.merge_bad_items(&bracket);
        }
        self.gatherer().on_close(&bracket, is_object)?;
        if bracket.found
            && let Some(belated) = self.nesting.count_holder(is_object)
        {
            self.go_back_to(belated)?;
        }
        self.lexer.at += 1;
        self.value_ended(bracket.found)?;
        let is_list = bracket.role == Role::Grids && !bracket.is_object;
        self.nesting.last.listed = if is_list { bracket.count } else { 0 };
        Ok(())
    }

    /// Returns the error for a bracket that closes without a grid, if it should have had one.
    fn lacks_grid(&mut self, bracket: &Bracket) -> Option<ParseError> {
        let at = bracket.local.opened_at.unwrap_or(self.lexer.at);
        let (paths, depth) = (&self.json.paths, self.nesting.brackets.len());
        let is_list = |depth| paths.grid_step(depth) == Some(&PathStep::Each);
        let has_empty_list = match bracket.role {
            Role::Skip | Role::Answers => return None,
            Role::Grids => paths.ends_with_each,
            Role::Search => bracket.has_empty_list || is_list(depth),
        };
        if has_empty_list {
            if let Some(parent) = self.nesting.brackets.last_mut().filter(|_| !is_list(depth - 1)) {
                parent.has_empty_list = true;
            }
            return None;
        }
        match (bracket.role, self.nesting.brackets.last().map(|parent| parent.role)) {
            (Role::Grids, None) if !self.json.by_line => None,
            (Role::Grids, _) => Some(ParseError::bad(at, "found an empty array, expected a grid")),
            _ if paths.record_depth() == Some(depth) => Some(self.no_grid(at, "an item")),
            (_, Some(Role::Search)) => {
                let entry = match bracket.is_object {
                    true => Entry::Object,
                    false if self.nesting.last == LastValue::default() => return None,
                    false => Entry::Other,
                };
                self.failed_entry(entry, bracket.key.as_deref(), bracket.local.opened_at)
            }
            _ => Some(self.no_grid(at, "an object")),
        }
    }

    /// Skips a bracket without a grid as a bad record, or fails if that is not allowed.
    #[cold]
    fn skip_empty(&mut self, bracket: &Bracket, error: ParseError) -> Parsed<()> {
        // A lone object without a grid is not skipped. It is more likely a whole document with
        // another key.
        let is_among_records = self.json.by_line
            || self.nesting.seen.record
            || Lexer { at: self.lexer.at + 1, ..self.lexer }.peek()?.is_some();
        let may_skip =
            self.may_skip() || self.json.skip_invalid && bracket.is_object && is_among_records;
        match (error, bracket.local.opened_at) {
            (ParseError::Bad(error), Some(start)) if may_skip => {
                self.out.push_bad(start..start, *error);
                self.out.show_last_as(start..self.lexer.at + 1);
                self.gatherer().on_record(start);
                Ok(())
            }
            (error, _) => Err(error),
        }
    }

    #[inline(always)]
    pub fn value_ended(&mut self, held_grid: bool) -> Parsed<()> {
        self.nesting.last = LastValue { allows_comma: true, held_grid, listed: 0 };
        self.gatherer().on_value(held_grid)?;
        // A rival is reported by its path, so any item's index may be needed.
        let counted = if self.gatherer().looks_for_rivals() && !held_grid {
            usize::MAX
        } else {
            self.json.paths.counted_items
        };
        if let Some(array) = self.nesting.brackets.last_mut().filter(|open| !open.is_object) {
            array.items = counted.min(array.items + 1);
        }
        let Some(parent) = self.nesting.brackets.last_mut().filter(|_| held_grid) else {
            return Ok(());
        };
        parent.found = true;
        if parent.role == Role::Grids {
            parent.count = (parent.count + 1).min(MAX_COUNTED);
        }
        Ok(())
    }

    /// Returns the error for a value of the innermost bracket, if it is a failed entry.
    #[inline]
    pub fn failed_entry(
        &mut self,
        entry: Entry,
        key: Option<&[u8]>,
        at: Option<usize>,
    ) -> Option<ParseError> {
        let is_failed = self.nesting.is_failed(entry, key, at, &self.json.paths);
        is_failed.then(|| self.failure_at(at.unwrap_or(self.lexer.at)))
    }

    /// Fails for an earlier value, or has the step read again so that it can be skipped.
    #[cold]
    fn go_back_to(&mut self, failed: Belated) -> Parsed<()> {
        match (failed, self.json.skip_invalid) {
            (Belated::InThisStep { at, holders }, true) => {
                self.nesting.hindsight.insert(at, holders);
                Ok(())
            }
            (Belated::InThisStep { at, .. }, false) => Err(self.failure_at(at)),
            (Belated::InEarlierStep, true) => {
                let message = "found entries without a grid more than 4 MiB before the first \
                               records, which is the limit; give the path to the grid";
                Err(ParseError::bad(self.lexer.at, message).hinting(Hint::AS_PATH))
            }
            (Belated::InEarlierStep, false) => {
                Err(self.no_grid(self.lexer.at, "earlier entries").hinting(Hint::SKIP_FAILED))
            }
        }
    }

    #[cold]
    fn failure_at(&self, at: usize) -> ParseError {
        let what = if self.lexer.view.bytes[at] == b'{' { "an object" } else { "a value" };
        self.no_grid(at, what).hinting((!self.json.skip_invalid).then_some(Hint::SKIP_FAILED))
    }

    pub fn no_grid(&self, at: usize, what: &str) -> ParseError {
        let field = quoted(self.json.choice.grid().as_bytes());
        ParseError::bad(at, format!("found {what} without a grid, expected the key {field}"))
            .hinting(Hint::NAME_OTHER_KEY)
            .edit(|error| error.has_no_grid = !self.nesting.seen.record && !self.json.by_line)
    }
}
