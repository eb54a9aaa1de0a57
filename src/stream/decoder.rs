//! The reader of a format, as the scan uses it.

use std::ops::Range;

use super::Opaque;
use super::fast_path::FastPath;
use crate::batch::{ChunkReport, ChunkResult, Needs, Records};
use crate::error::Policy;
use crate::simd::Simd;
use crate::source::{Extent, View};

pub(crate) trait Decoder: Send + Sync {
    /// Hands `result` the records that start in `range`, and leaves `state` as it is after them.
    /// It stops early at an error, at a record that the view does not hold whole, or when it
    /// [has found much](Decoded::is_paused). An empty `state` is that at the start of the input.
    fn decode(
        &self,
        view: View<'_>,
        range: Range<usize>,
        state: &mut Opaque,
        scratch: &mut Scratch,
        result: &mut dyn ChunkResult,
    ) -> Decoded;

    /// A likely start of a record in a view from further on, and the state there. A wrong guess
    /// only costs time: the join checks each one.
    fn guess(&self, view: View<'_>, boundary: &Boundary, needs: Needs) -> Option<(usize, Opaque)>;
}

/// How far a [`Decoder`] came.
#[derive(Default)]
pub(crate) struct Decoded {
    pub end: usize,
    /// The lines from the start of the range to `end`.
    pub extent: Extent,
    pub boundary: Option<Boundary>,
    pub report: ChunkReport,
    /// It stopped only so that its result is delivered, and can go on.
    pub is_paused: bool,
}

/// A place known to be between records.
#[derive(Clone)]
pub(crate) struct Boundary {
    pub offset: u64,
    /// The length of the record before it.
    pub stride: usize,
    pub state: Opaque,
}

impl Boundary {
    /// Where the first record of the view starts if all records have the same length.
    pub fn extrapolate(&self, view: View<'_>) -> usize {
        let distance = view.origin - self.offset;
        (distance.next_multiple_of(self.stride as u64) - distance) as usize
    }
}

/// What a thread keeps from one chunk to the next, and from one input to the next.
pub(crate) struct Scratch {
    pub records: Records,
    pub(super) fast_path: Option<FastPath>,
    pub(super) simd: Simd,
    pub(super) policy: Policy,
}

impl Scratch {
    pub fn new(simd: Simd, policy: Policy, fast_paths: bool) -> Self {
        let fast_path = fast_paths.then(FastPath::default);
        Self { records: Records::default(), fast_path, simd, policy }
    }
}

/// The copy knows the same templates.
impl Clone for Scratch {
    fn clone(&self) -> Self {
        let records = Records::new(self.records.needs);
        Self { records, fast_path: self.fast_path.clone(), ..*self }
    }
}
