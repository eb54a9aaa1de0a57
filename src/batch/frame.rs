//! What stands between the records that a sink writes and the bytes of an output.

use std::any::Any;
use std::fmt::Debug;
use std::io::{self, Write};
use std::sync::Arc;

use crate::error::Result;
use crate::exec::Pool;

/// All that a format puts around its records. It writes nothing before it has a record or is
/// finished, so that an early error leaves the output empty.
pub(crate) trait Frame: Send {
    /// Writes whole records, of which there is at least one.
    fn write(&mut self, records: &[u8], out: &mut (dyn Write + Send)) -> io::Result<()>;

    /// The records that follow are of another input, which may have its rows in a store.
    fn next_input(
        &mut self,
        _store: Option<&dyn RowStore>,
        _out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        Ok(())
    }

    /// Writes what is left. It is the last call, and does not come after an error.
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

/// A table in a binary format. Its rows do not pass through batches: a frame reads them from the
/// input again, and is given one byte for each.
pub(crate) trait RowStore: Any + Debug + Send + Sync {
    fn container(&self) -> Container;

    fn has_other_columns(&self) -> bool;

    fn has_column(&self, name: &str) -> bool;

    /// Why its rows cannot follow those of the `first` in one file, as the rest of "found …".
    fn difference(&self, first: &dyn RowStore) -> Result<Option<String>>;

    /// A frame that writes its rows to a file of its own format, in this container. If
    /// `is_joined`, those of other tables may follow.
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

/// What the byte for each row does.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// It goes into a new column of this name: false for 0, true for 1, and null for 2.
    Annotate(String),
    /// The row is written if it is 1.
    Filter,
}
