//! The interface that the two ways of reading share: in chunks, and in segments.

use crate::batch::Ledger;
use crate::error::Result;
use crate::exec::Pool;
use crate::source::Chunk;
use crate::stream::Worker;

/// An open input whose records are being read.
pub(super) trait Flow<'a, C>: Send {
    fn ledger(&mut self) -> &mut Ledger;

    /// Reads a little on this thread, and returns whether there is more. The first call reads less
    /// than later ones.
    fn read_some(&mut self, chunk: &mut Chunk<'a>, worker: &mut Worker<'_, '_, C>) -> Result<bool>;

    /// Reads all the rest on the pool, and calls `on_progress` on the way.
    fn read_in_parallel(
        &mut self,
        pool: &Pool,
        blank: &C,
        worker: &mut Worker<'_, '_, C>,
        on_progress: &(dyn Fn() + Sync),
    ) -> Result<()>;
}
