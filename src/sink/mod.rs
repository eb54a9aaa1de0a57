//! What is done with batches. A sink knows no format, and no thread.

mod annotate;
mod annotated;
mod classify;
mod compress;
mod convert;
mod copy;
mod count;
mod draft;
mod each;
mod file;
mod filter;
mod grade;
mod groups;
mod histogram;
mod numbered;
mod output;
mod phrases;
mod slices;
mod verification;

pub(crate) use annotate::Annotate;
pub(crate) use classify::Verdicts;
pub(crate) use convert::{Convert, Encoded};
pub(crate) use copy::{Copier, Copying};
pub use count::Tally;
pub(crate) use count::{Counter, EachTally, Tallies};
pub use each::Record;
pub(crate) use each::{EachRecord, EachSlice, GridList};
pub use file::OutputFile;
pub(crate) use filter::{Filter, Kept};
pub(crate) use grade::{EachMismatch, EachVerification, EachWait, Grader, Grades};
pub(crate) use groups::GroupTotals;
pub(crate) use histogram::Bins;
pub(crate) use numbered::{Backlog, Numbered};
pub(crate) use output::{Joined, Output, Separate, Written};
pub(crate) use slices::{EachValues, Slices};
pub use verification::{Mismatch, Missing, Score, Verification};
