//! Reading a stream of bytes: in chunks that are decoded apart, and joined.

use std::sync::{Arc, Mutex};

use super::flow::Flow;
use crate::batch::{ChunkResult, Ledger};
use crate::error::Result;
use crate::exec::{Pool, lock, pipeline};
use crate::source::{Chunk, Chunks};
use crate::stream::{Attempt, Decoder, Join, Scratch, Worker};

/// The length of the first chunk, which is decoded before any thread starts. It gives the threads a
/// boundary and templates to begin with, and a small input needs no threads at all.
const FIRST_CHUNK_LEN: usize = 64 << 10;
/// The length of a chunk that is read and not mapped. It stays in the second-level cache until it
/// is decoded.
const READ_CHUNK_LEN: usize = 256 << 10;
/// The longest mapped chunk. Windows of this size are as fast as mapping the whole file.
pub(super) const MAX_WINDOW_LEN: usize = 8 << 20;

pub(super) struct Chunked<'a> {
    chunks: Chunks<'a>,
    /// The length of each chunk. It does not depend on the number of threads, so no result does.
    chunk_len: usize,
    has_begun: bool,
    join: Join,
}

/// A slot of the pipeline: a chunk, and what a thread has made of it.
struct Slot<'a, C> {
    chunk: Chunk<'a>,
    scratch: Scratch,
    result: C,
    attempt: Option<Attempt>,
}

impl<'a> Chunked<'a> {
    /// Chunks will have at most `max_len` bytes, or exactly `fixed_len` if a test sets that.
    pub fn new(
        chunks: Chunks<'a>,
        decoder: Box<dyn Decoder>,
        mut ledger: Ledger,
        max_len: usize,
        fixed_len: Option<usize>,
    ) -> Self {
        let for_input = match chunks.direct_len() {
            // Large windows are quicker to map, but a slow format needs enough of them to occupy
            // all threads.
            Some(len) => (len / 8).clamp(READ_CHUNK_LEN as u64, MAX_WINDOW_LEN as u64) as usize,
            None => READ_CHUNK_LEN,
        };
        let chunk_len = fixed_len.unwrap_or(1 << for_input.min(max_len).max(1).ilog2());
        ledger.cursor.offset = chunks.offset();
        Self { chunks, chunk_len, has_begun: false, join: Join::new(Arc::from(decoder), ledger) }
    }
}

impl<'a, C: ChunkResult + Clone> Flow<'a, C> for Chunked<'a> {
    fn ledger(&mut self) -> &mut Ledger {
        &mut self.join.ledger
    }

    fn read_some(&mut self, chunk: &mut Chunk<'a>, worker: &mut Worker<'_, '_, C>) -> Result<bool> {
        // Small chunks also keep down the rejects of an input that is read ahead.
        let is_small = !self.has_begun || worker.scratch.records.needs.rejects;
        self.has_begun = true;
        self.chunks.next(
            chunk,
            self.chunk_len.min(if is_small { FIRST_CHUNK_LEN } else { READ_CHUNK_LEN }),
        );
        chunk.load();
        self.join.add(chunk, None, worker)?;
        if self.chunks.has_ended() {
            self.join.drain(true, worker)?;
        }
        Ok(!self.chunks.has_ended())
    }

    fn read_in_parallel(
        &mut self,
        pool: &Pool,
        blank: &C,
        worker: &mut Worker<'_, '_, C>,
        on_progress: &(dyn Fn() + Sync),
    ) -> Result<()> {
        let Self { chunks, chunk_len, join, .. } = self;
        let decoder = join.decoder.clone();
        let boundary = Mutex::new(join.boundary.clone());
        let taught = worker.scratch.clone();
        pipeline::run(
            pool,
            usize::MAX,
            || Slot {
                chunk: Chunk::default(),
                scratch: taught.clone(),
                result: blank.clone(),
                attempt: None,
            },
            |Slot { chunk, .. }| match chunks.next(chunk, *chunk_len) {
                true if chunk.is_quiet => pipeline::Filled::BeforeWait,
                is_filled => is_filled.into(),
            },
            |Slot { chunk, scratch, result, attempt }, _| {
                chunk.load();
                let boundary = lock(&boundary).clone();
                *attempt = boundary.and_then(|boundary| {
                    Attempt::new(&*decoder, chunk.view(), &boundary, scratch, result)
                });
            },
            |Slot { chunk, result, attempt, .. }| {
                join.add(chunk, attempt.take().map(|attempt| (attempt, result)), worker)?;
                lock(&boundary).clone_from(&join.boundary);
                on_progress();
                Ok(())
            },
        )?;
        join.drain(true, worker)
    }
}
