//! When to use a template, and when to learn another.

use super::learn::{Learned, learn};
use super::records::BATCH;
use super::{Needs, Parser, Records, Span, State, View};
use crate::Simd;
use crate::place::Extent;
use crate::sink::Part;

/// The records that the parser reads before the first template is learned.
const FIRST_PATIENCE: usize = 8;
/// Learning costs as much as parsing some 550 records, so this bounds its share at a thirtieth.
const MOST_PATIENCE: usize = 16 << 10;
/// The most records to leave to the parser between two tries of a template.
const LONGEST_PAUSE: usize = 31;

/// A thread's template, and how well it has served. Both learning and trying back off, so that a
/// file without any regularity costs little more than the parser alone.
#[derive(Default)]
pub(super) struct FastPath {
    learned: Option<Learned>,
    /// Records parsed since the last attempt to learn, and how many more it takes than at first.
    waited: usize,
    patience: usize,
    /// Records still to parse before the next try, and how many it was the last time.
    pause_left: usize,
    pause: usize,
    ends: Vec<u32>,
}

/// A stretch of records that a template took.
pub(super) struct Run {
    pub end: usize,
    pub extent: Extent,
}

impl FastPath {
    /// Takes what matches from `at` on, where a record has just ended.
    #[inline]
    #[expect(clippy::too_many_arguments, reason = "they are the driver's locals")]
    pub fn run(
        &mut self,
        parser: &impl Parser,
        simd: Simd,
        view: View<'_>,
        at: usize,
        state: &State,
        out: &mut Records,
        part: &mut dyn Part,
    ) -> Option<Run> {
        self.waited += 1;
        if self.pause_left > 0 || out.needs(Needs::Answers) {
            self.pause_left = self.pause_left.saturating_sub(1);
            return None;
        }
        if let Some(run) = self.apply(simd, view.bytes, at, state, out, part) {
            self.pause = 0;
            return Some(run);
        }
        self.pause_left = self.pause;
        self.pause = (2 * self.pause + 1).min(LONGEST_PAUSE);
        if self.waited >= FIRST_PATIENCE + self.patience {
            self.waited = 0;
            self.patience = (2 * self.patience + FIRST_PATIENCE).min(MOST_PATIENCE);
            if let Some(learned) = learn(parser, simd, view, at, state, out.needs(Needs::Spans)) {
                (self.learned, self.pause_left) = (Some(learned), 0);
            }
        }
        None
    }

    fn apply(
        &mut self,
        simd: Simd,
        bytes: &[u8],
        mut at: usize,
        state: &State,
        out: &mut Records,
        part: &mut dyn Part,
    ) -> Option<Run> {
        let learned = self.learned.as_ref().filter(|learned| learned.state == *state)?;
        let stride = learned.template.stride();
        self.ends.resize(BATCH + 1, 0);
        let (mut extent, mut total) = (Extent::default(), 0);
        loop {
            if out.len() >= BATCH {
                out.flush(bytes, part);
            }
            // What a record means can depend on the bytes after it, as with a CR. A template was
            // proved with its like after it, so the last match is left for the next round.
            let wanted = BATCH - out.len();
            let masks = out.masks.room(wanted + 1);
            let matched = learned.template.decode(simd, &bytes[at..], masks, &mut self.ends);
            let Some(taken @ 1..) = matched.checked_sub(1) else { break };
            out.masks.advance(taken);
            if out.needs(Needs::Spans) {
                fill_spans(out.spans.room(taken), at as u32, stride, &self.ends);
                out.spans.advance(taken);
            }
            let end = at + stride.map_or(self.ends[taken - 1] as usize, |stride| stride * taken);
            extent += match stride {
                Some(_) => learned.extent.repeated(taken as u64),
                None => Extent::of(bytes, at..end, simd),
            };
            (at, total) = (end, total + taken);
            if taken < wanted {
                break;
            }
        }
        if total >= MOST_PATIENCE {
            self.patience = 0;
        }
        (total > 0).then_some(Run { end: at, extent })
    }
}

fn fill_spans(spans: &mut [Span], first: u32, stride: Option<usize>, ends: &[u32]) {
    let mut start = first;
    if let Some(stride) = stride {
        for span in spans {
            *span = Span { start, end: start + stride as u32 };
            start += stride as u32;
        }
    } else {
        for (span, end) in spans.iter_mut().zip(ends) {
            *span = Span { start, end: first + end };
            start = first + end;
        }
    }
}
