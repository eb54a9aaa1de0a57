//! The interface through which the scan reads any stream format, and the types that it passes.

use std::ops::Range;

use super::Opaque;
use super::fast_path::FastPath;
use crate::batch::{ChunkReport, ChunkResult, Needs, Records};
use crate::error::Policy;
use crate::simd::Simd;
use crate::source::{Extent, View};

pub(crate) trait Decoder: Send + Sync {
    /// Passes the records that start in `range` to `result`, and updates `state` to the state after
    /// them. An empty `state` means the start of the input.
    ///
    /// Decoding stops early at an error, at a record that the view does not hold in full, or when
    /// it [pauses](Decoded::is_paused).
    fn decode(
        &self,
        view: View<'_>,
        range: Range<usize>,
        state: &mut Opaque,
        scratch: &mut Scratch,
        result: &mut dyn ChunkResult,
    ) -> Decoded;

    /// Guesses the start of a record in a view from later in the input, and the parser's state
    /// there. A wrong guess only costs time, since the join checks each one.
    fn guess(&self, view: View<'_>, boundary: &Boundary, needs: Needs) -> Option<(usize, Opaque)>;
}

/// The outcome of [`Decoder::decode`].
#[derive(Default)]
pub(crate) struct Decoded {
    pub end: usize,
    /// The lines from the start of the range to `end`.
    pub extent: Extent,
    pub boundary: Option<Boundary>,
    pub report: ChunkReport,
    /// Whether decoding stopped only so that a large result can be delivered, and can go on.
    pub is_paused: bool,
}

/// An offset that is known to be between two records, with the parser's state there.
#[derive(Clone)]
pub(crate) struct Boundary {
    pub offset: u64,
    /// The length of the record before the boundary.
    pub stride: usize,
    pub state: Opaque,
}

impl Boundary {
    /// The offset of the view's first record, if all records since this boundary are equally long.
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

/// A clone knows the same templates, and has no records.
impl Clone for Scratch {
    fn clone(&self) -> Self {
        let records = Records::new(self.records.needs);
        Self { records, fast_path: self.fast_path.clone(), ..*self }
    }
}
