//! The fast path for JSON records: on lines, in an array, or each under a key.
//!
//! The scan knows the syntax of JSON, and which keys a name could match. Which of those the parser
//! takes is defined once, in the parser. A window of text goes through four stages:
//!
//! 1. A vector kernel marks the values, and checks them ([`Marks::find_json_values`]).
//! 2. The [gaps] between the values, which hold the keys and the brackets, are looked up.
//! 3. Their syntax is checked, and those that could matter make a record's [skeleton].
//! 4. The parser reads the first record of each skeleton, which shows [which values it takes](roles).
//!    Those of later records are read by the template or the memo, as a table's are.
//!
//! ```text
//! record                                            the skeleton has   the parser takes
//! {"id": 1, "grid": "BWBBWWBWB", "answer": true}    grid, answer       asked: the first, the second
//! {"id": 2, "x": [2], "grid": "BBBBBBBBB", …        grid, answer       known
//! {"answer": true, "t": {"grid": "BBBBBBBBB"}}      answer, {grid}     asked: the second, the first
//! ```
//!
//! # Why it is right
//!
//! One parsed record may stand for another only if they agree in all that the parser goes by.
//! Whatever the scan declines, the parser reads.
//!
//! | the parser goes by | the scan |
//! | --- | --- |
//! | its state before the record | keeps skeletons for one state, which the example must leave as it was |
//! | keys that a name could match, with their spelling, order, repeats and depth | has them in the skeleton |
//! | whether such a key has a scalar or a bracket, and an item's index where a name has one | has that in the skeleton |
//! | the text of the grid, the answer and the groups | reads those in every record |
//! | the items of an array around a grid: more records, or failed entries | has every item of each array at that depth in the skeleton, and declines an example with an item that is no record |
//! | the members of a map of records, the items of a list of bare grids, or an empty list under `[]` | declines such an example |
//! | a second grid in an object | has its key in the skeleton |
//! | a group from an object that is still open | has that in the state, so it is the same for all records |
//! | an answer or a group that a later object may give | declines, since the example does not end with its record |
//! | other fields that the output would drop | declines objects where only their grids are written, and values that items are taken out of |
//! | rivals of the answer under other names | declines, since searching for those changes the state |
//! | the syntax and the depth of all else | checks those in every record, and declines all but strict JSON and Python's |
//!
//! # Records that are alike
//!
//! Most files are written by one loop, so that all their records have the very same gaps. Stages 2
//! and 3 are then run only at the start of each window, and the later gaps are compared with those.

mod gaps;
mod records;
mod roles;
mod skeleton;
mod values;

use gaps::Gaps;
use records::{FoundRecord, RecordFinder, Trail};
use roles::{MarkedText, OuterGroup};
use values::JsonValues;

use super::Json;
use super::nesting::{LastValue, Nesting};
use crate::batch::Records;
use crate::simd::{ByteSet, JsonDialect, JsonSyntax, Marks, Simd};
use crate::stream::scan::{Anchor, RowReader, Rows, ScanWindow};
use crate::stream::{Backoff, Taken};
use crate::text;

/// The memory limit for learned gaps and skeletons. At the limit, all of them are forgotten.
const MAX_LEARNED_LEN: usize = 4 << 20;
/// Each time that so many steps have been learned, the scan checks whether that has paid.
const STEPS_PER_CHECK: usize = 8192;
/// The parser reads about this many bytes in the time that it takes to learn a step.
const STEP_COST: usize = 256;
/// The fewest calls for which the scan pauses.
const SHORTEST_REST: usize = 512;

/// The most gaps that a record may have for the shortcut that compares it with the later records.
const MAX_ALIKE_GAPS: usize = 48;

/// What a thread keeps from one window to the next.
#[derive(Default)]
pub(super) struct JsonScan {
    window: ScanWindow,
    marks: Marks,
    trail: Trail,
    /// The offsets of each record's values, for a window whose records differ in their gaps.
    gathered: Vec<u16>,
    reader: RowReader,
    finder: Option<RecordFinder>,
    /// The depths at which the values of this input have had lists of records.
    list_depths: u64,
    /// Whether the records are the bare items of an array, of which some are scalars.
    has_no_keys: bool,
    /// The steps learned and the bytes taken since the last check.
    steps_learned: usize,
    bytes_taken: usize,
    /// Pauses the scan where records have too many different skeletons. It counts calls.
    rest: Backoff<{ 1 << 20 }>,
}

/// The records of a window that have been found, as rows of marks.
struct FoundRows {
    records: usize,
    stride: usize,
    /// The places of a record's values, relative to the first mark of its row.
    anchors: Vec<Anchor>,
}

impl JsonScan {
    /// Scans the records in one window from `bytes[start]` on, where a record has just ended.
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
        self.rest.pass(1);
        if !is_between_records || !self.rest.is_over() {
            return Taken::NOTHING;
        }
        // The window includes the previous line end, so that the first record starts as all others
        // do.
        let line_end = usize::from(json.by_line);
        let (text, start) = (&bytes[start - line_end..], start - line_end);
        let outdated = self.finder.take_if(|finder| {
            finder.nesting != *nesting || finder.style.list_depths != self.list_depths
        });
        let finder = self.finder.get_or_insert_with(|| {
            let gaps = outdated.map_or_else(|| Gaps::new(out.needs), |finder| finder.gaps);
            RecordFinder::new(json, nesting, out.needs, self.list_depths, gaps)
        });
        self.has_no_keys = has_no_keys(nesting, text).unwrap_or(self.has_no_keys);
        let syntax = syntax_for(finder, self.has_no_keys);
        self.marks.find_json_values(simd, self.window.of(text), &syntax);
        if self.marks.offsets().len() == 1 {
            // The kernel marked no value, perhaps because they all need a wider dialect.
            finder.gaps.widen_dialect(self.window.of(text));
        }

        let window = &MarkedText { json, text, marks: self.marks.offsets() };
        self.trail.clear();
        let mut is_sound = finder.extend(simd, window, MAX_ALIKE_GAPS + 1, &mut self.trail);
        let first = finder.records(&self.trail).next();
        let all_alike = match first {
            Some(first) if is_sound && first.gap_anchors.len() == finder.layout.width => {
                alike(simd, window, first)
            }
            _ => None,
        };
        let (found, marks) = match all_alike {
            Some(found) => (found, window.marks),
            None => {
                is_sound = is_sound && finder.extend(simd, window, usize::MAX, &mut self.trail);
                let found = gather(
                    finder.records(&self.trail),
                    finder.layout.width,
                    window,
                    &mut self.gathered,
                );
                let len = found.records * found.stride;
                (found, &self.gathered[..len])
            }
        };
        let rows = Rows { text, start, marks, stride: found.stride };
        let (fields, end) = finder.layout.fields(&found.anchors);
        let values =
            JsonValues { json, is_in_brackets: json.by_line || !nesting.brackets.is_empty() };
        let before = out.checkpoint();
        let mut taken = self.reader.read(simd, &rows, found.records, &fields, &values, out);
        // The records of one value are taken together or not at all.
        while (1..found.records).contains(&taken)
            && rows.end_of(end, taken) == rows.end_of(end, taken + 1)
        {
            taken -= 1;
            out.undo(before.with_len(before.len + taken));
        }
        finder.outer_groups.iter().for_each(|group| hand_down(group, before.len, out));
        if out.needs.answers {
            let mut answers = rows.column(fields.answer, 0).take(taken);
            out.report.has_answer_key |= answers.any(|answer| !answer.is_empty());
        }
        let has_declined = !is_sound || self.marks.stopped_early || taken < found.records;
        let has_learned =
            syntax.dialect != finder.gaps.dialect || self.list_depths != finder.list_depths;
        self.list_depths = finder.list_depths;
        let taken = Taken {
            len: rows.end_of(end, taken).map_or(0, |end| end - line_end),
            lines: (json.by_line && !finder.has_empty_lines && finder.list_depths == 0)
                .then_some(taken),
            goes_on: self.window.goes_on(text, taken, has_declined) || has_learned,
        };
        self.steps_learned += std::mem::take(&mut finder.new_steps);
        self.bytes_taken += taken.len;
        self.limit_learning();
        taken
    }

    /// Forgets what takes too much memory, and pauses the scan if the parser would be quicker.
    fn limit_learning(&mut self) {
        self.finder.take_if(|finder| finder.size() > MAX_LEARNED_LEN);
        if self.steps_learned < STEPS_PER_CHECK {
            return;
        }
        if self.bytes_taken < self.steps_learned * STEP_COST {
            self.rest.wait_longer(SHORTEST_REST);
        } else {
            self.rest.reset();
        }
        (self.steps_learned, self.bytes_taken) = (0, 0);
    }
}

/// Gives a group to the records from `first` on that have none of their own.
fn hand_down(OuterGroup { nth, name, inherited }: &OuterGroup, first: usize, out: &mut Records) {
    if let Some(text) = inherited {
        let heirs: Vec<_> = out.group_field(*nth).lacking(first).collect();
        out.inherited_field(*nth).set(heirs, text);
    }
    out.group_field(*nth).fill(first, name);
}

/// Whether the next record is a scalar in an array. Returns `None` for an array in an array, which
/// could be either.
fn has_no_keys(nesting: &Nesting, text: &[u8]) -> Option<bool> {
    let is_in_array = nesting.brackets.last().is_some_and(|open| !open.is_object);
    match text.iter().find(|byte| !b", \t\r\n".contains(byte)) {
        Some(b'[' | b'(') if is_in_array => None,
        first => Some(is_in_array && first != Some(&b'{')),
    }
}

fn syntax_for(finder: &mut RecordFinder, has_no_keys: bool) -> JsonSyntax {
    if has_no_keys {
        finder.gaps.dialect = finder.gaps.dialect.max(JsonDialect::Arrays);
    }
    JsonSyntax {
        word: text::PLAIN_WORD,
        blank: ByteSet::only(if finder.style.by_line { b" \t" } else { b" \t\r\n" }),
        dialect: finder.gaps.dialect,
        splits_arrays: finder.style.counted_items > 0,
        has_no_keys,
    }
}

/// The shortcut for records that all have the same gaps as the `first`. Their marks then form rows
/// of equal length already. Returns `None` unless such records fill half the window.
fn alike(simd: Simd, window: &MarkedText<'_>, first: FoundRecord<'_>) -> Option<FoundRows> {
    let stride = usize::from(*first.gap_marks.last().filter(|_| first.next_starts_alike)?);
    let gaps = window.marks.as_chunks::<2>().0;
    let gaps_each = stride / 2;
    let in_window = (gaps.len() - 1) / gaps_each;
    let mut records = in_window;
    for nth in 1..=gaps_each {
        records = simd.count_equal(window.text, &gaps[nth..=records * gaps_each], gaps_each);
        if records == 0 || 2 * records < in_window {
            return None;
        }
    }
    let anchors =
        first.gap_anchors.iter().map(|gap_anchor| gap_anchor.among(first.gap_marks)).collect();
    Some(FoundRows { records, stride, anchors })
}

/// The general case: copies the offsets of each record's values into `rows`.
#[inline(never)]
fn gather<'a>(
    records: impl Iterator<Item = FoundRecord<'a>>,
    stride: usize,
    window: &MarkedText<'_>,
    rows: &mut Vec<u16>,
) -> FoundRows {
    let (marks, mut len) = (window.marks, 0);
    // Each record has at least one value, which has two marks.
    rows.resize(rows.len().max(marks.len() / 2 * stride), 0);
    for record in records {
        let places = &mut rows[len..len + record.gap_anchors.len()];
        for (place, gap_anchor) in places.iter_mut().zip(record.gap_anchors) {
            let anchor = gap_anchor.among(record.gap_marks);
            *place = anchor.place(marks[anchor.mark]) as u16;
        }
        len += places.len();
    }
    FoundRows { records: len / stride, stride, anchors: (0..stride).map(Anchor::at).collect() }
}
