//! Inputs that come in pieces which stand alone, such as row groups. They need no join.

use super::Records;
use crate::error::Result;

/// The segments of an input, in order. An error is the last item.
pub(crate) type Segments = Box<dyn Iterator<Item = Result<Box<dyn Segment>>> + Send>;

/// It does little work before it is read, since segments are handed out one at a time.
pub(crate) trait Segment: Send {
    /// Adds its next rows to the empty `out`, and tells whether there were any. Their number is
    /// bounded, however large the segment is. An error goes into the report, at its row.
    fn read(&mut self, out: &mut Records) -> Result<bool>;

    /// How far into the stored input it reaches.
    fn stored_end(&self) -> u64;
}
