//! The objects that the structural scan takes: on lines, or as the items of an array.
//!
//! ```text
//! {"id": 7, "grid": "BWBBWWBWB"}\n{"id": 8, …
//! ───────┬──────────┬──────────────────────
//!  lead  value  lead    value      lead
//!
//! for each window:
//!     walk its first record, looking up each lead
//!     take all that follow with the same leads, as the rows of a table
//!     walk the others one by one
//! ```

mod grammar;
mod leads;
mod values;
mod walker;

use grammar::{Grammar, MAX_RECORD_DEPTH};
use leads::Leads;
use values::JsonValues;
use walker::{Stop, Walker};

use super::Json;
use super::nesting::{LastValue, MAX_COUNTED, MAX_DEPTH, Nesting, Role};
use crate::batch::{Buffer, Records};
use crate::simd::{ByteSet, Marks, Simd};
use crate::stream::Taken;
use crate::stream::scan::{RowReader, Rows, Window};
use crate::text::Lexer;

/// After so many tries in a row that take nothing, the records may have changed for good.
const MAX_FAILURES: usize = 256;

/// What is kept from one window to the next.
pub(super) struct JsonScan {
    in_word: ByteSet,
    window: Window,
    marks: Marks,
    leads: Leads,
    /// What the leads were read with.
    answer_rank: Option<usize>,
    reader: RowReader,
    /// The marks that matter of the records that were walked.
    walked: Buffer<u16>,
    failures: usize,
}

impl Default for JsonScan {
    fn default() -> Self {
        Self {
            in_word: Lexer::word_alphabet(),
            window: Window::default(),
            marks: Marks::default(),
            leads: Leads::default(),
            answer_rank: None,
            reader: RowReader::default(),
            walked: Buffer::default(),
            failures: 0,
        }
    }
}

impl JsonScan {
    /// Takes the records of a window from `bytes[start]` on.
    pub fn take(
        &mut self,
        json: &Json,
        simd: Simd,
        bytes: &[u8],
        start: usize,
        nesting: &Nesting,
        out: &mut Records,
    ) -> Taken {
        let would_remark = out.needs.tell_dropped
            && !nesting.seen.dropped_fields
            && !(json.by_line && out.needs.spans);
        if would_remark || !is_steady(nesting, json.by_line) {
            return Taken::NOTHING;
        }
        if self.answer_rank != nesting.seen.answer_rank || self.failures == MAX_FAILURES {
            *self = Self { answer_rank: nesting.seen.answer_rank, ..Self::default() };
        }
        let text = &bytes[start..];
        self.marks.find_tokens(simd, self.window.of(text), &self.in_word);
        let first = out.len();
        let mut len = 0;
        let stop = self.take_marked(json, simd, text, start, &mut len, out);
        let taken = out.len() - first;
        self.failures = if taken == 0 { self.failures + 1 } else { 0 };
        let has_declined = self.marks.is_cut || stop == Err(Stop::Declined);
        Taken {
            len,
            lines: json.by_line.then_some(taken),
            goes_on: self.window.goes_on(text, taken, has_declined),
        }
    }

    /// Adds records to `out`, and keeps `len` at their end.
    fn take_marked(
        &mut self,
        json: &Json,
        simd: Simd,
        text: &[u8],
        start: usize,
        len: &mut usize,
        out: &mut Records,
    ) -> Result<(), Stop> {
        let grammar = Grammar { json, needs: out.needs, answer_rank: self.answer_rank };
        let marks = self.marks.offsets();
        let mut walker = Walker::new(text, marks);
        walker.learning(&mut self.leads, &grammar, Walker::start)?;
        let first_mark = walker.mark;
        let alike = walker
            .learning(&mut self.leads, &grammar, |walker, leads| walker.take_alike(simd, leads))?;
        self.walked.truncate(0);
        let stop = walker.learning(&mut self.leads, &grammar, |walker, leads| {
            Err(walker.take_each(leads, &mut self.walked))
        });

        let bracketing = self.leads.bracketing.unwrap_or_default();
        let values = JsonValues { json, depth: bracketing.depth };
        for (marks, run) in
            [(&marks[first_mark..], alike), (&self.walked, Walker::run_of(&self.walked))]
        {
            let rows = Rows { text, start, marks, stride: run.stride };
            let fields = run.fields(json.by_line, bracketing.opening_len);
            let taken = self.reader.read(simd, &rows, run.count, &fields, &values, out);
            let last = taken.checked_sub(1).and_then(|last| rows.column(run.whole(), last).next());
            *len = last.map_or(*len, |last| last.end);
            if taken < run.count {
                return Err(Stop::Declined);
            }
        }
        stop
    }
}

/// Whether one more object with a grid would leave the parser's state as it is.
fn is_steady(nesting: &Nesting, by_line: bool) -> bool {
    let takes_items = nesting.brackets.last().is_none_or(|array| {
        let has_all_counts =
            array.role == Role::Search || array.role == Role::Grids && array.count == MAX_COUNTED;
        !by_line && !array.is_object && array.found && has_all_counts
    });
    let waits =
        nesting.brackets.iter().any(|bracket| bracket.holds.is_some() || bracket.answer.is_some());
    let has_room = nesting.brackets.len() + MAX_RECORD_DEPTH < MAX_DEPTH;
    let is_after_record =
        nesting.last == LastValue::GRID && nesting.seen.record && !nesting.mid_line;
    takes_items && !waits && has_room && is_after_record
}
