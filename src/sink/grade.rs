//! Comparing stored answers with the verdicts.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::verification::{CASES, INVALID, Outcome};
use super::{Fallback, GroupKey, GroupTotals, Joined, Mismatch, Missing, Verification};
use crate::batch::{
    AnswerSource, Batch, ChunkResult, Collector, Framing, HeldBatch, InputInfo, Layout, Ledger,
    Needs, Picked, Piece, Plan, RecordWriter, Reject, Sink,
};
use crate::board::{Grid, Table};
use crate::error::{Error, Hint, NO_ANSWER, Result};
use crate::exec;
use crate::simd::Simd;
use crate::source::Locator;

/// How many records are compared at a time, in arrays on the stack.
const AT_ONCE: usize = 512;

pub(crate) type EachMismatch<'a> = Box<dyn FnMut(Mismatch) -> io::Result<()> + Send + 'a>;
pub(crate) type EachWait<'a> = Box<dyn FnMut() -> io::Result<()> + Send + 'a>;
pub(crate) type EachVerification<'a> =
    Box<dyn FnMut(&str, &Verification) -> io::Result<()> + Send + 'a>;

#[derive(Clone, Copy)]
pub(crate) struct Grader<'a, 'b> {
    pub table: Table,
    pub simd: Simd,
    pub policy: Missing,
    /// How many fields records are grouped by.
    pub group_fields: usize,
    /// How many mismatches are wanted, with their places.
    pub listed: usize,
    pub separate: Option<&'a Mutex<Box<dyn AnswerSource + 'b>>>,
    /// How wrong records are written, if the user asked for them.
    pub wrong: Option<&'a dyn Framing>,
}

impl<'a, 'b> Sink for Grader<'a, 'b> {
    type Chunk = Graded<'a, 'b>;

    fn plan(&self, input: &InputInfo) -> Result<Plan<Self::Chunk>> {
        let (writer, to_write) = self.wrong.map(|wrong| wrong.writer(input)).transpose()?.unzip();
        let to_write = to_write.unwrap_or(Needs::MASKS);
        let needs = Needs {
            spans: true,
            answers: self.separate.is_none(),
            answers_optional: self.policy != Missing::Error,
            groups: self.group_fields > 0 || to_write.groups,
            by_position: self.separate.is_some(),
            ..to_write
        };
        let keeps_many = self.listed == usize::MAX || self.separate.is_some() || writer.is_some();
        let blank = Graded {
            grader: *self,
            bins: Box::new([[0; 4]; Grid::COUNT]),
            groups: GroupTotals::default(),
            unsettled: 0,
            cases: Vec::new(),
            case_groups: Vec::new(),
            mismatches: Vec::new(),
            writer,
            held: Vec::new(),
            wrong: Piece::default(),
        };
        Ok(Plan { needs, bytes_per_grid: if keeps_many { size_of::<Case>() } else { 0 }, blank })
    }

    /// Answers from a separate file are matched in order, so no input can be read ahead.
    fn reads_ahead(&self) -> bool {
        self.separate.is_none()
    }
}

/// A record that needs more work when its chunk is settled: its place, or its separate answer.
#[derive(Clone)]
struct Case {
    /// The grid, or `None` for a bad record.
    grid: Option<Grid>,
    stored: Option<bool>,
    /// The record's index among the unsettled ones. `start` is its offset, if it has one.
    index: u32,
    start: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct Graded<'a, 'b> {
    grader: Grader<'a, 'b>,
    /// For each mask, how often the answer was false, true and missing. An unused fourth count
    /// makes the index a shift and not a multiplication.
    bins: Box<[[u64; 4]; Grid::COUNT]>,
    groups: GroupTotals<CASES>,
    /// How many records have been taken since the chunk was last settled.
    unsettled: usize,
    /// The wrong ones among the unsettled records, or all of them if the answers come from a
    /// separate file.
    cases: Vec<Case>,
    case_groups: Vec<GroupKey>,
    mismatches: Vec<Mismatch>,
    writer: Option<Arc<dyn RecordWriter>>,
    /// The unsettled batches, if the wrong records are written and the answers are not known yet.
    held: Vec<HeldBatch>,
    wrong: Piece,
}

impl Graded<'_, '_> {
    #[inline]
    fn add_to_bins(&mut self, mask: u16, stored: Option<bool>) {
        self.bins[usize::from(mask) % Grid::COUNT][usize::from(code(stored))] += 1;
    }

    /// Whether a record must be kept as a [`Case`], because its answer is wrong or is an error.
    #[inline]
    fn stands_out(&self, mask: u16, stored: Option<bool>) -> bool {
        let outcome = Outcome::of(self.grader.table.get(Grid::from_low_bits(mask)), stored);
        outcome == Outcome::Disagrees
            || outcome == Outcome::IsMissing && self.grader.policy != Missing::Skip
    }

    fn keep(&mut self, batch: &Batch<'_>, index: usize, is_sound: bool) {
        self.cases.push(Case {
            grid: Grid::from_mask(batch.masks[index]).filter(|_| is_sound),
            stored: batch.answers.get(index).copied().flatten(),
            index: (self.unsettled + index) as u32,
            start: batch.spans.get(index).map(|span| span.start as u32),
        });
    }

    fn take_with_answers(&mut self, batch: &Batch<'_>, sound: Range<usize>) {
        let Grader { table, simd, listed, .. } = self.grader;
        // A format without answers fails at its first record, so that record is always kept.
        let wanted = if self.writer.is_some() {
            usize::MAX
        } else {
            listed.max(batch.answers.is_empty().into())
        };
        let (mut verdicts, mut bins, mut differs) = ([false; AT_ONCE], [0; AT_ONCE], [0; AT_ONCE]);
        for start in sound.clone().step_by(AT_ONCE) {
            let some = start..sound.end.min(start + AT_ONCE);
            let (masks, len) = (&batch.masks[some.clone()], some.len());
            let answers = batch.answers.get(some).unwrap_or(&[None; AT_ONCE]);
            simd.classify(table.bits(), masks, &mut verdicts[..len]);
            // This loop has no branch on any record, so the compiler can vectorise it.
            let records = masks.iter().zip(answers).zip(&verdicts);
            for ((bin, differs), ((&mask, &answer), &verdict)) in
                bins.iter_mut().zip(&mut differs).zip(records)
            {
                *bin = mask << 2 | u16::from(code(answer));
                *differs = u8::from(code(answer) != u8::from(verdict));
            }
            let counts = self.bins.as_flattened_mut();
            bins[..len].iter().for_each(|&bin| counts[usize::from(bin) % counts.len()] += 1);
            for at in memchr::memchr_iter(1, &differs[..len]) {
                if self.cases.len() + self.mismatches.len() >= wanted {
                    break;
                } else if self.stands_out(masks[at], answers[at]) {
                    self.keep(batch, start + at, true);
                }
            }
        }
    }

    /// Writes the wrong records of the held batches, given their indices among the unsettled ones.
    fn write_held(&mut self, mut wrong: &[u32], bytes: &[u8]) {
        let Some(writer) = &self.writer else { return };
        let mut first = 0;
        for held in self.held.drain(..) {
            let end = first + held.masks.len() as u32;
            let own;
            (own, wrong) = wrong.split_at(wrong.partition_point(|&index| index < end));
            let indices = Vec::from_iter(own.iter().map(|index| index - first));
            writer.write(&held.over(bytes), Picked::Only(&indices), &mut self.wrong);
            first = end;
        }
    }

    fn count_groups(&mut self, batch: &Batch<'_>) {
        let Grader { table, simd, group_fields, .. } = self.grader;
        let mut verdicts = vec![false; batch.masks.len()];
        simd.classify(table.bits(), batch.masks, &mut verdicts);
        let case = |verdict, stored| Outcome::of(verdict, stored).case(verdict) as u8;
        let mut cases: Vec<u8> = match batch.answers {
            [] => verdicts.iter().map(|&verdict| case(verdict, None)).collect(),
            answers => verdicts
                .iter()
                .zip(answers)
                .map(|(&verdict, &stored)| case(verdict, stored))
                .collect(),
        };
        batch.invalid.iter().for_each(|&index| cases[index as usize] = INVALID as u8);
        if batch.groups.is_empty() {
            let count = |case| cases.iter().filter(|&&own| usize::from(own) == case).count() as u64;
            return self.groups.add_ungrouped(group_fields, std::array::from_fn(count));
        }
        self.groups.count(batch.groups, group_fields, &cases);
    }
}

/// 0 for false, 1 for true, and 2 for a missing answer.
#[inline(always)]
fn code(answer: Option<bool>) -> u8 {
    answer.map_or(2, u8::from)
}

impl ChunkResult for Graded<'_, '_> {
    fn clear(&mut self) {
        self.bins.as_flattened_mut().fill(0);
        self.groups.clear();
        self.unsettled = 0;
        self.cases.clear();
        self.case_groups.clear();
        self.mismatches.clear();
        self.held.clear();
        self.wrong.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        let first_case = self.cases.len();
        for (sound, bad) in batch.sound_runs() {
            if self.grader.separate.is_none() {
                self.take_with_answers(batch, sound);
                continue;
            }
            sound.for_each(|index| self.keep(batch, index, true));
            if let Some(index) = bad {
                self.keep(batch, index, false);
            }
        }
        let fields = self.grader.group_fields;
        if fields > 0 && self.grader.separate.is_some() {
            let records = 0..batch.masks.len();
            self.case_groups
                .extend(records.map(|index| GroupKey::of_record(batch.groups, fields, index)));
        } else if fields > 0 {
            self.count_groups(batch);
        }
        match &self.writer {
            Some(_) if self.grader.separate.is_some() => self.held.push(HeldBatch::of(batch)),
            Some(writer) => {
                let in_batch = |case: &Case| case.index - self.unsettled as u32;
                let indices = Vec::from_iter(self.cases[first_case..].iter().map(in_batch));
                writer.write(batch, Picked::Only(&indices), &mut self.wrong);
            }
            None => {}
        }
        self.unsettled += batch.masks.len();
    }

    fn settle(&mut self, locator: &mut Locator<'_>) -> Result<()> {
        let mut separate = self.grader.separate.map(exec::lock);
        let mut cases = std::mem::take(&mut self.cases);
        let groups = std::mem::take(&mut self.case_groups);
        self.unsettled = 0;
        let mut wrong = Vec::new();
        for Case { grid, mut stored, index, start } in cases.drain(..) {
            let mut place = || match start {
                Some(start) => locator.place(start as usize),
                None => locator.record(index.into()),
            };
            if let Some(answers) = &mut separate {
                let next = answers.next(grid.is_none(), &mut place);
                // Where answers may be missing, only a possible shift is an error. It puts the
                // mismatches before it in doubt.
                if next.is_err() && self.grader.policy != Missing::Error {
                    self.mismatches.clear();
                }
                stored = next?;
                if let Some(grid) = grid {
                    self.add_to_bins(grid.mask(), stored);
                }
                if let Some(group) = groups.get(index as usize) {
                    let verdict = grid.map(|grid| self.grader.table.get(grid));
                    let case = verdict
                        .map_or(INVALID, |verdict| Outcome::of(verdict, stored).case(verdict));
                    self.groups.entry(group)[case] += 1;
                }
            }
            let Some(grid) = grid.filter(|grid| self.stands_out(grid.mask(), stored)) else {
                continue;
            };
            if stored.is_none() && self.grader.policy == Missing::Error {
                return Err(Error::invalid(NO_ANSWER).hinting(Hint::ANSWERS_APART).at(place()));
            }
            if self.mismatches.len() < self.grader.listed {
                let is_missing = stored.is_none();
                self.mismatches.push(Mismatch {
                    place: place(),
                    grid,
                    stored: !self.grader.table.get(grid),
                    is_missing,
                });
            }
            wrong.push(index);
        }
        self.cases = cases;
        self.write_held(&wrong, locator.bytes());
        self.wrong.settle(locator)
    }

    fn size(&self) -> usize {
        size_of_val(&self.cases[..])
            + size_of_val(&self.mismatches[..])
            + self.groups.size()
            + self.wrong.bytes.len()
    }
}

/// The collector of `verify`, which adds up the grades of each input and of all inputs, and passes
/// on the wrong records.
pub(crate) struct Grades<'a, 'o> {
    table: Table,
    /// How many more mismatches are wanted.
    unlisted: usize,
    pub each_mismatch: Option<EachMismatch<'a>>,
    pub each_input: Option<EachVerification<'a>>,
    pub each_wait: Option<EachWait<'a>>,
    pub wrong: Option<Joined<'o, Box<dyn Write + Send + 'a>>>,
    input: Verification,
    pub total: Verification,
    pub fallback: Fallback,
    /// Whether some record has had the answer's field, whatever its value.
    pub has_answer_field: bool,
}

impl Grades<'_, '_> {
    pub fn new(grader: &Grader<'_, '_>, group_fields: &[String]) -> Self {
        let blank = Verification::new(grader.policy);
        Self {
            table: grader.table,
            unlisted: grader.listed,
            each_mismatch: None,
            each_input: None,
            each_wait: None,
            wrong: None,
            input: blank.clone(),
            total: blank,
            fallback: Fallback::new(group_fields),
            has_answer_field: false,
        }
    }
}

impl Collector<Graded<'_, '_>> for Grades<'_, '_> {
    fn open(&mut self, input: &InputInfo) -> Result<()> {
        self.fallback.open(input);
        // A table that lacks the answer's column has already been refused, so any table here has
        // it.
        self.has_answer_field |=
            input.layout.has_other_columns() || matches!(input.layout, Layout::Columns(_));
        self.wrong.as_mut().map_or(Ok(()), |wrong| wrong.open(input))
    }

    fn collect(&mut self, graded: &mut Graded<'_, '_>, _: &[Reject]) -> Result<()> {
        let sum = if self.each_input.is_some() { &mut self.input } else { &mut self.total };
        for (grid, bins) in Grid::all().zip(&*graded.bins) {
            let with_count = |answer| (answer, bins[usize::from(code(answer))]);
            sum.record(grid, self.table.get(grid), [Some(false), Some(true), None].map(with_count));
        }
        sum.groups.add(&graded.groups, &mut self.fallback)?;
        graded.mismatches.truncate(self.unlisted);
        self.unlisted -= graded.mismatches.len();
        if let Some(each) = &mut self.each_mismatch {
            graded.mismatches.drain(..).try_for_each(each).map_err(Error::write)?;
        }
        self.wrong.as_mut().map_or(Ok(()), |wrong| wrong.write(&graded.wrong))
    }

    fn flush(&mut self) -> Result<()> {
        if let Some(each) = &mut self.each_wait {
            each().map_err(Error::write)?;
        }
        self.wrong.as_mut().map_or(Ok(()), Joined::flush)
    }

    fn close(&mut self, ledger: &Ledger) -> Result<()> {
        let mut input =
            std::mem::replace(&mut self.input, Verification::new(self.total.score.policy));
        input.score.counts[INVALID] = ledger.skipped;
        self.has_answer_field |= ledger.has_answer_key;
        input.answer_fields.extend(ledger.answer_field.clone());
        if let Some(each) = &mut self.each_input {
            each(&ledger.cursor.name, &input).map_err(Error::write)?;
        }
        self.total.absorb(input)
    }
}
