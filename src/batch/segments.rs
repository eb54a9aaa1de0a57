//! Inputs that come in pieces which stand alone, such as row groups. They need no join.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::{Frame, Records};
use crate::error::Result;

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
    /// The name of its format.
    fn format(&self) -> &'static str;

    fn has_other_columns(&self) -> bool;

    /// Whether the rows of both can be written to one file.
    fn matches(&self, other: &dyn RowStore) -> bool;

    /// A frame that writes each row with a new column: false for 0, true for 1, and null for 2.
    fn annotated(self: Arc<Self>, name: &str) -> Result<Box<dyn Frame>>;

    /// A frame that writes the rows whose byte is 1.
    fn filtered(self: Arc<Self>) -> Result<Box<dyn Frame>>;
}
