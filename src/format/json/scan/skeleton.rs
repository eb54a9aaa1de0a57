//! Checking the syntax of a record, and reducing it to its skeleton.
//!
//! The skeleton has a symbol for each wanted key, and for the brackets around those.
//!
//! ```text
//! record     {"id": 7, "usage": {"in": 3}, "task": {"grid": "BWBBWWBWB"}, "answer": true}
//! skeleton   {                                     {  grid              .   answer      .
//! ```

use super::keys::{FIRST_GRID, ITEM, Symbol, UNWANTED, WantedKeys};
use super::leads::Leads;
use super::pattern::{Pattern, Variable, VariableKind};
use super::row::{Offsets, Row};
use super::tokens::{Alphabet, after_string};
use crate::simd::Search;
use crate::stream::Backoff;
use crate::text::closer_of;

/// Deeper records are left to the parser.
pub(super) const MAX_RECORD_DEPTH: usize = 32;
pub(super) const MAX_SYMBOLS: usize = 256;

/// A closing bracket of any kind. An opening one is its own symbol, unless it is the value of the
/// symbol before it: it is then known by its closing byte.
pub(super) const CLOSE: Symbol = b'.';
/// Brackets under the grid's key, whose inside has not been checked.
pub(super) const UNCHECKED: Symbol = b'?';

/// Making a pattern costs as much as skimming some ten examples, so few are made while none serves.
pub(super) type PatternBackoff = Backoff<1024>;

pub(super) struct Skeleton {
    pub symbols: [Symbol; MAX_SYMBOLS],
    /// For a key or an item, its value. For a closing bracket, the end of the last value inside.
    pub offsets: [Offsets; MAX_SYMBOLS],
    pub len: usize,
}

impl Skeleton {
    /// Adds a symbol that starts at `at`, and returns its index.
    #[inline(always)]
    fn push(&mut self, symbol: Symbol, at: u16) -> Option<usize> {
        let index = self.len;
        *self.symbols.get_mut(index)? = symbol;
        self.offsets[index] = [at; 2];
        self.len += 1;
        Some(index)
    }

    /// Adds a key and its value unless it is [`UNWANTED`], without a branch on that.
    #[inline(always)]
    fn push_if_wanted(&mut self, key: Symbol, value: Offsets) -> Option<()> {
        *self.symbols.get_mut(self.len)? = key;
        self.offsets[self.len] = value;
        self.len += usize::from(key != UNWANTED);
        Some(())
    }
}

pub(super) struct Skimmer {
    pub alphabet: Alphabet,
    pub keys: WantedKeys,
    pub skeleton: Skeleton,
    /// The length of the text that is being scanned, from which offsets are counted.
    pub text_len: usize,
    /// The grid's path starts at the top, so nothing matters under a key that is not wanted.
    follows_one_path: bool,
    /// Brackets under the grid's key are taken to hold a grid.
    pub trusts_grids: bool,
    /// A pattern is to be made, so the values that are passed go into `variables`.
    pub lists_variables: bool,
    pub variables: Vec<Variable>,
    leads: Leads,
    /// That of an object in an array, in which no key is wanted.
    item_pattern: Pattern,
    new_item_pattern: PatternBackoff,
}

/// Where a value stands in its record.
#[derive(Clone, Copy)]
struct Depth {
    brackets: u8,
    /// No key inside can matter.
    is_ignored: bool,
}

impl Skimmer {
    pub fn new(alphabet: Alphabet, keys: WantedKeys, follows_one_path: bool) -> Self {
        let skeleton =
            Skeleton { symbols: [0; MAX_SYMBOLS], offsets: [[0; 2]; MAX_SYMBOLS], len: 0 };
        Self {
            alphabet,
            keys,
            skeleton,
            text_len: 0,
            follows_one_path,
            trusts_grids: true,
            lists_variables: false,
            variables: Vec::new(),
            leads: Leads::new(),
            item_pattern: Pattern::default(),
            new_item_pattern: Backoff::default(),
        }
    }

    #[inline(always)]
    pub fn offset(&self, rest: &[u8]) -> u16 {
        (self.text_len - rest.len()) as u16
    }

    /// Makes the skeleton of the value that `text` starts with, which has the symbol `key`. Returns
    /// the text after it, unless the value is neither strict JSON nor Python's form of that.
    #[inline(always)]
    pub fn record<'a>(
        &mut self,
        search: impl Search,
        text: &'a [u8],
        key: Symbol,
    ) -> Option<&'a [u8]> {
        self.skeleton.len = 0;
        self.wanted_value(search, text, key, Depth { brackets: 0, is_ignored: false })
    }

    /// Fills in the values of the record that `text` starts with, if it matches the pattern, and
    /// returns the text after it.
    #[inline(always)]
    pub fn matching_record<'a>(
        &mut self,
        search: impl Search,
        pattern: &Pattern,
        text: &'a [u8],
        row: &mut Row,
    ) -> Option<&'a [u8]> {
        pattern.after_match(
            search,
            text,
            #[inline(always)]
            |value, kind, slot| {
                let rest = match kind {
                    Some(VariableKind::Unwanted(brackets)) => {
                        return self.after_unwanted(search, value, brackets);
                    }
                    Some(VariableKind::Scalar) => self.alphabet.after_scalar(search, value)?,
                    Some(VariableKind::Grid(closer))
                        if closer_of(*value.first()?) != Some(closer) =>
                    {
                        return None;
                    }
                    Some(VariableKind::Grid(closer)) => {
                        self.alphabet.after_grid(search, value, closer)?
                    }
                    None => value,
                };
                row[slot] = [self.offset(value), self.offset(rest)];
                Some(rest)
            },
        )
    }

    /// Passes over an object in an array.
    #[inline(always)]
    fn item<'a>(&mut self, search: impl Search, text: &'a [u8], depth: Depth) -> Option<&'a [u8]> {
        let matched = self.item_pattern.after_match(
            search,
            text,
            #[inline(always)]
            |value, kind, _| match kind {
                Some(_) if value.first() == Some(&b'[') => {
                    self.alphabet.after_flat_list(search, value)
                }
                Some(_) => self.alphabet.after_scalar(search, value),
                None => Some(value),
            },
        );
        if matched.is_some() {
            return matched;
        }
        self.new_item_pattern.pass(1);
        let index = self.skeleton.push(b'{', 0)?;
        let makes_pattern = self.new_item_pattern.is_over();
        self.variables.clear();
        self.lists_variables = makes_pattern;
        let rest =
            self.brackets(search, text, Depth { is_ignored: self.follows_one_path, ..depth }, 0);
        self.lists_variables = false;
        let rest = rest?;
        let has_wanted_key = self.skeleton.len > index + 2;
        if !has_wanted_key {
            self.skeleton.len = index;
        }
        if makes_pattern {
            let example = Some(&text[..text.len() - rest.len()]).filter(|_| !has_wanted_key);
            self.learn_item(example, self.offset(text));
        }
        Some(rest)
    }

    #[cold]
    #[inline(never)]
    fn learn_item(&mut self, example: Option<&[u8]>, base: u16) {
        if let Some(pattern) = example
            .and_then(|example| Pattern::new(example, base, &self.variables, &Row::default()))
        {
            self.item_pattern = pattern;
        }
        self.new_item_pattern.wait_longer(4);
    }

    /// Passes over a value in which no key is wanted, and that has so many brackets around it.
    #[inline(always)]
    fn after_unwanted<'a>(
        &mut self,
        search: impl Search,
        text: &'a [u8],
        brackets: u8,
    ) -> Option<&'a [u8]> {
        if let Some(rest) = self.alphabet.after_scalar(search, text) {
            return Some(rest);
        }
        self.skeleton.len = 0;
        let rest = self.unwanted_brackets(search, text, Depth { brackets, is_ignored: false })?;
        (self.skeleton.len == 0).then_some(rest)
    }

    #[inline(always)]
    fn value<'a>(
        &mut self,
        search: impl Search,
        text: &'a [u8],
        key: Symbol,
        depth: Depth,
    ) -> Option<&'a [u8]> {
        if key != UNWANTED {
            return self.wanted_value(search, text, key, depth);
        }
        let Some(rest) = self.alphabet.after_scalar(search, text) else {
            return self.unwanted_brackets(search, text, depth);
        };
        self.list_variable(text, rest, VariableKind::Unwanted(depth.brackets));
        Some(rest)
    }

    #[inline(always)]
    fn wanted_value<'a>(
        &mut self,
        search: impl Search,
        text: &'a [u8],
        key: Symbol,
        depth: Depth,
    ) -> Option<&'a [u8]> {
        let index = self.skeleton.push(key, self.offset(text))?;
        let rest;
        match closer_of(*text.first()?) {
            None => {
                rest = self.alphabet.after_scalar(search, text)?;
                self.list_variable(text, rest, VariableKind::Scalar);
            }
            Some(closer) if key >= FIRST_GRID && closer != b'}' && self.trusts_grids => {
                rest = self.alphabet.after_grid(search, text, closer)?;
                self.skeleton.push(UNCHECKED, 0)?;
                self.list_variable(text, rest, VariableKind::Grid(closer));
            }
            Some(closer) => {
                self.skeleton.push(closer, 0)?;
                rest = self.brackets(search, text, depth, self.keys.counted_items)?;
            }
        }
        self.skeleton.offsets[index][1] = self.offset(rest);
        Some(rest)
    }

    /// Brackets under a key that is not wanted stay in the skeleton only if one inside them is.
    #[inline(always)]
    fn unwanted_brackets<'a>(
        &mut self,
        search: impl Search,
        text: &'a [u8],
        depth: Depth,
    ) -> Option<&'a [u8]> {
        let listed = self.variables.len();
        let rest = match self.alphabet.after_flat_list(search, text) {
            Some(rest) => rest,
            None => {
                let index = self.skeleton.push(*text.first()?, 0)?;
                let rest = self.brackets(
                    search,
                    text,
                    Depth { is_ignored: self.follows_one_path, ..depth },
                    0,
                )?;
                if self.skeleton.len > index + 2 {
                    return Some(rest);
                }
                self.skeleton.len = index;
                // An object tends to keep its keys, where an array has any number of items.
                if text[0] == b'{' && !self.follows_one_path {
                    return Some(rest);
                }
                rest
            }
        };
        self.variables.truncate(listed);
        self.list_variable(text, rest, VariableKind::Unwanted(depth.brackets));
        Some(rest)
    }

    /// Passes over an object or an array, of which the first `counted` items get a symbol.
    #[inline(never)]
    fn brackets<'a>(
        &mut self,
        search: impl Search,
        text: &'a [u8],
        outside: Depth,
        counted: usize,
    ) -> Option<&'a [u8]> {
        search.vectorized(
            #[inline(always)]
            move || {
                let closer = closer_of(*text.first()?)
                    .filter(|_| usize::from(outside.brackets) < MAX_RECORD_DEPTH)?;
                let depth = Depth { brackets: outside.brackets + 1, ..outside };
                let end = match closer {
                    b'}' => self.members(search, text, depth)?,
                    _ => self.items(search, &text[1..], closer, depth, counted)?,
                };
                self.skeleton.push(CLOSE, self.offset(end))?;
                self.alphabet.after_blanks(search, end)?.strip_prefix(&[closer])
            },
        )
    }

    /// Passes over an opening brace, and up to the end of the last value after it.
    #[inline(always)]
    fn members<'a>(
        &mut self,
        search: impl Search,
        mut text: &'a [u8],
        depth: Depth,
    ) -> Option<&'a [u8]> {
        let mut is_first = true;
        while text.first() != Some(&b'}') {
            let (key, after_colon) = match self.leads.after(search, text, is_first) {
                Some(known) => known,
                None if is_first && self.alphabet.after_blanks(search, &text[1..])?[0] == b'}' => {
                    return Some(&text[1..]);
                }
                None => {
                    let mark = if is_first { b'{' } else { b',' };
                    let Some(key) = self.alphabet.after_mark(search, text, mark) else { break };
                    self.new_lead(search, text, key)?
                }
            };
            let key = if depth.is_ignored { UNWANTED } else { key };
            let value = self.alphabet.after_blanks(search, after_colon)?;
            text = match self.alphabet.after_short_scalar(search, value) {
                Some(rest) if !self.lists_variables => {
                    self.skeleton.push_if_wanted(key, [self.offset(value), self.offset(rest)])?;
                    rest
                }
                _ => self.value(search, value, key, depth)?,
            };
            is_first = false;
        }
        Some(text)
    }

    /// Checks and remembers the lead that `text` starts with, whose key is at `key`. Returns its
    /// symbol, and the text after its colon.
    #[inline(always)]
    fn new_lead<'a>(
        &mut self,
        search: impl Search,
        text: &'a [u8],
        key: &'a [u8],
    ) -> Option<(Symbol, &'a [u8])> {
        let (symbol, rest) = self.key(search, key)?;
        self.leads.add(search, text, text.len() - rest.len(), symbol);
        Some((symbol, rest))
    }

    /// Passes over the inside of an array, up to the end of its last item.
    #[inline(always)]
    fn items<'a>(
        &mut self,
        search: impl Search,
        mut end: &'a [u8],
        closer: u8,
        depth: Depth,
        mut counted: usize,
    ) -> Option<&'a [u8]> {
        let mut next =
            self.alphabet.after_blanks(search, end).filter(|next| next.first() != Some(&closer));
        while let Some(value) = next {
            let key = if counted > 0 { ITEM } else { UNWANTED };
            counted = counted.saturating_sub(1);
            end = if key == UNWANTED && value.first() == Some(&b'{') && !self.lists_variables {
                self.item(search, value, depth)?
            } else {
                self.value(search, value, key, depth)?
            };
            next = self.alphabet.after_mark(search, end, b',');
        }
        Some(end)
    }

    /// The symbol of the key that `text` starts with, and the text after its colon.
    #[inline(always)]
    pub fn key<'a>(&mut self, search: impl Search, text: &'a [u8]) -> Option<(Symbol, &'a [u8])> {
        let rest = after_string(search, text)?;
        let symbol = self.keys.symbol(text, text.len() - rest.len())?;
        Some((symbol, self.alphabet.after_blanks(search, rest)?.strip_prefix(b":")?))
    }

    #[inline(always)]
    fn list_variable(&mut self, text: &[u8], rest: &[u8], kind: VariableKind) {
        if self.lists_variables {
            self.push_variable([self.offset(text), self.offset(rest)], kind);
        }
    }

    #[cold]
    #[inline(never)]
    fn push_variable(&mut self, offsets: Offsets, kind: VariableKind) {
        self.variables.push(Variable { offsets, kind });
    }
}
