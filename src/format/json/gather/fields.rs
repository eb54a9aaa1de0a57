//! Finds a JSON record's groups and its original text, from the objects around its grid.

use std::borrow::Cow;
use std::ops::Range;

use super::Gatherer;
use crate::batch::{NULL_GROUP, Original, Records, VerdictSlot};
use crate::column::Choice;
use crate::error::{ParseError, Parsed, quoted};
use crate::format::json::gathered::GroupValue;
use crate::format::json::nesting::{Bracket, Role};
use crate::format::json::path::Member;
use crate::format::json::short_text::ShortText;
use crate::source::View;
use crate::text::{Lexer, Scalar, closer_of};

const TO_GROUP: &str = "distance from a grid to its group";

impl<'a> Gatherer<'a, '_> {
    /// The member whose `key` has just been read.
    pub(super) fn member<'m>(&'m self, key: &'m [u8]) -> Member<'a, 'm> {
        Member { nesting: self.nesting, key, value: *self.lexer }
    }

    /// Called after the record with this `index`, which is keyed by its row number.
    pub fn on_row(&mut self, index: usize, key: Scalar<'a>) {
        self.step.rows.push(key);
        if self.needs_text_of(Some(VerdictSlot::Row))
            && let Some(original) = self.out.originals.get_mut(index)
        {
            *original = Original::new(key.range(), 0, VerdictSlot::Row);
        }
    }

    /// Remembers the next value if `key` is the `nth` grouping field, or leads to it.
    pub fn note_group(&mut self, key: &[u8], nth: usize) -> Parsed<()> {
        let name = &self.json.choice.groups[nth];
        let path = self.json.paths.groups[nth].as_ref();
        let Some(mut target) = self.member(key).value_named(name, path)? else { return Ok(()) };
        let Some(object) = self.nesting.brackets.last_mut() else { return Ok(()) };
        object.gathered.pending_is_gained |=
            nth < self.json.awaited_groups && target.value.at == self.lexer.at;
        target.value.peek()?;
        let start = target.value.at;
        if object.gathered.is_too_long && nth < self.json.awaited_groups {
            return Err(ParseError::too_long(start, TO_GROUP));
        }
        let has_exact = object.gathered.group(nth).map(|known| known.is_exact);
        if has_exact == Some(target.is_exact) {
            return Err(ParseError::bad(
                start,
                format!("found {} twice in an object, expected it once", quoted(key)),
            ));
        }
        target.value.skip_value()?;
        if has_exact != Some(true) {
            let text = ShortText::from_slice(&self.lexer.view.bytes[start..target.value.at]);
            object.gathered.groups.resize(object.gathered.groups.len().max(nth + 1), None);
            object.gathered.groups[nth] =
                Some(GroupValue { text, is_exact: target.is_exact, at: Some(start) });
        }
        Ok(())
    }

    /// Gives the grids in a closing object their value of the `nth` grouping field.
    pub fn assign_group(&mut self, object: &Bracket, nth: usize) -> Parsed<()> {
        let Some(value) = object.gathered.group(nth) else { return Ok(()) };
        let first_grid = object.gathered.places.first_grid;
        if !self.is_record(object) {
            self.hand_down(nth, value, first_grid);
        }
        self.give_group(nth, value, object.holds, first_grid)
    }

    /// Gives the waiting grids the groups that an open object has had so far, so that they need not
    /// wait for its end. A nearer object that may yet have the field keeps them waiting.
    pub fn inherit_groups(&mut self) -> Parsed<()> {
        for nth in 0..self.step.ungrouped.len() {
            let may_have_it = |object: &&Bracket| {
                let is_searched = self.json.paths.groups[nth].is_none() && object.is_object;
                object.gathered.group(nth).is_some()
                    || is_searched && object.role == Role::Search && !object.gathered.is_too_long
            };
            let Some(owner) = self.nesting.brackets.iter().rfind(may_have_it) else { continue };
            let Some(value) = owner.gathered.group(nth).cloned() else { continue };
            let is_for_each = matches!(owner.holds, Some(VerdictSlot::Item | VerdictSlot::Row))
                && closer_of(value.text[0]).is_some();
            if !is_for_each {
                let first_grid = owner.gathered.places.first_grid;
                self.hand_down(nth, &value, first_grid);
                self.give_group(nth, &value, None, first_grid)?;
            } else if owner.gathered.is_too_long {
                return Err(ParseError::too_long(self.lexer.at, TO_GROUP));
            }
        }
        Ok(())
    }

    /// Notes that the grids from `first_grid` on take a group from outside their records, so that
    /// they can be written with it.
    fn hand_down(&mut self, nth: usize, value: &GroupValue, first_grid: usize) {
        let waiting = &self.step.ungrouped[nth];
        let inside = &waiting[waiting.partition_point(|&index| index < first_grid)..];
        if self.out.needs.originals && self.out.needs.copies_lines && !inside.is_empty() {
            self.out.inherited_field(nth).set(inside.iter().copied(), &value.text);
        }
    }

    /// Gives a value to the grids from `first_grid` on that lack the `nth` grouping field. If their
    /// object `holds` a list of grids, a list has an item for each.
    fn give_group(
        &mut self,
        nth: usize,
        GroupValue { text: value, at, .. }: &GroupValue,
        holds: Option<VerdictSlot>,
        first_grid: usize,
    ) -> Parsed<()> {
        let outside = self.step.ungrouped[nth].partition_point(|&index| index < first_grid);
        if outside == self.step.ungrouped[nth].len() {
            return Ok(());
        }
        if let Some(sources) = &mut self.step.sources {
            for index in &self.step.ungrouped[nth][outside..] {
                sources.of(index - self.step.first_grid).groups.push((nth, *at));
            }
        }
        let mut lexer = Lexer { view: View::whole(value), at: 0, cells: &self.json.cells };
        let mut waiting = std::mem::take(&mut self.step.ungrouped[nth]);
        let inside = waiting[outside..].iter().copied();
        match lexer.scalar()? {
            Some(scalar) if lexer.at == value.len() => {
                self.out.group_field(nth).set(inside, &group_name(scalar));
            }
            None if matches!(holds, Some(VerdictSlot::Item | VerdictSlot::Row)) => {
                let each = |out: &mut Records, index, item| {
                    out.group_field(nth).set([index], &group_name(item));
                    Ok(())
                };
                let at = self.lexer.at;
                self.for_each_item(lexer, &waiting[outside..], "group", each)
                    .map_err(|error| error.edit(|error| error.at = at))?;
            }
            _ => self.out.group_field(nth).set(inside, value),
        }
        waiting.truncate(outside);
        self.step.ungrouped[nth] = waiting;
        Ok(())
    }

    /// Whether a closing object is a record, or a part of one. A record is the outermost object
    /// that holds one grid and no array of grids.
    pub fn is_record(&self, object: &Bracket) -> bool {
        object.local.opened_at.is_some()
            && self.out.len() == object.gathered.places.first_grid + 1
            && !object.gathered.via_array
            && matches!(object.holds, None | Some(VerdictSlot::Value))
    }

    /// Sets the original text of the records in a closing object. A verdict is inserted in the
    /// object that has the grid's key.
    pub fn assign_originals(&mut self, object: &Bracket) -> Parsed<()> {
        let slot = object.holds;
        let inside = object.gathered.places.first_grid.max(self.step.first_grid)..self.out.len();
        let text = object.local.opened_at.map(|start| start..self.lexer.at + 1);
        let is_record = self.is_record(object);
        if is_record && let Some(text) = text.clone() {
            self.out.show_last_as(text);
        }
        if !self.out.needs.originals || slot.is_some() && !self.needs_text_of(slot) {
            return Ok(());
        }
        let originals = &mut self.out.originals[inside];
        match (slot, text) {
            (Some(_), None) => {
                return Err(ParseError::bad(
                    self.lexer.at,
                    "found more than 8 MiB of a record before its grid, which is the limit",
                ));
            }
            (Some(_), Some(text)) if object.gathered.has_added_key => {
                let name = self.json.choice.added.as_deref().unwrap_or_default();
                return Err(Choice::name_taken(text.start, name.as_bytes()));
            }
            (Some(VerdictSlot::Value), Some(text))
                if originals.len() > 1 && self.json.choice.added.is_some() =>
            {
                let message = "found several grids in one object, expected one for the key of its \
                               verdict; give the path to their list";
                return Err(
                    ParseError::bad(text.start, message).edit(|error| error.is_fatal = true)
                );
            }
            (Some(slot), Some(text)) => {
                for original in originals {
                    let text: Range<usize> =
                        if slot == VerdictSlot::Row { original.text() } else { text.clone() };
                    *original = Original::new(text, object.gathered.places.value_end, slot);
                }
            }
            (None, Some(text)) if is_record && originals[0].slot == VerdictSlot::Value => {
                originals[0] = Original::new(text, originals[0].insert(), VerdictSlot::Value);
            }
            (None, _) => {}
        }
        Ok(())
    }
}

pub(in crate::format::json) fn group_name(value: Scalar<'_>) -> Cow<'_, [u8]> {
    if value.is_null() { NULL_GROUP.into() } else { value.text() }
}
