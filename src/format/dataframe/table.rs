//! What Parquet and Arrow have in common: a schema, and parts to read.

use std::any::Any;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::Schema;

use super::error::Fallible;
use crate::batch::Container;
use crate::column::Element;

/// How many rows are converted at a time, at most.
pub(super) const ROWS_AT_ONCE: usize = 8192;

/// Items that are read as they are asked for. An error is the last that may be asked for.
pub(super) type Lazy<T> = Box<dyn Iterator<Item = Fallible<T>> + Send>;

/// The items of an iterator that is made when the first of them is asked for.
pub(super) fn lazily<T: Send + 'static>(
    open: impl FnOnce() -> Fallible<Lazy<T>> + Send + 'static,
) -> Lazy<T> {
    let failing = |error| Box::new(std::iter::once(Err(error))) as Lazy<T>;
    Box::new(std::iter::once_with(open).flat_map(move |items| items.unwrap_or_else(failing)))
}

/// A table that has been opened.
pub(super) trait ColumnFile: Any + Send + Sync {
    fn container(&self) -> Container;

    /// Its columns by the format's own types, with the table's metadata.
    fn schema(&self) -> &Schema;

    /// Its columns as Arrow's readers see them, if it says so.
    fn declared(&self) -> Option<&Schema>;

    /// What the values of a leaf are, if they are read as mere bytes.
    fn element(&self, _leaf: usize) -> Option<Element> {
        None
    }

    /// How a column is stored, as far as its field does not tell.
    fn storage(&self, _column: usize) -> Vec<String> {
        Vec::new()
    }

    /// The values of a column's dictionaries whose order has a meaning, in some spelling.
    fn ordered_categories(&self, column: usize) -> Fallible<Vec<Vec<u8>>>;

    fn rows(&self) -> Fallible<u64>;

    /// All rows, in parts that threads can read side by side.
    fn segments(self: Arc<Self>, projection: Projection) -> Lazy<SegmentBatches>;
}

/// What is to be read. Both lists rise.
pub(super) struct Projection {
    pub columns: Vec<usize>,
    /// The [leaves](super::types::leaves) in those columns that are needed. Others may be left out.
    pub leaves: Vec<usize>,
}

pub(super) struct SegmentBatches {
    /// Each has the columns of the projection, and at most [`ROWS_AT_ONCE`] rows.
    pub batches: Lazy<RecordBatch>,
    /// How far into the file it reaches.
    pub stored_end: u64,
}
