//! Running a parser over a view: steps, batches, faults, and guesses at where records start.

use std::ops::Range;

use super::fast_path::Run;
use super::records::BATCH;
use super::{Decoded, Decoder, Landmark, Parser, Records, SKIPS_REPORTED, Scratch, State};
use crate::batch::Needs;
use crate::error::{Excerpt, Fault, ParseError, Parsed};
use crate::sink::ChunkResult;
use crate::source::{Extent, MAX_STEP_LEN, View};

/// How much parsing a guess may cost. Longer records than this are read on one thread.
const GUESS_BYTES: usize = 256 << 10;
/// How many records must follow a guess before it is believed.
const GUESS_RECORDS: usize = 4;

/// The decoder that a parser makes.
pub(crate) struct Driver<P> {
    parser: P,
    /// Whether errors show the line.
    textual: bool,
}

impl<P: Parser> Driver<P> {
    pub fn text(parser: P) -> Self {
        Self { parser, textual: true }
    }

    pub fn binary(parser: P) -> Self {
        Self { parser, textual: false }
    }

    /// A step of the parser, with the checks that all formats share.
    #[inline]
    fn step(
        &self,
        view: View<'_>,
        at: usize,
        state: &mut State,
        out: &mut Records,
    ) -> Parsed<usize> {
        let first = out.len();
        let step = self.parser.step(view, at, state, out);
        let seen = match &step {
            Ok(next) => *next,
            Err(ParseError::Bad(fault)) => fault.at,
            Err(ParseError::Incomplete) => view.bytes.len(),
        };
        if seen > at + MAX_STEP_LEN {
            return Err(ParseError::too_long(at, "record"));
        }
        if step.is_ok()
            && let Some(index) = out.answers(first).iter().position(Option::is_none)
        {
            let start = out.spans.get(first + index).map_or(at, |span| span.start);
            return Err(ParseError::no_answer(start));
        }
        step
    }

    /// The fault with its excerpt, once the view holds all of that. An excerpt starts no earlier
    /// than its step, so that it is the same wherever the chunks were cut.
    fn complete(&self, mut fault: Fault, view: View<'_>, step: usize) -> Option<Fault> {
        let rest = &view.bytes[fault.at..];
        let shown = rest.len() > Excerpt::REACH || rest.iter().any(|byte| b"\r\n".contains(byte));
        if self.textual {
            fault.excerpt = Some(Excerpt::new(&view.bytes[step..], fault.at - step));
        }
        (shown || view.last || !self.textual).then_some(fault)
    }

    /// Parses from `at` as if a record started there.
    fn trial(&self, view: View<'_>, mut at: usize, mut state: State, out: &mut Records) -> Trial {
        let mut trial = Trial { first: None, sound: true, end: at };
        out.undo(0, 0);
        while out.len() < GUESS_RECORDS && at < view.bytes.len() {
            match self.parser.step(view, at, &mut state, out) {
                Ok(next) => (at, trial.end) = (next, next),
                Err(ParseError::Incomplete) => return Trial { end: view.bytes.len(), ..trial },
                Err(ParseError::Bad(fault)) => {
                    return Trial { sound: false, end: fault.at, ..trial };
                }
            }
            if out.len() > 0 {
                trial.first.get_or_insert_with(|| (at, state.clone()));
            }
        }
        trial
    }
}

struct Trial {
    /// The end of the first record. By then a parser that began in mid-record is usually in step.
    first: Option<(usize, State)>,
    sound: bool,
    end: usize,
}

impl<P: Parser> Decoder for Driver<P> {
    fn decode(
        &self,
        view: View<'_>,
        range: Range<usize>,
        state: &mut State,
        scratch: &mut Scratch,
        part: &mut dyn ChunkResult,
    ) -> Decoded {
        let Scratch { records, fast_path, simd, skip_invalid } = scratch;
        let mut decoded = Decoded::default();
        let mut before = state.clone();
        // `decoded.extent` reaches as far as `measured`.
        let (mut at, mut measured, mut record_start) = (range.start, range.start, range.start);
        let mut landmark = Landmark { offset: 0, stride: 0, state: state.clone() };
        let template_end = match self.parser.end() {
            Some(end) => end.saturating_sub(view.origin).min(range.end as u64) as usize,
            None => range.end,
        };
        while at < range.end {
            if records.len() >= BATCH {
                records.flush(view.bytes, part);
                decoded.extent += Extent::of(view.bytes, measured..at, *simd);
                measured = at;
            }
            let first = records.len();
            before.json.clone_from(&state.json);
            match self.step(view, at, state, records) {
                Ok(next) if records.len() == first => at = next,
                Ok(next) => {
                    at = next;
                    decoded.paths.parser += (records.len() - first) as u64;
                    (landmark.offset, landmark.stride) =
                        (view.origin + at as u64, at - record_start);
                    landmark.state.json.clone_from(&state.json);
                    if let Some(fast_path) = fast_path
                        && fast_path.is_due()
                        && at < template_end
                    {
                        let view = View { bytes: &view.bytes[..template_end], last: false, ..view };
                        if let Some(Run { end, extent, records: taken }) =
                            fast_path.run(&self.parser, *simd, view, at, state, records, part)
                        {
                            decoded.extent += Extent::of(view.bytes, measured..at, *simd);
                            decoded.extent += extent;
                            decoded.paths.templates += taken;
                            (at, measured) = (end, end);
                        }
                    }
                    record_start = at;
                }
                Err(stop) => {
                    records.undo(first, at);
                    let fault = match stop {
                        ParseError::Bad(fault) => self.complete(*fault, view, at),
                        ParseError::Incomplete => None,
                    };
                    let resume = fault.as_ref().and_then(|fault| fault.resume);
                    let Some(next) = resume.filter(|_| *skip_invalid) else {
                        (*state, decoded.fault) = (before, fault);
                        break;
                    };
                    records.flush(view.bytes, part);
                    part.skip(at);
                    decoded.skipped += 1;
                    if decoded.first_skipped.len() < SKIPS_REPORTED {
                        decoded.first_skipped.extend(fault);
                    }
                    at = next;
                }
            }
        }
        records.flush(view.bytes, part);
        if view.last
            && at == view.bytes.len()
            && let Err(ParseError::Bad(fault)) = self.parser.finish(view, state)
        {
            decoded.fault = Some(*fault);
        }
        decoded.extent += Extent::of(view.bytes, measured..at, *simd);
        Decoded {
            end: at,
            landmark: Some(landmark).filter(|landmark| landmark.stride > 0),
            ..decoded
        }
    }

    fn guess(&self, view: View<'_>, landmark: &Landmark) -> Option<(usize, State)> {
        let bytes = &view.bytes[..view.bytes.len().min(GUESS_BYTES)];
        let view = View { bytes, last: false, ..view };
        let starts = (1..bytes.len()).filter(|&at| self.parser.may_start(bytes[at - 1], bytes[at]));
        // Only arithmetic can tell the first row of a block from the second.
        let candidates = std::iter::once(landmark.extrapolate(view)).chain(starts);
        let mut records = Records::new(Needs::Masks);
        let (mut doubtful, mut cost) = (None, 0);
        for at in candidates {
            let trial = self.trial(view, at, landmark.state.clone(), &mut records);
            if trial.sound && trial.first.is_some() {
                return trial.first;
            }
            doubtful = doubtful.or(trial.first);
            // A trial costs about as much as parsing 256 bytes, however short it is.
            cost += trial.end - at + 256;
            if cost > 2 * GUESS_BYTES {
                break;
            }
        }
        doubtful
    }
}
