//! What the writers of both formats do.

use std::io::Write;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::error::Fallible;
use super::rewrite::RowVerdicts;
use super::table::ColumnFile;
use crate::exec::Pool;

/// Writes the rows of one table after another to one file, as their verdicts arrive.
pub(super) trait RowWriter: Send {
    /// Writes all the row groups or batches that these verdicts cover, and tells their rows.
    fn write(
        &mut self,
        verdicts: &RowVerdicts,
        pool: &Pool,
        out: &mut (dyn Write + Send),
    ) -> Fallible<usize>;

    /// Goes on with a table of the same format and fields.
    fn next_table(&mut self, table: Arc<dyn ColumnFile>) -> Fallible<()>;

    fn finish(&mut self, out: &mut dyn Write) -> Fallible<()>;
}

/// Writes a new table, a batch at a time.
pub(super) trait BatchWriter: Send {
    fn write_batch(&mut self, batch: &RecordBatch, out: &mut dyn Write) -> Fallible<()>;

    fn finish(&mut self, out: &mut dyn Write) -> Fallible<()>;
}
