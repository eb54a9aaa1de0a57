//! The records that the structural scan takes: on lines, in an array, or each under a key.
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

mod context;
mod grammar;
mod leads;
mod values;
mod walker;

use context::{GROUPS, Purpose, WantedNames};
use grammar::{Grammar, MAX_RECORD_DEPTH, Surroundings};
use leads::Leads;
use values::JsonValues;
use walker::{Run, Stop, Walker};

use super::Json;
use super::nesting::{LastValue, MAX_COUNTED, MAX_DEPTH, Nesting, Role};
use crate::batch::{Buffer, Needs, Records};
use crate::simd::{Alphabet, ByteSet, Marks, Simd};
use crate::stream::Taken;
use crate::stream::scan::{RowReader, Rows, ScanWindow};
use crate::text::{Lexer, Scalar};

/// After so many tries in a row that take nothing, the records may have changed for good.
const MAX_FAILURES: usize = 256;

/// What is kept from one window to the next, once there has been one.
#[derive(Default)]
pub(super) struct JsonScan(Option<Learned>);

struct Learned {
    /// All else holds only for these.
    setting: Surroundings,
    answer_rank: Option<usize>,
    alphabet: Alphabet,
    window: ScanWindow,
    marks: Marks,
    leads: Leads,
    reader: RowReader,
    /// The marks that matter of the records that were walked.
    walked: Buffer<u16>,
    failures: usize,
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
        let Some(setting) = setting(nesting, json, out.needs) else {
            return Taken::NOTHING;
        };
        let answer_rank = nesting.seen.answer_rank;
        self.0.take_if(|old| {
            (old.setting, old.answer_rank) != (setting, answer_rank) || old.failures == MAX_FAILURES
        });
        let learned = self.0.get_or_insert_with(|| Learned {
            setting,
            answer_rank,
            alphabet: Alphabet {
                in_word: Lexer::word_alphabet(),
                spaces: ByteSet::only(json.spaces().iter().copied()),
                has_lists_or_single_quotes: false,
            },
            window: ScanWindow::default(),
            marks: Marks::default(),
            leads: Leads::default(),
            reader: RowReader::default(),
            walked: Buffer::default(),
            failures: 0,
        });
        let text = &bytes[start..];
        learned.alphabet.has_lists_or_single_quotes = learned.leads.have_lists_or_single_quotes;
        learned.marks.find_tokens(simd, learned.window.of(text), &learned.alphabet);
        let wanted = WantedNames { choice: &json.choice, needs: out.needs, answer_rank };
        let first = out.len();
        let mut len = 0;
        let stop = learned.take_marked(
            &Grammar { json, wanted, setting },
            simd,
            text,
            start,
            &mut len,
            out,
        );
        let taken = out.len() - first;
        learned.failures = if taken == 0 { learned.failures + 1 } else { 0 };
        let has_declined = learned.marks.is_cut || stop == Err(Stop::Declined);
        Taken {
            len,
            lines: (json.by_line && !learned.leads.have_empty_lines).then_some(taken),
            goes_on: learned.window.goes_on(text, taken, has_declined),
        }
    }
}

impl Learned {
    /// Adds records to `out`, and keeps `len` at their end.
    fn take_marked(
        &mut self,
        grammar: &Grammar<'_>,
        simd: Simd,
        text: &[u8],
        start: usize,
        len: &mut usize,
        out: &mut Records,
    ) -> Result<(), Stop> {
        let marks = self.marks.offsets();
        let mut walker = Walker::new(text, marks, self.setting.has_keys);
        walker.learning(&mut self.leads, grammar, Walker::start)?;
        let first_mark = walker.mark;
        let alike = walker
            .learning(&mut self.leads, grammar, |walker, leads| walker.take_alike(simd, leads))?;
        self.walked.truncate(0);
        let stop = walker.learning(&mut self.leads, grammar, |walker, leads| {
            Err(walker.take_each(leads, &mut self.walked))
        });

        let json = grammar.json;
        let values = JsonValues { json, is_in_brackets: !self.setting.is_outside };
        for (marks, run) in
            [(&marks[first_mark..], alike), (&self.walked, Walker::run_of(&self.walked))]
        {
            let rows = Rows { text, start, marks, stride: run.stride };
            let count = count_with_plain_keys(&rows, &run, grammar);
            let rivals = rows.column(run.value(Purpose::Rival), 0).map(|rival| !rival.is_empty());
            let count = rivals.take(count).take_while(|rival| !rival).count();
            let groups =
                GROUPS.map(|purpose| self.leads.serve(purpose).then(|| run.value(purpose)));
            let fields = run.fields(json.by_line, &groups);
            let taken = self.reader.read(simd, &rows, count, &fields, &values, out);
            out.report.has_answer_key |= taken > 0 && self.leads.serve(Purpose::Answer);
            *len = rows.end_of(run.whole(), taken).unwrap_or(*len);
            if taken < run.count {
                return Err(Stop::Declined);
            }
        }
        stop
    }
}

/// How many records come before the first whose key means something to the parser.
fn count_with_plain_keys(rows: &Rows<'_>, run: &Run, grammar: &Grammar<'_>) -> usize {
    let Surroundings { has_keys, takes_objects, .. } = grammar.setting;
    if !has_keys {
        return run.count;
    }
    let is_plain = |key: &Scalar<'_>| {
        if takes_objects { grammar.wanted.ignores(&key.text()) } else { key.is_row_number() }
    };
    let keys = rows.column(run.value(Purpose::Key), 0).map(|key| Scalar::of(&rows.text[key]));
    keys.take(run.count).take_while(is_plain).count()
}

/// What the next record may be, if one more would leave the parser's state as it is.
fn setting(nesting: &Nesting, json: &Json, needs: Needs) -> Option<Surroundings> {
    let by_line = json.by_line;
    let (has_keys, takes_objects, takes_bare_grids) = match nesting.brackets.last() {
        None => (false, true, !by_line),
        Some(top) if by_line || !top.found => return None,
        Some(top) if top.role == Role::Grids && top.count == MAX_COUNTED => {
            (top.is_object, !top.is_object, true)
        }
        Some(top) if top.role == Role::Search && top.holds.is_none() && top.path_len == 0 => {
            (top.is_object, true, false)
        }
        Some(_) => return None,
    };
    let would_remark = needs.finds_dropped && (has_keys || !needs.originals);
    let setting = Surroundings {
        has_keys,
        takes_objects: takes_objects && !would_remark,
        takes_bare_grids: takes_bare_grids && !needs.originals,
        may_inherit: nesting.brackets.iter().any(|open| open.is_object),
        is_outside: nesting.brackets.is_empty() && !by_line,
    };
    let waits = nesting.brackets.iter().any(|open| {
        open.gathered.answer.is_some()
            || open.items_before_path.is_some()
            || needs.originals && open.holds.is_some()
    });
    let has_room = nesting.brackets.len() + MAX_RECORD_DEPTH < MAX_DEPTH
        && json.choice.groups.len() <= GROUPS.len();
    let is_after_record =
        nesting.last == LastValue::GRID && nesting.seen.record && !nesting.mid_line;
    let takes_any = setting.takes_objects || setting.takes_bare_grids;
    (takes_any && !waits && has_room && is_after_record).then_some(setting)
}
