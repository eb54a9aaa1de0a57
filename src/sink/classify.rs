//! Writing a word for each verdict.

use std::sync::Arc;

use super::phrases::Phrases;
use crate::batch::{Batch, Buffer, ChunkResult, InputInfo, Piece, Plan, Sink};
use crate::board::Table;
use crate::error::Result;
use crate::simd::Simd;

/// The sink that writes a word for each verdict. It looks up the text for eight verdicts at a time.
#[derive(Clone)]
pub(crate) struct Verdicts {
    table: Table,
    simd: Simd,
    /// For false, for true, and for a bad record.
    words: [&'static [u8]; 3],
    /// The text for each of the 256 combinations of eight verdicts.
    eights: Arc<Phrases>,
    bits: Buffer<u8>,
    piece: Piece,
}

impl Verdicts {
    pub fn new(words: [&'static [u8]; 3], table: Table, simd: Simd) -> Self {
        let eight =
            |bits: usize| std::array::from_fn::<_, 8, _>(|index| words[bits >> index & 1]).concat();
        let eights = Arc::new(Phrases::new((0..256).map(eight)));
        Self { table, simd, words, eights, bits: Buffer::default(), piece: Piece::default() }
    }

    fn push(&mut self, masks: &[u16]) {
        let bits = self.bits.room(masks.len().div_ceil(32) * 4);
        let mut words = bits.as_chunks_mut().0.iter_mut();
        self.simd.verdicts(self.table.bits(), masks, |verdicts| {
            if let Some(word) = words.next() {
                *word = verdicts.to_le_bytes();
            }
        });
        let whole_bytes = masks.len() / 8;
        self.eights.append(&bits[..whole_bytes], &mut self.piece.bytes);
        for index in 0..masks.len() % 8 {
            self.piece.bytes.extend(self.words[usize::from(bits[whole_bytes] >> index & 1)]);
        }
    }
}

impl Sink for Verdicts {
    type Chunk = Self;

    fn plan(&self, _: &InputInfo) -> Result<Plan<Self>> {
        Ok(Plan::of(self.clone(), self.eights.longest() / 8))
    }
}

impl ChunkResult for Verdicts {
    fn clear(&mut self) {
        self.piece.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        for (sound, bad) in batch.sound_runs() {
            self.push(&batch.masks[sound]);
            if bad.is_some() {
                self.piece.bytes.extend(self.words[2]);
            }
        }
    }

    fn size(&self) -> usize {
        self.piece.bytes.len()
    }
}

impl AsRef<Piece> for Verdicts {
    fn as_ref(&self) -> &Piece {
        &self.piece
    }
}
