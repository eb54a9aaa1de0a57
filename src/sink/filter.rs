//! Keeping the records with one verdict.

use super::{Copier, CopierFor, Copying, Written};
use crate::batch::{Batch, Buffer, ChunkResult, InputInfo, Layout, Plan, Sink};
use crate::board::Table;
use crate::error::Result;
use crate::simd::Simd;

/// How many indices are written in each round, without a branch. That covers nearly every 32 random
/// grids, of which one is false on average.
const UNCONDITIONAL: usize = 4;

pub(crate) struct Filter<'a> {
    /// A table that is true for the grids to keep.
    pub table: Table,
    pub simd: Simd,
    pub copier: &'a CopierFor<'a>,
}

impl Sink for Filter<'_> {
    type Chunk = Kept;

    fn plan(&self, input: &InputInfo) -> Result<Plan<Kept>> {
        let copier = (self.copier)(input)?;
        Ok(Plan {
            needs: copier.needs(),
            bytes_per_grid: if copier.copying == Copying::Grids {
                copier.encoded.bytes_per_grid()
            } else {
                Layout::Lines.shortest_record()
            },
            blank: Kept {
                table: self.table,
                simd: self.simd,
                indices: Buffer::default(),
                masks: Vec::new(),
                verdicts: Buffer::default(),
                copier,
            },
        })
    }
}

#[derive(Clone)]
pub(crate) struct Kept {
    table: Table,
    simd: Simd,
    /// The indices of the batch's records that are kept.
    indices: Buffer<u32>,
    masks: Vec<u16>,
    verdicts: Buffer<bool>,
    copier: Copier,
}

impl Kept {
    /// Appends the indices of the masks to keep. `first` is the index of `masks[0]`.
    fn select(&mut self, masks: &[u16], mut first: u32) {
        let room = self.indices.room(masks.len() + UNCONDITIONAL);
        let mut kept = 0;
        self.simd.verdicts(
            self.table.bits(),
            masks,
            #[inline(always)]
            |mut verdicts| {
                // A branch on each verdict would often be mispredicted. So a few indices are always
                // written, and the next round overwrites the excess.
                let mut at = kept;
                kept += verdicts.count_ones() as usize;
                loop {
                    for index in &mut room[at..at + UNCONDITIONAL] {
                        *index = first + verdicts.trailing_zeros();
                        verdicts &= verdicts.wrapping_sub(1);
                    }
                    at += UNCONDITIONAL;
                    if verdicts == 0 {
                        break;
                    }
                }
                first += 32;
            },
        );
        self.indices.advance(kept);
    }
}

impl ChunkResult for Kept {
    fn clear(&mut self) {
        self.copier.encoded.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        if self.copier.copying == Copying::Rows {
            let verdicts = self.verdicts.room(batch.masks.len());
            self.simd.classify(self.table.bits(), batch.masks, verdicts);
            batch.invalid.iter().for_each(|&index| verdicts[index as usize] = false);
            return self.copier.push_rows(verdicts);
        }
        self.indices.truncate(0);
        for (sound, _) in batch.sound_runs() {
            self.select(&batch.masks[sound.clone()], sound.start as u32);
        }
        let indices = self.indices.iter().map(|&index| index as usize);
        if self.copier.copying == Copying::Grids {
            self.masks.clear();
            self.masks.extend(indices.map(|index| batch.masks[index]));
            return self.copier.encoded.push(&self.masks);
        }
        for index in indices {
            let text = self.copier.text_of(batch, index);
            self.copier.push(index, batch.masks[index], &batch.bytes[text]);
        }
    }

    fn size(&self) -> usize {
        self.copier.encoded.size()
    }
}

impl Written for Kept {
    fn bytes(&self) -> &[u8] {
        self.copier.encoded.bytes()
    }
}
