//! From bytes to batches of masks.
//!
//! A format supplies a [`Parser`], the plain code that defines what it accepts. The [`Driver`]
//! turns any parser into a [`Decoder`]: it runs the parser, learns a template from what the
//! parser accepts, and lets the vector kernel take the records that match.

mod driver;
mod fast_path;
mod learn;
mod records;

use std::ops::Range;

pub(crate) use driver::Driver;
pub(crate) use records::Records;

use crate::batch::Needs;
use crate::error::{Fault, Parsed};
use crate::format::Nesting;
use crate::simd::Simd;
use crate::sink::ChunkResult;
use crate::source::{Extent, View};
use crate::text::Cells;

/// How many of the records that are passed over as invalid get reported.
pub(crate) const SKIPS_REPORTED: usize = 5;

/// What a parser remembers between steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub json: Nesting,
}

/// The plain reader of a format.
pub(crate) trait Parser: Sync {
    /// Reads the record at `at`, or something that is none, and returns where it ends. After a
    /// [`ParseError`], the caller undoes what the step did to `state` and `out`.
    fn step(
        &self,
        view: View<'_>,
        at: usize,
        state: &mut State,
        out: &mut Records,
    ) -> Parsed<usize>;

    /// Checks that the input may end where the view does.
    fn finish(&self, _view: View<'_>, _state: &State) -> Parsed<()> {
        Ok(())
    }

    fn cells(&self) -> &Cells;

    /// Whether a record could start at `byte`. This only spares work when guessing.
    fn may_start(&self, before: u8, _byte: u8) -> bool {
        matches!(before, b'\n' | b'\r')
    }

    /// The offset at which the records end, if a header tells.
    fn end(&self) -> Option<u64> {
        None
    }
}

/// The reader of a format, as the scan uses it.
pub(crate) trait Decoder: Sync {
    /// Hands `part` the records that start in `range`, up to the first fault or the first one
    /// that the view does not hold whole.
    fn decode(
        &self,
        view: View<'_>,
        range: Range<usize>,
        state: &mut State,
        scratch: &mut Scratch,
        part: &mut dyn ChunkResult,
    ) -> Decoded;

    /// A likely start of a record in a view from further on, and the state there. A wrong guess
    /// only costs time: the scan checks each one.
    fn guess(&self, view: View<'_>, landmark: &Landmark) -> Option<(usize, State)>;
}

/// How far a [`Decoder`] came.
#[derive(Default)]
pub(crate) struct Decoded {
    pub end: usize,
    pub extent: Extent,
    pub landmark: Option<Landmark>,
    pub skipped: u64,
    pub first_skipped: Vec<Fault>,
    pub fault: Option<Fault>,
    pub paths: Paths,
}

/// How many records took each path. Equal results would also come from fast paths that never run,
/// so the tests look at these.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Paths {
    pub templates: u64,
    pub parser: u64,
    /// Decoded by the join, which is on one thread, and not from a guessed start.
    pub serial: u64,
    /// Decoded from a wrong guess, and thrown away.
    pub twice: u64,
}

impl Paths {
    pub fn records(&self) -> u64 {
        self.templates + self.parser
    }
}

impl std::ops::AddAssign for Paths {
    fn add_assign(&mut self, other: Self) {
        self.templates += other.templates;
        self.parser += other.parser;
        self.serial += other.serial;
        self.twice += other.twice;
    }
}

/// A place known to be between records.
#[derive(Clone)]
pub(crate) struct Landmark {
    pub offset: u64,
    /// The length of the record before it.
    pub stride: usize,
    pub state: State,
}

impl Landmark {
    /// Where the first record of the view starts if all records have the same length.
    pub fn extrapolate(&self, view: View<'_>) -> usize {
        let distance = view.origin - self.offset;
        (distance.next_multiple_of(self.stride as u64) - distance) as usize
    }
}

/// The memory that a thread keeps from one chunk to the next.
#[derive(Clone)]
pub(crate) struct Scratch {
    records: Records,
    fast_path: Option<fast_path::FastPath>,
    simd: Simd,
    skip_invalid: bool,
}

impl Scratch {
    pub fn new(needs: Needs, simd: Simd, skip_invalid: bool, templates: bool) -> Self {
        // A template does not read answers.
        let fast_path = (templates && needs < Needs::Answers).then(fast_path::FastPath::default);
        Self { records: Records::new(needs), fast_path, simd, skip_invalid }
    }
}
