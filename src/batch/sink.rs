//! What a sink must do, and what it may assume.

use std::sync::Arc;

use super::{Added, ChunkResult, Frame, InputInfo, Ledger, Needs, RecordWriter, Reject};
use crate::error::{Place, Result};

/// The part of a job that all threads share: its settings, and a plan for each input.
pub(crate) trait Sink: Sync {
    type Chunk: ChunkResult + Clone;

    /// How to read an input. Inputs are planned on any thread and in any order, and one that
    /// comes after an error may be planned in vain.
    fn plan(&self, input: &InputInfo) -> Result<Plan<Self::Chunk>>;

    /// Whether an input may be read before those in front of it have ended.
    fn reads_ahead(&self) -> bool {
        true
    }
}

/// Wraps a sink whose results the user matches with the records by position alone.
pub(crate) struct ByPosition<'a, S>(pub &'a S);

impl<S: Sink> Sink for ByPosition<'_, S> {
    type Chunk = S::Chunk;

    fn plan(&self, input: &InputInfo) -> Result<Plan<S::Chunk>> {
        let mut plan = self.0.plan(input)?;
        plan.needs.by_position = true;
        Ok(plan)
    }
}

pub(crate) struct Plan<C> {
    pub needs: Needs,
    /// An upper bound on how much a result grows with each grid. It limits the size of chunks.
    pub bytes_per_grid: usize,
    /// An empty result, which each thread copies.
    pub blank: C,
}

impl<C> Plan<C> {
    /// How many grids one chunk may have, which bounds its result.
    pub fn max_grids(&self) -> usize {
        const MAX_RESULT_LEN: usize = 4 << 20;
        MAX_RESULT_LEN.checked_div(self.bytes_per_grid).unwrap_or(usize::MAX)
    }

    /// Returns the plan of a sink that needs only masks.
    pub fn of(blank: C, bytes_per_grid: usize) -> Self {
        Self { needs: Needs::MASKS, bytes_per_grid, blank }
    }
}

/// Receives a sink's results one at a time and in input order, on any thread. An error from any
/// method ends the scan.
pub(crate) trait Collector<C>: Send {
    /// Called when an input starts. An error without a place is reported at the input's first
    /// record.
    fn open(&mut self, _input: &InputInfo) -> Result<()> {
        Ok(())
    }

    /// Takes a result, which the caller then clears. If the plan needs rejects, `rejects` holds the
    /// bad records of this result.
    fn collect(&mut self, result: &mut C, rejects: &[Reject]) -> Result<()>;

    /// Called when a pipe has gone quiet, so that buffered output reaches its reader.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    /// Called when an input has been read to its end without an error.
    fn close(&mut self, _ledger: &Ledger) -> Result<()> {
        Ok(())
    }
}

/// Creates the writers and the frames of a job's outputs, and checks which inputs can share one.
pub(crate) trait Framing: Sync {
    /// Returns the writer of an input's records, and what the reader must supply for it.
    fn writer(&self, input: &InputInfo) -> Result<(Arc<dyn RecordWriter>, Needs)>;

    /// Returns the frame of an output whose first input is `input`.
    fn frame(&self, input: &InputInfo) -> Result<Box<dyn Frame>>;

    /// Checks that the records of the `next` input can follow those of the `first` in one output.
    /// Returns the fields that they gain.
    fn check_next(&self, first: &InputInfo, next: &InputInfo) -> Result<Added>;
}

/// Answers that are stored apart from their grids, such as in a second file.
pub(crate) trait AnswerSource: Send {
    /// Returns the next answer, which belongs to the grid at `place`. If the answer is `unused`,
    /// because its record was skipped, any word is accepted.
    fn next(&mut self, unused: bool, place: &mut dyn FnMut() -> Place) -> Result<Option<bool>>;

    /// Checks that no answer is left.
    fn finish(&mut self) -> Result<()>;
}
