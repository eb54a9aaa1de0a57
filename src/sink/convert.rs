//! The sink of `convert`, which writes a ready-made phrase for each grid.

use std::sync::Arc;

use super::Written;
use super::phrases::Phrases;
use crate::batch::{Batch, Buffer, ChunkResult, InputInfo, Plan, Sink};
use crate::board::Grid;
use crate::error::Result;

/// Grids in their output format.
#[derive(Clone)]
pub(crate) struct Encoded {
    phrases: Arc<Phrases>,
    pub(super) bytes: Buffer<u8>,
}

impl Encoded {
    /// `phrases` has the text for each of the 512 masks, and then that for a bad record.
    pub fn new(phrases: Vec<Vec<u8>>) -> Self {
        debug_assert_eq!(phrases.len(), Grid::COUNT + 1);
        Self { phrases: Arc::new(Phrases::new(phrases.into_iter())), bytes: Buffer::default() }
    }

    pub fn bytes_per_grid(&self) -> usize {
        self.phrases.longest()
    }

    pub fn push(&mut self, masks: &[u16]) {
        self.phrases.append(masks, &mut self.bytes);
    }
}

impl Sink for Encoded {
    type Chunk = Self;

    fn plan(&self, _: &InputInfo) -> Result<Plan<Self>> {
        Ok(Plan::of(self.clone(), self.bytes_per_grid()))
    }
}

impl ChunkResult for Encoded {
    fn clear(&mut self) {
        self.bytes.truncate(0);
    }

    fn take(&mut self, batch: &Batch<'_>) {
        for (sound, bad) in batch.sound_runs() {
            self.push(&batch.masks[sound]);
            if bad.is_some() {
                self.push(&[Grid::COUNT as u16]);
            }
        }
    }

    fn size(&self) -> usize {
        self.bytes.len()
    }
}

impl Written for Encoded {
    fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}
