//! Bookkeeping for one input: how far it has been read, and its notes and skipped records.
//!
//! A thread that reads a chunk knows only offsets within that chunk, and collects them in a
//! [`ChunkReport`]. The [`Ledger`] takes the reports in input order, so it can turn the offsets
//! into line numbers and record indices.

use std::ops::{AddAssign, Range};

use super::ChunkResult;
use crate::error::{
    Error, Excerpt, Finding, FindingKind, InputError, Note, ParseError, Policy, Result,
};
use crate::source::{Cursor, Locator};
use crate::text;

/// A bad record that was passed over.
#[derive(Debug)]
pub struct Reject {
    error: Error,
    index: u64,
    record: Option<Vec<u8>>,
}

impl Reject {
    /// What is wrong with the record, and where.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The record's index among all records of its input, from 0.
    pub fn index(&self) -> u64 {
        self.index
    }

    /// The record's original text, without its line end. For a row of Parquet or Arrow, this is the
    /// value in the grid's column.
    pub fn record(&self) -> Option<&[u8]> {
        self.record.as_deref()
    }
}

/// Everything that a reader found in a chunk besides the records. Offsets are relative to the
/// chunk.
#[derive(Default)]
pub(crate) struct ChunkReport {
    /// The number of records, including the bad ones.
    pub records: u64,
    pub skipped: u64,
    /// The first few skipped records, or all of them if [`Needs::rejects`](super::Needs::rejects)
    /// is set.
    pub bad: Vec<BadRecord>,
    /// At most one finding of each kind, with a count.
    pub findings: Vec<Finding>,
    /// The key from which the chunk's first answer was taken.
    pub answer_field: Option<String>,
    /// Whether some object had the answer's key, whatever its value.
    pub has_answer_key: bool,
    /// The error that ended the reading, if any.
    pub error: Option<InputError>,
    pub paths: Paths,
}

pub(crate) struct BadRecord {
    /// The record's index in the chunk.
    pub index: u64,
    pub text: Range<usize>,
    /// The value to report in place of `text`, for an input that is not text.
    pub value: Option<Vec<u8>>,
    pub error: InputError,
}

/// How many records each code path handled. A fast path that never ran would give the same results,
/// so the tests check these counts too.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Paths {
    pub templates: u64,
    pub scanned: u64,
    pub parser: u64,
    /// Records that the join decoded in order, and not a worker from a guessed start.
    pub serial: u64,
    /// Records that were decoded from a wrong guess, and thrown away.
    pub twice: u64,
}

impl AddAssign for Paths {
    fn add_assign(&mut self, other: Self) {
        self.templates += other.templates;
        self.scanned += other.scanned;
        self.parser += other.parser;
        self.serial += other.serial;
        self.twice += other.twice;
    }
}

/// Passes a settled result on to the collector, together with the ledger's new rejects and notes.
/// The callback either clears the result, or leaves it to grow with the next chunk.
pub(crate) type Deliver<'a, C> = dyn FnMut(&mut C, &mut Ledger) -> Result<()> + Send + 'a;

/// The running account of one input. Chunks are entered in input order.
pub(crate) struct Ledger {
    pub cursor: Cursor,
    pub skipped: u64,
    /// The rejects that have not been delivered yet.
    pub rejects: Vec<Reject>,
    pub rejects_told: usize,
    pub wants_all_rejects: bool,
    /// At most one note of each kind.
    pub notes: Vec<Note>,
    /// Whether the input is a pipe that has gone quiet, with all its complete records entered.
    pub is_waiting: bool,
    policy: Policy,
    pub answer_field: Option<String>,
    pub has_answer_key: bool,
    pub paths: Paths,
}

impl Ledger {
    /// How many bad records of an input are reported, unless all are wanted.
    pub const REJECTS_TOLD: usize = 5;

    pub fn new(cursor: Cursor, policy: Policy) -> Self {
        Self {
            cursor,
            skipped: 0,
            rejects: Vec::new(),
            rejects_told: 0,
            wants_all_rejects: false,
            notes: Vec::new(),
            is_waiting: false,
            policy,
            answer_field: None,
            has_answer_key: false,
            paths: Paths::default(),
        }
    }

    /// Adds findings as notes, or fails at the first that the policy refuses. Their offsets are in
    /// `bytes`, and the cursor must be at `bytes[start]`.
    pub fn add_findings(
        &mut self,
        bytes: &[u8],
        start: usize,
        mut findings: Vec<Finding>,
    ) -> Result<()> {
        findings.sort_by_key(|finding| finding.at);
        let mut locator = self.cursor.locator(bytes, start);
        for finding in findings {
            match finding.is_noted(self.policy) {
                Ok(true) => {}
                Err(ParseError::Bad(mut error)) => {
                    error.excerpt = self.cursor.in_text().then(|| Excerpt::new(bytes, error.at));
                    return Err(locator.error(*error));
                }
                _ => continue,
            }
            match self.notes.iter_mut().find(|note| note.finding.kind == finding.kind) {
                Some(note) => note.finding.count += finding.count,
                None => self.notes.push(Note { place: locator.place(finding.at), finding }),
            }
        }
        Ok(())
    }

    /// Fails if the input ended without a record although a comment or a title held a grid.
    pub fn close(&self) -> Result<()> {
        match self.notes.iter().find(|note| note.finding.kind == FindingKind::HiddenGrid) {
            Some(note) if self.cursor.records == 0 => {
                let message = format!(
                    "found grids only in comments or prose, such as {}; expected a record",
                    note.finding.detail
                );
                Err(Error::invalid(message).at(note.place.clone()))
            }
            _ => Ok(()),
        }
    }

    /// Enters the report on `bytes[start..]` and delivers the chunk's result. The cursor must be at
    /// `bytes[start]`, and the caller advances it afterwards.
    ///
    /// If the report ends in an error, the records before the error are delivered first.
    pub fn enter<C: ChunkResult>(
        &mut self,
        bytes: &[u8],
        start: usize,
        report: ChunkReport,
        result: &mut C,
        deliver: &mut Deliver<'_, C>,
    ) -> Result<()> {
        let untold = (Self::REJECTS_TOLD as u64).saturating_sub(self.skipped) as usize;
        let wanted = if self.wants_all_rejects { usize::MAX } else { untold };
        let sound_before = self.cursor.records - self.skipped;
        let located = |locator: &mut Locator<'_>, error, index: u64, skipped: u64| {
            let error = locator.error(error).after_records(self.cursor.records + index);
            if sound_before + index > skipped { error.after_sound_records() } else { error }
        };
        let mut locator = self.cursor.locator(bytes, start);
        for (nth, BadRecord { index, text, value, error }) in (0..).zip(report.bad).take(wanted) {
            self.rejects.push(Reject {
                error: located(&mut locator, error, index, nth),
                index: self.cursor.records + index,
                record: self
                    .cursor
                    .in_text()
                    .then(|| text::without_line_end(&bytes[text]).to_vec())
                    .or(value),
            });
        }
        let settled = result.settle(&mut self.cursor.locator(bytes, start));

        let error = report.error.map(|error| {
            located(&mut self.cursor.locator(bytes, start), error, report.records, report.skipped)
        });
        self.add_findings(bytes, start, report.findings)?;
        self.answer_field = self.answer_field.take().or(report.answer_field);
        self.has_answer_key |= report.has_answer_key;
        self.cursor.records += report.records;
        self.skipped += report.skipped;
        self.paths += report.paths;
        deliver(result, self)?;
        settled?;
        error.map_or(Ok(()), Err)
    }
}
