//! The members of an object: which key holds the grid, or leads to it.

use super::nesting::Role;
use super::path;
use super::walk::Walk;
use crate::batch::{Original, VerdictSlot};
use crate::error::{ParseError, Parsed, quoted};
use crate::text::{self, Scalar};

impl<'a> Walk<'a, '_> {
    fn key(&mut self) -> Parsed<Scalar<'a>> {
        let key = self.lexer.expect_scalar("a key")?;
        if !self.lexer.eat(b':')? {
            return Err(self.lexer.unexpected("`:` after the key"));
        }
        Ok(key)
    }

    /// A member of an object that has a grid for each row number, as pandas writes a column.
    pub fn row(&mut self) -> Parsed<()> {
        let key = self.key()?;
        if !key.is_row_number() {
            return Err(key.unexpected("a row number"));
        }
        let index = self.out.len();
        self.grids(true)?;
        self.rows.push(key);
        if self.needs_text_of(Some(VerdictSlot::Row))
            && let Some(original) = self.out.originals.get_mut(index)
        {
            *original = Original::new(key.range(), 0, VerdictSlot::Row);
        }
        Ok(())
    }

    /// A key, and the start of its value.
    pub fn member(&mut self) -> Parsed<()> {
        let key = self.key()?;
        let name = key.text();
        let choice = &self.json.choice;
        let Some(object) = self.nesting.brackets.last_mut() else { return Ok(()) };
        if object.role == Role::Skip {
            return self.other_value(Role::Skip, true);
        }
        let paths = [choice.grid(), &choice.grid()[object.path_len..]];
        let is_grid = text::same_name(&name, paths[0])
            || object.path_len > 0 && text::same_name(&name, paths[1]);
        let has_key = object.holds.is_some();
        if is_grid && object.found {
            let also = if has_key {
                "twice in an object"
            } else {
                "both here and deeper inside an earlier key"
            };
            let message = format!(
                "found {} {also}, expected it once: which holds the grid is ambiguous",
                quoted(&name)
            );
            return Err(ParseError::bad(key.token_start(), message));
        }
        object.holds = object.holds.or(is_grid.then_some(VerdictSlot::Value));
        self.on_key(&name, is_grid)?;
        if is_grid {
            return self.grids(true);
        }
        if has_key {
            return self.other_value(Role::Skip, true);
        }
        let depth = self.nesting.brackets.len();
        match paths.into_iter().rev().find_map(|path| text::after_key(path, &name)) {
            Some(rest) => self.follow_path(rest)?,
            None => self.other_value(Role::Search, true)?,
        }
        if let Some([object, opened]) = self.nesting.brackets.get_mut(depth - 1..) {
            opened.key = Some(name.into());
            opened.local.follows_grid = object.found;
        }
        Ok(())
    }

    /// A value in which `rest` of the dotted name leads to the grid, unless a later key of the
    /// object around it has that very name.
    fn follow_path(&mut self, rest: &str) -> Parsed<()> {
        let name = self.json.choice.grid();
        let mut after = self.lexer;
        let is_indexed = text::first_index(rest).is_some() && after.peek()? == Some(b'[');
        if !is_indexed && !after.opens_object()? {
            return self.other_value(Role::Search, true);
        }
        after.skip_value()?;
        after.eat(b',')?;
        if path::in_members(name, after)?.is_some_and(|target| target.is_exact) {
            return self.other_value(Role::Skip, true);
        }
        if is_indexed
            && text::first_index(rest).is_some_and(|(_, rest)| rest.is_none())
            && let Some(object) = self.nesting.brackets.last_mut()
        {
            object.holds = Some(VerdictSlot::Value);
        }
        self.enter_path(rest)
    }

    /// Opens the object or the array ahead, in which `rest` of the grid's dotted name goes on.
    fn enter_path(&mut self, rest: &str) -> Parsed<()> {
        let index = text::first_index(rest).map(|(index, _)| index);
        let items_before = match self.lexer.peek()? {
            Some(b'[') if index.is_some() => index,
            _ if self.lexer.opens_object()? => None,
            _ => return self.other_value(Role::Skip, false),
        };
        self.open(
            if items_before.is_some() { Role::Skip } else { Role::Search },
            items_before.is_none(),
        )?;
        if let Some(bracket) = self.nesting.brackets.last_mut() {
            bracket.path_len = self.json.choice.grid().len() - rest.len();
            bracket.items_before_path = items_before;
        }
        Ok(())
    }

    /// An item of an array that is passed over, unless the grid's dotted name has its index.
    pub fn skipped_item(&mut self) -> Parsed<()> {
        let Some(array) = self.nesting.brackets.last_mut() else { return Ok(()) };
        let is_on_path = array.items_before_path == Some(0);
        array.items_before_path = array.items_before_path.and_then(|items| items.checked_sub(1));
        let name = &self.json.choice.grid()[array.path_len..];
        match text::first_index(name).filter(|_| is_on_path) {
            Some((_, Some(rest))) => self.enter_path(rest),
            Some((_, None)) => self.grids(true),
            None => self.other_value(Role::Skip, false),
        }
    }
}
