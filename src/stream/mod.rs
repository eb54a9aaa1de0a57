//! From a stream of bytes to batches of records.
//!
//! A format supplies a [`Parser`], the plain code that defines what it accepts. The [`Driver`]
//! turns any parser into a [`Decoder`]: it runs the parser, learns templates from what the parser
//! accepts, and lets the vector kernels take the records that match, or that the structural
//! [`scan`] is sure of. The [`Join`] puts together chunks that were decoded apart.

mod backoff;
mod decoder;
mod driver;
mod fast_path;
mod guess;
mod join;
mod learn;
mod opaque;
mod parser;
mod pass;
mod probe;
pub(crate) mod scan;

pub(crate) use backoff::Backoff;
pub(crate) use decoder::{Boundary, Decoded, Decoder, Scratch};
pub(crate) use driver::Driver;
pub(crate) use join::{Attempt, Join, Worker};
pub(crate) use learn::learn_value;
pub(crate) use opaque::Opaque;
pub(crate) use parser::{Parser, Taken};
