//! One pass of a parser over a chunk: its steps, its batches, and its count of lines.

use std::ops::ControlFlow;

use super::Parser;
use crate::batch::{BATCH_LEN, ChunkResult, Records};
use crate::error::{Excerpt, ParseError, Parsed, Policy};
use crate::simd::Simd;
use crate::source::{Extent, MAX_STEP_LEN, View};

/// The state of one call of [`Decoder::decode`](super::Decoder::decode).
pub(super) struct Pass<'a, P: Parser> {
    pub parser: &'a P,
    pub is_text: bool,
    pub simd: Simd,
    pub policy: Policy,
    pub view: View<'a>,
    /// Where the next step starts.
    pub at: usize,
    /// The offset beyond which no fast path reads.
    pub fast_end: usize,
    pub state: P::State,
    pub out: &'a mut Records,
    pub result: &'a mut dyn ChunkResult,
    pub max_size: usize,
    pub is_too_large: bool,
    /// The offset at which the current batch starts.
    pub flushed: usize,
    /// The offset up to which lines have been counted into `extent`.
    pub measured: usize,
    pub extent: Extent,
}

impl<P: Parser> Pass<'_, P> {
    /// Runs one step of the parser, with the checks that all formats share.
    #[inline]
    pub fn step(&mut self) -> Parsed<usize> {
        let first = self.out.len();
        let first_bad = self.out.report.bad.len();
        let step = self.parser.step(self.view, self.at, &mut self.state, self.out);
        let seen = match &step {
            Ok(next) => *next,
            Err(ParseError::Bad(error)) => error.at,
            Err(ParseError::Incomplete) => self.view.bytes.len(),
        };
        if seen > self.at + MAX_STEP_LEN {
            return Err(ParseError::too_long(self.at, "record"));
        }
        let next = step?;
        if let Some(index) = self.out.first_unanswered(first) {
            let span = self.out.spans.get(index);
            return Err(self.parser.no_answer(span.map_or(self.at, |span| span.start)));
        }
        for index in first_bad..self.out.report.bad.len() {
            let excerpt = self.excerpt(self.out.report.bad[index].error.at)?;
            self.out.report.bad[index].error.excerpt = excerpt;
        }
        if !self.out.findings.is_empty() {
            self.keep_findings()?;
        }
        Ok(next)
    }

    #[cold]
    fn keep_findings(&mut self) -> Parsed<()> {
        let Records { findings, report, .. } = self.out;
        findings.sort_by_key(|finding| finding.at);
        let mut noted = Vec::new();
        for finding in findings.drain(..) {
            if finding.is_noted(self.policy)? {
                noted.push(finding);
            }
        }
        noted.into_iter().for_each(|finding| finding.add_to(&mut report.findings));
        Ok(())
    }

    /// Returns the text around an error. It starts no earlier than the step, and needs the view to
    /// hold all of it, so that it is the same wherever the chunks were cut.
    fn excerpt(&self, error_at: usize) -> Parsed<Option<Excerpt>> {
        if !self.is_text {
            return Ok(None);
        }
        if !Excerpt::is_whole(self.view.bytes, error_at) && !self.view.last {
            return Err(ParseError::Incomplete);
        }
        Ok(Some(Excerpt::new(&self.view.bytes[self.at..], error_at - self.at)))
    }

    /// Handles a failed step. Skips the bad record if that is allowed, and otherwise records the
    /// error and ends the pass.
    #[cold]
    pub fn recover(&mut self, error: ParseError) -> ControlFlow<()> {
        let ParseError::Bad(mut error) = error else { return ControlFlow::Break(()) };
        let Ok(excerpt) = self.excerpt(error.at) else { return ControlFlow::Break(()) };
        error.excerpt = excerpt;
        let Some(next) = error.resume.filter(|_| self.policy.skip_invalid) else {
            self.out.report.error = Some(*error);
            return ControlFlow::Break(());
        };
        self.out.push_bad(self.at..next, *error);
        self.at = next;
        ControlFlow::Continue(())
    }

    /// Advances over `len` bytes whose extent is already known.
    #[inline]
    pub fn advance_measured(&mut self, len: usize, extent: Extent) {
        self.measure();
        self.at += len;
        self.measured = self.at;
        self.extent += extent;
    }

    #[inline]
    pub fn flush_if_full(&mut self) {
        if self.out.len() >= BATCH_LEN {
            self.flush();
        }
    }

    /// Hands the batch to the result. Its lines are counted now, while the bytes are still in the
    /// cache.
    pub fn flush(&mut self) {
        self.measure();
        self.out.flush(self.view.bytes, self.flushed..self.at, self.result);
        self.flushed = self.at;
        self.is_too_large = self.result.size() > self.max_size;
    }

    /// Whether the pass must pause, so that what it has found is delivered.
    pub fn is_full(&self) -> bool {
        self.is_too_large || self.out.has_many_rejects()
    }

    #[inline]
    pub fn measure(&mut self) {
        if self.is_text && self.measured < self.at {
            self.extent += Extent::of(self.view.bytes, self.measured..self.at, self.simd);
        }
        self.measured = self.at;
    }

    pub fn finish(&mut self) {
        self.flush();
        let has_ended = self.view.last && self.at == self.view.bytes.len();
        if has_ended && let Err(ParseError::Bad(error)) = self.parser.finish(self.view, &self.state)
        {
            self.out.report.error = Some(*error);
        }
    }
}
