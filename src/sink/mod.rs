//! What is done with batches. A sink knows no format, and no thread.

mod classify;
mod convert;
mod count;
mod each;
mod filter;
mod histogram;
mod numbered;
mod output;
mod phrases;
mod verify;

pub(crate) use classify::Verdicts;
pub(crate) use convert::{Convert, Encoded};
pub(crate) use count::Counter;
pub use each::Record;
pub(crate) use each::{EachRecord, EachSlice, GridList};
pub(crate) use filter::{Filter, OneHeader};
pub(crate) use histogram::Bins;
pub(crate) use numbered::{MaskList, Numbered};
pub(crate) use output::{Output, Written};
pub(crate) use verify::{Checker, Mismatches};
pub use verify::{Mismatch, Verification};
