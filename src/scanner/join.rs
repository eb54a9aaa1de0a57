//! Joining chunks that were decoded apart.
//!
//! A thread guesses where the first record of its chunk starts, and decodes from there. The join
//! then decodes the seam, from the true end of the chunk before up to that guess. If it arrives
//! exactly there, in the guessed state, the thread's work stands. If not, the join decodes the
//! chunk itself.

use super::{Event, Scanner};
use crate::error::{Error, Result};
use crate::sink::{ChunkResult, Sink};
use crate::source::{Chunk, Cursor, View};
use crate::stream::{Decoded, Decoder, Landmark, Paths, SKIPS_REPORTED, Scratch, State};

/// How much a parser is shown beyond the end of a seam.
const LOOKAHEAD: usize = 4096;

/// What a thread needs to decode.
#[derive(Clone)]
pub(super) struct Worker<P> {
    pub scratch: Scratch,
    pub part: P,
}

/// The outcome of decoding a chunk from a guessed start.
pub(super) struct Attempt {
    start: usize,
    state_before: State,
    state_after: State,
    decoded: Decoded,
}

impl<P: ChunkResult> Worker<P> {
    pub fn attempt(
        &mut self,
        decoder: &dyn Decoder,
        view: View<'_>,
        landmark: &Landmark,
    ) -> Option<Attempt> {
        let (start, state_before) = decoder.guess(view, landmark)?;
        let mut state_after = state_before.clone();
        self.part.clear();
        let decoded = decoder.decode(
            view,
            start..view.bytes.len(),
            &mut state_after,
            &mut self.scratch,
            &mut self.part,
        );
        Some(Attempt { start, state_before, state_after, decoded })
    }
}

pub(super) struct Join<'a, S: Sink> {
    decoder: &'a dyn Decoder,
    worker: Worker<S::ChunkResult>,
    /// The bytes from the cursor on that have come and are not yet decoded.
    carry: Vec<u8>,
    state: State,
    pub tally: Tally<'a, S>,
}

/// All that has been accepted.
pub(super) struct Tally<'a, S> {
    pub scanner: &'a Scanner,
    pub sink: &'a mut S,
    pub cursor: Cursor,
    pub landmark: Option<Landmark>,
    pub skipped: u64,
    pub paths: Paths,
}

impl<'a, S: Sink> Join<'a, S> {
    pub fn new(
        decoder: &'a dyn Decoder,
        worker: Worker<S::ChunkResult>,
        tally: Tally<'a, S>,
    ) -> Self {
        Self { decoder, worker, carry: Vec::new(), state: State::default(), tally }
    }

    /// A worker that knows all that the join has learned.
    pub fn blank_worker(&self) -> Worker<S::ChunkResult> {
        Worker { scratch: self.worker.scratch.clone(), part: self.tally.sink.part() }
    }

    /// Adds the next chunk, with any attempt at it and the part that this filled. A fault in its
    /// bytes comes before a failure to read more.
    pub fn add(
        &mut self,
        chunk: &mut Chunk<'_>,
        attempt: Option<(Attempt, &mut S::ChunkResult)>,
    ) -> Result<()> {
        self.add_bytes(chunk.view().bytes, attempt)?;
        chunk
            .failure
            .take()
            .map_or(Ok(()), |error| Err(Error::read(&self.tally.cursor.name, error)))
    }

    fn add_bytes(
        &mut self,
        bytes: &[u8],
        attempt: Option<(Attempt, &mut S::ChunkResult)>,
    ) -> Result<()> {
        let mut copied = 0;
        if let Some((Attempt { start, state_before, state_after, decoded }, part)) = attempt {
            let seam = self.carry.len() + start;
            copied = bytes.len().min(start + LOOKAHEAD);
            self.carry.extend_from_slice(&bytes[..copied]);
            if self.decode_carry(seam, false)? == seam && self.state == state_before {
                self.carry.clear();
                self.carry.extend_from_slice(&bytes[decoded.end..]);
                self.state = state_after;
                return self.tally.accept(bytes, start, decoded, part);
            }
            self.tally.paths.twice += decoded.paths.records();
        }
        self.carry.extend_from_slice(&bytes[copied..]);
        self.decode_carry(self.carry.len(), false).map(drop)
    }

    /// Decodes what is left when the input has ended.
    pub fn finish(&mut self) -> Result<()> {
        self.decode_carry(self.carry.len(), true)?;
        debug_assert!(self.carry.is_empty(), "a parser wants more after the end");
        Ok(())
    }

    /// Decodes the records that start before `stop`, and returns how far they reached.
    fn decode_carry(&mut self, stop: usize, last: bool) -> Result<usize> {
        let Worker { scratch, part } = &mut self.worker;
        part.clear();
        let view = View { bytes: &self.carry, origin: self.tally.cursor.offset, last };
        let decoded = self.decoder.decode(view, 0..stop, &mut self.state, scratch, part);
        let end = decoded.end;
        self.tally.paths.serial += decoded.paths.records();
        self.tally.accept(&self.carry, 0, decoded, part)?;
        self.carry.drain(..end);
        Ok(end)
    }
}

impl<S: Sink> Tally<'_, S> {
    /// Passes on what was decoded from `bytes[start..]`, where the cursor stands.
    fn accept(
        &mut self,
        bytes: &[u8],
        start: usize,
        decoded: Decoded,
        part: &mut S::ChunkResult,
    ) -> Result<()> {
        let locator = || self.cursor.locator(bytes, start);
        let unreported = (SKIPS_REPORTED as u64).saturating_sub(self.skipped) as usize;
        for fault in decoded.first_skipped.into_iter().take(unreported) {
            self.scanner.notify(Event::Invalid { error: &locator().error(fault) });
        }
        self.sink.commit(part, &mut locator())?;
        if let Some(fault) = decoded.fault {
            return Err(locator().error(fault));
        }
        self.skipped += decoded.skipped;
        self.paths += decoded.paths;
        self.cursor.offset += (decoded.end - start) as u64;
        self.cursor.extent += decoded.extent;
        self.landmark = decoded.landmark.or(self.landmark.take());
        Ok(())
    }
}
