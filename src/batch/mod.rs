//! The contract between readers and sinks.

mod buffer;
mod spans;

pub(crate) use buffer::Buffer;
pub(crate) use spans::Spans;

/// What a sink wants to know of each record. Each includes the ones before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Needs {
    Masks,
    Spans,
    Answers,
}

/// Records in input order. `spans` and `answers` are empty unless the sink needs them.
pub(crate) struct Batch<'a> {
    pub masks: &'a [u16],
    pub spans: &'a Spans,
    pub answers: &'a [Option<bool>],
    /// What the spans point into.
    pub bytes: &'a [u8],
}

impl<'a> Batch<'a> {
    pub fn of(masks: &'a [u16]) -> Self {
        Self { masks, spans: Spans::NONE, answers: &[], bytes: &[] }
    }
}
