//! What the text between two values of strict JSON means. That text is a *lead*, such as
//! `, "grid": ` or `}\n{"id": `.
//!
//! This is slow code that runs once for each lead. It declines whatever would make the plain parser
//! do more than take one grid, one answer and one group from an object.

use crate::batch::Needs;
use crate::format::json::Json;
use crate::source::View;
use crate::text::{self, Lexer};

/// Deeper records are left to the parser.
pub(super) const MAX_RECORD_DEPTH: usize = 16;

/// What a value is to its record.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Purpose {
    #[default]
    Other,
    Grid,
    Answer,
    Group,
}

/// All that matters of a record up to the end of a value. The default is that between records.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Context {
    open: Vec<Open>,
    /// For each purpose, whether a value has served it.
    has: [bool; 4],
}

/// An open bracket.
#[derive(Clone, PartialEq)]
enum Open {
    /// With the key that it stands under.
    Object(Vec<u8>),
    Array,
    /// That of a grid, or of one of its rows.
    Grid,
}

/// What may come next.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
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
    /// If that starts a grid in brackets: how many there are, and the bytes from the first on.
    pub grid_depth: usize,
    pub grid_opening_len: usize,
    /// If a record starts in it: the bytes from its brace on.
    pub opening_len: usize,
    pub ending: Option<Ending>,
}

/// The offsets in a lead at which parts of a record end.
#[derive(Clone, Copy, Default)]
pub(super) struct Ending {
    last_value: u16,
    object: u16,
    /// With its line end, if it has a line.
    record: u16,
}

impl Ending {
    pub fn offsets(self) -> [u16; 3] {
        [self.last_value, self.object, self.record]
    }
}

/// How a key stands to a name that the user has given, which may be a path.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Unrelated,
    Is,
    /// It has the name or starts the path, but in another object than the outermost.
    Elsewhere,
}

/// The rules for the records of one input.
#[derive(Clone, Copy)]
pub(super) struct Grammar<'a> {
    pub json: &'a Json,
    pub needs: Needs,
    /// The rank of the usual name that the answers have had so far.
    pub answer_rank: Option<usize>,
}

impl Grammar<'_> {
    /// Reads a lead, and leaves `context` as it is after the next value.
    pub fn read(&self, lead: &[u8], context: &mut Context) -> Option<Meaning> {
        let mut meaning = Meaning::default();
        let mut expected = Expected::Separator;
        let mut key = Vec::new();
        let mut value_end = 0;
        let mut at = 0;
        loop {
            if context.open.is_empty() {
                at = self.record_start(lead, at)?;
                meaning.opening_len = lead.len() - at;
                expected = Expected::Value;
            }
            at = self.after_spaces(lead, at);
            let Some(&byte) = lead.get(at) else { break };
            at += 1;
            expected = match (expected, byte, context.open.last()) {
                (Expected::Separator, b',', Some(Open::Object(_))) => Expected::Key,
                (Expected::Separator, b',', Some(Open::Array)) => Expected::Value,
                (Expected::Separator, b'}', _) if context.open.len() == 1 => {
                    let object = at;
                    at = self.record_end(lead, at, std::mem::take(context))?;
                    meaning.ending = Some(Ending {
                        last_value: value_end as u16,
                        object: object as u16,
                        record: at as u16,
                    });
                    expected
                }
                (Expected::Separator | Expected::FirstKey, b'}', Some(Open::Object(_)))
                | (Expected::Separator | Expected::FirstValue, b']', Some(Open::Array))
                | (Expected::Separator, b']', Some(Open::Grid))
                    if context.open.len() > 1 =>
                {
                    context.open.pop();
                    value_end = at;
                    Expected::Separator
                }
                (Expected::FirstKey | Expected::Key, b'"', _) => {
                    let mut lexer =
                        Lexer { view: View::whole(lead), at: at - 1, cells: &self.json.cells };
                    key = lexer.scalar().ok()??.text().into_owned();
                    at = lexer.at + lead[lexer.at..].starts_with(b":").then_some(1)?;
                    meaning.purpose = self.purpose(&key, context)?;
                    Expected::Value
                }
                (Expected::FirstValue | Expected::Value, b'{', _)
                    if meaning.purpose == Purpose::Other =>
                {
                    context.open.push(Open::Object(std::mem::take(&mut key)));
                    Expected::FirstKey
                }
                (Expected::FirstValue | Expected::Value, b'[', _)
                    if meaning.purpose == Purpose::Other =>
                {
                    context.open.push(Open::Array);
                    Expected::FirstValue
                }
                (Expected::Value, b'[', _) if meaning.purpose == Purpose::Grid => {
                    context.open.push(Open::Grid);
                    meaning.grid_depth += 1;
                    meaning.grid_opening_len = meaning.grid_opening_len.max(lead.len() + 1 - at);
                    Expected::Value
                }
                _ => return None,
            };
            if context.open.len() > MAX_RECORD_DEPTH {
                return None;
            }
        }
        matches!(expected, Expected::FirstValue | Expected::Value).then_some(meaning)
    }

    fn after_spaces(&self, lead: &[u8], at: usize) -> usize {
        let spaces: &[u8] = if self.json.by_line { b" \t" } else { b" \t\r\n" };
        at + lead[at..].iter().take_while(|byte| spaces.contains(byte)).count()
    }

    /// Where the brace of the next record is.
    fn record_start(&self, lead: &[u8], mut at: usize) -> Option<usize> {
        if !self.json.by_line {
            at = self.after_spaces(lead, at);
            at = self.after_spaces(lead, at + usize::from(lead.get(at) == Some(&b',')));
        }
        (lead.get(at) == Some(&b'{')).then_some(at)
    }

    /// Where a record ends whose object ends at `at`, if it is whole.
    fn record_end(&self, lead: &[u8], at: usize, record: Context) -> Option<usize> {
        let has = |purpose: Purpose| record.has[purpose as usize];
        // In a document, an object further out may give what is lacking.
        let lacks_field = self.needs.answers && !has(Purpose::Answer)
            || self.needs.groups && !has(Purpose::Group);
        match lead[at..] {
            _ if !has(Purpose::Grid) => None,
            _ if !self.json.by_line => (!lacks_field).then_some(at),
            [b'\n', ..] => Some(at + 1),
            [b'\r', b'\n', ..] => Some(at + 2),
            _ => None,
        }
    }

    /// What the value under this key is for.
    fn purpose(&self, key: &[u8], context: &mut Context) -> Option<Purpose> {
        let choice = &self.json.choice;
        if choice.added.as_deref().is_some_and(|added| text::same_name(key, added)) {
            return None;
        }
        let is_outermost = context.open.len() == 1;
        let grid = match context.relation(choice.grid(), key) {
            // The verdict would go into an inner object.
            Relation::Is | Relation::Elsewhere if self.needs.originals && !is_outermost => {
                return None;
            }
            // The grid's key is searched for at any depth.
            Relation::Elsewhere
                if text::same_name(key, choice.grid()) && !context.open.contains(&Open::Array) =>
            {
                Relation::Is
            }
            relation => relation,
        };
        let answer = match (choice.answer.as_deref(), text::answer_rank(key, None)) {
            _ if !self.needs.answers => Relation::Unrelated,
            (Some(name), _) => context.relation(name, key),
            (None, None) => Relation::Unrelated,
            (None, rank) if is_outermost && rank == self.answer_rank => Relation::Is,
            (None, Some(_)) => return None,
        };
        let group = choice.group.as_deref().filter(|_| self.needs.groups);
        let group = group.map_or(Relation::Unrelated, |name| context.relation(name, key));
        let purpose = match [grid, answer, group] {
            [Relation::Unrelated, Relation::Unrelated, Relation::Unrelated] => {
                return Some(Purpose::Other);
            }
            [Relation::Is, Relation::Unrelated, Relation::Unrelated] => Purpose::Grid,
            [Relation::Unrelated, Relation::Is, Relation::Unrelated] => Purpose::Answer,
            [Relation::Unrelated, Relation::Unrelated, Relation::Is] => Purpose::Group,
            _ => return None,
        };
        let is_second = std::mem::replace(&mut context.has[purpose as usize], true);
        (!is_second).then_some(purpose)
    }
}

impl Context {
    fn relation(&self, name: &str, key: &[u8]) -> Relation {
        let rest = self.open[1..].iter().try_fold(name, |rest, open| match open {
            Open::Object(key) => text::after_key(rest, key),
            Open::Array | Open::Grid => None,
        });
        let starts_path = text::after_key(name, key).is_some();
        match rest {
            Some(rest) if text::same_name(key, rest) => Relation::Is,
            _ if self.open.len() > 1 && (starts_path || text::same_name(key, name)) => {
                Relation::Elsewhere
            }
            _ => Relation::Unrelated,
        }
    }
}
