//! The fast path for JSON records: on lines, in an array, or each under a key.
//!
//! The scan knows the syntax of JSON, and nothing of paths, rivals or repeated keys. It reduces each
//! record to a [skeleton] of the keys that could matter and the brackets around them. The
//! first time that it meets a skeleton, it has the parser read that very record, and notes
//! [which values the parser took](roles). Later records with that skeleton reuse the note.
//!
//! ```text
//! record                                            skeleton          the parser took
//! {"id": 1, "grid": "BWBBWWBWB", "answer": true}    {grid answer.     values 1 and 2
//! {"grid": "BWBWBWBWB", "x": [2], "answer": false}  {grid answer.     known: 1 and 2
//! {"answer": true, "t": {"grid": "BBBBBBBBB"}}      {answer {grid..   values 2 and 1
//! ```
//!
//! This is right because the parser's choice depends on nothing else: it passes over every other
//! member, and checks only its syntax. A file has few skeletons, whatever its other fields are and in
//! whatever order they come. Where records also have the same keys in the same order, a
//! [pattern] finds their values without making the skeleton at all.
//!
//! The chosen values are then read by the template or the memo, as a table's are. Anything unusual
//! ends the scan before its record, which the parser then takes.

mod keys;
mod leads;
mod pattern;
mod roles;
mod row;
mod skeleton;
mod tokens;
mod values;

use keys::{Symbol, UNDER_ID, UNDER_NO_KEY, UNDER_ROW_NUMBER, UNWANTED, WantedKeys};
use pattern::Pattern;
use roles::{Example, Roles};
use row::{MAX_GROUPS, Row, Slot};
use skeleton::{MAX_RECORD_DEPTH, PatternBackoff, Skimmer};
use tokens::Alphabet;
use values::JsonValues;

use super::Json;
use super::nesting::{LastValue, MAX_DEPTH, Nesting};
use crate::batch::{Needs, Records};
use crate::simd::{MAX_WINDOW_LEN, Search, Searching, Simd};
use crate::source::View;
use crate::stream::scan::{Fields, Memo, RowReader, Rows};
use crate::stream::{Backoff, Taken};
use crate::text;

/// How many records are skimmed before their values are read. After a value that is left to the
/// parser, the rest were skimmed in vain, so the number starts again from the least.
const MIN_RECORDS_AT_ONCE: usize = 8;
const MAX_RECORDS_AT_ONCE: usize = 512;

/// After so many records in a row that do not match it, a pattern is given up.
const MAX_PATTERN_MISSES: usize = 8;

/// What a thread keeps from one call to the next, once there has been one.
#[derive(Default)]
pub(super) struct JsonScan(Option<Box<Learned>>);

struct Learned {
    skimmer: Skimmer,
    /// The parser's state before and after each record whose skeleton is known.
    nesting: Nesting,
    roles: Memo<Roles>,
    /// With the symbol of its example, which tells what that stood under.
    pattern: (Pattern, Symbol),
    /// It counts the records that do not match the pattern.
    new_pattern: PatternBackoff,
    /// The records since the last that matched the pattern, or since it was made.
    misses: usize,
    rows: Vec<Row>,
    records_at_once: usize,
    reader: RowReader,
}

impl JsonScan {
    /// Takes some records from `bytes[start]` on, where one has just ended.
    pub fn take(
        &mut self,
        json: &Json,
        simd: Simd,
        bytes: &[u8],
        start: usize,
        nesting: &Nesting,
        out: &mut Records,
    ) -> Taken {
        let is_between_records = nesting.last == LastValue::GRID
            && !nesting.mid_line
            && (nesting.brackets.is_empty() || !json.by_line);
        // An item that matches its pattern adds its own depth to that of the record.
        if !is_between_records
            || json.choice.groups.len() > MAX_GROUPS
            || nesting.brackets.len() + 2 * MAX_RECORD_DEPTH >= MAX_DEPTH
        {
            return Taken::NOTHING;
        }
        let learned = self.0.get_or_insert_with(|| Box::new(Learned::new(json, out.needs)));
        if learned.nesting != *nesting {
            learned.nesting.clone_from(nesting);
            learned.roles.clear();
            learned.pattern = Default::default();
        }
        let text = &bytes[start..bytes.len().min(start + MAX_WINDOW_LEN)];
        learned.skimmer.text_len = text.len();
        let skimmed = simd.search(Skimming { learned, json, needs: out.needs, text });

        let marks = learned.rows[..skimmed.records].as_flattened().as_flattened();
        let rows = Rows { text, start, marks, stride: size_of::<Row>() / size_of::<u16>() };
        let groups: [_; MAX_GROUPS] = std::array::from_fn(|nth| Some(Slot::group(nth).field()));
        let fields = Fields {
            grid: Slot::GRID.field(),
            answer: Slot::ANSWER.field(),
            groups: &groups[..json.choice.groups.len()],
            span: Slot::SPAN.field(),
            original: Slot::ORIGINAL.field(),
            insert: Slot::INSERT.field().start,
        };
        let values =
            JsonValues { json, is_in_brackets: json.by_line || !nesting.brackets.is_empty() };
        let taken = learned.reader.read(simd, &rows, skimmed.records, &fields, &values, out);

        let has_answer = |row: &Row| row[Slot::ANSWER] != [0, 0];
        out.report.has_answer_key |=
            out.needs.answers && learned.rows[..taken].iter().any(has_answer);
        let has_taken_all = taken == skimmed.records;
        learned.records_at_once = match has_taken_all {
            true => MAX_RECORDS_AT_ONCE.min(2 * learned.records_at_once),
            false => MIN_RECORDS_AT_ONCE,
        };
        Taken {
            len: rows
                .end_of(if json.by_line { fields.span } else { fields.original }, taken)
                .unwrap_or(0),
            lines: (json.by_line && !skimmed.has_empty_lines).then_some(taken),
            goes_on: has_taken_all && taken > 0,
        }
    }
}

impl Learned {
    fn new(json: &Json, needs: Needs) -> Self {
        Self {
            skimmer: Skimmer::new(
                Alphabet::new(json.by_line),
                WantedKeys::new(json, needs),
                json.paths.grid.is_some(),
            ),
            nesting: Nesting::default(),
            roles: Memo::default(),
            pattern: Default::default(),
            new_pattern: Backoff::default(),
            misses: 0,
            rows: vec![Row::default(); MAX_RECORDS_AT_ONCE],
            records_at_once: MIN_RECORDS_AT_ONCE,
            reader: RowReader::default(),
        }
    }
}

/// The work of filling the rows for the records that `text` starts with.
struct Skimming<'a> {
    learned: &'a mut Learned,
    json: &'a Json,
    needs: Needs,
    text: &'a [u8],
}

#[derive(Default)]
struct Skimmed {
    records: usize,
    has_empty_lines: bool,
}

impl Searching for Skimming<'_> {
    type Output = Skimmed;

    #[inline(always)]
    fn run(mut self, search: impl Search) -> Skimmed {
        let mut skimmed = Skimmed::default();
        let mut rows = std::mem::take(&mut self.learned.rows);
        let mut rest = self.text;
        for row in &mut rows[..self.learned.records_at_once] {
            let Some(next) = self.fill_row(search, rest, row, &mut skimmed.has_empty_lines) else {
                break;
            };
            skimmed.records += 1;
            rest = next;
        }
        self.learned.rows = rows;
        skimmed
    }
}

impl<'a> Skimming<'a> {
    /// Fills the row of the first record in `text`, and returns the text after that record.
    #[inline(always)]
    fn fill_row(
        &mut self,
        search: impl Search,
        text: &'a [u8],
        row: &mut Row,
        has_empty_lines: &mut bool,
    ) -> Option<&'a [u8]> {
        let (from, value, symbol) = if self.json.by_line {
            let (line, value) = next_line(text)?;
            *has_empty_lines |= line.len() < text.len();
            (line, value, UNDER_NO_KEY)
        } else {
            let (value, symbol) = self.next_item(search, text)?;
            (text, value, symbol)
        };
        *row = Row::default();
        let Learned { skimmer, pattern: (pattern, example), misses, .. } = self.learned;
        let end = if *misses < MAX_PATTERN_MISSES
            && symbol == *example
            && let Some(end) = skimmer.matching_record(search, pattern, value, row)
        {
            *misses = 0;
            end
        } else {
            *misses += 1;
            self.skim(search, from, value, symbol, row)?
        };
        let rest = if self.json.by_line { after_line(end)? } else { end };
        if self.needs.answers && row[Slot::ANSWER] == [0, 0] {
            // Unless another object follows, the next line may be a bare answer.
            next_line(rest)?;
        }
        let offset = |rest| self.learned.skimmer.offset(rest);
        row[Slot::SPAN] =
            if self.json.by_line { [offset(from), offset(rest)] } else { [row[Slot::GRID][0]; 2] };
        row[Slot::ORIGINAL] = [offset(value), offset(end)];
        Some(rest)
    }

    /// Fills in the values of a record by its skeleton, and returns the text after its value. The
    /// parser would start at `from`.
    #[inline(always)]
    fn skim(
        &mut self,
        search: impl Search,
        from: &[u8],
        value: &'a [u8],
        symbol: Symbol,
        row: &mut Row,
    ) -> Option<&'a [u8]> {
        let Learned { skimmer, new_pattern, roles: known, .. } = self.learned;
        new_pattern.pass(1);
        let makes_pattern = new_pattern.is_over();
        skimmer.variables.clear();
        skimmer.lists_variables = makes_pattern;
        let end = skimmer.record(search, value, symbol);
        skimmer.lists_variables = false;
        let end = end?;

        let skeleton = &skimmer.skeleton;
        let roles = known.get(0, &skeleton.symbols, 0..skeleton.len);
        let roles = roles.or_else(|| self.ask_parser([from, value, end]))?;
        roles.fill(&self.learned.skimmer.skeleton, row);
        if makes_pattern {
            self.make_pattern(value, end, symbol, row);
        }
        Some(end)
    }

    /// Makes the pattern of the record that has just been skimmed.
    #[cold]
    #[inline(never)]
    fn make_pattern(&mut self, value: &[u8], end: &[u8], symbol: Symbol, row: &Row) {
        let Learned { skimmer, pattern, new_pattern, misses, .. } = self.learned;
        let example = &value[..value.len() - end.len()];
        let made = Pattern::new(example, skimmer.offset(value), &skimmer.variables, row);
        *pattern = (made.unwrap_or_default(), symbol);
        *misses = 0;
        new_pattern.wait_longer(4);
    }

    /// Learns the roles of the skeleton that has just been made, from its own record.
    #[cold]
    #[inline(never)]
    fn ask_parser(&mut self, rests: [&[u8]; 3]) -> Option<Roles> {
        let Learned { skimmer, nesting, roles: known, .. } = self.learned;
        let [from, start, end] = rests.map(|rest| usize::from(skimmer.offset(rest)));
        let skeleton = &skimmer.skeleton;
        let example = Example { text: self.text, from, value: start..end, skeleton };
        let roles = example.roles(self.json, nesting, self.needs)?;
        if example.has_unchecked_value(roles) {
            skimmer.trusts_grids = false;
            return None;
        }
        known.insert(0, &skeleton.symbols[..skeleton.len], roles);
        Some(roles)
    }

    /// The text from the next value of a document on, and the symbol for what that stands under.
    #[inline(always)]
    fn next_item(&mut self, search: impl Search, text: &'a [u8]) -> Option<(&'a [u8], Symbol)> {
        let Learned { skimmer, nesting, .. } = self.learned;
        let item = match skimmer.alphabet.after_mark(search, text, b',') {
            Some(item) => item,
            None => skimmer.alphabet.after_blanks(search, text)?,
        };
        if !nesting.brackets.last().is_some_and(|open| open.is_object) {
            return Some((item, UNDER_NO_KEY));
        }
        let (UNWANTED, after_colon) = skimmer.key(search, item)? else { return None };
        let value = skimmer.alphabet.after_blanks(search, after_colon)?;
        let digits = item[1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_number = digits > 0 && item[1 + digits] == item[0];
        Some((value, if is_number { UNDER_ROW_NUMBER } else { UNDER_ID }))
    }
}

/// The text from the first line that is not empty, and from the object that opens that line.
#[inline(always)]
fn next_line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (mut line, mut rest) = (text, text);
    loop {
        rest = match rest {
            [b'{', ..] => return Some((line, rest)),
            [b' ' | b'\t', after @ ..] => after,
            [b'\n' | b'\r', after @ ..] => {
                line = after;
                after
            }
            _ => return None,
        };
    }
}

/// The text from the next line on, if this one has no more than a separator left.
#[inline(always)]
fn after_line(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        text = match text {
            [b'\n', rest @ ..] => return Some(rest),
            [b'\r', ..] => {
                return text.get(
                    text::after_line_end(View { bytes: text, origin: 0, last: false }, 0).ok()?..,
                );
            }
            [b' ' | b'\t' | b',' | b';', rest @ ..] => rest,
            _ => return None,
        };
    }
}
