//! Inputs that come in pieces which stand alone, such as row groups. They need no join.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::{Frame, Records};
use crate::error::Result;
use crate::exec::Pool;

/// The segments of an input, in order. An error is the last item.
pub(crate) type Segments = Box<dyn Iterator<Item = Result<Box<dyn Segment>>> + Send>;

/// It does little work before it is read, since segments are handed out one at a time.
pub(crate) trait Segment: Send {
    /// Adds its next rows to the empty `out`, and tells whether there were any. Their number is
    /// bounded, however large the segment is. A fault goes into the findings, at its row.
    fn read(&mut self, out: &mut Records) -> Result<bool>;

    /// How far into the stored input it reaches.
    fn stored_end(&self) -> u64;
}

/// A table in a binary format. Its rows do not pass through batches: a frame reads them from the
/// input again, and is given one byte for each.
pub(crate) trait RowStore: Any + Debug + Send + Sync {
    fn container(&self) -> Container;

    fn has_other_columns(&self) -> bool;

    fn has_column(&self, name: &str) -> bool;

    /// Whether it has pandas' row numbers, and they are not the default ones.
    fn has_own_row_numbers(&self) -> bool;

    /// Why its rows cannot follow those of the `first` in one file, as the rest of "found …".
    fn difference(&self, first: &dyn RowStore) -> Option<String>;

    /// A frame that writes its rows to a file of its own format, in this container.
    fn frame(
        self: Arc<Self>,
        change: Change,
        to: Container,
        pool: Arc<Pool>,
    ) -> Result<Box<dyn Frame>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "columns"), expect(dead_code))]
pub(crate) enum Container {
    Parquet,
    ArrowFile,
    ArrowStream,
}

/// What the byte for each row does.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// It goes into a new column of this name: false for 0, true for 1, and null for 2.
    Annotate(#[cfg_attr(not(feature = "columns"), expect(dead_code))] String),
    /// The row is written if it is 1.
    Filter,
}
