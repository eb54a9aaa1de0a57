//! Inputs that divide into independent segments, such as Parquet's row groups. Unlike chunks of
//! text, segments start at known records, so nothing is guessed.

use super::Records;
use crate::error::Result;

/// The segments of an input, in order. An error is the last item.
pub(crate) type Segments = Box<dyn Iterator<Item = Result<Box<dyn Segment>>> + Send>;

/// An independent part of an input. Segments are created one at a time, so the costly work belongs
/// in [`Segment::read`], which runs in parallel.
pub(crate) trait Segment: Send {
    /// Adds the segment's next rows to `out`, which is empty, and returns whether there were any.
    /// One call adds a bounded number of rows, however large the segment is. An error in a row goes
    /// into the report.
    fn read(&mut self, out: &mut Records) -> Result<bool>;

    /// The offset in the stored input at which the segment ends, for the progress bar.
    fn stored_end(&self) -> u64;
}
