//! What a scan tells on the way.

use crate::error::{Error, Note};
use crate::format::Format;

/// Something that a [`Scanner`](super::Scanner) tells on the way, in input order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An input was opened.
    #[non_exhaustive]
    Started {
        /// The name of the input.
        name: &'a str,
        /// Its format, unless it has no records or none can be told.
        format: Option<Format>,
        /// It is in gzip or zstd.
        is_compressed: bool,
    },
    /// More of the current input was read.
    #[non_exhaustive]
    Progress {
        /// How many of its bytes so far, as they are stored.
        bytes: u64,
    },
    /// A bad record was passed over. Only the first few of each input are told.
    #[non_exhaustive]
    Invalid {
        /// What is wrong with it.
        error: &'a Error,
    },
    /// An input has been read to its end, and any output that it has to itself is whole.
    #[non_exhaustive]
    Finished {
        /// The name of the input.
        name: &'a str,
        /// How many of its records were bad, and passed over.
        skipped: u64,
    },
    /// Something harmless was passed over or inferred. Notes are told when their input ends, also by an error.
    #[non_exhaustive]
    Noted {
        /// What it was.
        note: &'a Note,
    },
}
