//! What is done with the grids. Each module has a sink and the [`Scanner`](crate::Scanner) method
//! that runs it.

mod classify;
mod collect;
mod convert;
mod count;
mod filter;
mod histogram;
mod output;
mod phrases;
mod verify;

pub use classify::VerdictFormat;
pub(crate) use convert::Writer;
pub use filter::FilterFormat;
pub use verify::{Answers, Mismatch, Verification};

use crate::batch::{Batch, Needs};
use crate::error::Result;
use crate::format::Layout;
use crate::simd::Packed;
use crate::source::Locator;

/// The half of a sink that runs on every thread, and holds the results of one chunk. It may be
/// thrown away, so it has no other effects.
pub(crate) trait ChunkResult {
    fn clear(&mut self);

    fn take(&mut self, batch: &Batch<'_>);

    fn take_packed(&mut self, grids: Packed<'_>) {
        let mut masks = [0; 2048];
        for first in (0..grids.low.len()).step_by(masks.len()) {
            let len = masks.len().min(grids.low.len() - first);
            grids.unpack(first, &mut masks[..len]);
            self.take(&Batch::of(&masks[..len]));
        }
    }

    /// Notes a bad record that starts at this offset and is passed over.
    fn skip(&mut self, _at: usize) {}
}

/// The half of a sink that gets the parts one at a time, in input order.
pub(crate) trait Sink: Send {
    type ChunkResult: ChunkResult + Clone + Send;

    /// Prepares for the next input. The methods below are asked afterwards.
    fn open(&mut self, _layout: &Layout) -> Result<()> {
        Ok(())
    }

    fn needs(&self) -> Needs {
        Needs::Masks
    }

    /// The most that a part grows for each grid. Chunks are sized by it.
    fn bytes_per_grid(&self) -> usize {
        0
    }

    /// An empty part.
    fn part(&self) -> Self::ChunkResult;

    fn commit(&mut self, part: &mut Self::ChunkResult, locator: &mut Locator<'_>) -> Result<()>;
}

/// Stands among masks for a record that was passed over.
const INVALID: u16 = u16::MAX;

/// A part that keeps the masks, for a sink that must see them in order.
#[derive(Clone, Default)]
pub(crate) struct Masks(Vec<u16>);

impl ChunkResult for Masks {
    fn clear(&mut self) {
        self.0.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        self.0.extend_from_slice(batch.masks);
    }

    fn skip(&mut self, _at: usize) {
        self.0.push(INVALID);
    }
}
