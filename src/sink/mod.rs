//! What is done with batches. A sink knows no format's syntax: it is given a writer, or the words
//! to write.

mod classify;
mod compress;
mod count;
mod draft;
mod file;
mod grade;
mod groups;
mod histogram;
mod identity;
mod list;
mod numbered;
mod output;
mod phrases;
mod record;
mod verification;
mod write;

pub(crate) use classify::Verdicts;
pub use count::Tally;
pub(crate) use count::{Counter, EachTally, Tallies};
pub use file::OutputFile;
pub(crate) use grade::{EachMismatch, EachVerification, EachWait, Grader, Grades};
pub(crate) use groups::{Fallback, GroupKey, GroupTotals};
pub(crate) use histogram::Bins;
pub(crate) use list::{EachList, ValueList};
pub(crate) use numbered::{Backlog, Numbered};
pub(crate) use output::{Joined, Output, Separate};
pub(crate) use phrases::Phrases;
pub use record::Record;
pub use verification::{Mismatch, Missing, Score, Verification};
pub(crate) use write::{Which, Writing, Written};
