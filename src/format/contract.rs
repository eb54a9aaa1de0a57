//! What the module of a format supplies to the registry.

use super::detector::{Detected, Detector};
use super::{Opened, Options};
use crate::batch::{Encoding, Frame, Headed, Ledger};
use crate::board::{Grid, Table};
use crate::error::{Parsed, Result};
use crate::source::Source;

pub(super) enum Reader {
    /// It is known by its first bytes.
    Binary { magic: &'static [&'static [u8]], open: OpenBinary },
    Text {
        /// The reading of a text whose line at the first offset is a record or a header of this
        /// format, if it is. Records are read from the second, which is earlier after a damaged one.
        recognize: fn(&Detector<'_>, usize, usize) -> Parsed<Option<Detected>>,
        /// The reading from an offset on, for a format that needs no sound line to start.
        assume: Option<fn(&Detector<'_>, usize) -> Parsed<Detected>>,
    },
}

/// Reads the header, and moves the source and the ledger to the first record.
type OpenBinary = fn(&mut Source<'_>, &mut Ledger, &Options) -> Result<Opened>;

pub(super) struct GridWriter {
    pub record: fn(Grid) -> Vec<u8>,
    /// It is told the number of grids, if that is known.
    pub frame: fn(Option<u64>) -> Box<dyn Frame>,
}

impl GridWriter {
    /// For a format that is only its records.
    pub const fn bare(record: fn(Grid) -> Vec<u8>) -> Self {
        Self { record, frame: |_| Box::new(Headed(Vec::new())) }
    }
}

pub(super) type VerdictWriter = fn(&Table) -> Encoding;
