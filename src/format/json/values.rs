//! The grammar of values: those that must be grids, and the others, which may hold some.

use super::entry::Entry;
use super::nesting::{MAX_DEPTH, Role};
use super::walk::Walk;
use crate::batch::VerdictSlot;
use crate::error::{Hint, ParseError, Parsed};
use crate::text::{self, Lexer, closer_of};

impl Walk<'_, '_> {
    /// Reads a value that must be a grid or hold grids.
    pub fn grids(&mut self, under_key: bool) -> Parsed<()> {
        self.lexer.peek()?;
        let at = self.lexer.at;
        let (mask, start) = match self.grid_or_list(under_key) {
            Ok(None) => return Ok(()),
            Ok(Some(grid)) => grid,
            Err(error) => return self.skip_bad_grid(at, error),
        };
        self.out.push(mask, start..start);
        self.record_ended(start)
    }

    /// Reads a grid and returns its mask and offset, or else opens a bracket that holds several
    /// grids.
    fn grid_or_list(&mut self, under_key: bool) -> Parsed<Option<(u16, usize)>> {
        let is_wrapped = self.lexer.array_call()?;
        let (byte, at) = (self.lexer.peek()?, self.lexer.at);
        if byte.and_then(closer_of).is_none() {
            return Ok(self.scalar_grid()?.map(|mask| (mask, at)));
        }
        let opener = self.lexer;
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
        if !self.json.choice.masks && !opener.plainly_opens_list()? {
            match self.lexer.grid() {
                Ok(mask) => return Ok(Some((mask, opener.at))),
                Err(ParseError::Bad(_)) if is_wrapped || opener.opens_list()? => {
                    self.lexer = opener
                }
                Err(error) => return Err(error),
            }
        }
        self.open_list(VerdictSlot::Item).map(|()| None)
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

    /// Skips the value at `start` as a bad record. Fails with `error` if the value is malformed,
    /// or may contain a valid grid that would be lost.
    #[cold]
    pub fn skip_bad_grid(&mut self, start: usize, error: ParseError) -> Parsed<()> {
        let ParseError::Bad(error) = error else { return Err(error) };
        let mut lexer = Lexer { at: start, ..self.lexer };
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
        self.record_ended(start)
    }

    fn record_ended(&mut self, start: usize) -> Parsed<()> {
        self.gatherer().on_record(start);
        self.value_ended(true)
    }

    /// Reads a value that is not a grid, or opens its bracket with this role. `key` is the value's
    /// key, if it is a member.
    #[inline(always)]
    pub fn other_value(&mut self, role: Role, key: Option<&[u8]>) -> Parsed<()> {
        if self.lexer.peek()?.and_then(closer_of).is_some() {
            return self.other_bracket(role, key);
        }
        let at = self.lexer.at;
        let Some(scalar) = self.lexer.other_scalar()? else { return self.missing_value(key) };
        match (scalar.quote, self.lexer.view.get(self.lexer.at)?) {
            // Python prints calls, such as `date(2024, 4, 27)` and `array([1], dtype=int8)`.
            (None, Some(b'(')) => return self.open(role, false),
            (None, Some(b'=')) if key.is_none() => {
                self.lexer.at += 1;
                return Ok(());
            }
            _ => {}
        }
        let entry = if scalar.is_null() { Entry::Null } else { Entry::Other };
        if role == Role::Search
            && let Some(error) = self.failed_entry(entry, key, Some(at))
        {
            return self.skip_bad_grid(at, error);
        }
        self.value_ended(false)
    }

    /// Accepts a hole in an array, as in `[1,,2]`, unless a record would stand there.
    #[cold]
    fn missing_value(&mut self, key: Option<&[u8]>) -> Parsed<()> {
        let is_hole = key.is_none() && self.lexer.peek()? == Some(b',');
        let at = Some(self.lexer.at);
        if !is_hole || self.nesting.is_failed(Entry::Null, None, at, &self.json.paths) {
            return Err(self.lexer.unexpected("a value"));
        }
        self.value_ended(false)
    }

    fn other_bracket(&mut self, role: Role, key: Option<&[u8]>) -> Parsed<()> {
        // After a record, the next value is probably one too.
        let follows_record = self.nesting.brackets.last().is_some_and(|list| list.holders > 0);
        let is_walked =
            role == Role::Search && follows_record || self.gatherer().looks_for_rivals();
        if !is_walked && self.pass_over(role, key)? {
            return self.value_ended(false);
        }
        self.open(role, self.lexer.opens_object()?)
    }

    /// Passes over the bracket here at once, if nothing in it matters and it is no failed entry.
    /// Returns whether it did.
    fn pass_over(&mut self, role: Role, key: Option<&[u8]>) -> Parsed<bool> {
        let name = self.json.choice.grid();
        let leads_to_grid = |key: &[u8]| {
            role == Role::Search
                && (text::same_name(key, name) || text::after_key(name, key).is_some())
        };
        let (value, mut after) = (self.lexer, self.lexer);
        if !after.skip_plain(MAX_DEPTH - self.nesting.brackets.len(), leads_to_grid)? {
            return Ok(false);
        }
        let entry = match value.view.bytes[value.at] {
            _ if role != Role::Search => None,
            b'{' => Some(Entry::Object),
            _ => (!value.opens_nothing()?).then_some(Entry::Other),
        };
        let (at, paths) = (Some(value.at), &self.json.paths);
        if entry.is_some_and(|entry| self.nesting.is_failed(entry, key, at, paths)) {
            return Ok(false);
        }
        self.lexer = after;
        Ok(true)
    }
}
