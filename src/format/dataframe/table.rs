//! The interface that Parquet and Arrow tables share: a schema, and segments to read.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::Schema;

use super::error::Fallible;
use crate::batch::Container;
use crate::column::Element;
use crate::source::TableData;

/// How many rows are converted at a time, at most.
pub(super) const ROWS_AT_ONCE: usize = 8192;

/// A boxed iterator that reads on demand. It must not be advanced after an error.
pub(super) type Lazy<T> = Box<dyn Iterator<Item = Fallible<T>> + Send>;

/// Defers `open` until the first item is asked for, so that it runs on the thread that reads the
/// items.
pub(super) fn lazily<T: Send + 'static>(
    open: impl FnOnce() -> Fallible<Lazy<T>> + Send + 'static,
) -> Lazy<T> {
    let failing = |error| Box::new(std::iter::once(Err(error))) as Lazy<T>;
    Box::new(std::iter::once_with(open).flat_map(move |items| items.unwrap_or_else(failing)))
}

/// An open Parquet or Arrow table.
pub(super) trait ColumnFile: Send + Sync + 'static {
    fn open(data: &TableData) -> Fallible<Self>
    where
        Self: Sized;

    fn container(&self) -> Container;

    /// The schema that the format's own types give, with the table's metadata.
    fn schema(&self) -> &Schema;

    /// The Arrow schema that a Parquet file stores in its metadata, if any.
    fn declared(&self) -> Option<&Schema>;

    /// The text of such a schema, if the crate cannot decode it.
    fn opaque_schema(&self) -> Option<&str> {
        None
    }

    /// The program that wrote the table, if its reader misreads its chunks in another's file.
    fn peculiar_writer(&self) -> Option<&str> {
        None
    }

    /// The element of a leaf that is read as raw bytes.
    fn element(&self, _leaf: usize) -> Option<Element> {
        None
    }

    /// Describes how each leaf of a column is stored, beyond what its field says.
    fn storage(&self, _column: usize) -> Vec<String> {
        Vec::new()
    }

    /// The values of a column's ordered dictionaries. The encoding is unspecified, and serves only
    /// to compare tables of one format.
    fn ordered_categories(&self, column: usize) -> Fallible<Vec<Vec<u8>>>;

    fn rows(&self) -> Fallible<u64>;

    /// Divides all rows into segments that threads can read in parallel.
    fn segments(self: Arc<Self>, projection: Projection) -> Lazy<SegmentBatches>;
}

/// The columns to read. Both lists are in ascending order.
pub(super) struct Projection {
    pub columns: Vec<usize>,
    /// The [leaves](super::types::leaves) in those columns that are needed. Others may be left out.
    pub leaves: Vec<usize>,
}

pub(super) struct SegmentBatches {
    /// The batches, each with the projected columns and at most [`ROWS_AT_ONCE`] rows.
    pub batches: Lazy<RecordBatch>,
    /// The offset in the file at which the segment ends, for the progress bar.
    pub stored_end: u64,
}
