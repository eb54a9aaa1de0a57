//! The grids that a parser has found, on their way to a sink.

use std::ops::Range;

use crate::batch::{Batch, Buffer, Needs, Spans};
use crate::simd::{ByteSet, Gap};
use crate::sink::ChunkResult;

/// Small enough for the first-level cache, large enough that handing it over costs nothing.
pub(super) const BATCH: usize = 2048;

/// A batch being filled.
#[derive(Clone)]
pub(crate) struct Records {
    needs: Needs,
    pub(super) masks: Buffer<u16>,
    pub(super) spans: Spans,
    answers: Vec<Option<bool>>,
    /// Present while a template is being learned.
    pub(super) gaps: Option<Vec<Gap>>,
}

impl Records {
    pub fn new(needs: Needs) -> Self {
        Self {
            needs,
            masks: Buffer::default(),
            spans: Spans::default(),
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

    #[inline(always)]
    pub fn push(&mut self, mask: u16, span: Range<usize>) {
        self.masks.extend(&[mask]);
        if self.needs(Needs::Spans) {
            self.spans.push(self.len() - 1, span);
        }
        if self.needs(Needs::Answers) {
            self.answers.push(None);
        }
    }

    /// Keeps `count` masks that a kernel wrote into their room, of records that follow each other
    /// and are as long as the first.
    #[inline]
    pub(super) fn keep(&mut self, count: usize, first: Range<usize>) {
        if self.needs(Needs::Spans) {
            self.spans.push(self.len(), first);
        }
        self.masks.advance(count);
    }

    /// The same for records that end so far after `first`.
    pub(super) fn keep_each(&mut self, first: usize, ends: &[u32]) {
        if !self.needs(Needs::Spans) {
            return self.masks.advance(ends.len());
        }
        let mut start = first;
        for end in ends.iter().map(|&end| first + end as usize) {
            self.keep(1, std::mem::replace(&mut start, end)..end);
        }
    }

    /// Gives the last record another span.
    pub fn respan(&mut self, span: Range<usize>) {
        if self.needs(Needs::Spans) {
            self.spans.truncate(self.len() - 1);
            self.spans.push(self.len() - 1, span);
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

    /// Promises that the parser would have done just the same with any other run of the allowed
    /// bytes, of at least `shortest`, in place of `text[range]`. Templates then allow that.
    ///
    /// An `escape` and the byte after it stay fixed, with such a run on either side.
    #[inline]
    pub fn pass_over(
        &mut self,
        text: &[u8],
        range: Range<usize>,
        shortest: usize,
        escape: Option<u8>,
        allowed: impl FnOnce() -> ByteSet,
    ) {
        if let Some(gaps) = &mut self.gaps {
            add_gaps(gaps, text, Gap { range, bytes: allowed(), shortest }, escape);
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

    pub(super) fn flush(&mut self, bytes: &[u8], part: &mut dyn ChunkResult) {
        part.take(&Batch { masks: &self.masks, spans: &self.spans, answers: &self.answers, bytes });
        self.undo(0, 0);
    }
}

#[cold]
fn add_gaps(gaps: &mut Vec<Gap>, text: &[u8], mut rest: Gap, escape: Option<u8>) {
    while let Some(at) = rest.range.clone().find(|&at| Some(text[at]) == escape) {
        gaps.push(Gap { range: rest.range.start..at, ..rest });
        rest.range.start = rest.range.end.min(at + 2);
    }
    gaps.push(rest);
}
