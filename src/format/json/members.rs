//! The members of an object: which key holds the grid, or leads to it.

use super::nesting::{MAX_DEPTH, Role};
use super::path;
use super::short_text::ShortText;
use super::walk::Walk;
use crate::batch::VerdictSlot;
use crate::error::Parsed;
use crate::text::{self, PathStep, Scalar, closer_of};

/// What the search for grids does with the value under a key.
#[derive(Clone, Copy, PartialEq)]
enum Route<'a> {
    Grid,
    /// The value is an array, and a path from the top picks the grid out of it by index.
    Item,
    /// The value is on the grid's dotted path, and this is the rest of the path.
    Dotted(&'a str),
    Search,
    Skip,
}

impl<'a> Walk<'a, '_> {
    /// Decides what to do with the value under this key of the innermost object.
    #[inline]
    fn route(&self, key: &[u8]) -> Route<'a> {
        let depth = self.nesting.brackets.len() - 1;
        let object = &self.nesting.brackets[depth];
        if let Some(path) = &self.json.paths.grid {
            return match path.get(depth..).and_then(<[_]>::split_first) {
                Some((step, [])) if step.leads_to_key(key) => Route::Grid,
                Some((step, rest)) if step.leads_to_key(key) => {
                    let has_only_indices =
                        rest.iter().all(|step| matches!(step, PathStep::Index(_)));
                    if has_only_indices { Route::Item } else { Route::Search }
                }
                _ => Route::Skip,
            };
        }
        let name = self.json.choice.grid();
        let names = [&name[object.path_len..], name];
        if names.iter().any(|name| text::same_name(key, name)) {
            Route::Grid
        } else if object.holds.is_some() {
            Route::Skip
        } else {
            names
                .into_iter()
                .find_map(|name| text::after_key(name, key))
                .map_or(Route::Search, Route::Dotted)
        }
    }

    /// Reads an item of an array that is searched for grids.
    pub fn searched_item(&mut self) -> Parsed<()> {
        let depth = self.nesting.brackets.len() - 1;
        let Some(path) = &self.json.paths.grid else {
            return self.other_value(Role::Search, None);
        };
        let index = self.nesting.brackets[depth].items;
        match path.get(depth..).and_then(<[_]>::split_first) {
            Some((step, [])) if step.leads_to_item(index) => self.grids(true),
            Some((step, _)) if step.leads_to_item(index) => self.inner_value(None),
            _ => self.other_value(Role::Skip, None),
        }
    }

    /// Reads a value that may hold grids. It must hold one if a path from the top makes it a
    /// record.
    pub fn inner_value(&mut self, key: Option<&[u8]>) -> Parsed<()> {
        if self.json.paths.grid.is_none() {
            return self.other_value(Role::Search, key);
        }
        if self.lexer.peek()?.and_then(closer_of).is_some() {
            return self.open(Role::Search, self.lexer.opens_object()?);
        }
        let depth = self.nesting.brackets.len();
        if depth == 0 || self.json.paths.record_depth() == Some(depth) {
            return self.skip_bad_grid(self.lexer.at, self.no_grid(self.lexer.at, "a value"));
        }
        self.other_value(Role::Search, key)
    }

    #[inline(always)]
    fn key(&mut self) -> Parsed<Scalar<'a>> {
        let key = self.lexer.expect_scalar("a key")?;
        if !self.lexer.eat(b':')? {
            return Err(self.lexer.unexpected("`:` after the key"));
        }
        Ok(key)
    }

    /// Reads a member of an object whose grids are keyed by row number, as pandas writes a column.
    pub fn row(&mut self) -> Parsed<()> {
        let key = self.key()?;
        if !key.is_row_number() {
            return Err(key.unexpected("a row number"));
        }
        let index = self.out.len();
        self.grids(true)?;
        self.gatherer().on_row(index, key);
        Ok(())
    }

    /// Reads a key, and the start of its value.
    pub fn member(&mut self) -> Parsed<()> {
        let key = self.key()?;
        let name = key.text();
        let depth = self.nesting.brackets.len();
        let looks_for_rivals = self.gatherer().looks_for_rivals();
        if looks_for_rivals {
            self.gatherer().note_rival(&name)?;
        }
        let takes_every_key = self.json.paths.grid_step(depth - 1) == Some(&PathStep::Each);
        let may_matter = takes_every_key || self.json.wanted_keys(self.out.needs).contains(&name);
        let is_searched = match self.nesting.brackets[depth - 1].role {
            Role::Search if may_matter => self.wanted_member(key, &name)?,
            _ => self.other_member(&name)?,
        };
        if (is_searched || looks_for_rivals)
            && let Some([object, opened]) = self.nesting.brackets.get_mut(depth - 1..)
        {
            opened.key = Some(ShortText::from_slice(&name));
            opened.local.follows_grid = object.found;
        }
        Ok(())
    }

    /// Reads the start of a value that no name leads to, and any such members after it. Returns
    /// whether a search for grids goes on inside that value.
    #[inline(always)]
    fn other_member(&mut self, name: &[u8]) -> Parsed<bool> {
        let depth = self.nesting.brackets.len();
        let object = &self.nesting.brackets[depth - 1];
        let may_hold_grid = self.json.paths.grid.is_none() && object.holds.is_none();
        let role = if may_hold_grid { object.role } else { Role::Skip };
        // In a search, a null or a bracket may be a failed entry.
        let max_depth = if role == Role::Search { 0 } else { MAX_DEPTH - depth };
        let keys = self.json.wanted_keys(self.out.needs);
        if !self.gatherer().looks_for_rivals()
            && self.lexer.skip_members(max_depth, |key| keys.contains(key))?
        {
            return self.value_ended(false).map(|()| false);
        }
        self.other_value(role, Some(name)).map(|()| role == Role::Search)
    }

    /// Reads the start of a value whose key a name may match. Returns whether the search goes on
    /// inside that value.
    #[inline(never)]
    fn wanted_member(&mut self, key: Scalar<'a>, name: &[u8]) -> Parsed<bool> {
        let depth = self.nesting.brackets.len();
        let object = &self.nesting.brackets[depth - 1];
        let route = self.route(name);
        let is_step = match route {
            Route::Dotted(_) => true,
            Route::Item | Route::Search => {
                matches!(self.json.paths.grid_step(depth - 1), Some(PathStep::Key(_)))
            }
            Route::Grid | Route::Skip => false,
        };
        if route == Route::Grid && object.holds.is_some()
            || is_step && object.step_len == Some(name.len())
        {
            return Err(path::key_twice(key));
        }
        if is_step {
            self.nesting.brackets[depth - 1].step_len = Some(name.len());
        }
        if route == Route::Grid {
            let at = key.token_start();
            self.nesting.check_not_repeated(name, at, &self.lexer, &self.json.paths)?;
        }
        if matches!(route, Route::Grid | Route::Item) {
            self.nesting.brackets[depth - 1].holds = Some(VerdictSlot::Value);
        }
        self.gatherer().on_key(name, route == Route::Grid)?;
        match route {
            Route::Grid => self.grids(true)?,
            Route::Skip => self.other_value(Role::Skip, Some(name))?,
            Route::Dotted(rest) => self.follow_path(name, rest)?,
            Route::Item | Route::Search => self.inner_value(Some(name))?,
        }
        Ok(!matches!(route, Route::Grid | Route::Skip))
    }

    /// Reads a value in which `rest` of the dotted name leads to the grid. The value is skipped if
    /// a later key of the same object has the whole dotted name, since that wins.
    fn follow_path(&mut self, key: &[u8], rest: &str) -> Parsed<()> {
        let name = self.json.choice.grid();
        let mut after = self.lexer;
        let is_indexed = text::first_index(rest).is_some() && after.peek()? == Some(b'[');
        if !is_indexed && !after.opens_object()? {
            return self.other_value(Role::Search, Some(key));
        }
        after.skip_value()?;
        after.eat(b',')?;
        if path::in_members(name, after)?.is_some_and(|target| target.is_exact) {
            return self.other_value(Role::Skip, Some(key));
        }
        if is_indexed
            && text::first_index(rest).is_some_and(|(_, rest)| rest.is_none())
            && let Some(object) = self.nesting.brackets.last_mut()
        {
            object.holds = Some(VerdictSlot::Value);
        }
        self.enter_path(rest)
    }

    /// Opens the next object or array, in which the grid's dotted name goes on with `rest`.
    fn enter_path(&mut self, rest: &str) -> Parsed<()> {
        let index = text::first_index(rest).map(|(index, _)| index);
        let items_before = match self.lexer.peek()? {
            Some(b'[') if index.is_some() => index,
            _ if self.lexer.opens_object()? => None,
            _ => return self.other_value(Role::Skip, None),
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

    /// Skips an array item, unless its index is the next step of the grid's dotted name.
    pub fn skipped_item(&mut self) -> Parsed<()> {
        let Some(array) = self.nesting.brackets.last_mut() else { return Ok(()) };
        let is_on_path = array.items_before_path == Some(0);
        array.items_before_path = array.items_before_path.and_then(|items| items.checked_sub(1));
        let name = &self.json.choice.grid()[array.path_len..];
        match is_on_path.then(|| text::first_index(name)).flatten() {
            Some((_, Some(rest))) => self.enter_path(rest),
            Some((_, None)) => self.grids(true),
            None => self.other_value(Role::Skip, None),
        }
    }
}
