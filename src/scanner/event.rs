//! The events that a scan reports while it runs.

use crate::error::{Error, Note};
use crate::format::Format;

/// Something that a [`Scanner`](super::Scanner) reports while it runs. Events come in input order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An input was opened.
    #[non_exhaustive]
    Started {
        /// The name of the input.
        name: &'a str,
        /// The input's format. `None` if it has no records, or if detection failed.
        format: Option<Format>,
        /// Whether the input is compressed with gzip or zstd.
        is_compressed: bool,
    },
    /// More of the current input was read.
    #[non_exhaustive]
    Progress {
        /// How many of the input's bytes have been read, counted before decompression.
        bytes: u64,
    },
    /// A bad record was passed over. Only the first few of each input are reported;
    /// [`Scanner::on_reject`](super::Scanner::on_reject) gets all of them.
    #[non_exhaustive]
    Invalid {
        /// What is wrong with the record.
        error: &'a Error,
    },
    /// An input has been read to its end. If it has its own output file, that is complete.
    #[non_exhaustive]
    Finished {
        /// The name of the input.
        name: &'a str,
        /// How many of the input's records were bad, and passed over.
        skipped: u64,
    },
    /// Something harmless was passed over or inferred. Notes are reported when their input ends,
    /// even if it ends in an error.
    #[non_exhaustive]
    Noted {
        /// What was passed over or inferred.
        note: &'a Note,
    },
}
