//! When to use templates or the parser's bulk reading, and when to learn another template.

use super::driver::Pass;
use super::learn::{Example, learn};
use super::{Opaque, Parser};
use crate::batch::{BATCH_LEN, Needs};
use crate::simd::{MAX_GROUP, Template, decode_mixed};
use crate::source::View;

/// Optional keys, quoted fields and mixed spellings each make a few layouts.
const MAX_TEMPLATES: usize = 12;
/// The records that the parser reads before the first template is learned.
const FIRST_LEARN_WAIT: usize = 8;
/// Learning costs as much as parsing some 550 records, so this bounds its share at a thirtieth.
const MAX_LEARN_BACKOFF: usize = 16 << 10;
/// The most records to leave to the parser between two tries of the templates.
const MAX_TRY_BACKOFF: usize = 15;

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
        // A template gives a record's mask and its span, and no more.
        let Needs { answers, groups, originals, .. } = self.needs;
        let templates_serve = !answers && !groups && !originals;
        let is_same_state = self.state.get() == Some(&pass.state);
        let mut matched = if is_same_state { self.apply(pass) } else { 0 };
        matched += bulk(pass);
        if matched > 1 {
            self.try_backoff = 0;
        } else {
            self.until_try = self.try_backoff;
            self.try_backoff = (2 * self.try_backoff + 1).min(MAX_TRY_BACKOFF);
        }
        let has_waited = self.since_learning >= FIRST_LEARN_WAIT + self.learn_backoff;
        if matched >= MAX_LEARN_BACKOFF {
            self.learn_backoff = 0;
        } else if matched == 0 && has_waited && templates_serve {
            let kept = if is_same_state { self.examples.len().min(MAX_TEMPLATES - 1) } else { 0 };
            self.learn_another(pass, kept);
        }
    }

    /// If the record ahead makes a template, it goes in front of the first `kept`.
    fn learn_another<P: Parser>(&mut self, pass: &Pass<'_, P>, kept: usize) {
        self.since_learning = 0;
        self.learn_backoff = (2 * self.learn_backoff + FIRST_LEARN_WAIT).min(MAX_LEARN_BACKOFF);
        let Some((template, example)) = learn(pass, &self.examples[..kept]) else { return };
        self.templates.truncate(kept);
        self.examples.truncate(kept);
        self.templates.insert(0, template);
        self.examples.insert(0, example);
        self.state = Opaque::new(pass.state.clone());
        self.until_try = 0;
    }

    /// Moves the pass over the records that match, and returns how many did.
    ///
    /// What a record means can depend on the bytes after it, as with a CR. Templates are proved
    /// only before each other, so the last match of each round is not taken, but matched again.
    fn apply<P: Parser>(&mut self, pass: &mut Pass<'_, P>) -> usize {
        self.ends.resize(BATCH_LEN + 1, 0);
        let mut total = 0;
        while let Some(first) = self.templates.first().filter(|_| !pass.is_full()) {
            pass.flush_if_full();
            let start = pass.at;
            let bytes = &pass.view.bytes[start..pass.fast_end];
            let wanted = BATCH_LEN - pass.out.len();
            let masks = pass.out.masks.room(wanted + MAX_GROUP);

            let strided = first.decode_strided(pass.simd, bytes, masks);
            if let (Some(stride), 2..) = (first.stride(), strided) {
                let taken = wanted.min(strided - 1);
                pass.out.keep(taken, start..start + stride);
                pass.out.findings.paths.templates += taken as u64;
                pass.advance_measured(
                    taken * stride,
                    self.examples[0].extent.repeated(taken as u64),
                );
                total += taken;
                continue;
            }

            let masks = &mut masks[..=wanted];
            let mixed = decode_mixed(pass.simd, &self.templates, bytes, masks, &mut self.ends);
            if mixed.records < 2 {
                return total + mixed.records;
            }
            let taken = mixed.records - 1;
            pass.out.keep_each(start, &self.ends[..taken]);
            pass.out.findings.paths.templates += taken as u64;
            pass.at += self.ends[taken - 1] as usize;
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

/// Moves the pass over the records that its parser is sure of, and returns how many there were.
fn bulk<P: Parser>(pass: &mut Pass<'_, P>) -> usize {
    let view = View { bytes: &pass.view.bytes[..pass.fast_end], last: false, ..pass.view };
    let mut total = 0;
    loop {
        pass.flush_if_full();
        let before = pass.out.len();
        pass.at = pass.parser.bulk(pass.simd, view, pass.at, &pass.state, pass.out);
        let taken = pass.out.len() - before;
        pass.out.findings.paths.bulk += taken as u64;
        total += taken;
        if taken == 0 || pass.is_full() {
            return total;
        }
    }
}
