//! The grids that a parser has found, on their way to a sink.

use std::ops::Range;

use crate::buffer::Buffer;
use crate::simd::{ByteSet, Gap};
use crate::sink::Part;

/// Small enough for the first-level cache, large enough that handing it over costs nothing.
pub(super) const BATCH: usize = 2048;

/// What a sink wants to know of each record. Each includes the ones before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Needs {
    Masks,
    Spans,
    Answers,
}

/// A record's place in the view. It covers the record's whole line or row, with the line end; it
/// is empty, and marks the grid, for a record that has no line to itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A view is far shorter than 4 GiB.
impl From<Range<usize>> for Span {
    #[inline]
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// Records in input order. `spans` and `answers` are empty unless the sink needs them.
#[derive(Default)]
pub(crate) struct Batch<'a> {
    pub masks: &'a [u16],
    pub spans: &'a [Span],
    pub answers: &'a [Option<bool>],
    /// What the spans point into.
    pub bytes: &'a [u8],
}

/// A batch being filled.
pub(crate) struct Records {
    needs: Needs,
    pub(super) masks: Buffer<u16>,
    pub(super) spans: Buffer<Span>,
    answers: Vec<Option<bool>>,
    /// Present while a template is being learned.
    pub(super) gaps: Option<Vec<Gap>>,
}

impl Records {
    pub fn new(needs: Needs) -> Self {
        Self {
            needs,
            masks: Buffer::default(),
            spans: Buffer::default(),
            answers: Vec::new(),
            gaps: None,
        }
    }

    pub fn needs(&self, what: Needs) -> bool {
        self.needs >= what
    }

    pub fn len(&self) -> usize {
        self.masks.len()
    }

    #[inline]
    pub fn push(&mut self, mask: u16, span: Range<usize>) {
        self.masks.extend(&[mask]);
        if self.needs(Needs::Spans) {
            self.spans.extend(&[span.into()]);
        }
        if self.needs(Needs::Answers) {
            self.answers.push(None);
        }
    }

    /// Gives the last record another span.
    pub fn respan(&mut self, span: Range<usize>) {
        if self.needs(Needs::Spans) {
            self.spans.truncate(self.len() - 1);
            self.spans.extend(&[span.into()]);
        }
    }

    /// The answers of the records from `first` on, to be filled in. Empty unless they are needed.
    pub fn answers(&mut self, first: usize) -> &mut [Option<bool>] {
        self.answers.get_mut(first..).unwrap_or_default()
    }

    /// Gives the last record its answer.
    pub fn answer(&mut self, answer: bool) {
        if let Some(last) = self.answers.last_mut() {
            *last = Some(answer);
        }
    }

    /// Promises that the parser would have done just the same with any other run of `bytes`, of
    /// at least `shortest`, in place of `range`. Templates then allow that.
    #[inline]
    pub fn pass_over(
        &mut self,
        range: Range<usize>,
        shortest: usize,
        bytes: impl FnOnce() -> ByteSet,
    ) {
        if let Some(gaps) = &mut self.gaps {
            gaps.push(Gap { range, bytes: bytes(), shortest });
        }
    }

    /// Forgets the records from `len` on, and the gaps from offset `at` on.
    pub fn undo(&mut self, len: usize, at: usize) {
        self.masks.truncate(len);
        self.spans.truncate(len);
        self.answers.truncate(len);
        if let Some(gaps) = &mut self.gaps {
            gaps.retain(|gap| gap.range.start < at);
        }
    }

    pub(super) fn flush(&mut self, bytes: &[u8], part: &mut dyn Part) {
        part.take(&Batch { masks: &self.masks, spans: &self.spans, answers: &self.answers, bytes });
        self.undo(0, 0);
    }
}
