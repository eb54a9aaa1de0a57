//! Reads a sequence of inputs. A large one is cut into chunks for all threads, and small ones go
//! whole to one thread each.

use super::Scanner;
use super::delivery::Delivery;
use super::reading::{Reading, Tools};
use crate::batch::{Collector, InputInfo, Sink};
use crate::error::Result;
use crate::exec::{Pool, pipeline};
use crate::source::{Chunk, Copies, Input, ManagedFiles};
use crate::stream::Scratch;

/// An input of at most this size is not worth cutting if there are others to read.
const MAX_SMALL_LEN: u64 = 4 << 20;
/// A compressed input of up to this size is read ahead even if its results grow with it.
const MAX_COMPRESSED_LEN: u64 = 32 << 20;
/// How many inputs are taken from the caller's sequence before they are read.
const MAX_GATHERED: usize = 4096;
/// How many file descriptors are left for the rest of the program.
const RESERVED_FILES: u64 = 10;

impl Scanner {
    /// Reads the inputs as one sequence. Results, events and the first error come in its order.
    pub(crate) fn scan<'a, S: Sink>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        sink: &S,
        collector: &mut dyn Collector<S::Chunk>,
    ) -> Result<()> {
        let mut scan = Scan {
            scanner: self,
            sink,
            delivery: Delivery { scanner: self, collector },
            pool: Pool::new(self.threads),
            scratch: Scratch::new(self.simd, self.options.policy, !self.options.is_plain),
        };
        let outcome = scan.read_all(&mut inputs.into_iter());
        // Cancelling makes reads fail, so report the cancellation and not the read error.
        outcome.map_err(|error| self.cancel.check().err().unwrap_or(error))
    }

    /// Expands an input into files, and refuses those that would spoil a count: copies, and the
    /// files of a managed table such as Delta's.
    pub(super) fn files_of<'a>(
        &self,
        input: Input<'a>,
        seen: &mut SeenFiles,
    ) -> Result<Vec<Input<'a>>> {
        let files = input.files()?;
        for file in &files {
            seen.managed.check(file, self.options.policy)?;
            seen.copies.check(file, self.options.policy)?;
        }
        Ok(files)
    }
}

/// What the earlier files of a run mean for the later ones.
#[derive(Default)]
pub(super) struct SeenFiles {
    managed: ManagedFiles,
    copies: Copies,
}

struct Scan<'s, S: Sink> {
    scanner: &'s Scanner,
    sink: &'s S,
    delivery: Delivery<'s, S::Chunk>,
    pool: Pool,
    /// The calling thread's scratch space, with the templates learned from earlier inputs.
    scratch: Scratch,
}

/// A slot of the pipeline: one whole input, and what a thread has read of it.
struct Slot<'a, C> {
    input: Option<Input<'a>>,
    reading: Option<Result<Reading<'a, C>>>,
    tools: Tools<'a>,
}

impl<S: Sink> Scan<'_, S> {
    fn read_all<'a>(&mut self, inputs: &mut dyn Iterator<Item = Input<'a>>) -> Result<()> {
        let mut gathered = Vec::new();
        let mut seen = SeenFiles::default();
        for input in inputs {
            match self.scanner.files_of(input, &mut seen) {
                Ok(files) => files
                    .into_iter()
                    .try_for_each(|file| self.read_or_gather(file, &mut gathered))?,
                Err(error) => return self.read_side_by_side(&mut gathered).and(Err(error)),
            }
        }
        self.read_side_by_side(&mut gathered)
    }

    fn read_or_gather<'a>(
        &mut self,
        input: Input<'a>,
        gathered: &mut Vec<Input<'a>>,
    ) -> Result<()> {
        if !self.goes_whole(&input) {
            self.read_side_by_side(gathered)?;
            return self.read_in_chunks(input);
        }
        gathered.push(input);
        if gathered.len() == MAX_GATHERED { self.read_side_by_side(gathered) } else { Ok(()) }
    }

    /// Whether one thread reads the whole input, alongside other inputs. A pipe is never read
    /// ahead, since it could block for ever and cannot be read again.
    fn goes_whole(&self, input: &Input<'_>) -> bool {
        let Some(len) = input.stored_len().filter(|_| self.sink.reads_ahead()) else {
            return false;
        };
        // Decompression is serial, so it is best done on several inputs at once. But a thread that
        // is ahead has to hold its results, which limits the size.
        let can_keep = len <= MAX_COMPRESSED_LEN
            || self.sink.plan(&InputInfo::default()).is_ok_and(|plan| plan.bytes_per_grid == 0);
        len <= MAX_SMALL_LEN || can_keep && input.is_compressed()
    }

    fn read_in_chunks(&mut self, input: Input<'_>) -> Result<()> {
        let reading = Reading::open(self.scanner, input, self.sink, self.scanner.mmap)?;
        let mut tools = Tools { scratch: self.scratch.clone(), chunk: Chunk::default() };
        reading.finish(&mut self.delivery, &mut tools, Some(&self.pool))?;
        self.scratch = tools.scratch;
        Ok(())
    }

    fn read_side_by_side(&mut self, inputs: &mut Vec<Input<'_>>) -> Result<()> {
        if inputs.len() <= 1 {
            return inputs.pop().map_or(Ok(()), |input| self.read_in_chunks(input));
        }
        let Self { scanner, sink, delivery, pool, scratch } = self;
        let max_threads = inputs.len().min(max_open_inputs().saturating_sub(pipeline::SPARE_SLOTS));
        let mut inputs = inputs.drain(..);
        pipeline::run(
            pool,
            max_threads,
            || Slot {
                input: None,
                reading: None,
                tools: Tools { scratch: scratch.clone(), chunk: Chunk::default() },
            },
            |slot| {
                slot.input = inputs.next();
                slot.input.is_some().into()
            },
            |Slot { input, reading, tools }, is_due| {
                // These inputs are read and not mapped, since a `SIGBUS` could not be traced to one
                // of them.
                *reading = input.take().map(|input| Reading::open(scanner, input, *sink, false));
                if let Some(Ok(reading)) = reading {
                    reading.read_ahead(tools, is_due);
                }
            },
            |Slot { reading, tools, .. }| match reading.take() {
                Some(reading) => reading?.finish(delivery, tools, None),
                None => Ok(()),
            },
        )
    }
}

fn max_open_inputs() -> usize {
    #[cfg(unix)]
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    #[cfg(not(unix))]
    let limit: Option<u64> = None;
    limit
        .and_then(|limit| usize::try_from(limit.saturating_sub(RESERVED_FILES)).ok())
        .unwrap_or(usize::MAX)
}
