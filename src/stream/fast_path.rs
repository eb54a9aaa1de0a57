//! Decides, record by record, whether the plain parser or a fast path reads next.
//!
//! # How it works
//!
//! There are three ways to read a record, from the fastest to the most general:
//!
//! 1. A *template* matches records that are byte for byte alike, apart from their cells.
//! 2. The *structural scan* finds the fields of records that vary.
//! 3. The *parser* reads anything, and reports errors.
//!
//! The parser always reads first. After each record that it reads, [`FastPath::after_record`]
//! offers the following bytes to the template, and then to the scan. Each takes as many records as
//! it can vouch for, and stops before the first that it cannot. The parser reads that one, and the
//! cycle repeats.
//!
//! Two [`Backoff`]s keep an irregular file from paying for failed attempts. `trying` makes the
//! parser read more records between attempts, and `learning` spaces out the making of new
//! templates.
//!
//! # Example
//!
//! ```text
//! BWBBWWBWB␊       the parser reads the first records, and a template is learned
//! …                the template takes the next thousands, two in each vector
//! BWBWBWBWB␊       the last match is left to the scan, since the next record differs
//! BWB/BWW/BWB␊     another spelling: the scan asks the parser once, and remembers
//! BWBBXWBWB␊       both decline, and the parser reports the `X`
//! ```
//!
//! # Why it is right
//!
//! A fast path never fails, never reports a finding, and leaves the parser's state unchanged. So
//! the parser can take over at any record, and an error is the same whichever path came before it.
//! A template is used only in the parser state in which it was learned, and [`learn`](super::learn)
//! shows that it accepts nothing that the parser would read differently. The backoffs choose only
//! which path runs, so they cannot change a result. The tests compare every path with the parser
//! alone, at every chunk size.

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
/// The longest wait between two attempts to learn. Learning costs as much as parsing some 550
/// records, so this limits it to a thirtieth of the time.
const MAX_LEARN_BACKOFF: usize = 16 << 10;
/// The most records to leave to the parser between two tries of the fast paths. One more is a prime,
/// so that the tries do not always fall on the same item of short lists.
const MAX_TRY_BACKOFF: usize = 16;
/// The scan reads about this many records in the time that the parser reads one.
const SCAN_SPEEDUP: usize = 32;
/// After this many attempts in a different parser state, the remembered lines are dropped and
/// learned again.
const MAX_OTHER_STATES: usize = 16;

/// One thread's fast paths, and the record of how well they have worked.
#[derive(Clone, Default)]
pub(super) struct FastPath {
    /// The parser for which the fast paths were learned. A different parser or different needs
    /// reset them.
    parser: Opaque,
    needs: Needs,
    learned: Option<LearnedTemplate>,
    /// The waits before the next attempt to learn a template, and before the next use of a fast
    /// path. Both count records that the parser reads.
    learning: Backoff<MAX_LEARN_BACKOFF>,
    trying: Backoff<MAX_TRY_BACKOFF>,
    memory: Memory,
}

#[derive(Clone)]
struct LearnedTemplate {
    template: Template,
    /// The parser's state before and after each matching record.
    state: Opaque,
    /// The lines and columns that each matching record takes.
    extent: Extent,
}

/// What a thread keeps for the structural scan. A clone starts empty.
#[derive(Default)]
struct Memory {
    /// The format's own [`Parser::Memory`].
    own: Option<Box<dyn Any + Send + Sync>>,
    /// The scan of whole lines, and the parser state for which it is valid.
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

    /// Called after the parser has read a record. Reads as many more as the fast paths can, unless
    /// they are backing off.
    #[inline]
    pub fn after_record<P: Parser>(&mut self, pass: &mut Pass<'_, P>) {
        self.learning.pass(1);
        if !self.trying.is_over() {
            self.trying.pass(1);
        } else if pass.at < pass.fast_end && pass.parser.is_settled(&pass.state) {
            self.try_all(pass);
        }
    }

    /// Takes back the wait after the last item of a list, where a try has to fail.
    pub fn leave_list(&mut self) {
        self.trying.pass(1);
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

    /// Reads up to a batch, by the template if that matches, and otherwise by the scan.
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

    /// Tries to learn a template from the next record, if the wait is over. A new template replaces
    /// the old one.
    fn learn_if_due<P: Parser>(&mut self, pass: &Pass<'_, P>) {
        // A template yields only a record's mask and span.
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

    /// Reads the records that match the template, and returns how many.
    ///
    /// A record's meaning can depend on the bytes after it, as with a CR before an LF. A template
    /// is proved only for a record that is followed by another like it, so the last match is left
    /// unread.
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

    /// Reads up to a batch of records by the structural scan.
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
        if !pass.parser.has_few_lines(&pass.state) {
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

/// The outcome of one round of a fast path.
struct Round {
    matched: usize,
    /// Whether it stopped only because the batch is full.
    goes_on: bool,
}
