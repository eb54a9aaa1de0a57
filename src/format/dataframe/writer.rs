//! The interfaces that the Parquet and Arrow writers share.

use std::io::Write;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::error::Fallible;
use super::rewrite::{Rewrite, RowVerdicts};
use super::table::ColumnFile;
use crate::batch::Container;
use crate::exec::Pool;

/// Writes the rows of one table after another to one file, as their verdicts arrive.
pub(super) trait RowWriter: Send + Sized + 'static {
    type Table: ColumnFile;

    fn new(first: Arc<Self::Table>, rewrite: Rewrite, to: Container) -> Fallible<Self>;

    /// Writes every row group or batch that `verdicts` covers in full, and returns how many
    /// verdicts that used.
    fn write(
        &mut self,
        verdicts: &RowVerdicts,
        pool: &Pool,
        out: &mut (dyn Write + Send),
    ) -> Fallible<usize>;

    /// Moves on to the next table, which has the same fields.
    fn next_table(&mut self, table: Arc<Self::Table>);

    fn finish(&mut self, out: &mut dyn Write) -> Fallible<()>;
}

/// Writes a new table, a batch at a time.
pub(super) trait BatchWriter: Send {
    fn write_batch(&mut self, batch: &RecordBatch, out: &mut dyn Write) -> Fallible<()>;

    fn finish(&mut self, out: &mut dyn Write) -> Fallible<()>;
}
