//! From bytes to batches of masks.
//!
//! A format supplies a [`Parser`], the plain code that defines what it accepts. The [`Driver`]
//! turns any parser into a [`Decoder`]: it runs the parser, learns a template from what the
//! parser accepts, and lets the vector kernel take the records that match.

mod driver;
mod fast_path;
mod learn;
mod records;
mod spans;

use std::ops::Range;

pub(crate) use driver::Driver;
pub(crate) use records::{Batch, Needs, Records};
use spans::Spans;

use crate::error::Excerpt;
use crate::format::Nesting;
use crate::place::Extent;
use crate::sink::Part;
use crate::{Cells, Simd};

/// The longest line, row or string.
pub(crate) const RECORD_LIMIT: usize = 16 << 20;
/// The most that a parser may need to see at once: a record, and a little around it.
pub(crate) const STEP_LIMIT: usize = RECORD_LIMIT + (256 << 10);
/// How many of the records that are passed over as invalid get reported.
pub(crate) const SKIPS_REPORTED: usize = 5;

pub(crate) const NO_ANSWER: &str = "found a grid without an answer, expected one with it; \
    --expected names its key or column, and --answers a file of them";

/// A stretch of an input.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub bytes: &'a [u8],
    /// The offset of `bytes[0]` in the input.
    pub origin: u64,
    /// Whether the input ends where `bytes` does.
    pub last: bool,
}

impl<'a> View<'a> {
    /// A text that stands alone.
    pub fn whole(bytes: &'a [u8]) -> Self {
        Self { bytes, origin: 0, last: true }
    }

    /// The byte at `at`, or `None` at the end of the input.
    #[inline]
    pub fn get(self, at: usize) -> Step<Option<u8>> {
        match self.bytes.get(at) {
            None if !self.last => Err(Stop::Incomplete),
            byte => Ok(byte.copied()),
        }
    }
}

/// What a parser remembers between steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub json: Nesting,
}

pub(crate) type Step<T> = Result<T, Stop>;

/// Why a parser cannot go on.
#[derive(Debug)]
pub(crate) enum Stop {
    /// The view ends too soon to tell. The step is tried again with more.
    Incomplete,
    Bad(Box<Fault>),
}

/// Bad input, at an offset in the view.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub at: usize,
    pub message: String,
    /// Where the next record starts, if this one may be passed over.
    pub resume: Option<usize>,
    pub excerpt: Option<Excerpt>,
}

impl Stop {
    #[cold]
    pub fn bad(at: usize, message: impl Into<String>) -> Self {
        Self::Bad(Box::new(Fault { at, message: message.into(), resume: None, excerpt: None }))
    }

    pub fn too_long(at: usize, what: &str) -> Self {
        Self::bad(at, format!("found a {what} of more than 16 MiB, which is the limit"))
    }

    /// Changes the fault, if this is one.
    pub fn edit(mut self, change: impl FnOnce(&mut Fault)) -> Self {
        if let Self::Bad(fault) = &mut self {
            change(fault);
        }
        self
    }

    /// For a fault in a part of the view that starts at `start`.
    pub fn shifted(self, start: usize) -> Self {
        self.edit(|fault| fault.at += start)
    }

    pub fn resuming_at(self, next: usize) -> Self {
        self.edit(|fault| fault.resume = Some(next))
    }
}

/// The plain reader of a format.
pub(crate) trait Parser: Sync {
    /// Reads the record at `at`, or something that is none, and returns where it ends. After a
    /// [`Stop`], the caller undoes what the step did to `state` and `out`.
    fn step(&self, view: View<'_>, at: usize, state: &mut State, out: &mut Records) -> Step<usize>;

    /// Checks that the input may end where the view does.
    fn finish(&self, _view: View<'_>, _state: &State) -> Step<()> {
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
        part: &mut dyn Part,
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
