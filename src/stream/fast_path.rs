//! When to use a template or the structural scan, and when to learn another template.

use std::any::Any;

use super::learn::learn_record;
use super::pass::Pass;
use super::probe::Probe;
use super::scan::LineScan;
use super::{Backoff, Opaque, Parser, Taken};
use crate::batch::{BATCH_LEN, Needs, Records};
use crate::simd::{MAX_GROUP, Template};
use crate::source::Extent;

/// The records that the parser reads before the first template is learned.
const FIRST_LEARN_WAIT: usize = 8;
/// Learning costs as much as parsing some 550 records, so this bounds its share at a thirtieth.
const MAX_LEARN_BACKOFF: usize = 16 << 10;
/// The most records to leave to the parser between two tries of the fast paths.
const MAX_TRY_BACKOFF: usize = 15;
/// The scan takes about so many records in the time that the parser takes one.
const SCAN_SPEEDUP: usize = 32;
/// After so many tries in another state, the lines that were learned are given up.
const MAX_OTHER_STATES: usize = 16;

/// A thread's fast paths, and how well they have served. Both learning and trying back off, so that
/// a file without any regularity costs little more than the parser alone.
#[derive(Clone, Default)]
pub(super) struct FastPath {
    /// What all was learned for.
    parser: Opaque,
    needs: Needs,
    learned: Option<LearnedTemplate>,
    /// These count the records that the parser reads.
    learning: Backoff<MAX_LEARN_BACKOFF>,
    trying: Backoff<MAX_TRY_BACKOFF>,
    memory: Memory,
}

#[derive(Clone)]
struct LearnedTemplate {
    template: Template,
    /// That of the parser before and after each record that matches.
    state: Opaque,
    /// That of each such record.
    extent: Extent,
}

/// What a thread keeps for the scan. A copy starts afresh.
#[derive(Default)]
struct Memory {
    /// The [`Parser::Memory`].
    own: Option<Box<dyn Any + Send + Sync>>,
    /// With the state that the lines were read in.
    lines: Option<(LineScan, Opaque)>,
    other_states: usize,
    probed: Records,
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl FastPath {
    /// Forgets what was learned for another parser, or for other needs.
    pub fn serve<P: Parser>(&mut self, parser: &P, needs: Needs) {
        if self.parser.get() != Some(parser) || self.needs != needs {
            *self = Self { parser: Opaque::new(parser.clone()), needs, ..Self::default() };
            self.learning.wait_longer(FIRST_LEARN_WAIT);
        }
    }

    /// Takes what matches, now that the parser has read a record.
    #[inline]
    pub fn after_record<P: Parser>(&mut self, pass: &mut Pass<'_, P>) {
        self.learning.pass(1);
        if !self.trying.is_over() {
            self.trying.pass(1);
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
            self.trying.reset();
        } else {
            self.trying.wait_longer(1);
        }
        if matched >= MAX_LEARN_BACKOFF {
            self.learning.reset();
        } else if matched == 0 {
            self.learn_if_due(pass);
        }
    }

    /// Takes up to a batch, by the fastest path that serves.
    fn take_round<P: Parser>(&mut self, pass: &mut Pass<'_, P>) -> Round {
        if let matched @ 1.. = self.take_strided(pass) {
            return Round { matched, goes_on: true };
        }
        let scanned = self.take_scanned(pass);
        self.learning.pass(scanned.matched / SCAN_SPEEDUP);
        if scanned.goes_on {
            self.learn_if_due(pass);
        }
        scanned
    }

    /// If the record ahead makes a template, that takes the place of any other.
    fn learn_if_due<P: Parser>(&mut self, pass: &Pass<'_, P>) {
        // A template gives a record's mask and its span, and no more.
        let Needs { answers, groups, originals, .. } = self.needs;
        if answers || groups && pass.parser.has_groups() || originals || !self.learning.is_over() {
            return;
        }
        self.learning.wait_longer(FIRST_LEARN_WAIT);
        let input = &pass.view.bytes[pass.at..pass.fast_end];
        let origin = pass.view.origin + pass.at as u64;
        let out = &mut Records::new(self.needs);
        let mut probe = Probe { parser: pass.parser, state: &pass.state, origin, out };
        let first_record = &mut |bytes: &[u8]| probe.first_record(bytes);
        if let Some(template) = learn_record(input, pass.parser.cells(), first_record) {
            let extent = Extent::of(input, 0..template.stride(), pass.simd);
            self.learned =
                Some(LearnedTemplate { template, state: Opaque::new(pass.state.clone()), extent });
            self.trying.reset();
        }
    }

    /// Moves the pass over records that match the template, and returns how many.
    ///
    /// What a record means can depend on the bytes after it, as with a CR. A template is proved
    /// only before its like, so the last match is not taken, but matched again.
    fn take_strided<P: Parser>(&self, pass: &mut Pass<'_, P>) -> usize {
        let is_for_state = |learned: &&LearnedTemplate| learned.state.get() == Some(&pass.state);
        let Some(LearnedTemplate { template, extent, .. }) =
            self.learned.as_ref().filter(is_for_state)
        else {
            return 0;
        };
        let start = pass.at;
        let wanted = BATCH_LEN - pass.out.len();
        let masks = pass.out.masks.room(wanted + MAX_GROUP);
        let bytes = &pass.view.bytes[start..pass.fast_end];
        let matched @ 2.. = template.decode_strided(pass.simd, bytes, masks) else { return 0 };
        let taken = wanted.min(matched - 1);
        pass.out.keep(taken, start..start + template.stride());
        pass.out.report.paths.templates += taken as u64;
        pass.advance_measured(taken * template.stride(), extent.repeated(taken as u64));
        taken
    }

    /// Moves the pass over up to a batch of records that the structural scan is sure of.
    fn take_scanned<P: Parser>(&mut self, pass: &mut Pass<'_, P>) -> Round {
        let before = pass.out.len();
        let mut goes_on = true;
        while goes_on && pass.out.len() < BATCH_LEN {
            let taken = self.memory.take_window(pass);
            match taken.lines {
                Some(lines @ 1..) => {
                    pass.advance_measured(taken.len, Extent { breaks: lines as u64, columns: 0 })
                }
                _ => pass.at += taken.len,
            }
            goes_on = taken.goes_on;
        }
        let matched = pass.out.len() - before;
        pass.out.report.paths.scanned += matched as u64;
        Round { matched, goes_on }
    }
}

impl Memory {
    fn take_window<P: Parser>(&mut self, pass: &mut Pass<'_, P>) -> Taken {
        let bytes = &pass.view.bytes[..pass.fast_end];
        if !pass.parser.has_few_lines() {
            let own = self.own.get_or_insert_with(|| Box::new(P::Memory::default()));
            let own = own.downcast_mut().expect("it is forgotten with its parser");
            return pass.parser.scan(pass.simd, bytes, pass.at, &pass.state, own, pass.out);
        }
        let new = || (LineScan::default(), Opaque::new(pass.state.clone()));
        let (scan, state) = self.lines.get_or_insert_with(new);
        if state.get() != Some(&pass.state) {
            self.other_states += 1;
            if self.other_states == MAX_OTHER_STATES {
                *self = Self::default();
            }
            return Taken::NOTHING;
        }
        self.other_states = 0;
        self.probed.needs = pass.out.needs;
        let mut probe =
            Probe { parser: pass.parser, state: &pass.state, origin: 0, out: &mut self.probed };
        scan.take(pass.simd, bytes, pass.at, &mut |lines| probe.lines(lines), pass.out)
    }
}

/// What a path has done with a batch.
struct Round {
    matched: usize,
    /// It stopped only because the batch is full.
    goes_on: bool,
}
