//! When to use templates or the parser's bulk reading, and when to learn another template.

use std::any::Any;

use super::driver::Pass;
use super::learn::{Example, learn};
use super::{Opaque, Parser};
use crate::batch::{BATCH_LEN, Needs};
use crate::simd::{MAX_GROUP, Template, decode_mixed};
use crate::source::Extent;

/// Optional keys, quoted fields and mixed spellings each make a few layouts.
const MAX_TEMPLATES: usize = 12;
/// The records that the parser reads before the first template is learned.
const FIRST_LEARN_WAIT: usize = 8;
/// Learning costs as much as parsing some 550 records, so this bounds its share at a thirtieth.
const MAX_LEARN_BACKOFF: usize = 16 << 10;
/// The most records to leave to the parser between two tries of the templates.
const MAX_TRY_BACKOFF: usize = 15;

/// Bulk reading takes about so many records in the time that the parser takes one.
const BULK_SPEEDUP: usize = 32;

/// A thread's templates, and how well they have served. Both learning and trying back off, so that
/// a file without any regularity costs little more than the parser alone.
#[derive(Clone, Default)]
pub(super) struct FastPath {
    /// What the templates were proved for. The state is that before and after each of them.
    parser: Opaque,
    needs: Needs,
    state: Opaque,
    /// The first is tried as a stride, and the last is the next to be forgotten. The kernels take
    /// a plain slice of them, so their examples stand apart, in the same order.
    templates: Vec<Template>,
    examples: Vec<Example>,
    /// The records parsed since the last attempt to learn.
    since_learning: usize,
    /// How many more of those it takes than at first.
    learn_backoff: usize,
    /// The records still to parse before the next try.
    until_try: usize,
    /// How many that will be after the next try that fails.
    try_backoff: usize,
    /// Where the mixed kernel notes the end of each record.
    ends: Vec<u32>,
    memory: Memory,
}

/// The [`Parser::Memory`] of a thread. A copy starts afresh.
#[derive(Default)]
struct Memory(Option<Box<dyn Any + Send + Sync>>);

impl Clone for Memory {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl FastPath {
    /// Forgets what was learned for another parser, or for other needs.
    pub fn serve<P: Parser>(&mut self, parser: &P, needs: Needs) {
        if self.parser.get() != Some(parser) || self.needs != needs {
            *self = Self { parser: Opaque::new(parser.clone()), needs, ..Self::default() };
        }
    }

    /// Takes what matches, now that the parser has read a record.
    #[inline]
    pub fn after_record<P: Parser>(&mut self, pass: &mut Pass<'_, P>) {
        self.since_learning += 1;
        if self.until_try > 0 {
            self.until_try -= 1;
        } else if pass.at < pass.fast_end {
            self.try_all(pass);
        }
    }

    fn try_all<P: Parser>(&mut self, pass: &mut Pass<'_, P>) {
        let mut matched = 0;
        let mut goes_on = true;
        while goes_on && !pass.is_full() {
            pass.flush_if_full();
            let round = self.take_round(pass);
            matched += round.matched;
            goes_on = round.goes_on;
        }
        if matched > 1 {
            self.try_backoff = 0;
        } else {
            self.until_try = self.try_backoff;
            self.try_backoff = (2 * self.try_backoff + 1).min(MAX_TRY_BACKOFF);
        }
        if matched >= MAX_LEARN_BACKOFF {
            self.learn_backoff = 0;
        } else if matched == 0 {
            self.learn_if_due(pass, true);
        }
    }

    /// Takes up to a batch, by the fastest path that serves.
    fn take_round<P: Parser>(&mut self, pass: &mut Pass<'_, P>) -> Round {
        let has_templates = self.state.get() == Some(&pass.state);
        if has_templates && let matched @ 1.. = self.take_strided(pass) {
            return Round { matched, goes_on: true };
        }
        let bulk = self.take_bulk(pass);
        if bulk.matched == 0 && has_templates {
            return self.take_mixed(pass);
        }
        self.since_learning += bulk.matched / BULK_SPEEDUP;
        if bulk.goes_on {
            // Only a template without gaps would be faster.
            self.learn_if_due(pass, false);
        }
        bulk
    }

    /// If the record ahead makes a template, it goes in front of the others.
    fn learn_if_due<P: Parser>(&mut self, pass: &Pass<'_, P>, with_gaps: bool) {
        // A template gives a record's mask and its span, and no more.
        let Needs { answers, groups, originals, .. } = self.needs;
        if answers
            || groups
            || originals
            || self.since_learning < FIRST_LEARN_WAIT + self.learn_backoff
        {
            return;
        }
        self.since_learning = 0;
        self.learn_backoff = (2 * self.learn_backoff + FIRST_LEARN_WAIT).min(MAX_LEARN_BACKOFF);
        let is_same_state = self.state.get() == Some(&pass.state);
        let kept = if is_same_state { self.examples.len().min(MAX_TEMPLATES - 1) } else { 0 };
        let Some((template, example)) = learn(pass, &self.examples[..kept], with_gaps) else {
            return;
        };
        self.templates.truncate(kept);
        self.examples.truncate(kept);
        self.templates.insert(0, template);
        self.examples.insert(0, example);
        self.state = Opaque::new(pass.state.clone());
        self.until_try = 0;
    }

    /// Moves the pass over records that match the first template, and returns how many.
    ///
    /// What a record means can depend on the bytes after it, as with a CR. Templates are proved
    /// only before each other, so the last match is not taken, but matched again.
    fn take_strided<P: Parser>(&self, pass: &mut Pass<'_, P>) -> usize {
        let start = pass.at;
        let wanted = BATCH_LEN - pass.out.len();
        let masks = pass.out.masks.room(wanted + MAX_GROUP);
        let matched = self.templates[0].decode_strided(
            pass.simd,
            &pass.view.bytes[start..pass.fast_end],
            masks,
        );
        let (Some(stride), 2..) = (self.templates[0].stride(), matched) else { return 0 };
        let taken = wanted.min(matched - 1);
        pass.out.keep(taken, start..start + stride);
        pass.out.findings.paths.templates += taken as u64;
        pass.advance_measured(taken * stride, self.examples[0].extent.repeated(taken as u64));
        taken
    }

    /// The same for records that match any of the templates.
    fn take_mixed<P: Parser>(&mut self, pass: &mut Pass<'_, P>) -> Round {
        self.ends.resize(BATCH_LEN + 1, 0);
        let start = pass.at;
        let wanted = BATCH_LEN - pass.out.len();
        let bytes = &pass.view.bytes[start..pass.fast_end];
        let mixed = decode_mixed(
            pass.simd,
            &self.templates,
            bytes,
            pass.out.masks.room(wanted + 1),
            &mut self.ends,
        );
        let taken = mixed.records.saturating_sub(1);
        if let Some(&end) = self.ends[..taken].last() {
            pass.out.keep_each(start, &self.ends[..taken]);
            pass.out.findings.paths.templates += taken as u64;
            pass.at += end as usize;
        }
        if let Some(index) = mixed.streak {
            self.templates[..=index].rotate_right(1);
            self.examples[..=index].rotate_right(1);
        }
        Round { matched: mixed.records, goes_on: mixed.streak.is_some() || taken == wanted }
    }

    /// The same for records that the parser is sure of.
    fn take_bulk<P: Parser>(&mut self, pass: &mut Pass<'_, P>) -> Round {
        let memory = self.memory.0.get_or_insert_with(|| Box::new(P::Memory::default()));
        let memory = memory.downcast_mut().expect("it is forgotten with its parser");
        let bytes = &pass.view.bytes[..pass.fast_end];
        let before = pass.out.len();
        let mut goes_on = true;
        while goes_on && pass.out.len() < BATCH_LEN {
            let taken = pass.parser.bulk(pass.simd, bytes, pass.at, &pass.state, memory, pass.out);
            match taken.lines {
                Some(lines @ 1..) => {
                    pass.advance_measured(taken.len, Extent { breaks: lines as u64, columns: 0 })
                }
                _ => pass.at += taken.len,
            }
            goes_on = taken.goes_on;
        }
        let matched = pass.out.len() - before;
        pass.out.findings.paths.bulk += matched as u64;
        Round { matched, goes_on }
    }
}

/// What a path has done with a batch.
struct Round {
    matched: usize,
    /// It stopped only because the batch is full, or to be tried in another way.
    goes_on: bool,
}
