//! What the module of a format supplies to the registry.

use super::detector::{Detected, Detector};
use super::{Opened, Options};
use crate::batch::{Frame, Headed, Ledger};
use crate::board::Grid;
use crate::error::{Parsed, Result};
use crate::source::Source;

pub(super) enum Reader {
    /// A binary format, recognised by its first bytes.
    Binary { magic: &'static [&'static [u8]], open: OpenBinary },
    Text {
        /// Returns a reading of the text if the line at the first offset is a record or a header of
        /// this format. Records start at the second offset, which is earlier if a damaged record
        /// came first.
        recognize: fn(&Detector<'_>, usize, usize) -> Parsed<Option<Detected>>,
        /// Returns a reading from an offset without checking any line. `None` for a format that
        /// needs a valid line to learn its layout.
        assume: Option<fn(&Detector<'_>, usize) -> Parsed<Detected>>,
    },
}

/// Reads the header, and moves the source and the ledger to the first record.
type OpenBinary = fn(&mut Source<'_>, &mut Ledger, &Options) -> Result<Opened>;

pub(super) struct GridWriter {
    pub record: fn(Grid) -> Vec<u8>,
    /// Creates the frame. The argument is the number of grids, if that is known in advance.
    pub frame: fn(Option<u64>) -> Box<dyn Frame>,
}

impl GridWriter {
    /// Returns the writer of a format that has no header or footer.
    pub const fn bare(record: fn(Grid) -> Vec<u8>) -> Self {
        Self { record, frame: |_| Headed::boxed("") }
    }
}
