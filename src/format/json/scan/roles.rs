//! Asking the parser which values of a skeleton are the grid, the answer and the groups.

use std::ops::Range;

use super::keys::FIRST_VALUE;
use super::row::{MAX_GROUPS, Row, Slot};
use super::skeleton::{CLOSE, Skeleton, UNCHECKED};
use crate::batch::{Needs, Records, VerdictSlot};
use crate::format::json::Json;
use crate::format::json::nesting::Nesting;
use crate::format::json::walk::{Sources, Walk};
use crate::source::View;
use crate::text::{Line, closer_of};

/// Which symbols of a skeleton stand for the parts of its record.
#[derive(Clone, Copy)]
pub(super) struct Roles {
    grid: u8,
    answer: Option<u8>,
    groups: [Option<u8>; MAX_GROUPS],
    /// The closing brace of the object that takes the verdict.
    insert: Option<u8>,
}

impl Roles {
    /// Fills in the values of the record that has this skeleton.
    #[inline(always)]
    pub fn fill(&self, skeleton: &Skeleton, row: &mut Row) {
        let offsets = |symbol: Option<u8>| {
            symbol.map_or([0, 0], |index| skeleton.offsets[usize::from(index)])
        };
        row[Slot::GRID] = offsets(Some(self.grid));
        row[Slot::ANSWER] = offsets(self.answer);
        row[Slot::INSERT] = offsets(self.insert);
        for (nth, &group) in self.groups.iter().enumerate() {
            row[Slot::group(nth)] = offsets(group);
        }
    }
}

/// A record that has been skimmed, by offsets in `text`.
pub(super) struct Example<'a> {
    pub text: &'a [u8],
    /// Where the parser would start: at the record's line, or at the end of the record before.
    pub from: usize,
    pub value: Range<usize>,
    pub skeleton: &'a Skeleton,
}

impl Example<'_> {
    /// The roles, if the parser reads the example as one sound record, whose values all have a
    /// symbol, and is then in the same state as before.
    pub fn roles(&self, json: &Json, nesting: &Nesting, needs: Needs) -> Option<Roles> {
        // A skeleton does not show whether there are other fields to drop.
        if needs.finds_dropped && !needs.originals && self.text[self.value.start] == b'{' {
            return None;
        }
        let mut out = Records::new(needs);
        let sources = self.parse(json, nesting, &mut out)?;
        // Nor does it show whether the other items of an array lack their grids.
        if sources.is_listed && json.paths.grid.is_none() {
            return None;
        }
        let mut roles = Roles {
            grid: self.value_at(sources.grid)?,
            answer: None,
            groups: [None; MAX_GROUPS],
            insert: None,
        };
        if let Some(at) = sources.answer {
            roles.answer = Some(self.scalar_at(at)?);
        } else if needs.answers && !json.by_line {
            return None;
        }
        for (nth, at) in sources.groups {
            roles.groups[nth] = Some(self.scalar_at(at?)?);
        }
        if let Some(original) = out.originals.first() {
            let is_whole = original.slot == VerdictSlot::Value && original.text() == self.value;
            roles.insert =
                Some(self.find(|symbol| symbol == CLOSE, original.insert()).filter(|_| is_whole)?);
        }
        Some(roles)
    }

    fn parse(&self, json: &Json, before: &Nesting, out: &mut Records) -> Option<Sources> {
        let view = View { bytes: self.text, origin: 0, last: false };
        let mut nesting = before.clone();
        let mut walk = Walk::new(json, view, self.from, &mut nesting, out);
        if json.by_line {
            walk.line(Line::at(view, self.from).ok()?).ok()?;
            walk.report();
        } else {
            walk.step().ok().filter(|()| walk.lexer.at == self.value.end)?;
        }
        let sources = walk.sources;
        let is_sound = out.len() == 1 && !out.is_bad(0) && out.first_unanswered(0).is_none();
        (is_sound && out.findings.is_empty() && nesting == *before).then_some(sources)
    }

    /// Whether brackets that are not the grid were passed over unchecked.
    pub fn has_unchecked_value(&self, roles: Roles) -> bool {
        let mut symbols = (0..).zip(&self.skeleton.symbols[..self.skeleton.len]);
        symbols.any(|(index, &symbol)| symbol == UNCHECKED && index != usize::from(roles.grid) + 1)
    }

    fn find(&self, is_kind: impl Fn(u8) -> bool, at: usize) -> Option<u8> {
        let Skeleton { symbols, offsets, len } = self.skeleton;
        let is_it =
            |&index: &usize| is_kind(symbols[index]) && usize::from(offsets[index][0]) == at;
        (0..*len).find(is_it).map(|index| index as u8)
    }

    fn value_at(&self, at: usize) -> Option<u8> {
        self.find(|symbol| symbol >= FIRST_VALUE, at)
    }

    /// What the parser makes of an answer or a group in brackets depends on more than the skeleton.
    fn scalar_at(&self, at: usize) -> Option<u8> {
        self.value_at(at).filter(|_| closer_of(self.text[at]).is_none())
    }
}
