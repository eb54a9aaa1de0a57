//! What the text between two values of JSON means. That text is a *lead*, such as `, "grid": ` or
//! `}\n{"id": `.
//!
//! This is slow code that runs once for each lead. It declines whatever would make the plain parser
//! do more than take one grid, one answer and one group from a record.

use super::context::{Context, List, Open, Purpose, Stage, WantedNames};
use crate::format::json::Json;
use crate::source::View;
use crate::text::{self, Lexer, closer_of};

/// Deeper records are left to the parser.
pub(super) const MAX_RECORD_DEPTH: usize = 16;

/// What the records may be, where they stand.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Surroundings {
    /// Each has a key before it.
    pub has_keys: bool,
    pub takes_objects: bool,
    pub takes_bare_grids: bool,
    /// A bare grid would stand in no bracket.
    pub is_outside: bool,
    /// An object further out may give a record what it lacks.
    pub may_inherit: bool,
}

/// What may come next.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
    /// All that stands between two records.
    Gap,
    Colon,
    Record,
    /// The first of a bracket, which may also close.
    FirstKey,
    FirstValue,
    Key,
    Value,
    /// A comma or a closing bracket.
    Separator,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Meaning {
    /// That of the value after it.
    pub purpose: Purpose,
    /// If a grid's brackets open in it: how many, and the bytes from the first on.
    pub grid_depth: usize,
    pub grid_opening_len: usize,
    /// If they close in it: the bytes up to the last.
    pub grid_closing_len: usize,
    /// If a record's object opens in it: the bytes from its brace on.
    pub opening_len: usize,
    /// If the object with the grid's key closes in it: the offset at which its last value ends.
    pub insert: Option<u16>,
    pub ending: Option<Ending>,
    pub has_empty_lines: bool,
}

/// The offsets in a lead at which a record ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Ending {
    pub value: u16,
    /// With its line end, if it has a line.
    pub record: u16,
}

/// The rules for the records of one input.
#[derive(Clone, Copy)]
pub(super) struct Grammar<'a> {
    pub json: &'a Json,
    pub wanted: WantedNames<'a>,
    pub setting: Surroundings,
}

impl Grammar<'_> {
    /// Reads a lead, and leaves `context` as it is after the next value.
    pub fn read(&self, lead: &[u8], context: &mut Context) -> Option<Meaning> {
        let mut reading = LeadReader {
            grammar: self,
            lead,
            at: 0,
            value_end: 0,
            key: Vec::new(),
            meaning: Meaning::default(),
        };
        let mut expected = match context.stage {
            Stage::Before => Expected::Gap,
            Stage::AfterKey => Expected::Colon,
            Stage::Inside => Expected::Separator,
        };
        loop {
            if expected == Expected::Separator && context.open.is_empty() {
                reading.end_record(&std::mem::take(context))?;
                expected = Expected::Gap;
            }
            if expected == Expected::Gap {
                reading.pass_gap();
                if self.setting.has_keys {
                    context.stage = Stage::AfterKey;
                    return (reading.at == lead.len())
                        .then_some(Meaning { purpose: Purpose::Key, ..reading.meaning });
                }
                expected = Expected::Record;
            }
            if expected == Expected::Record {
                expected = reading.start_record(context)?;
            }
            reading.pass_spaces();
            if reading.at == lead.len() {
                let is_before_value = matches!(expected, Expected::FirstValue | Expected::Value);
                return (is_before_value && !context.counts_items()).then_some(reading.meaning);
            }
            expected = reading
                .token(expected, context)
                .filter(|_| context.open.len() <= MAX_RECORD_DEPTH)?;
        }
    }
}

/// A lead that is being read.
struct LeadReader<'a> {
    grammar: &'a Grammar<'a>,
    lead: &'a [u8],
    at: usize,
    /// Where the last value ended.
    value_end: usize,
    key: Vec<u8>,
    meaning: Meaning,
}

impl LeadReader<'_> {
    fn pass(&mut self, bytes: &[u8]) {
        self.at += self.lead[self.at..].iter().take_while(|byte| bytes.contains(byte)).count();
    }

    fn pass_spaces(&mut self) {
        self.pass(self.grammar.json.spaces());
    }

    /// Passes over the comma between two items, or over empty lines between two lines.
    fn pass_gap(&mut self) {
        if self.grammar.json.by_line {
            let start = self.at;
            self.pass(b" \t\r\n");
            let last_break = memchr::memrchr2(b'\n', b'\r', &self.lead[start..self.at]);
            self.meaning.has_empty_lines = last_break.is_some();
            self.at = start + last_break.map_or(0, |end| end + 1);
            return;
        }
        self.pass_spaces();
        self.at += usize::from(self.lead.get(self.at) == Some(&b','));
        self.pass_spaces();
    }

    fn start_record(&mut self, context: &mut Context) -> Option<Expected> {
        let Grammar { json, setting, .. } = self.grammar;
        if !json.by_line {
            self.pass_spaces();
        }
        context.stage = Stage::Inside;
        if self.lead.get(self.at) == Some(&b'{') {
            self.meaning.opening_len = self.lead.len() - self.at;
            return setting.takes_objects.then_some(Expected::Value);
        }
        self.meaning.purpose = context.serve(Purpose::Grid)?;
        setting.takes_bare_grids.then_some(Expected::Value)
    }

    /// Takes what is left of a record whose value has ended, if it is whole.
    fn end_record(&mut self, record: &Context) -> Option<()> {
        let Grammar { json, wanted, setting } = self.grammar;
        let value = self.at as u16;
        if json.by_line {
            self.pass(b" \t,;");
            self.lead.get(self.at).filter(|byte| b"\r\n".contains(byte))?;
            self.at = text::after_line_end(View::whole(self.lead), self.at).ok()?;
        }
        self.meaning.ending = Some(Ending { value, record: self.at as u16 });
        // In a document, a bare answer may also follow.
        let waits_for_answer =
            wanted.needs.answers && !record.has(Purpose::Answer) && !json.by_line;
        let waits_for_group =
            setting.may_inherit && wanted.groups().any(|(purpose, _)| !record.has(purpose));
        (record.has(Purpose::Grid) && !waits_for_answer && !waits_for_group).then_some(())
    }

    /// Takes a key or one byte of punctuation.
    fn token(&mut self, expected: Expected, context: &mut Context) -> Option<Expected> {
        use Expected::{Colon, FirstKey, FirstValue, Key, Record, Separator, Value};
        let byte = self.lead[self.at];
        self.at += 1;
        let is_other = self.meaning.purpose == Purpose::Other;
        // A list's token takes the comma after it along.
        let is_item = expected == Separator && matches!(context.open.last(), Some(Open::List(_)));
        let may_open = is_other && (is_item || matches!(expected, FirstValue | Value));
        Some(match (expected, byte, context.open.last()) {
            (Colon, b':', _) => Record,
            (Separator, b',', Some(Open::Object(_))) => Key,
            (Separator, b',', Some(Open::List(_))) => Value,
            (Separator | FirstKey, b'}', Some(Open::Object(object))) if object.is_as_assumed() => {
                if object.has_key_of_grid() {
                    self.meaning.insert = Some(self.value_end as u16);
                }
                self.close(context)
            }
            (Separator | FirstValue, _, Some(&Open::List(List { closer, .. })))
                if byte == closer =>
            {
                self.close(context)
            }
            (FirstKey | Key, b'"' | b'\'', _) => {
                let cells = &self.grammar.json.cells;
                let mut lexer = Lexer { view: View::whole(self.lead), at: self.at - 1, cells };
                self.key = lexer.scalar().ok()??.text().into_owned();
                self.at = lexer.at + self.lead[lexer.at..].starts_with(b":").then_some(1)?;
                self.meaning.purpose = context.read_key(&self.key, &self.grammar.wanted)?;
                Value
            }
            (_, b'{', _) if may_open => {
                context.open_object(std::mem::take(&mut self.key));
                FirstKey
            }
            (_, b'[' | b'(', _) if may_open => {
                let key = std::mem::take(&mut self.key);
                context.open_list(key, closer_of(byte)?, &self.grammar.wanted)?;
                FirstValue
            }
            (Value, b'[' | b'(', _) if self.meaning.purpose == Purpose::Grid => {
                context.open.push(Open::Grid(closer_of(byte)?));
                self.meaning.grid_depth += 1;
                self.meaning.grid_opening_len =
                    self.meaning.grid_opening_len.max(self.lead.len() + 1 - self.at);
                Value
            }
            (Separator, _, Some(&Open::Grid(closer))) if byte == closer => {
                self.meaning.grid_closing_len = self.at;
                self.close(context)
            }
            _ => return None,
        })
    }

    fn close(&mut self, context: &mut Context) -> Expected {
        context.open.pop();
        self.value_end = self.at;
        Expected::Separator
    }
}
