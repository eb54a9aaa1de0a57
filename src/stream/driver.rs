//! Running a parser over a view: steps, fast paths, batches and errors.

use std::ops::Range;

use super::fast_path::FastPath;
use super::guess::guess;
use super::pass::Pass;
use super::{Boundary, Decoded, Decoder, Opaque, Parser, Scratch};
use crate::batch::{ChunkResult, Needs};
use crate::source::{Extent, View};

/// A pass pauses when its result has grown by this many bytes. Chunks are sized so that this is
/// rare.
const MAX_GROWTH: usize = 6 << 20;

/// Turns a [`Parser`] into a [`Decoder`].
pub(crate) struct Driver<P> {
    parser: P,
    /// Whether the format is text, so that lines are counted and errors show an excerpt.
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
        let Scratch { records, fast_path, simd, policy } = scratch;
        if let Some(fast_path) = fast_path {
            fast_path.serve(&self.parser, records.needs);
        }
        let records_end = self.parser.end().map_or(u64::MAX, |end| end.saturating_sub(view.origin));
        let mut pass = Pass {
            parser: &self.parser,
            is_text: self.is_text,
            simd: *simd,
            policy: *policy,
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
        let boundary = pass.run(range.end, fast_path.as_mut());
        let is_paused = pass.is_full() && pass.at < range.end;
        pass.finish();
        *state = Opaque::new(pass.state);
        let report = std::mem::take(&mut pass.out.report);
        Decoded { end: pass.at, extent: pass.extent, boundary, report, is_paused }
    }

    fn guess(&self, view: View<'_>, boundary: &Boundary, needs: Needs) -> Option<(usize, Opaque)> {
        guess(&self.parser, view, boundary, needs).map(|(at, state)| (at, Opaque::new(state)))
    }
}

impl<P: Parser> Pass<'_, P> {
    /// Reads the records that start before `end`. Returns the boundary after the last one that the
    /// parser read, if any.
    fn run(&mut self, end: usize, mut fast_path: Option<&mut FastPath>) -> Option<Boundary> {
        let mut state_before = self.state.clone();
        let mut record_start = self.at;
        let mut last_record = 0..0;
        // The state after the last record, once a later step may have changed it.
        let mut state_after_record = None;
        while self.at < end && !self.is_full() {
            self.flush_if_full();
            let checkpoint = self.out.checkpoint();
            state_before.clone_from(&self.state);
            let step = self.step();
            let found = self.out.len() - checkpoint.len;
            let is_boundary = step.is_ok()
                && (found > 0 || self.parser.has_left_list(&state_before, &self.state));
            if !is_boundary {
                state_after_record.get_or_insert_with(|| state_before.clone());
            }
            match step {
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
            if !is_boundary {
                continue;
            }
            self.out.report.paths.parser += found as u64;
            last_record = record_start..self.at;
            state_after_record = None;
            if let Some(fast_path) = &mut fast_path {
                if found == 0 {
                    fast_path.leave_list();
                }
                fast_path.after_record(self);
            }
            record_start = self.at;
        }
        (!last_record.is_empty()).then(|| Boundary {
            offset: self.view.origin + last_record.end as u64,
            stride: last_record.len(),
            state: Opaque::new(state_after_record.unwrap_or_else(|| self.state.clone())),
        })
    }
}
