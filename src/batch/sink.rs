//! What a sink must do, and what it may assume.

use super::{ChunkResult, Frame, InputInfo, Ledger, Needs, Reject};
use crate::error::{Place, Result};

/// The settings of a job, which all threads share.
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

/// A sink whose results the user matches with the records by their position alone.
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
    /// The most that a result grows for each grid. Chunks are sized by it.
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

    /// For a sink that wants only masks.
    pub fn of(blank: C, bytes_per_grid: usize) -> Self {
        Self { needs: Needs::MASKS, bytes_per_grid, blank }
    }
}

/// Gets the results one at a time and in input order, on any thread. An error ends the scan.
pub(crate) trait Collector<C>: Send {
    /// An input starts. An error without a place gets that of the input's first record.
    fn open(&mut self, _input: &InputInfo) -> Result<()> {
        Ok(())
    }

    /// Takes a result, which is cleared afterwards. If the plan needs rejects, these are those of
    /// its bad records.
    fn collect(&mut self, result: &mut C, rejects: &[Reject]) -> Result<()>;

    /// The input is quiet, so nothing should be held back.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    /// The input has been read to its end without an error.
    fn close(&mut self, _ledger: &Ledger) -> Result<()> {
        Ok(())
    }
}

/// The outputs that the records of an input can go to.
pub(crate) trait Framing: Sync {
    /// The frame of an output that starts with such an input.
    fn frame(&self, input: &InputInfo) -> Result<Box<dyn Frame>>;

    /// Checks that the records of the `next` input can follow those of the `first` in one output.
    fn check_next(&self, first: &InputInfo, next: &InputInfo) -> Result<()>;

    /// Checks that the outputs still tell the partitions of these two inputs apart.
    fn check_partitions(&self, first: &InputInfo, next: &InputInfo) -> Result<()>;
}

/// Answers that come apart from their grids.
pub(crate) trait AnswerSource: Send {
    /// The next answer, which belongs to the grid at `place`. If it is `unused`, any word will do.
    fn next(&mut self, unused: bool, place: &mut dyn FnMut() -> Place) -> Result<Option<bool>>;

    /// Checks that no answer is left.
    fn finish(&mut self) -> Result<()>;
}
