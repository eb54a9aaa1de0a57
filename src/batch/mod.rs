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

use std::ops::Range;

pub(crate) use buffer::Buffer;
pub(crate) use encoding::{Encoding, Wording};
pub(crate) use frame::{Change, Container, Frame, Headed, RowStore};
pub(crate) use groups::GroupNames;
pub(crate) use groups::{GroupField, GroupId, Groups, NULL_GROUP};
pub(crate) use layout::difference_in_names;
pub(crate) use layout::{InputInfo, Layout, TableHeader};
pub use ledger::Reject;
pub(crate) use ledger::{ChunkReport, Deliver, Ledger, Paths};
pub(crate) use originals::{Original, VerdictSlot};
pub(crate) use records::Records;
pub(crate) use result::ChunkResult;
pub(crate) use segments::{Segment, Segments};
pub(crate) use sink::{AnswerSource, ByPosition, Collector, Framing, Plan, Sink};
pub(crate) use spans::{MarkedSpans, Spans};

/// Small enough for the first-level cache, large enough that handing it over costs nothing.
pub(crate) const BATCH_LEN: usize = 2048;

/// What a sink wants to know of each record besides its mask. Each is independent of the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    pub spans: bool,
    pub answers: bool,
    /// A record may lack a readable answer.
    pub answers_optional: bool,
    pub groups: bool,
    pub originals: bool,
    /// A [`Reject`] for every bad record, and not only for the first few.
    pub rejects: bool,
    /// A finding for each record that has fields which the output would lack.
    pub finds_dropped: bool,
    /// A record that is a whole line or row is written as it stands, and so loses nothing.
    pub copies_lines: bool,
    /// Results are matched with records by position, so passing over a null would shift them.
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
        by_position: false,
    };
    #[cfg(any(test, fuzzing))]
    pub const SPANS: Self = Self { spans: true, ..Self::MASKS };
    #[cfg(any(test, fuzzing))]
    pub const ANSWERS: Self = Self { answers: true, ..Self::SPANS };
}

/// Records in input order. What the sink does not need is empty, as is what the format lacks.
pub(crate) struct Batch<'a> {
    /// A bad record has the mask 0.
    pub masks: &'a [u16],
    /// The indices of the bad records, rising.
    pub invalid: &'a [u32],
    pub answers: &'a [Option<bool>],
    pub spans: &'a Spans,
    pub groups: &'a Groups,
    pub originals: &'a [Original],
    /// What the spans and the originals point into.
    pub bytes: &'a [u8],
    /// All the bytes that this batch was read from. The next batch goes on from there.
    pub covered: Range<usize>,
    /// The Markdown code fences in `covered`, in order. They are no part of the data.
    pub fences: &'a [Range<usize>],
}

impl<'a> Batch<'a> {
    /// Sound records of which only the masks are known.
    pub fn of(masks: &'a [u16]) -> Self {
        Self {
            masks,
            invalid: &[],
            answers: &[],
            spans: Spans::NONE,
            groups: Groups::NONE,
            originals: &[],
            bytes: &[],
            covered: 0..0,
            fences: &[],
        }
    }

    /// Each stretch of sound records, and the bad record that follows it, if one does.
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

    /// The masks of the sound records, a stretch at a time.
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
