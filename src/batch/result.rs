//! What a sink makes of batches, on the threads that read them.

use super::{BATCH_LEN, Batch};
use crate::error::Result;
use crate::simd::Packed;
use crate::source::Locator;

/// What a sink makes of one or more chunks of an input. Comparing and formatting happen here, on
/// the workers.
pub(crate) trait ChunkResult: Send {
    fn clear(&mut self);

    /// Adds the next batch. The batch may come from a wrongly guessed chunk start, in which case
    /// the result is cleared unseen. So this method must have no side effect.
    fn take(&mut self, batch: &Batch<'_>);

    /// Adds the next grids of a g9 file. The default unpacks them into batches, and a sink that can
    /// work on packed grids overrides it.
    fn take_packed(&mut self, grids: Packed<'_>) {
        let mut masks = [0; BATCH_LEN];
        for first in (0..grids.low.len()).step_by(BATCH_LEN) {
            let len = BATCH_LEN.min(grids.low.len() - first);
            grids.unpack(first, &mut masks[..len]);
            self.take(&Batch::of(&masks[..len]));
        }
    }

    /// Confirms the batches taken since the last call, and lets the result turn its offsets into
    /// places. Calls for one input come in order. After an error the result is still collected, and
    /// then the scan ends.
    fn settle(&mut self, _locator: &mut Locator<'_>) -> Result<()> {
        Ok(())
    }

    /// The approximate number of bytes that the result holds. Reading ahead pauses when this is
    /// large.
    fn size(&self) -> usize {
        0
    }
}
