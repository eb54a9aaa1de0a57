//! The last step of writing: wraps a sink's records in a format's header, separators and footer.

use std::any::Any;
use std::fmt::Debug;
use std::io::{self, Write};
use std::sync::Arc;

use crate::error::Result;
use crate::exec::Pool;

/// Writes everything that a format puts around its records.
///
/// A frame writes nothing until it gets a record or is finished, so an early error leaves the
/// output empty.
pub(crate) trait Frame: Send {
    /// Writes one or more whole records.
    fn write(&mut self, records: &[u8], out: &mut (dyn Write + Send)) -> io::Result<()>;

    /// Announces that the following records come from another input. `store` is that input's table,
    /// if it is Parquet or Arrow.
    fn next_input(
        &mut self,
        _store: Option<&dyn RowStore>,
        _out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        Ok(())
    }

    /// Writes the end of the output. This is the last call, and it is not made after an error.
    fn finish(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()>;
}

/// The frame of a format that has at most a header.
pub(crate) struct Headed(pub Vec<u8>);

impl Frame for Headed {
    fn write(&mut self, records: &[u8], out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.finish(out)?;
        out.write_all(records)
    }

    fn finish(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        out.write_all(&std::mem::take(&mut self.0))
    }
}

/// A Parquet or Arrow table, as a source of rows to copy.
///
/// Only the grid's column passes through batches. To write whole rows, the sink sends one byte for
/// each row to a frame, which reads the other columns from the input itself.
pub(crate) trait RowStore: Any + Debug + Send + Sync {
    fn container(&self) -> Container;

    fn has_other_columns(&self) -> bool;

    fn has_column(&self, name: &str) -> bool;

    /// Returns why this table's rows cannot follow those of `first` in one file, if they cannot.
    /// The text completes a sentence that starts with "found".
    fn difference(&self, first: &dyn RowStore) -> Result<Option<String>>;

    /// Returns a frame that writes this table's rows to the container `to`. If `is_joined`, the
    /// rows of other tables may follow.
    fn frame(
        self: Arc<Self>,
        change: Change,
        is_joined: bool,
        to: Container,
        pool: Arc<Pool>,
    ) -> Result<Box<dyn Frame>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Container {
    Parquet,
    ArrowFile,
    ArrowStream,
}

/// What a [`RowStore`]'s frame does with the byte that it gets for each row.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// Adds a column of this name, in which 0 becomes false, 1 true, and 2 null.
    Annotate(String),
    /// Writes only the rows whose byte is 1.
    Filter,
}
