//! Guessing where a record starts in a chunk that begins anywhere.

use super::{Boundary, Parser};
use crate::batch::{Needs, Records};
use crate::error::ParseError;
use crate::source::View;

/// How much parsing a guess may cost. Longer records than this are read on one thread.
const MAX_GUESS_LEN: usize = 256 << 10;
/// How many records must follow a guess before it is believed.
const RECORDS_TRIED: usize = 4;
/// A trial costs about as much as parsing this many bytes, however short it is.
const TRIAL_COST: usize = 256;

/// Tries the parser at each place where a record could start, in the state of the boundary. The
/// guess is the *end* of the first record found: by then, a parser that began in the middle of one
/// is usually in step.
pub(super) fn guess<P: Parser>(
    parser: &P,
    view: View<'_>,
    boundary: &Boundary,
    needs: Needs,
) -> Option<(usize, P::State)> {
    let bytes = &view.bytes[..view.bytes.len().min(MAX_GUESS_LEN)];
    let view = View { bytes, last: false, ..view };
    let state: &P::State = boundary.state.get()?;
    let starts = (1..bytes.len()).filter(|&at| parser.may_start(bytes[at - 1], bytes[at]));
    // Only arithmetic can tell the first row of a block from the second.
    let candidates = std::iter::once(boundary.extrapolate(view)).chain(starts);

    // Where a step ends can depend on them, as when it waits for an answer.
    let mut records = Records::new(needs);
    let mut doubtful = None;
    let mut cost = 0;
    for at in candidates {
        let trial = try_at(parser, view, at, state.clone(), &mut records);
        if trial.is_sound && trial.first.is_some() {
            return trial.first;
        }
        doubtful = doubtful.or(trial.first);
        cost += trial.end.saturating_sub(at) + TRIAL_COST;
        if cost > 2 * MAX_GUESS_LEN {
            break;
        }
    }
    doubtful
}

struct Trial<S> {
    /// The end of the first record, and the state there.
    first: Option<(usize, S)>,
    is_sound: bool,
    /// How far the parser looked.
    end: usize,
}

fn try_at<P: Parser>(
    parser: &P,
    view: View<'_>,
    start: usize,
    mut state: P::State,
    out: &mut Records,
) -> Trial<P::State> {
    let mut trial = Trial { first: None, is_sound: true, end: start };
    out.clear();
    while out.len() < RECORDS_TRIED && trial.end < view.bytes.len() {
        match parser.step(view, trial.end, &mut state, out) {
            Ok(next) => trial.end = next,
            Err(ParseError::Incomplete) => return Trial { end: view.bytes.len(), ..trial },
            Err(ParseError::Bad(error)) => {
                return Trial { is_sound: false, end: error.at, ..trial };
            }
        }
        if out.len() > 0 && trial.first.is_none() {
            trial.first = Some((trial.end, state.clone()));
        }
    }
    trial
}
