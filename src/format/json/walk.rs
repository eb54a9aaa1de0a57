//! Walking a document of any size to its grids, a step at a time.

use super::Json;
use super::nesting::{Bracket, Local, MAX_DEPTH, Nesting, Role};
use crate::batch::Records;
use crate::error::{Hint, ParseError, Parsed, quoted};
use crate::source::MAX_RECORD_LEN;
use crate::text::{self, Lexer, Scalar, closer_of, is_closer};

/// A step that has found nothing ends after this many bytes, which keeps memory bounded.
const BUDGET: usize = 64 << 10;

pub(super) struct Walk<'a, 'b> {
    pub json: &'a Json,
    pub lexer: Lexer<'a>,
    pub nesting: &'b mut Nesting,
    pub out: &'b mut Records,
    /// How many grids the batch held before this step.
    pub first_grid: usize,
    /// How many grids of this step still lack their answer.
    pub waiting: usize,
}

impl Walk<'_, '_> {
    /// Walks to the end of the next array item or top-level value that holds a grid.
    pub fn step(&mut self) -> Parsed<()> {
        let (start, grids) = (self.lexer.at, self.out.len());
        loop {
            let walked = self.lexer.at - start;
            let in_object = self.nesting.brackets.last().is_some_and(|bracket| bracket.is_object);
            let done = walked > BUDGET || self.out.len() > grids && !in_object;
            if done && !self.must_hold()
                || walked > MAX_RECORD_LEN && self.waiting > 0
                || !self.token()?
            {
                break;
            }
        }
        self.nesting.brackets.iter_mut().for_each(|bracket| bracket.local = Local::default());
        Ok(())
    }

    /// Takes a token, or as many as belong together. False ends the step.
    #[inline]
    pub fn token(&mut self) -> Parsed<bool> {
        let top = self.nesting.brackets.last().map(|bracket| (bracket.is_object, bracket.role));
        let Some(byte) = self.lexer.view.get(self.lexer.at)? else {
            return match self.nesting.brackets.last() {
                Some(bracket) => {
                    Err(self.lexer.unexpected(&format!("`{}`", char::from(bracket.closer))))
                }
                None => Ok(false),
            };
        };
        if self.lexer.skip_one()? {
            if self.nesting.mid_line && top.is_none() && matches!(byte, b'\n' | b'\r') {
                self.nesting.mid_line = false;
                return Ok(self.waiting > 0);
            }
            return Ok(true);
        }
        match (byte, top) {
            (b',' | b';', None) => self.lexer.at += 1,
            (b',', _) if self.nesting.after_value => {
                self.lexer.at += 1;
                self.nesting.after_value = false;
            }
            _ if is_closer(byte) => self.close(byte)?,
            (_, Some((true, _))) => self.member()?,
            (_, Some((false, role @ (Role::Search | Role::Skip)))) => {
                self.other_value(role, false)?
            }
            _ if self.bare_answer()? => {}
            // No answer can come any more, which the driver reports.
            _ if self.waiting > 0
                && !self.nesting.brackets.iter().any(|bracket| bracket.is_object) =>
            {
                return Ok(false);
            }
            (_, None) => self.top_level_value()?,
            (_, Some(_)) => self.grids(false)?,
        }
        Ok(true)
    }

    fn top_level_value(&mut self) -> Parsed<()> {
        let start = self.lexer.at;
        let Some(name) = self.lexer.declaration()? else { return self.grids(false) };
        // `grids` and `grid2` are as good as `grid`; `other` is another key.
        let digits =
            name.iter().rev().take_while(|&&byte| byte.is_ascii_digit() || byte == b'_').count();
        let stem = &name[..name.len() - digits];
        let singular = stem.strip_suffix(b"s").or(stem.strip_suffix(b"S")).unwrap_or(stem);
        if ![name, stem, singular].iter().any(|name| text::same_name(name, &self.json.field)) {
            let (found, field) = (quoted(name), &self.json.field);
            return Err(ParseError::bad(start, format!("found {found}, expected `{field}`"))
                .hinting(Hint::NAME_OTHER_VARIABLE));
        }
        self.grids(false)
    }

    /// A value that must be a grid or hold some.
    fn grids(&mut self, under_key: bool) -> Parsed<()> {
        let wrapped = self.lexer.array_call()?;
        let byte = self.lexer.peek()?;
        let (opener, start) = (self.lexer, self.lexer.at);
        let mask = if byte.and_then(closer_of).is_none() {
            let scalar = self.lexer.expect_scalar("a grid")?;
            if scalar.raw == b"dtype" && self.lexer.eat(b'=')? {
                self.lexer.expect_scalar("a type")?;
                self.nesting.after_value = true;
                return Ok(());
            }
            if scalar.quote.is_none()
                && (self.nesting.brackets.is_empty()
                    || self.lexer.cells.first(scalar.raw).is_none())
            {
                return Err(scalar.unexpected("a grid"));
            }
            self.lexer.spelled(scalar)?
        } else if byte == Some(b'{') && opener.opens_object()? {
            if under_key {
                return Err(ParseError::bad(start, "found an object, expected a grid")
                    .hinting(Hint::NAME_INNER_KEY));
            }
            return self.open(Role::Search, true);
        } else {
            match self.lexer.grid() {
                Err(ParseError::Bad(_)) if wrapped || opener.opens_list()? => {
                    self.lexer = opener;
                    return self.open(Role::Grids, false);
                }
                grid => grid?,
            }
        };
        self.out.push(mask, start..start);
        self.waiting += usize::from(self.out.needs.answers);
        self.value_ended(true)
    }

    /// A key, and the start of its value.
    fn member(&mut self) -> Parsed<()> {
        let key = self.lexer.expect_scalar("a key")?;
        if !self.lexer.eat(b':')? {
            return Err(self.lexer.unexpected("`:` after the key"));
        }
        let name = key.text();
        let Some(bracket) = self.nesting.brackets.last_mut() else { return Ok(()) };
        if bracket.role == Role::Search && text::same_name(&name, &self.json.field) {
            if bracket.found {
                let also = if bracket.has_key {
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
            bracket.has_key = true;
            return self.grids(true);
        }
        let role = if bracket.has_key { Role::Skip } else { bracket.role };
        if bracket.role == Role::Search && self.out.needs.answers {
            self.note_answer(&name)?;
        }
        self.other_value(role, true)
    }

    /// A value that is no grid.
    fn other_value(&mut self, role: Role, under_key: bool) -> Parsed<()> {
        if let Some(items) = self.lexer.flat_list()? {
            self.out.pass_over(self.lexer.view.bytes, items, 0, None, Lexer::flat_list_alphabet);
            return self.value_ended(false);
        }
        let scalar = self.lexer.scalar()?;
        match (scalar, self.lexer.view.get(self.lexer.at)?) {
            // Python prints calls, such as `date(2024, 4, 27)` and `array([1], dtype=int8)`.
            (Some(Scalar { quote: None, .. }), Some(b'(')) => self.open(role, false),
            (Some(Scalar { quote: None, .. }), Some(b'=')) if !under_key => {
                self.lexer.at += 1;
                Ok(())
            }
            (Some(scalar), _) => {
                let (shortest, escape) =
                    if scalar.quote.is_some() { (0, Some(b'\\')) } else { (1, None) };
                self.out.pass_over(self.lexer.view.bytes, scalar.range(), shortest, escape, || {
                    scalar.alphabet()
                });
                self.value_ended(false)
            }
            (None, byte) if byte.and_then(closer_of).is_some() => {
                self.open(role, self.lexer.opens_object()?)
            }
            (None, _) => Err(self.lexer.unexpected("a value")),
        }
    }

    fn open(&mut self, role: Role, is_object: bool) -> Parsed<()> {
        let at = self.lexer.at;
        let closer = closer_of(self.lexer.view.bytes[at])
            .ok_or_else(|| self.lexer.unexpected("a bracket"))?;
        if self.nesting.brackets.len() == MAX_DEPTH {
            return Err(ParseError::bad(
                at,
                format!("found nesting deeper than {MAX_DEPTH} levels, which is the limit"),
            ));
        }
        let local = Local { opened_at: Some(at), first_grid: self.out.len(), ..Local::default() };
        self.nesting.brackets.push(Bracket {
            closer,
            role,
            is_object,
            has_key: false,
            found: false,
            lacking: false,
            answer: None,
            local,
        });
        (self.nesting.after_value, self.nesting.after_grid) = (false, false);
        self.lexer.at += 1;
        Ok(())
    }

    fn close(&mut self, closer: u8) -> Parsed<()> {
        let bracket = match self.nesting.brackets.pop() {
            Some(bracket) if bracket.closer == closer => bracket,
            Some(bracket) => {
                return Err(self.lexer.unexpected(&format!("`{}`", char::from(bracket.closer))));
            }
            None => return Err(self.lexer.unexpected("a grid")),
        };
        let at = bracket.local.opened_at.unwrap_or(self.lexer.at);
        self.assign_answers(&bracket)?;
        self.lexer.at += 1;
        match self.nesting.brackets.last_mut() {
            _ if bracket.found || bracket.role == Role::Skip => {}
            None if bracket.role == Role::Grids && !self.json.by_line => {}
            _ if bracket.role == Role::Grids => {
                return Err(ParseError::bad(at, "found an empty array, expected a grid"));
            }
            Some(parent) if !bracket.is_object || parent.is_object => {}
            Some(parent) if parent.role == Role::Search && !parent.found => {
                if !std::mem::replace(&mut parent.lacking, true) {
                    parent.local.lacking_at = Some(at);
                }
            }
            _ => return Err(self.no_grid(at, "an object")),
        }
        self.value_ended(bracket.found)
    }

    fn value_ended(&mut self, held_grid: bool) -> Parsed<()> {
        (self.nesting.after_value, self.nesting.after_grid) = (true, held_grid);
        match self.nesting.brackets.last_mut() {
            Some(&mut Bracket { lacking: true, local, .. }) if held_grid => {
                Err(match local.lacking_at {
                    Some(at) => self.no_grid(at, "an object"),
                    None => self.no_grid(self.lexer.at - 1, "earlier objects in this array"),
                })
            }
            Some(parent) => {
                parent.found |= held_grid;
                Ok(())
            }
            None => Ok(()),
        }
    }

    fn no_grid(&self, at: usize, what: &str) -> ParseError {
        let field = &self.json.field;
        ParseError::bad(at, format!("found {what} without a grid, expected the key `{field}`"))
            .hinting(Hint::NAME_OTHER_KEY)
    }
}
