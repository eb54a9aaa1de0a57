//! Listing a value for each record, such as its mask or its verdict.

use std::io;

use crate::batch::{Batch, Buffer, ChunkResult, Collector, InputInfo, Needs, Plan, Reject, Sink};
use crate::error::{Error, Result};

/// Chunks are sized as if each value took this many bytes, which keeps their values in the cache.
const PLANNED_VALUE_LEN: usize = 8;

/// Converts masks to values. It runs on the thread that read them.
pub(crate) type ToValues<'a, T> = dyn Fn(&[u16], &mut [T]) + Sync + 'a;

/// The values of a chunk.
#[derive(Clone)]
pub(crate) struct ValueList<'a, T> {
    convert: &'a ToValues<'a, T>,
    /// The value of a bad record.
    pub for_bad: T,
    pub needs_rejects: bool,
    pub planned_len: usize,
    pub values: Buffer<T>,
    /// The indices of the bad records.
    pub invalid: Vec<usize>,
}

impl<'a, T: Default> ValueList<'a, T> {
    pub fn new(convert: &'a ToValues<'a, T>) -> Self {
        Self {
            convert,
            for_bad: T::default(),
            needs_rejects: false,
            planned_len: PLANNED_VALUE_LEN,
            values: Buffer::default(),
            invalid: Vec::new(),
        }
    }
}

impl<T: Copy + Default + Send + Sync> Sink for ValueList<'_, T> {
    type Chunk = Self;

    fn plan(&self, _: &InputInfo) -> Result<Plan<Self>> {
        let needs = Needs { rejects: self.needs_rejects, ..Needs::MASKS };
        Ok(Plan { needs, bytes_per_grid: self.planned_len, blank: self.clone() })
    }
}

impl<T: Copy + Default + Send> ChunkResult for ValueList<'_, T> {
    fn clear(&mut self) {
        self.values.truncate(0);
        self.invalid.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        let first = self.values.len();
        let room = self.values.room(batch.masks.len());
        (self.convert)(batch.masks, room);
        for &index in batch.invalid {
            room[index as usize] = self.for_bad;
            self.invalid.push(first + index as usize);
        }
        self.values.advance(batch.masks.len());
    }

    fn size(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.invalid[..])
    }
}

/// A collector that passes each non-empty list to a visitor: its values, the indices of its bad
/// records, and their rejects.
pub(crate) struct EachList<'a, T>(pub &'a mut Visitor<'a, T>);

pub(crate) type Visitor<'a, T> = dyn FnMut(&[T], &[usize], &[Reject]) -> io::Result<()> + Send + 'a;

impl<T> Collector<ValueList<'_, T>> for EachList<'_, T> {
    fn collect(&mut self, list: &mut ValueList<'_, T>, rejects: &[Reject]) -> Result<()> {
        if list.values.is_empty() {
            return Ok(());
        }
        (self.0)(&list.values, &list.invalid, rejects).map_err(Error::write)
    }
}
