//! What a sink makes of batches, on the threads that read them.

use super::{BATCH_LEN, Batch};
use crate::error::Result;
use crate::simd::Packed;
use crate::source::Locator;

/// What a sink makes of one or more chunks of an input. Comparing and formatting happen here, on
/// the workers.
pub(crate) trait ChunkResult: Send {
    fn clear(&mut self);

    /// Adds the next records. They may come from a wrong guess, and the result is then cleared
    /// unseen, so this must have no other effect.
    fn take(&mut self, batch: &Batch<'_>);

    /// Adds the next grids of a packed file, which a sink may be able to use as they lie.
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
