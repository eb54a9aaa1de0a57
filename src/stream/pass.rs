//! Running a parser over a view: steps, fast paths, batches and faults.

use std::ops::{ControlFlow, Range};

use super::fast_path::FastPath;
use super::guess::guess;
use super::{Decoded, Decoder, Landmark, Opaque, Parser, Scratch, Tolerance};
use crate::batch::{BATCH_LEN, ChunkResult, Needs, Records};
use crate::error::{Excerpt, ParseError, Parsed};
use crate::simd::Simd;
use crate::source::{Extent, MAX_STEP_LEN, View};

/// A pass pauses when its result has grown this much, which chunks are sized to avoid.
const MAX_GROWTH: usize = 6 << 20;

/// The decoder that a parser makes.
pub(crate) struct Driver<P> {
    parser: P,
    /// Errors show the line, and lines are counted.
    is_text: bool,
}

impl<P: Parser> Driver<P> {
    pub fn text(parser: P) -> Self {
        Self { parser, is_text: true }
    }

    pub fn binary(parser: P) -> Self {
        Self { parser, is_text: false }
    }
}

impl<P: Parser> Decoder for Driver<P> {
    fn decode(
        &self,
        view: View<'_>,
        range: Range<usize>,
        state: &mut Opaque,
        scratch: &mut Scratch,
        result: &mut dyn ChunkResult,
    ) -> Decoded {
        let Scratch { records, fast_path, simd, tolerance } = scratch;
        if let Some(fast_path) = fast_path {
            fast_path.serve(&self.parser, records.needs);
        }
        let records_end = self.parser.end().map_or(u64::MAX, |end| end.saturating_sub(view.origin));
        let mut pass = Pass {
            parser: &self.parser,
            is_text: self.is_text,
            simd: *simd,
            tolerance: *tolerance,
            view,
            at: range.start,
            fast_end: records_end.min(range.end as u64) as usize,
            state: state.get().cloned().unwrap_or_default(),
            out: records,
            max_size: result.size() + MAX_GROWTH,
            is_too_large: false,
            result,
            flushed: range.start,
            measured: range.start,
            extent: Extent::default(),
        };
        let landmark = pass.run(range.end, fast_path.as_mut());
        let is_paused = pass.is_full() && pass.at < range.end;
        pass.finish();
        *state = Opaque::new(pass.state);
        let findings = std::mem::take(&mut pass.out.findings);
        Decoded { end: pass.at, extent: pass.extent, landmark, findings, is_paused }
    }

    fn guess(&self, view: View<'_>, landmark: &Landmark, needs: Needs) -> Option<(usize, Opaque)> {
        guess(&self.parser, view, landmark, needs).map(|(at, state)| (at, Opaque::new(state)))
    }
}

/// One pass over a view.
pub(super) struct Pass<'a, P: Parser> {
    pub parser: &'a P,
    is_text: bool,
    pub simd: Simd,
    tolerance: Tolerance,
    pub view: View<'a>,
    /// Where the next step starts.
    pub at: usize,
    /// No fast path reads beyond this.
    pub fast_end: usize,
    pub state: P::State,
    pub out: &'a mut Records,
    result: &'a mut dyn ChunkResult,
    max_size: usize,
    is_too_large: bool,
    /// Where the batch starts.
    flushed: usize,
    /// How far `extent` reaches.
    measured: usize,
    extent: Extent,
}

impl<P: Parser> Pass<'_, P> {
    /// Takes the records that start before `end`, and returns a landmark if there were any.
    fn run(&mut self, end: usize, mut fast_path: Option<&mut FastPath>) -> Option<Landmark> {
        let mut state_before = self.state.clone();
        let mut record_start = self.at;
        let mut last_record = 0..0;
        let mut state_after_record = self.state.clone();
        while self.at < end && !self.is_full() {
            self.flush_if_full();
            let checkpoint = self.out.checkpoint();
            state_before.clone_from(&self.state);
            match self.step() {
                Ok(next) => self.at = next,
                Err(error) => {
                    self.out.undo(checkpoint);
                    if self.recover(error).is_break() {
                        self.state = state_before;
                        break;
                    }
                    continue;
                }
            }
            let found = self.out.len() - checkpoint.len;
            if found == 0 {
                continue;
            }
            self.out.findings.paths.parser += found as u64;
            last_record = record_start..self.at;
            state_after_record.clone_from(&self.state);
            if let Some(fast_path) = &mut fast_path {
                fast_path.after_record(self);
            }
            record_start = self.at;
        }
        (!last_record.is_empty()).then(|| Landmark {
            offset: self.view.origin + last_record.end as u64,
            stride: last_record.len(),
            state: Opaque::new(state_after_record),
        })
    }

    /// A step of the parser, with the checks that all formats share.
    #[inline]
    fn step(&mut self) -> Parsed<usize> {
        let first = self.out.len();
        let first_bad = self.out.findings.bad.len();
        let step = self.parser.step(self.view, self.at, &mut self.state, self.out);
        let seen = match &step {
            Ok(next) => *next,
            Err(ParseError::Bad(fault)) => fault.at,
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
        for index in first_bad..self.out.findings.bad.len() {
            let excerpt = self.excerpt(self.out.findings.bad[index].fault.at)?;
            self.out.findings.bad[index].fault.excerpt = excerpt;
        }
        if !self.out.remarks.is_empty() {
            self.keep_remarks()?;
        }
        Ok(next)
    }

    #[cold]
    fn keep_remarks(&mut self) -> Parsed<()> {
        let Records { remarks, findings, .. } = self.out;
        match remarks.iter().min_by_key(|remark| remark.at) {
            Some(first) if self.tolerance.strict => return Err(first.refused()),
            _ => remarks.drain(..).for_each(|remark| remark.add_to(&mut findings.remarks)),
        }
        Ok(())
    }

    /// The text around a fault. It starts no earlier than the step, and is made only once the view
    /// holds all of it, so that it is the same wherever the chunks were cut.
    fn excerpt(&self, fault_at: usize) -> Parsed<Option<Excerpt>> {
        if !self.is_text {
            return Ok(None);
        }
        if !Excerpt::is_whole(self.view.bytes, fault_at) && !self.view.last {
            return Err(ParseError::Incomplete);
        }
        Ok(Some(Excerpt::new(&self.view.bytes[self.at..], fault_at - self.at)))
    }

    /// Passes over the bad record here if that is allowed, and otherwise notes why the pass ends.
    #[cold]
    fn recover(&mut self, error: ParseError) -> ControlFlow<()> {
        let ParseError::Bad(mut fault) = error else { return ControlFlow::Break(()) };
        let Ok(excerpt) = self.excerpt(fault.at) else { return ControlFlow::Break(()) };
        fault.excerpt = excerpt;
        let Some(next) = fault.resume.filter(|_| self.tolerance.skip_invalid) else {
            self.out.findings.fault = Some(*fault);
            return ControlFlow::Break(());
        };
        self.out.push_bad(self.at..next, *fault);
        self.at = next;
        ControlFlow::Continue(())
    }

    /// Moves over `len` bytes whose lines are known without counting.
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

    /// Lines are counted here, while the bytes are still in the cache.
    fn flush(&mut self) {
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
    fn measure(&mut self) {
        if self.is_text && self.measured < self.at {
            self.extent += Extent::of(self.view.bytes, self.measured..self.at, self.simd);
        }
        self.measured = self.at;
    }

    fn finish(&mut self) {
        self.flush();
        let has_ended = self.view.last && self.at == self.view.bytes.len();
        if has_ended && let Err(ParseError::Bad(fault)) = self.parser.finish(self.view, &self.state)
        {
            self.out.findings.fault = Some(*fault);
        }
    }
}
