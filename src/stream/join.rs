//! Joins chunks that were decoded in parallel, so that the result equals that of reading in order.
//!
//! # How it works
//!
//! Each thread [guesses](super::guess) where a record starts in its chunk, and decodes from there
//! to the last complete record. That work is an [`Attempt`].
//!
//! The [`Join`] takes the chunks in order. It holds the true parser state, and the *carry*: the
//! bytes after the previous chunk's last complete record. It decodes the carry and the start of the
//! new chunk, up to the guess. If it arrives exactly at the guess, in the guessed state, the
//! attempt is accepted. Otherwise the attempt is discarded, and the join decodes the chunk itself.
//!
//! # Example
//!
//! ```text
//! chunk 1                       chunk 2
//! …␊6,BWBBWWBWB␊7,BW            BWBWBWB␊8,WWWBBBWWW␊9,BBBBBBBBB␊…
//!               ^^^^ carry                          ^ guess
//! ```
//!
//! The join decodes rows 7 and 8. They end at the guess, so row 9 and all after it are taken from
//! the attempt.
//!
//! # Why it is right
//!
//! A parser's step depends only on its state and on the bytes from its offset on. The join's offset
//! and state are true by induction from the start of the input. If the attempt began at the same
//! offset in an equal state, it took the very steps that the join would take. An attempt has no
//! side effects until it is accepted, and that includes its errors: they are held in its report,
//! and are discarded with it.

use std::ops::Range;
use std::sync::Arc;

use super::{Boundary, Decoded, Decoder, Opaque, Scratch};
use crate::batch::{ChunkResult, Deliver, Ledger};
use crate::error::{Error, Result};
use crate::source::{Chunk, MAX_STEP_LEN, View};

/// How many bytes past the guess the parser is shown, so that it can see where the last record
/// ends.
const LOOKAHEAD: usize = 4096;

/// The outcome of decoding a chunk from a guessed start.
pub(crate) struct Attempt {
    start: usize,
    state_before: Opaque,
    state_after: Opaque,
    decoded: Decoded,
}

impl Attempt {
    pub fn new(
        decoder: &dyn Decoder,
        view: View<'_>,
        boundary: &Boundary,
        scratch: &mut Scratch,
        result: &mut dyn ChunkResult,
    ) -> Option<Self> {
        let (start, state_before) = decoder.guess(view, boundary, scratch.records.needs)?;
        let mut state_after = state_before.clone();
        result.clear();
        let decoded =
            decoder.decode(view, start..view.bytes.len(), &mut state_after, scratch, result);
        Some(Self { start, state_before, state_after, decoded })
    }
}

/// What the join decodes with, and where its results go.
pub(crate) struct Worker<'a, 'd, C> {
    pub scratch: &'a mut Scratch,
    pub result: &'a mut C,
    pub deliver: &'a mut Deliver<'d, C>,
}

/// The part of reading an input that happens in order.
pub(crate) struct Join {
    pub decoder: Arc<dyn Decoder>,
    pub ledger: Ledger,
    /// The latest known boundary, from which the threads guess.
    pub boundary: Option<Boundary>,
    state: Opaque,
    /// The bytes from the cursor on that have arrived and are not yet decoded.
    carry: Vec<u8>,
    /// The carry's length when it was last found to hold no complete record.
    too_short: usize,
}

impl Join {
    pub fn new(decoder: Arc<dyn Decoder>, ledger: Ledger) -> Self {
        Self {
            decoder,
            ledger,
            boundary: None,
            state: Opaque::default(),
            carry: Vec::new(),
            too_short: 0,
        }
    }

    /// Adds the next chunk, with the attempt at it and the result that the attempt filled, if any.
    /// An error in the chunk's bytes is reported before a failure to read more.
    pub fn add<C: ChunkResult>(
        &mut self,
        chunk: &mut Chunk<'_>,
        attempt: Option<(Attempt, &mut C)>,
        worker: &mut Worker<'_, '_, C>,
    ) -> Result<()> {
        self.add_bytes(chunk.view().bytes, attempt, worker)?;
        if chunk.is_quiet {
            self.drain(false, worker)?;
            self.ledger.is_waiting = true;
            (worker.deliver)(worker.result, &mut self.ledger)?;
        }
        let Some(error) = chunk.read_error.take() else { return Ok(()) };
        self.drain(false, worker)?;
        Err(Error::read(&self.ledger.cursor.name, error))
    }

    /// Decodes the complete records in the carry, or all of it if the input has ended.
    pub fn drain<C: ChunkResult>(
        &mut self,
        has_ended: bool,
        worker: &mut Worker<'_, '_, C>,
    ) -> Result<()> {
        self.decode_carry(self.carry.len(), has_ended, worker)?;
        debug_assert!(!has_ended || self.carry.is_empty(), "a parser wants more after the end");
        self.too_short = self.carry.len();
        Ok(())
    }

    fn add_bytes<C: ChunkResult>(
        &mut self,
        bytes: &[u8],
        attempt: Option<(Attempt, &mut C)>,
        worker: &mut Worker<'_, '_, C>,
    ) -> Result<()> {
        let guessed = attempt.as_ref().map_or(0, |(attempt, _)| attempt.start);
        let reached = self.decode_up_to_guess(bytes, guessed, worker)?;
        let (mut at, mut goes_on) = (reached.unwrap_or(bytes.len()), reached.is_some());
        match attempt {
            Some((attempt, result))
                if reached == Some(guessed) && self.state == attempt.state_before =>
            {
                self.state = attempt.state_after;
                at = attempt.decoded.end;
                goes_on = attempt.decoded.is_paused;
                self.enter(bytes, guessed, attempt.decoded, result, worker.deliver)?;
            }
            Some((attempt, _)) => self.ledger.paths.twice += attempt.decoded.report.records,
            None => {}
        }
        if goes_on {
            at = self.decode(bytes, at..bytes.len(), false, worker)?;
        }
        self.carry.extend_from_slice(&bytes[at..]);
        Ok(())
    }

    /// Decodes the carry, and the records of the chunk that start before `stop`. Returns the offset
    /// in the chunk at which they end. If a record is too long for that, the whole chunk is added
    /// to the carry, and the result is `None`.
    fn decode_up_to_guess<C: ChunkResult>(
        &mut self,
        bytes: &[u8],
        stop: usize,
        worker: &mut Worker<'_, '_, C>,
    ) -> Result<Option<usize>> {
        let carried = self.carry.len();
        if carried + stop == 0 {
            return Ok(Some(0));
        }
        let mut copied = 0;
        if self.too_short <= LOOKAHEAD {
            copied = bytes.len().min(stop + LOOKAHEAD);
            self.carry.extend_from_slice(&bytes[..copied]);
            let end = self.decode_carry(carried + stop, false, worker)?;
            if end >= carried {
                self.carry.clear();
                self.too_short = 0;
                return Ok(Some(end - carried));
            }
        }
        self.carry.extend_from_slice(&bytes[copied..]);
        // A long record is retried only when the carry has doubled, which keeps the time linear.
        let has_doubled = self.carry.len() >= (2 * self.too_short).min(MAX_STEP_LEN + 1);
        if has_doubled {
            self.drain(false, worker)?;
        }
        Ok(None)
    }

    fn decode_carry<C: ChunkResult>(
        &mut self,
        stop: usize,
        last: bool,
        worker: &mut Worker<'_, '_, C>,
    ) -> Result<usize> {
        let carry = std::mem::take(&mut self.carry);
        let end = self.decode(&carry, 0..stop, last, worker)?;
        self.carry = carry;
        self.carry.drain(..end);
        Ok(end)
    }

    /// Decodes the records that start in `range`, and returns their end. The cursor must be at the
    /// range's start.
    fn decode<C: ChunkResult>(
        &mut self,
        bytes: &[u8],
        mut range: Range<usize>,
        last: bool,
        worker: &mut Worker<'_, '_, C>,
    ) -> Result<usize> {
        let view = View { bytes, origin: self.ledger.cursor.offset - range.start as u64, last };
        loop {
            let decoded = self.decoder.decode(
                view,
                range.clone(),
                &mut self.state,
                worker.scratch,
                worker.result,
            );
            let Decoded { end, is_paused, .. } = decoded;
            self.ledger.paths.serial += decoded.report.records;
            self.enter(bytes, range.start, decoded, worker.result, worker.deliver)?;
            if !is_paused {
                return Ok(end);
            }
            range.start = end;
        }
    }

    /// Enters what was decoded from `bytes[start..]` in the ledger, and advances the cursor over
    /// it.
    fn enter<C: ChunkResult>(
        &mut self,
        bytes: &[u8],
        start: usize,
        decoded: Decoded,
        result: &mut C,
        deliver: &mut Deliver<'_, C>,
    ) -> Result<()> {
        self.ledger.enter(bytes, start, decoded.report, result, deliver)?;
        self.ledger.cursor.offset += (decoded.end - start) as u64;
        self.ledger.cursor.extent += decoded.extent;
        self.boundary = decoded.boundary.or(self.boundary.take());
        Ok(())
    }
}
