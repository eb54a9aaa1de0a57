//! Handing the caller a value for each record, a slice at a time.

use std::io;

use crate::batch::{Batch, Buffer, ChunkResult, Collector, InputInfo, Plan, Reject, Sink};
use crate::error::{Error, Result};

/// Chunks are cut as if a value took so many bytes, which keeps their values in the cache.
const PLANNED_VALUE_LEN: usize = 8;

/// The values of a chunk.
#[derive(Clone)]
pub(crate) struct Slices<'a, T> {
    /// Makes a value of each mask.
    convert: &'a (dyn Fn(&[u16], &mut [T]) + Sync),
    values: Buffer<T>,
    invalid: Vec<usize>,
}

impl<'a, T: Default> Slices<'a, T> {
    pub fn new(convert: &'a (dyn Fn(&[u16], &mut [T]) + Sync)) -> Self {
        Self { convert, values: Buffer::default(), invalid: Vec::new() }
    }
}

impl<T: Copy + Default + Send + Sync> Sink for Slices<'_, T> {
    type Chunk = Self;

    fn plan(&self, _: &InputInfo) -> Result<Plan<Self>> {
        Ok(Plan::of(self.clone(), PLANNED_VALUE_LEN))
    }
}

impl<T: Copy + Default + Send> ChunkResult for Slices<'_, T> {
    fn clear(&mut self) {
        self.values.truncate(0);
        self.invalid.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        let first = self.values.len();
        let room = self.values.room(batch.masks.len());
        (self.convert)(batch.masks, room);
        for &index in batch.invalid {
            room[index as usize] = T::default();
            self.invalid.push(first + index as usize);
        }
        self.values.advance(batch.masks.len());
    }

    fn size(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.invalid[..])
    }
}

pub(crate) struct EachValues<F>(pub F);

impl<T, F: FnMut(&[T], &[usize]) -> io::Result<()> + Send> Collector<Slices<'_, T>>
    for EachValues<F>
{
    fn collect(&mut self, slices: &mut Slices<'_, T>, _: &[Reject]) -> Result<()> {
        if slices.values.is_empty() {
            return Ok(());
        }
        (self.0)(&slices.values, &slices.invalid).map_err(Error::write)
    }
}
