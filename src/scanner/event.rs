//! What a scan tells on the way.

use crate::batch::Note;
use crate::error::Error;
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
    },
    /// More of the current input was read.
    #[non_exhaustive]
    Progress {
        /// How many of its bytes so far, as they are stored.
        bytes: u64,
    },
    /// Title lines above the first record were passed over. A [`Note`] says so too.
    #[non_exhaustive]
    Titles {
        /// The name of the input.
        name: &'a str,
        /// How many lines.
        lines: usize,
    },
    /// A bad record was passed over. Only the first few of each input are told.
    #[non_exhaustive]
    Invalid {
        /// What is wrong with it.
        error: &'a Error,
    },
    /// An input has ended in which bad records were passed over.
    #[non_exhaustive]
    Skipped {
        /// The name of the input.
        name: &'a str,
        /// How many records in all.
        records: u64,
    },
    /// Something was passed over or inferred. Notes are told when their input ends, also by an error.
    #[non_exhaustive]
    Noted {
        /// What it was.
        note: &'a Note,
    },
}
