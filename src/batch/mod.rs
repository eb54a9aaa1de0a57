//! The one contract between readers and sinks.
//!
//! A reader fills [`Records`], and hands them on a [`Batch`] at a time. A [`Sink`] says what it
//! [`Needs`] of each record, and never learns which format they came from, only their [`Layout`].

mod buffer;
mod encoding;
mod frame;
mod groups;
mod layout;
mod ledger;
mod originals;
mod records;
mod result;
mod segments;
mod sink;
mod spans;
mod writer;

use std::ops::Range;

pub(crate) use buffer::Buffer;
pub(crate) use encoding::{Encoding, Wording};
pub(crate) use frame::{Frame, Headed, Out};
pub(crate) use groups::GroupNames;
pub(crate) use groups::{GroupField, GroupId, Groups, NULL_GROUP};
pub(crate) use layout::difference_in_names;
pub(crate) use layout::{ColumnTable, Container, InputInfo, Layout, TableHeader};
pub use ledger::Reject;
pub(crate) use ledger::{ChunkReport, Deliver, Ledger, Paths};
pub(crate) use originals::{Original, VerdictSlot};
pub(crate) use records::{HeldBatch, Records};
pub(crate) use result::ChunkResult;
pub(crate) use segments::{Segment, Segments};
pub(crate) use sink::{AnswerSource, ByPosition, Collector, Framing, Plan, Sink};
pub(crate) use spans::{MarkedSpans, Spans};
pub(crate) use writer::{Added, ContextField, Picked, Piece, RecordWriter, Verdict, VerdictField};

/// The usual number of records in a batch: few enough for the first-level cache, and enough to make
/// the cost of handing a batch over negligible.
pub(crate) const BATCH_LEN: usize = 2048;

/// What a sink wants to know of each record besides its mask. Each is independent of the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    pub spans: bool,
    pub answers: bool,
    /// Whether a missing or unreadable answer is allowed, and becomes `None`.
    pub answers_optional: bool,
    pub groups: bool,
    pub originals: bool,
    /// Whether every bad record becomes a [`Reject`], and not only the first few.
    pub rejects: bool,
    /// Whether to report a finding for a record with fields that the output would drop.
    pub finds_dropped: bool,
    /// Whether a record that is a whole line or row is copied unchanged, and so drops no field.
    pub copies_lines: bool,
    /// Whether JSON with single quotes or bare keys is an error.
    pub strict_json: bool,
    /// Whether the user matches results with records by position. Skipping a null would then shift
    /// all later results.
    pub by_position: bool,
}

impl Needs {
    pub const MASKS: Self = Self {
        spans: false,
        answers: false,
        answers_optional: false,
        groups: false,
        originals: false,
        rejects: false,
        finds_dropped: false,
        copies_lines: false,
        strict_json: false,
        by_position: false,
    };
    #[cfg(any(test, fuzzing))]
    pub const SPANS: Self = Self { spans: true, ..Self::MASKS };
    #[cfg(any(test, fuzzing))]
    pub const ANSWERS: Self = Self { answers: true, ..Self::SPANS };
}

/// Records in input order, as parallel slices. A slice is empty if the sink does not need it, or if
/// the format does not have it.
pub(crate) struct Batch<'a> {
    /// The mask of each record. A bad record has the mask 0.
    pub masks: &'a [u16],
    /// The indices of the bad records, in ascending order.
    pub invalid: &'a [u32],
    pub answers: &'a [Option<bool>],
    pub spans: &'a Spans,
    pub groups: &'a Groups,
    /// The JSON text of each group that a record takes from outside its original.
    pub inherited: &'a Groups,
    pub originals: &'a [Original],
    /// What the spans and the originals point into.
    pub bytes: &'a [u8],
    /// The range of `bytes` that this batch was read from. The next batch starts at its end.
    pub covered: Range<usize>,
    /// The Markdown code fences in `covered`, in order. They are no part of the data.
    pub fences: &'a [Range<usize>],
}

impl<'a> Batch<'a> {
    /// Returns a batch of valid records that has masks and nothing else.
    pub fn of(masks: &'a [u16]) -> Self {
        Self {
            masks,
            invalid: &[],
            answers: &[],
            spans: Spans::NONE,
            groups: Groups::NONE,
            inherited: Groups::NONE,
            originals: &[],
            bytes: &[],
            covered: 0..0,
            fences: &[],
        }
    }

    /// Returns each run of valid records, with the index of the bad record that ends it, if any.
    pub fn sound_runs(&self) -> impl Iterator<Item = (Range<usize>, Option<usize>)> + use<'a> {
        let len = self.masks.len();
        let mut start = 0;
        let ends = self.invalid.iter().map(|&index| Some(index as usize)).chain([None]);
        ends.map(move |bad| {
            let sound = start..bad.unwrap_or(len);
            start = sound.end + 1;
            (sound, bad)
        })
    }

    /// The whole line or row of a record. It is empty if the record shares its line with others.
    #[inline]
    pub fn line(&self, index: usize) -> &'a [u8] {
        &self.bytes[self.spans.get(index).unwrap_or_default()]
    }

    /// The offset at which a record starts.
    #[inline]
    pub fn start_of(&self, index: usize) -> usize {
        self.spans.get(index).unwrap_or_default().start
    }

    pub fn is_bad(&self, index: usize) -> bool {
        self.invalid.binary_search(&(index as u32)).is_ok()
    }

    /// Returns the masks of the valid records, one run at a time.
    pub fn sound_masks(&self) -> impl Iterator<Item = &'a [u16]> + use<'a> {
        let masks = self.masks;
        self.sound_runs().map(move |(sound, _)| &masks[sound])
    }
}

#[cfg(test)]
mod tests {
    use super::Batch;

    #[test]
    fn sound_runs_cover_every_record_once() {
        let batch = Batch { invalid: &[0, 3, 4], ..Batch::of(&[0; 6]) };
        let expected = [(0..0, Some(0)), (1..3, Some(3)), (4..4, Some(4)), (5..6, None)];
        assert_eq!(batch.sound_runs().collect::<Vec<_>>(), expected);
    }
}
