//! The contract between the sinks that write records and the formats that spell them.
//!
//! `annotate`, `filter`, `convert` and `verify --wrong` all do one thing. The sink says which
//! records are [`Picked`], the output plan says which fields are [`Added`], and the format's
//! [`RecordWriter`] copies each record and appends those fields.

use std::sync::{Arc, OnceLock};

use super::{Batch, Buffer, Needs};
use crate::board::{Grid, Table};
use crate::error::{Error, Result};
use crate::simd::Simd;
use crate::source::Locator;

/// Writes the records of one input, on any thread.
pub(crate) trait RecordWriter: Send + Sync {
    /// What the reader must supply besides the masks.
    fn needs(&self) -> Needs;

    /// About how much a piece grows with each record, if the records are short.
    fn bytes_per_grid(&self) -> usize;

    fn write(&self, batch: &Batch<'_>, picked: Picked<'_>, out: &mut Piece);
}

/// Which records of a batch are written.
#[derive(Clone, Copy)]
pub(crate) enum Picked<'a> {
    All,
    /// Those with these indices, in ascending order. They gain no verdict.
    Only(&'a [u32]),
}

impl Picked<'_> {
    /// Calls `each` with the index of every picked record.
    #[inline]
    pub fn for_each(self, batch: &Batch<'_>, each: impl FnMut(usize)) {
        match self {
            Self::All => (0..batch.masks.len()).for_each(each),
            Self::Only(indices) => indices.iter().map(|&index| index as usize).for_each(each),
        }
    }
}

/// The fields that each written record gains, in this order.
#[derive(Clone)]
pub(crate) struct Added {
    pub context: Vec<ContextField>,
    pub verdicts: Option<VerdictField>,
    /// Whether metadata that cannot be made to describe these fields may be left out.
    pub may_drop: bool,
    pub simd: Simd,
}

/// A field that tells where a record came from: a partition, or a group from outside the record.
#[derive(Clone)]
pub(crate) struct ContextField {
    pub name: String,
    /// Whether the path of some input has the field. Otherwise only the objects around a JSON
    /// record can supply it.
    pub is_partition: bool,
    /// Whether the inputs' paths differ in it, so that a record must not go without it.
    pub tells_inputs_apart: bool,
    /// The value in this input's path.
    pub value: Option<String>,
}

#[derive(Clone)]
pub(crate) struct VerdictField {
    pub name: String,
    pub table: Table,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    False,
    True,
    /// The verdict on a bad record.
    Null,
}

impl From<bool> for Verdict {
    #[inline]
    fn from(is_true: bool) -> Self {
        if is_true { Self::True } else { Self::False }
    }
}

impl Added {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let context = self.context.iter().map(|field| &*field.name);
        context.chain(self.verdicts.iter().map(|field| &*field.name))
    }

    pub fn verdict_on(&self, grid: Grid) -> Verdict {
        self.verdicts.as_ref().is_some_and(|field| field.table.get(grid)).into()
    }

    /// The verdict on each record of a batch.
    pub fn verdicts_on(&self, batch: &Batch<'_>) -> Vec<Verdict> {
        let mut are_true = vec![false; batch.masks.len()];
        if let Some(field) = &self.verdicts {
            self.simd.classify(field.table.bits(), batch.masks, &mut are_true);
        }
        let mut verdicts: Vec<_> = are_true.into_iter().map(Verdict::from).collect();
        batch.invalid.iter().for_each(|&index| verdicts[index as usize] = Verdict::Null);
        verdicts
    }
}

/// What has been written for a chunk, on its way to the [`Frame`](super::Frame).
#[derive(Clone, Default)]
pub(crate) struct Piece {
    pub bytes: Buffer<u8>,
    refusal: Option<Refusal>,
    /// Where the first bare grid and the first object were written. One output cannot have both.
    first_of_kind: [Option<Refusal>; 2],
    /// Whether the input's first written record is an object. All pieces of an input share this.
    has_objects: Arc<OnceLock<bool>>,
}

/// A record that cannot be written.
#[derive(Clone, Copy)]
struct Refusal {
    /// The record's offset in the input, and the length of the piece before it.
    at: usize,
    len: usize,
    message: &'static str,
}

impl Piece {
    pub const MIXED_KINDS: &str = "found both bare grids and objects, expected one kind for an output; convert writes the grids alone";

    pub fn clear(&mut self) {
        self.bytes.truncate(0);
        self.refusal = None;
        self.first_of_kind = [None; 2];
    }

    /// Adds a line end if the text lacks one, as the last line of an input may.
    #[inline]
    pub fn end_line(&mut self) {
        if !matches!(self.bytes.last(), None | Some(b'\n' | b'\r')) {
            self.bytes.extend(b"\n");
        }
    }

    /// Ends the output before the record at offset `at`, once the piece is settled.
    pub fn refuse(&mut self, at: usize, message: &'static str) {
        self.refusal.get_or_insert(Refusal { at, len: self.bytes.len(), message });
    }

    /// Announces that the record at offset `at` is written next, as an object or as a bare grid.
    #[inline]
    pub fn start_record(&mut self, at: usize, is_object: bool) {
        let first = Refusal { at, len: self.bytes.len(), message: Self::MIXED_KINDS };
        self.first_of_kind[usize::from(is_object)].get_or_insert(first);
    }

    pub fn settle(&mut self, locator: &mut Locator<'_>) -> Result<()> {
        let [bare, object] = std::mem::take(&mut self.first_of_kind);
        if bare.or(object).is_some() {
            let starts_with_object =
                bare.is_none_or(|bare| object.is_some_and(|it| it.len < bare.len));
            let other =
                if *self.has_objects.get_or_init(|| starts_with_object) { bare } else { object };
            self.refusal = self.refusal.into_iter().chain(other).min_by_key(|first| first.len);
        }
        let Some(Refusal { at, len, message }) = self.refusal else { return Ok(()) };
        self.bytes.truncate(len);
        Err(Error::invalid(message).at(locator.place(at)))
    }
}
