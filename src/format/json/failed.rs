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
use super::nesting::{Bracket, Nesting, Role};
use super::top_paths::TopPaths;
use crate::text::PathStep;

/// An earlier value that has turned out to be a failed entry.
pub(super) enum Belated {
    /// It is at this offset, and its bracket now has so many holders.
    InThisStep {
        at: usize,
        holders: u8,
    },
    InEarlierStep,
}

impl Nesting {
    /// Whether a value of the innermost bracket is known to be a failed entry. It starts at `at`,
    /// and has this `key` if it is a member.
    #[inline]
    pub fn is_failed(
        &mut self,
        entry: Entry,
        key: Option<&[u8]>,
        at: Option<usize>,
        paths: &TopPaths,
    ) -> bool {
        let depth = self.brackets.len().wrapping_sub(1);
        let Some(list) = self.brackets.last_mut().filter(|list| list.role == Role::Search) else {
            return false;
        };
        let needed = match (entry, list.closer) {
            (Entry::Other, _) if list.is_object => return false,
            _ if key.is_some_and(describes_document) => return false,
            (Entry::Object, _) | (Entry::Null, b']') if !list.is_object => 1,
            _ => ENOUGH_HOLDERS,
        };
        if let Some(&holders) = at.and_then(|at| self.hindsight.get(&at)) {
            list.foreseen_holders = holders.max(list.foreseen_holders);
        }
        if let Some(step) = paths.grid_step(depth) {
            return *step == PathStep::Each;
        }
        let is_failed = list.holders.max(list.foreseen_holders) >= needed;
        if !is_failed && list.doubted.is_none_or(|earlier| needed < earlier) {
            list.doubted = Some(needed);
            list.local.doubted_at = at;
        }
        is_failed
    }

    /// Counts a value of the innermost bracket that has held a record. Returns the doubted value,
    /// if that settles it.
    #[inline]
    pub fn count_holder(&mut self, is_object: bool) -> Option<Belated> {
        let counts =
            |list: &&mut Bracket| list.role == Role::Search && (is_object || !list.is_object);
        let list = self.brackets.last_mut().filter(counts)?;
        list.holders = ENOUGH_HOLDERS.min(list.holders + 1);
        list.doubted.filter(|&needed| list.holders >= needed)?;
        let in_this_step = |at| Belated::InThisStep { at, holders: list.holders };
        Some(list.local.doubted_at.map_or(Belated::InEarlierStep, in_this_step))
    }

    /// Whether reading on may show that a value of this step is a failed entry.
    pub fn is_in_doubt(&self) -> bool {
        let brackets = &self.brackets;
        brackets.iter().enumerate().any(|(depth, list)| {
            let may_be_holder =
                |inner: &Bracket| !list.is_object || inner.is_object && inner.role == Role::Search;
            list.local.doubted_at.is_some()
                && list.doubted.is_some_and(|needed| list.holders < needed)
                && (list.holders > 0 || brackets.get(depth + 1).is_some_and(may_be_holder))
        })
    }
}
