//! The sink that writes records: it picks them, and a format's writer does the rest.

use std::sync::Arc;

use crate::batch::{
    Batch, Buffer, ChunkResult, InputInfo, Needs, Picked, Piece, Plan, RecordWriter, Sink,
};
use crate::board::Table;
use crate::error::Result;
use crate::simd::Simd;
use crate::source::Locator;

/// How many indices are written in each round, without a branch. That covers nearly every 32 random
/// grids, of which one is false on average.
const UNCONDITIONAL: usize = 4;

/// Returns the writer for an input, and what the reader must supply for it.
pub(crate) type WriterFor<'a> =
    dyn Fn(&InputInfo) -> Result<(Arc<dyn RecordWriter>, Needs)> + Sync + 'a;

/// Which records are written.
#[derive(Clone, Copy)]
pub(crate) enum Which {
    All,
    /// Those for whose grid this table is true.
    Matching(Table),
    Bad,
}

pub(crate) struct Writing<'a> {
    pub which: Which,
    pub simd: Simd,
    pub writer: &'a WriterFor<'a>,
}

impl Sink for Writing<'_> {
    type Chunk = Written;

    fn plan(&self, input: &InputInfo) -> Result<Plan<Written>> {
        let (writer, needs) = (self.writer)(input)?;
        let bytes_per_grid = writer.bytes_per_grid();
        let Self { which, simd, .. } = *self;
        let blank =
            Written { which, simd, writer, indices: Buffer::default(), piece: Piece::default() };
        Ok(Plan { needs, bytes_per_grid, blank })
    }
}

#[derive(Clone)]
pub(crate) struct Written {
    which: Which,
    simd: Simd,
    writer: Arc<dyn RecordWriter>,
    /// The indices of the batch's records that are picked.
    indices: Buffer<u32>,
    piece: Piece,
}

impl Written {
    /// Appends the indices of the masks for which `table` is true. `first` is the index of
    /// `masks[0]`.
    fn pick(&mut self, table: &Table, masks: &[u16], mut first: u32) {
        let room = self.indices.room(masks.len() + UNCONDITIONAL);
        let mut kept = 0;
        self.simd.verdicts(
            table.bits(),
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

impl ChunkResult for Written {
    fn clear(&mut self) {
        self.piece.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        let picked = match self.which {
            Which::All => Picked::All,
            Which::Bad => Picked::Only(batch.invalid),
            Which::Matching(table) => {
                self.indices.truncate(0);
                for (sound, _) in batch.sound_runs() {
                    self.pick(&table, &batch.masks[sound.clone()], sound.start as u32);
                }
                Picked::Only(&self.indices)
            }
        };
        self.writer.write(batch, picked, &mut self.piece);
    }

    fn settle(&mut self, locator: &mut Locator<'_>) -> Result<()> {
        self.piece.settle(locator)
    }

    fn size(&self) -> usize {
        self.piece.bytes.len()
    }
}

impl AsRef<Piece> for Written {
    fn as_ref(&self) -> &Piece {
        &self.piece
    }
}
