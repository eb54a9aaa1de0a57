//! Guesses where a record starts in a chunk that begins at an arbitrary byte.
//!
//! # How it works
//!
//! A thread that gets a chunk does not know what came before it. The chunk may begin inside a
//! record, or inside quotes. The thread assumes that the parser's state between records is the same
//! as at the latest known [`Boundary`], and runs the parser at one candidate offset after another:
//!
//! 1. the offset at which a record would start if all records were equally long;
//! 2. each offset that [`Parser::may_start`] allows, such as the start of a line.
//!
//! The first candidate from which a few records parse without an error wins. The guess is the *end*
//! of those, since a parser that began in mid-record, or in a slightly wrong state, has usually
//! fallen into step by then.
//!
//! # Example
//!
//! This chunk of a CSV file begins inside a quoted field:
//!
//! ```text
//! one␊line two",BWBBWWBWB␊8,"x",WBWWBWWBW␊9,"y",BBBWWWBBB␊…
//!     ^ two fields where the header has three, so not here
//!                         ^ four rows parse from here, and their end is the guess
//! ```
//!
//! # Why it is right
//!
//! A guess need not be right. The [`join`](super::join) checks each one against the true parse, and
//! discards the work that followed a wrong one.

use super::{Boundary, Parser};
use crate::batch::{Needs, Records};
use crate::error::ParseError;
use crate::source::View;

/// How much of a chunk is searched. A file whose records are longer than this is read on one
/// thread.
const MAX_GUESS_LEN: usize = 256 << 10;
/// How many bytes before a candidate the parser is shown.
const LOOK_BEHIND: usize = 8;
/// How many records must parse from a candidate before it is accepted.
const RECORDS_TRIED: usize = 4;
/// A trial costs about as much as parsing this many bytes, however short it is.
const TRIAL_COST: usize = 256;

/// Returns a likely offset between two records in `view`, and the parser's state there.
pub(super) fn guess<P: Parser>(
    parser: &P,
    view: View<'_>,
    boundary: &Boundary,
    needs: Needs,
) -> Option<(usize, P::State)> {
    let bytes = &view.bytes[..view.bytes.len().min(MAX_GUESS_LEN)];
    let view = View { bytes, last: false, ..view };
    let state: &P::State = boundary.state.get()?;
    let before = |at: usize| &bytes[at.saturating_sub(LOOK_BEHIND)..at];
    let starts = (1..bytes.len()).filter(|&at| parser.may_start(state, before(at), bytes[at]));
    // The rows of a `blocks` file all look alike, so only arithmetic can find the first of three.
    let candidates = std::iter::once(boundary.extrapolate(view)).chain(starts);

    // The needs are the real ones, since they affect where a step ends, as when it waits for an
    // answer.
    let mut records = Records::new(needs);
    let mut doubtful = None;
    let mut cost = 0;
    for at in candidates {
        let trial = try_at(parser, view, at, state.clone(), &mut records);
        if trial.is_sound && trial.last_record.is_some() {
            return trial.last_record;
        }
        doubtful = doubtful.or(trial.last_record);
        cost += trial.end.saturating_sub(at) + TRIAL_COST;
        if cost > 2 * MAX_GUESS_LEN {
            break;
        }
    }
    doubtful
}

struct Trial<S> {
    /// The end of the last record that parsed, and the state there.
    last_record: Option<(usize, S)>,
    is_sound: bool,
    /// How far the parser read, which is the trial's cost.
    end: usize,
}

fn try_at<P: Parser>(
    parser: &P,
    view: View<'_>,
    start: usize,
    mut state: P::State,
    out: &mut Records,
) -> Trial<P::State> {
    let mut trial = Trial { last_record: None, is_sound: true, end: start };
    out.clear();
    while out.len() < RECORDS_TRIED && trial.end < view.bytes.len() {
        match parser.step(view, trial.end, &mut state, out) {
            Ok(next) => trial.end = next,
            Err(ParseError::Incomplete) => return Trial { end: view.bytes.len(), ..trial },
            Err(ParseError::Bad(error)) => {
                return Trial { is_sound: false, end: error.at, ..trial };
            }
        }
        if out.len() > 0 {
            trial.last_record = Some((trial.end, state.clone()));
        }
    }
    trial
}
