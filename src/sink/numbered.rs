//! Writing rows with their index, which is known only once all before them are in.

use std::io::Write;

use super::Output;
use crate::batch::{Batch, ChunkResult, Collector, Layout, Plan, Reject, Sink};
use crate::board::Grid;
use crate::error::Result;

/// How many rows are formatted at a time.
const ROWS_AT_ONCE: usize = 4096;

/// The masks of a chunk, with 512 for a bad record.
#[derive(Clone, Default)]
pub(crate) struct MaskList(Vec<u16>);

impl Sink for MaskList {
    type Chunk = Self;

    fn plan(&self, _: &Layout) -> Plan<Self> {
        Plan::of(Self::default(), size_of::<u16>())
    }
}

impl ChunkResult for MaskList {
    fn clear(&mut self) {
        self.0.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        let first = self.0.len();
        self.0.extend_from_slice(batch.masks);
        for &index in batch.invalid {
            self.0[first + index as usize] = Grid::COUNT as u16;
        }
    }

    fn size(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

pub(crate) struct Numbered<'a, W> {
    /// What comes before the index.
    pub opening: &'static [u8],
    /// What comes after it, for each entry of a [`MaskList`].
    pub endings: Vec<Vec<u8>>,
    pub output: &'a mut Output<W>,
    pub index: u64,
}

impl<W: Write + Send> Collector<MaskList> for Numbered<'_, W> {
    fn collect(&mut self, list: &mut MaskList, _: &[Reject]) -> Result<()> {
        let mut text = Vec::new();
        for masks in list.0.chunks(ROWS_AT_ONCE) {
            text.clear();
            for &mask in masks {
                text.extend_from_slice(self.opening);
                text.extend_from_slice(itoa::Buffer::new().format(self.index).as_bytes());
                text.extend_from_slice(&self.endings[usize::from(mask)]);
                self.index += 1;
            }
            self.output.write(&text)?;
        }
        Ok(())
    }
}
