//! When to use templates, and when to learn another.

use super::learn::{Example, learn};
use super::records::BATCH;
use super::{Parser, Records, State};
use crate::batch::Needs;
use crate::simd::{MAX_GROUP, Simd, Template, decode_mixed};
use crate::sink::ChunkResult;
use crate::source::{Extent, View};

/// Optional keys, quoted fields and mixed spellings each make a few layouts.
const MAX_TEMPLATES: usize = 12;
/// The records that the parser reads before the first template is learned.
const FIRST_PATIENCE: usize = 8;
/// Learning costs as much as parsing some 550 records, so this bounds its share at a thirtieth.
const MAX_PATIENCE: usize = 16 << 10;
/// The most records to leave to the parser between two tries of the templates.
const MAX_PAUSE: usize = 15;

/// A thread's templates, and how well they have served. Both learning and trying back off, so that
/// a file without any regularity costs little more than the parser alone.
#[derive(Clone, Default)]
pub(super) struct FastPath {
    /// The first is tried as a stride, and the last is the next to be forgotten.
    templates: Vec<Template>,
    examples: Vec<Example>,
    /// The parser's state before and after a record of any of them.
    state: State,
    /// Records parsed since the last attempt to learn, and how many more it takes than at first.
    waited: usize,
    patience: usize,
    /// Records still to parse before the next try, and how many after the next one that fails.
    pause_left: usize,
    pause: usize,
    ends: Vec<u32>,
}

/// A stretch of records that templates took.
pub(super) struct Run {
    pub end: usize,
    pub extent: Extent,
    pub records: u64,
}

impl FastPath {
    /// Whether to call [`Self::run`], now that the parser has read another record.
    #[inline]
    pub fn is_due(&mut self) -> bool {
        self.waited += 1;
        let due = self.pause_left == 0;
        self.pause_left -= usize::from(!due);
        due
    }

    /// Takes what matches from `at` on, where a record has just ended.
    #[expect(clippy::too_many_arguments, reason = "they are the driver's locals")]
    pub fn run(
        &mut self,
        parser: &impl Parser,
        simd: Simd,
        view: View<'_>,
        at: usize,
        state: &State,
        out: &mut Records,
        part: &mut dyn ChunkResult,
    ) -> Option<Run> {
        let mut run = Run { end: at, extent: Extent::default(), records: 0 };
        let matched = if self.state == *state {
            self.apply(simd, view.bytes, &mut run, out, part)
        } else {
            0
        };
        (self.pause_left, self.pause) =
            if matched > 1 { (0, 0) } else { (self.pause, (2 * self.pause + 1).min(MAX_PAUSE)) };
        if matched >= MAX_PATIENCE {
            self.patience = 0;
        } else if matched == 0 && self.waited >= FIRST_PATIENCE + self.patience {
            self.waited = 0;
            self.patience = (2 * self.patience + FIRST_PATIENCE).min(MAX_PATIENCE);
            let others = if self.state == *state { &self.examples[..] } else { &[] };
            let (template, example) =
                learn(parser, simd, view, at, state, out.needs(Needs::Spans), others)?;
            let kept = others.len().min(MAX_TEMPLATES - 1);
            self.templates.truncate(kept);
            self.examples.truncate(kept);
            self.templates.insert(0, template);
            self.examples.insert(0, example);
            (self.state, self.pause_left) = (state.clone(), 0);
        }
        (run.end > at).then_some(run)
    }

    /// Extends the run, and returns how many records matched.
    ///
    /// What a record means can depend on the bytes after it, as with a CR. Templates are proved
    /// only before each other, so the last match of each round is not taken, but matched again.
    fn apply(
        &mut self,
        simd: Simd,
        bytes: &[u8],
        run: &mut Run,
        out: &mut Records,
        part: &mut dyn ChunkResult,
    ) -> usize {
        self.ends.resize(BATCH + 1, 0);
        let mut total = 0;
        while let Some(first) = self.templates.first() {
            if out.len() >= BATCH {
                out.flush(bytes, part);
            }
            let (start, wanted) = (run.end, BATCH - out.len());
            let masks = out.masks.room(wanted + MAX_GROUP);
            let strided = first.decode_strided(simd, &bytes[start..], masks);
            if let (Some(stride), 2..) = (first.stride(), strided) {
                let taken = wanted.min(strided - 1);
                out.keep(taken, start..start + stride);
                run.end += taken * stride;
                run.records += taken as u64;
                run.extent += self.examples[0].extent.repeated(taken as u64);
                total += taken;
                continue;
            }
            let mixed = decode_mixed(
                simd,
                &self.templates,
                &bytes[start..],
                &mut masks[..=wanted],
                &mut self.ends,
            );
            let Some(taken @ 1..) = mixed.records.checked_sub(1) else {
                return total + mixed.records;
            };
            out.keep_each(start, &self.ends[..taken]);
            run.end += self.ends[taken - 1] as usize;
            run.records += taken as u64;
            run.extent += Extent::of(bytes, start..run.end, simd);
            total += taken;
            if let Some(index) = mixed.streak {
                self.templates[..=index].rotate_right(1);
                self.examples[..=index].rotate_right(1);
            } else if taken < wanted {
                return total + 1;
            }
        }
        total
    }
}
