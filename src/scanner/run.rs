//! One input from its source through its format into a sink.

use std::sync::{Arc, Mutex};

use super::join::{Attempt, Join, Tally, Worker};
use super::{Event, Scanner};
use crate::error::Result;
use crate::exec::{lock, pipeline};
use crate::format::{self, Layout, Opened};
use crate::sink::Sink;
use crate::source::{Chunk, Chunks, Cursor, Input, Source};
use crate::stream::{Paths, Scratch};

/// The first chunk is decoded before any thread starts. It gives the threads a landmark, and a
/// small input needs no threads at all.
const FIRST_CHUNK: usize = 64 << 10;
/// A chunk that is read stays in the second-level cache until it is decoded.
const READ_CHUNK: usize = 256 << 10;
/// Windows this large are as fast as mapping the whole file.
const MAX_WINDOW_LEN: usize = 8 << 20;
/// The most output that one chunk may turn into.
const PART_BUDGET: usize = 4 << 20;

/// Settings that only tests change.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tuning {
    pub chunk: Option<usize>,
    pub parser_only: bool,
    /// Where to add up the paths that records took.
    pub paths: Option<Arc<Mutex<Paths>>>,
}

struct Slot<'a, P> {
    chunk: Chunk<'a>,
    worker: Worker<P>,
    attempt: Option<Attempt>,
}

impl Scanner {
    /// Reads the inputs into the sink, as one sequence.
    pub(crate) fn scan<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        sink: &mut impl Sink,
    ) -> Result<()> {
        inputs.into_iter().try_for_each(|input| {
            let source = Source::open(input)?;
            let (name, size_check) = (source.name().to_owned(), source.size_check());
            self.notify(Event::Started { name: &name });
            let outcome = self.scan_source(source, &name, sink);
            // A file that shrank is the cause of whatever else went wrong.
            size_check.verify(&name).and(outcome)
        })
    }

    fn scan_source<S: Sink>(&self, mut source: Source<'_>, name: &str, sink: &mut S) -> Result<()> {
        let mut cursor = Cursor::new(name, self.simd);
        let Opened { decoder, layout, titles } =
            format::open(&mut source, &mut cursor, &self.options)?;
        if titles > 0 {
            self.notify(Event::Titles { name, lines: titles });
        }
        sink.open(&layout).map_err(|error| error.or_at(|| cursor.place()))?;

        let (meter, mut chunks) = (source.meter(), source.into_chunks(self.mmap));
        cursor.offset = chunks.offset();
        let size = self
            .tuning
            .chunk
            .unwrap_or_else(|| chunk_size(&chunks, &layout, sink.bytes_per_grid()));
        let scratch = Scratch::new(
            sink.needs(),
            self.simd,
            self.options.skip_invalid,
            !self.tuning.parser_only,
        );
        let worker = Worker { scratch, part: sink.part() };
        let tally = Tally {
            scanner: self,
            sink,
            cursor,
            landmark: None,
            skipped: 0,
            paths: Paths::default(),
        };
        let mut join = Join::new(&*decoder, worker, tally);

        let mut first = Chunk::default();
        chunks.next(&mut first, size.min(FIRST_CHUNK));
        first.load();
        join.add(&mut first, None)?;
        if !chunks.has_ended() {
            // The threads start with the templates that the first chunk has taught.
            let worker = join.blank_worker();
            let landmark = Mutex::new(join.tally.landmark.clone());
            pipeline::run(
                self.thread_count(),
                || Slot { chunk: Chunk::default(), worker: worker.clone(), attempt: None },
                |slot| chunks.next(&mut slot.chunk, size),
                |Slot { chunk, worker, attempt }| {
                    chunk.load();
                    let landmark = lock(&landmark).clone();
                    *attempt = landmark
                        .and_then(|landmark| worker.attempt(&*decoder, chunk.view(), &landmark));
                },
                |Slot { chunk, worker, attempt }| {
                    join.add(chunk, attempt.take().map(|attempt| (attempt, &mut worker.part)))?;
                    lock(&landmark).clone_from(&join.tally.landmark);
                    self.notify(Event::Progress { bytes: meter.get() });
                    Ok(())
                },
            )?;
        }
        join.finish()?;
        if let Some(paths) = &self.tuning.paths {
            *lock(paths) += join.tally.paths;
        }
        self.notify(Event::Progress { bytes: meter.get() });
        if join.tally.skipped > 0 {
            self.notify(Event::Skipped { name, records: join.tally.skipped });
        }
        Ok(())
    }
}

/// It does not depend on the number of threads, and so nothing else does.
fn chunk_size(chunks: &Chunks<'_>, layout: &Layout, bytes_per_grid: usize) -> usize {
    let for_input = match chunks.direct_len() {
        Some(len) => (len / 16).clamp(READ_CHUNK as u64, MAX_WINDOW_LEN as u64) as usize,
        None => READ_CHUNK,
    };
    let for_output = PART_BUDGET
        .checked_div(bytes_per_grid)
        .map_or(usize::MAX, |grids| grids * layout.shortest_record());
    1 << for_input.min(for_output).ilog2()
}
