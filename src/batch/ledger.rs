//! The account of an input: how far it has been read, and what was passed over.

use std::ops::{AddAssign, Range};

use super::{ChunkResult, Deliver};
use crate::error::{Error, Fault, Result};
use crate::source::Cursor;
use crate::text;

/// A bad record that was passed over.
#[derive(Debug)]
pub struct Reject {
    error: Error,
    index: u64,
    record: Vec<u8>,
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

    /// The record as it stood, without its line end.
    pub fn record(&self) -> &[u8] {
        &self.record
    }
}

/// All that a reader found in a chunk besides the records, by offsets in that chunk.
#[derive(Default)]
pub(crate) struct Findings {
    /// With the bad ones.
    pub records: u64,
    pub skipped: u64,
    /// The first few that were skipped, or all of them if rejects are needed.
    pub bad: Vec<BadRecord>,
    /// Why the reading ends here.
    pub fault: Option<Fault>,
    pub paths: Paths,
}

pub(crate) struct BadRecord {
    /// Its index in the chunk.
    pub index: u64,
    pub text: Range<usize>,
    pub fault: Fault,
}

/// How many records took each path. Equal results would also come from fast paths that never run,
/// so the tests look at these.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Paths {
    pub templates: u64,
    pub parser: u64,
    /// Decoded in order, and not from a guessed start.
    pub serial: u64,
    /// Decoded from a wrong guess, and thrown away.
    pub twice: u64,
}

impl AddAssign for Paths {
    fn add_assign(&mut self, other: Self) {
        self.templates += other.templates;
        self.parser += other.parser;
        self.serial += other.serial;
        self.twice += other.twice;
    }
}

pub(crate) struct Ledger {
    pub cursor: Cursor,
    pub skipped: u64,
    /// Those that have not been delivered yet.
    pub rejects: Vec<Reject>,
    pub rejects_told: usize,
    pub wants_all_rejects: bool,
    pub paths: Paths,
}

impl Ledger {
    /// How many bad records of an input are reported, unless all are wanted.
    pub const REJECTS_TOLD: usize = 5;

    pub fn new(cursor: Cursor) -> Self {
        Self {
            cursor,
            skipped: 0,
            rejects: Vec::new(),
            rejects_told: 0,
            wants_all_rejects: false,
            paths: Paths::default(),
        }
    }

    /// Enters what was read from `bytes[start..]`, where the cursor stands, and delivers the
    /// result. The caller then moves the cursor over those bytes.
    pub fn enter<C: ChunkResult>(
        &mut self,
        bytes: &[u8],
        start: usize,
        findings: Findings,
        result: &mut C,
        deliver: &mut Deliver<'_, C>,
    ) -> Result<()> {
        let untold = (Self::REJECTS_TOLD as u64).saturating_sub(self.skipped) as usize;
        let wanted = if self.wants_all_rejects { usize::MAX } else { untold };
        let mut locator = self.cursor.locator(bytes, start);
        for BadRecord { index, text, fault } in findings.bad.into_iter().take(wanted) {
            self.rejects.push(Reject {
                error: locator.error(fault),
                index: self.cursor.records + index,
                record: text::without_line_end(&bytes[text]).to_vec(),
            });
        }
        let settled = result.settle(&mut self.cursor.locator(bytes, start));
        let fault = findings.fault.map(|fault| self.cursor.locator(bytes, start).error(fault));
        self.cursor.records += findings.records;
        self.skipped += findings.skipped;
        self.paths += findings.paths;
        deliver(result, self)?;
        settled?;
        fault.map_or(Ok(()), Err)
    }
}
