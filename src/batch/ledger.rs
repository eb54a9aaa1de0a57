//! The account of an input: how far it has been read, and what was passed over.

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
    /// What is wrong with it, and where.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// Its index among the records of its input, from 0.
    pub fn index(&self) -> u64 {
        self.index
    }

    /// The record as it stood, without its line end. Of a row of columns, it is the grid's value.
    pub fn record(&self) -> Option<&[u8]> {
        self.record.as_deref()
    }
}

/// All that a reader found in a chunk besides the records, by offsets in that chunk.
#[derive(Default)]
pub(crate) struct ChunkReport {
    /// With the bad ones.
    pub records: u64,
    pub skipped: u64,
    /// The first few that were skipped, or all of them if rejects are needed.
    pub bad: Vec<BadRecord>,
    /// One of each kind.
    pub findings: Vec<Finding>,
    /// The key that answers are taken from, when the first is found.
    pub answer_field: Option<String>,
    /// An object has had a key for its answer, with whatever value.
    pub has_answer_key: bool,
    /// Why the reading ends here.
    pub error: Option<InputError>,
    pub paths: Paths,
}

pub(crate) struct BadRecord {
    /// Its index in the chunk.
    pub index: u64,
    pub text: Range<usize>,
    /// What to show of it if it is no text.
    pub value: Option<Vec<u8>>,
    pub error: InputError,
}

/// How many records took each path. Equal results would also come from fast paths that never run,
/// so the tests look at these.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Paths {
    pub templates: u64,
    pub scanned: u64,
    pub parser: u64,
    /// Decoded in order, and not from a guessed start.
    pub serial: u64,
    /// Decoded from a wrong guess, and thrown away.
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

/// Passes on a result that has been settled, with all that the ledger has gained. It either clears
/// the result, or lets it grow.
pub(crate) type Deliver<'a, C> = dyn FnMut(&mut C, &mut Ledger) -> Result<()> + Send + 'a;

pub(crate) struct Ledger {
    pub cursor: Cursor,
    pub skipped: u64,
    /// Those that have not been delivered yet.
    pub rejects: Vec<Reject>,
    pub rejects_told: usize,
    pub wants_all_rejects: bool,
    /// One of each kind.
    pub notes: Vec<Note>,
    /// The input is quiet, and all that is complete has been entered.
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

    /// Enters findings on `bytes[start..]`, where the cursor stands.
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

    /// Checks that an input which has ended without a record did not hide its grids.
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

    /// Enters what was read from `bytes[start..]`, where the cursor stands, and delivers the
    /// result. The caller then moves the cursor over those bytes.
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
