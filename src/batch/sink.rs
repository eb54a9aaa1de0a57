//! What a sink must do, and what it may assume.

use super::{BATCH_LEN, Batch, Frame, InputInfo, Ledger, Needs, Reject};
use crate::error::{Place, Result};
use crate::simd::Packed;
use crate::source::Locator;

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

/// What a sink makes of one or more chunks of an input. Comparing and formatting happen here, on
/// the workers.
pub(crate) trait ChunkResult: Send {
    fn clear(&mut self);

    /// Adds the next records. They may come from a wrong guess, and the result is then cleared
    /// unseen, so this must have no other effect.
    fn take(&mut self, batch: &Batch<'_>);

    /// The same for grids that are stored packed, which a sink may be able to use as they lie.
    fn take_packed(&mut self, grids: Packed<'_>) {
        let mut masks = [0; BATCH_LEN];
        for first in (0..grids.low.len()).step_by(BATCH_LEN) {
            let len = BATCH_LEN.min(grids.low.len() - first);
            grids.unpack(first, &mut masks[..len]);
            self.take(&Batch::of(&masks[..len]));
        }
    }

    /// Says that all taken since the last call is real, and where it lies in the input. Calls for
    /// one input come in order. After an error the result is still collected, and the scan ends.
    fn settle(&mut self, _locator: &mut Locator<'_>) -> Result<()> {
        Ok(())
    }

    /// About how many bytes it holds beyond a fixed amount. Reading ahead stops when that is much.
    fn size(&self) -> usize {
        0
    }
}

/// Gets the results one at a time and in input order, on any thread. An error ends the scan.
pub(crate) trait Collector<C>: Send {
    /// An input starts. An error without a place gets that of the input's first record. It
    /// returns a sentence on what the output will lack of the input as a whole, if anything.
    fn open(&mut self, _input: &InputInfo) -> Result<Option<String>> {
        Ok(None)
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

    /// A sentence on what is lost of an input as a whole, in an output that may have begun with another.
    fn dropped(&self, first: Option<&InputInfo>, input: &InputInfo) -> Option<String>;
}

/// Passes on a result that has been settled, with all that the ledger has gained. It either clears
/// the result, or lets it grow.
pub(crate) type Deliver<'a, C> = dyn FnMut(&mut C, &mut Ledger) -> Result<()> + Send + 'a;

/// Answers that come apart from their grids.
pub(crate) trait AnswerSource: Send {
    /// The next answer, which belongs to the grid at `place`. If it is `unused`, any word will do.
    fn next(&mut self, unused: bool, place: &mut dyn FnMut() -> Place) -> Result<Option<bool>>;

    /// Checks that no answer is left.
    fn finish(&mut self) -> Result<()>;
}
