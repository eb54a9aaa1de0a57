//! The records that a reader has found, on their way to a sink.

use std::ops::Range;

use super::ledger::BadRecord;
use super::{
    Batch, Buffer, ChunkReport, ChunkResult, GroupField, Groups, Ledger, Needs, Original, Spans,
    VerdictSlot,
};
use crate::error::ParseError;
use crate::error::{Finding, InputError, Parsed};
use crate::text;

/// A chunk ends early once it has this many rejects, which bounds their memory.
const MAX_REJECTS: usize = 4096;

/// A batch that a reader is filling.
#[derive(Default)]
pub(crate) struct Records {
    pub needs: Needs,
    pub masks: Buffer<u16>,
    invalid: Vec<u32>,
    pub spans: Spans,
    pub answers: Vec<Option<bool>>,
    pub groups: Groups,
    pub inherited: Groups,
    pub originals: Vec<Original>,
    pub fences: Vec<Range<usize>>,
    /// The findings of the parser's current step.
    pub findings: Vec<Finding>,
    /// The report on all batches since the chunk began.
    pub report: ChunkReport,
}

/// A copy of what a writer needs of a batch, for a sink that picks records only later.
#[derive(Clone)]
pub(crate) struct HeldBatch {
    pub masks: Vec<u16>,
    spans: Spans,
    groups: Groups,
    inherited: Groups,
    originals: Vec<Original>,
}

impl HeldBatch {
    pub fn of(batch: &Batch<'_>) -> Self {
        Self {
            masks: batch.masks.to_vec(),
            spans: batch.spans.clone(),
            groups: batch.groups.clone(),
            inherited: batch.inherited.clone(),
            originals: batch.originals.to_vec(),
        }
    }

    /// The batch again, given the `bytes` that it was read from.
    pub fn over<'a>(&'a self, bytes: &'a [u8]) -> Batch<'a> {
        let Self { masks, spans, groups, inherited, originals } = self;
        Batch { spans, groups, inherited, originals, bytes, ..Batch::of(masks) }
    }
}

/// A state of [`Records`] that [`Records::undo`] can restore.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checkpoint {
    pub len: usize,
    findings: usize,
    fences: usize,
}

impl Checkpoint {
    pub fn with_len(self, len: usize) -> Self {
        Self { len, ..self }
    }
}

impl Records {
    pub fn new(needs: Needs) -> Self {
        Self { needs, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.masks.len()
    }

    pub fn has_many_rejects(&self) -> bool {
        self.report.bad.len() >= MAX_REJECTS
    }

    #[inline(always)]
    pub fn push(&mut self, mask: u16, span: Range<usize>) {
        if self.needs.spans {
            self.spans.push(self.len(), span);
        }
        if self.needs.answers {
            self.answers.push(None);
        }
        if self.needs.originals {
            self.originals.push(Original::default());
        }
        self.masks.extend(&[mask]);
    }

    /// Reports the answer at offset `at` as dropped, if the output keeps only the record's grid.
    pub fn drop_answer(&mut self, at: usize) {
        if self.needs.finds_dropped && !self.needs.copies_lines {
            self.findings.push(Finding::dropped(at, "an answer", false));
        }
    }

    pub fn is_bad(&self, index: usize) -> bool {
        self.invalid.binary_search(&(index as u32)).is_ok()
    }

    /// Sets the text that is reported or copied for the last record, if that record is bad.
    pub fn show_last_as(&mut self, text: Range<usize>) {
        if self.invalid.last().is_some_and(|&index| index as usize + 1 == self.len())
            && let Some(last) = self.originals.last_mut().filter(|it| it.slot == VerdictSlot::None)
        {
            *last = Original::new(text.clone(), text.end, VerdictSlot::None);
        }
        let last = self.report.records + self.len() as u64 - 1;
        if let Some(bad) = self.report.bad.last_mut().filter(|bad| bad.index == last) {
            bad.text = text;
        }
    }

    /// Adds a bad record that is passed over.
    pub fn push_bad(&mut self, span: Range<usize>, error: InputError) {
        let report = &mut self.report;
        if self.needs.rejects || report.bad.len() < Ledger::REJECTS_TOLD {
            let index = report.records + self.masks.len() as u64;
            report.bad.push(BadRecord { index, text: span.clone(), value: None, error });
        }
        self.invalid.push(self.len() as u32);
        self.push(0, span);
    }

    /// Adds valid rows of a segment. They have no text, and their answers and groups are set later.
    pub fn push_rows(&mut self, masks: &[u16]) {
        self.masks.extend(masks);
        self.fill_up();
    }

    /// Pads `answers` and `originals` with empty entries, up to the number of masks.
    pub fn fill_up(&mut self) {
        let len = self.len();
        if self.needs.answers {
            self.answers.resize(len, None);
        }
        if self.needs.originals {
            self.originals.resize(len, Original::default());
        }
    }

    /// Adds a row that holds no grid: as a bad record if `skip_invalid`, and otherwise as the error
    /// that ends the reading. Returns whether reading goes on.
    pub fn push_bad_row(
        &mut self,
        error: ParseError,
        value: Option<Vec<u8>>,
        skip_invalid: bool,
    ) -> bool {
        let ParseError::Bad(mut error) = error else { return false };
        error.at = self.report.records as usize + self.len();
        if !skip_invalid {
            self.report.error = Some(*error);
            return false;
        }
        if self.needs.rejects || self.report.bad.len() < Ledger::REJECTS_TOLD {
            self.report.bad.push(BadRecord {
                index: error.at as u64,
                text: 0..0,
                value,
                error: *error,
            });
        }
        self.invalid.push(self.len() as u32);
        self.push_rows(&[0]);
        true
    }

    /// Drops the records from `index` on, and ends the reading with the error in that row.
    pub fn end_at_row(&mut self, index: usize, error: ParseError) {
        self.undo(Checkpoint { len: index, ..Checkpoint::default() });
        self.push_bad_row(error, None, false);
    }

    /// Keeps `count` masks that a kernel has written past the end of `masks`. The records must be
    /// adjacent and equally long, and `first` is the span of the first.
    #[inline]
    pub fn keep(&mut self, count: usize, first: Range<usize>) {
        if self.needs.spans {
            self.spans.push(self.len(), first);
        }
        self.masks.advance(count);
    }

    /// The same as [`Self::group_field`], for [`Batch::inherited`].
    pub fn inherited_field(&mut self, nth: usize) -> &mut GroupField {
        self.inherited.field_mut(nth, self.masks.len())
    }

    /// Returns the `nth` grouping field, with an entry for each record so far.
    pub fn group_field(&mut self, nth: usize) -> &mut GroupField {
        self.groups.field_mut(nth, self.masks.len())
    }

    /// Replaces the span of the last record.
    pub fn respan(&mut self, span: Range<usize>) {
        if self.needs.spans {
            self.spans.truncate(self.len() - 1);
            self.spans.push(self.len() - 1, span);
        }
    }

    /// Parses `text`, found at offset `at`, as the answer of record `index`. Does nothing unless
    /// answers are needed.
    #[inline]
    pub fn read_answer(&mut self, index: usize, text: &[u8], at: usize) -> Parsed<()> {
        let Some(slot) = self.answers.get_mut(index) else { return Ok(()) };
        *slot = if self.needs.answers_optional {
            text::parse_answer(text)
        } else {
            Some(text::answer(text, at)?)
        };
        Ok(())
    }

    /// Returns the first valid record, from `first` on, that lacks a required answer.
    #[inline]
    pub fn first_unanswered(&self, first: usize) -> Option<usize> {
        // A fold has no early exit, so the compiler can vectorise it.
        let has_all =
            self.answers.iter().skip(first).fold(true, |all, answer| all & answer.is_some());
        if has_all || self.needs.answers_optional {
            return None;
        }
        let lacks = |&index: &usize| self.answers[index].is_none() && !self.is_bad(index);
        (first..self.answers.len()).find(lacks)
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { len: self.len(), findings: self.findings.len(), fences: self.fences.len() }
    }

    /// Forgets all that came after the checkpoint.
    pub fn undo(&mut self, Checkpoint { len, findings, fences }: Checkpoint) {
        self.fences.truncate(fences);
        self.findings.truncate(findings);
        self.truncate(len);
        let kept = self.report.records + len as u64;
        while self.report.bad.pop_if(|bad| bad.index >= kept).is_some() {}
    }

    /// Discards all records, and the chunk's report.
    pub fn clear(&mut self) {
        self.report = ChunkReport::default();
        self.undo(Checkpoint::default());
    }

    fn truncate(&mut self, len: usize) {
        self.masks.truncate(len);
        while self.invalid.pop_if(|index| *index as usize >= len).is_some() {}
        self.spans.truncate(len);
        self.answers.truncate(len);
        self.originals.truncate(len);
        self.groups.truncate(len);
        self.inherited.truncate(len);
    }

    /// Passes the batch to `result`, and starts an empty one.
    pub fn flush(&mut self, bytes: &[u8], covered: Range<usize>, result: &mut dyn ChunkResult) {
        let Self { masks, invalid, answers, spans, groups, originals, fences, .. } = &*self;
        result.take(&Batch {
            masks,
            invalid,
            answers,
            spans,
            groups,
            inherited: &self.inherited,
            originals,
            bytes,
            covered,
            fences,
        });
        self.fences.clear();
        self.report.records += self.len() as u64;
        self.report.skipped += self.invalid.len() as u64;
        self.truncate(0);
    }
}
