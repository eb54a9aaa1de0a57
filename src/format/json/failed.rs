//! Failed entries: values that stand where a record would, and hold no grid.
//!
//! Each is a bad record. But most values without a grid are just other fields, so a value counts
//! only if enough of its siblings, the *holders*, have records:
//!
//! ```text
//! [{"grid": …}, null, {"error": …}]                  one holder is enough for a null or an object
//! [{"grid": …}, "timeout", {"grid": …}]              two for the rest, since ["id", {…}] is a pair
//! {"a": {"grid": …}, "b": null, "c": {"grid": …}}    two in an object, which is then keyed by id
//! ```
//!
//! A value that comes before those holders is only *doubted*. If they do follow, it is an error.
//! Where bad records are skipped it has to take its place among the others, so the step is read
//! again, with [hindsight](super::nesting::Nesting::hindsight).

use super::entry::{ENOUGH_HOLDERS, Entry, describes_document};
use super::nesting::{Bracket, Role};
use super::walk::Walk;
use crate::error::{Hint, ParseError, Parsed};
use crate::text::PathStep;

impl Walk<'_, '_> {
    /// Returns the error for a value of the innermost bracket, if it is a failed entry. It starts
    /// at `at`, and has this `key` if it is a member.
    pub fn failed_entry(
        &mut self,
        entry: Entry,
        key: Option<&[u8]>,
        at: Option<usize>,
    ) -> Option<ParseError> {
        let step = self.json.paths.grid_step(self.nesting.brackets.len().checked_sub(1)?);
        let list = self.nesting.brackets.last_mut().filter(|list| list.role == Role::Search)?;
        let needed = match (entry, list.closer) {
            _ if key.is_some_and(describes_document) => return None,
            (Entry::Other, _) if list.is_object => return None,
            (Entry::Object, _) | (Entry::Null, b']') if !list.is_object => 1,
            _ => ENOUGH_HOLDERS,
        };
        if let Some(&holders) = at.and_then(|at| self.nesting.hindsight.get(&at)) {
            list.foreseen_holders = holders.max(list.foreseen_holders);
        }
        let is_failed = match step {
            Some(step) => *step == PathStep::Each,
            None => list.holders.max(list.foreseen_holders) >= needed,
        };
        if step.is_none() && !is_failed && list.doubted.is_none_or(|earlier| needed < earlier) {
            list.doubted = Some(needed);
            list.local.doubted_at = at;
        }
        is_failed.then(|| self.failure_at(at.unwrap_or(self.lexer.at)))
    }

    /// Counts a value of the innermost bracket that has held a record, and settles the doubt about
    /// earlier values if it can.
    pub fn count_holder(&mut self, is_object: bool) -> Parsed<()> {
        let counts =
            |list: &&mut Bracket| list.role == Role::Search && (is_object || !list.is_object);
        let Some(list) = self.nesting.brackets.last_mut().filter(counts) else { return Ok(()) };
        list.holders = ENOUGH_HOLDERS.min(list.holders + 1);
        if list.doubted.is_none_or(|needed| list.holders < needed) {
            return Ok(());
        }
        match (list.local.doubted_at, self.json.skip_invalid) {
            (Some(at), true) => {
                self.nesting.hindsight.insert(at, list.holders);
                Ok(())
            }
            (Some(at), false) => Err(self.failure_at(at)),
            (None, true) => {
                let message = "found entries without a grid more than 4 MiB before the first \
                               records, which is the limit; give the path to the grid";
                Err(ParseError::bad(self.lexer.at, message).hinting(Hint::AS_PATH))
            }
            (None, false) => {
                Err(self.no_grid(self.lexer.at, "earlier entries").hinting(Hint::SKIP_FAILED))
            }
        }
    }

    /// Whether reading on may show that a value of this step is a failed entry.
    pub fn is_in_doubt(&self) -> bool {
        let brackets = &self.nesting.brackets;
        brackets.iter().enumerate().any(|(depth, list)| {
            let may_be_holder =
                |inner: &Bracket| !list.is_object || inner.is_object && inner.role == Role::Search;
            list.local.doubted_at.is_some()
                && list.doubted.is_some_and(|needed| list.holders < needed)
                && (list.holders > 0 || brackets.get(depth + 1).is_some_and(may_be_holder))
        })
    }

    fn failure_at(&self, at: usize) -> ParseError {
        let what = if self.lexer.view.bytes[at] == b'{' { "an object" } else { "a value" };
        self.no_grid(at, what).hinting((!self.json.skip_invalid).then_some(Hint::SKIP_FAILED))
    }
}
