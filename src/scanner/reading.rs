//! One input, from its source through its format into a sink.

use std::sync::{Arc, Mutex};

use super::report::Report;
use super::{Event, Scanner};
use crate::batch::{ChunkResult, Deliver, Layout, Ledger, NoteKind, Plan, Remark, Sink};
use crate::error::{ErrorKind, Place, Result};
use crate::exec::{Pool, lock, pipeline};
use crate::format::{self, Opened};
use crate::source::{Chunk, Chunks, Compression, Cursor, Input, Meter, SizeCheck, Source};
use crate::stream::{Attempt, Join, Scratch, Worker};

/// The first chunk is decoded before any thread starts. It gives the threads a landmark and
/// templates, and a small input needs no threads at all.
const FIRST_CHUNK_LEN: usize = 64 << 10;
/// A chunk that is read stays in the second-level cache until it is decoded.
const READ_CHUNK_LEN: usize = 256 << 10;
/// Windows this large are as fast as mapping the whole file.
const MAX_WINDOW_LEN: usize = 8 << 20;
/// The most output that one chunk may turn into.
const MAX_RESULT_LEN: usize = 4 << 20;
/// An input is read ahead of its turn until it has this much output, or this many rejects.
const MAX_HELD_LEN: usize = 12 << 20;
const MAX_HELD_REJECTS: usize = 4096;

/// An input that has been opened.
pub(super) struct Reading<'a, C> {
    name: String,
    size_check: SizeCheck,
    /// An error in detection also waits for the input's turn.
    body: Result<Body<'a, C>>,
}

struct Body<'a, C> {
    layout: Layout,

    compression: Option<Compression>,
    first_record: Place,
    plan: Plan<C>,
    /// What has been read ahead.
    result: C,
    meter: Meter,
    chunks: Chunks<'a>,
    chunk_len: usize,
    join: Join,
    /// Set when the reading has ended.
    outcome: Option<Result<()>>,
}

/// A thread's place for one chunk after another.
struct Slot<'a, C> {
    chunk: Chunk<'a>,
    scratch: Scratch,
    result: C,
    attempt: Option<Attempt>,
}

impl<'a, C: ChunkResult + Clone> Reading<'a, C> {
    pub fn open(
        scanner: &Scanner,
        input: Input<'a>,
        sink: &impl Sink<Chunk = C>,
        mmap: bool,
    ) -> Result<Self> {
        let source = Source::open(input, &scanner.cancel)?;
        let name = source.name().to_owned();
        let size_check = source.size_check();
        Ok(Self { name, size_check, body: Body::open(scanner, source, sink, mmap) })
    }

    /// Reads on this thread and keeps the results, until they are due or take too much memory.
    pub fn read_ahead(
        &mut self,
        scratch: &mut Scratch,
        chunk: &mut Chunk<'a>,
        is_due: &pipeline::IsDue<'_>,
    ) {
        let Ok(body) = &mut self.body else { return };
        while body.outcome.is_none() {
            body.read_chunk(scratch, chunk, FIRST_CHUNK_LEN, &mut |_, _| Ok(()));
            let is_full = body.result.size() > MAX_HELD_LEN
                || body.join.ledger.rejects.len() > MAX_HELD_REJECTS;
            if is_full || is_due() {
                return;
            }
        }
    }

    /// Reports what was read ahead, and then reads the rest: on the pool, or else on this thread.
    pub fn finish(
        self,
        report: &mut Report<'_, C>,
        scratch: &mut Scratch,
        chunk: &mut Chunk<'a>,
        pool: Option<&Pool>,
    ) -> Result<()> {
        report.notify(Event::Started { name: &self.name });
        let outcome = self.body.and_then(|body| body.finish(report, scratch, chunk, pool));
        // A file that shrank is the cause of whatever else went wrong.
        self.size_check.verify(&self.name)?;
        report.close(&outcome?)
    }
}

impl<'a, C: ChunkResult + Clone> Body<'a, C> {
    fn open(
        scanner: &Scanner,
        mut source: Source<'a>,
        sink: &impl Sink<Chunk = C>,
        mmap: bool,
    ) -> Result<Self> {
        let cursor = Cursor::new(source.name(), scanner.simd);
        let mut ledger = Ledger::new(cursor, scanner.options.tolerance.strict);
        let Opened { decoder, layout } = format::open(&mut source, &mut ledger, &scanner.options)?;
        let first_record = ledger.cursor.place();
        let mut plan = sink.plan(&layout);
        plan.needs.rejects |= scanner.each_reject.is_some();
        let compression = source.compression;
        ledger.wants_all_rejects = plan.needs.rejects;
        let has_other_columns =
            matches!(&layout, Layout::Table(header) if header.has_other_columns);
        if has_other_columns && plan.needs.tell_dropped && !plan.needs.spans {
            ledger.remark(&[], 0, vec![Remark::dropped_fields(0)])?;
        }
        let meter = source.meter();
        let chunks = source.into_chunks(mmap);
        ledger.cursor.offset = chunks.offset();
        let chunk_len = scanner
            .tuning
            .chunk
            .unwrap_or_else(|| chunk_len(&chunks, &layout, plan.bytes_per_grid));

        let join = Join::new(Arc::from(decoder), ledger);
        let result = plan.blank.clone();
        Ok(Self {
            layout,
            compression,
            first_record,
            plan,
            result,
            meter,
            chunks,
            chunk_len,
            join,
            outcome: None,
        })
    }

    fn finish(
        mut self,
        report: &mut Report<'_, C>,
        scratch: &mut Scratch,
        chunk: &mut Chunk<'a>,
        pool: Option<&Pool>,
    ) -> Result<Ledger> {
        if let Some(titles) =
            self.join.ledger.notes.iter().find(|note| note.kind() == NoteKind::Title)
        {
            report.notify(Event::Titles {
                name: self.first_record.name(),
                lines: titles.count() as usize,
            });
        }
        report
            .collector
            .open(&self.layout, self.compression)
            .map_err(|error| error.or_at(|| self.first_record.clone()))?;
        report.deliver(&mut self.result, &mut self.join.ledger)?;
        loop {
            if let Some(outcome) = self.outcome {
                let ledger = &mut self.join.ledger;
                if outcome.is_ok() {
                    ledger.close()?;
                }
                // What was passed over may explain bad input, but no other failure.
                if !outcome.as_ref().is_err_and(|error| error.kind() != ErrorKind::Invalid) {
                    report.tell_notes(ledger);
                }
                outcome?;
                report.notify(Event::Progress { bytes: self.meter.get() });
                return Ok(self.join.ledger);
            }
            let len = if pool.is_some() { FIRST_CHUNK_LEN } else { READ_CHUNK_LEN };
            self.read_chunk(scratch, chunk, len, &mut |result, ledger| {
                report.deliver(result, ledger)
            });
            match (pool, &self.outcome) {
                (_, Some(_)) => {}
                (Some(pool), None) => {
                    self.outcome = Some(self.read_in_parallel(report, scratch, pool))
                }
                (None, None) => report.notify(Event::Progress { bytes: self.meter.get() }),
            }
        }
    }

    /// Reads a chunk of at most `len` bytes on this thread.
    fn read_chunk(
        &mut self,
        scratch: &mut Scratch,
        chunk: &mut Chunk<'a>,
        len: usize,
        deliver: &mut Deliver<'_, C>,
    ) {
        scratch.records.needs = self.plan.needs;
        self.chunks.next(chunk, len.min(self.chunk_len));
        chunk.load();
        let worker = &mut Worker { scratch, result: &mut self.result, deliver };
        match self.join.add(chunk, None, worker) {
            Ok(()) if self.chunks.has_ended() => self.outcome = Some(self.join.drain(true, worker)),
            Ok(()) => {}
            error => self.outcome = Some(error),
        }
    }

    fn read_in_parallel(
        &mut self,
        report: &mut Report<'_, C>,
        scratch: &mut Scratch,
        pool: &Pool,
    ) -> Result<()> {
        let Self { plan, result, meter, chunks, chunk_len, join, .. } = self;
        let decoder = join.decoder.clone();
        let landmark = Mutex::new(join.landmark.clone());
        let taught = scratch.clone();
        let scanner = report.scanner;
        let deliver = &mut |result: &mut C, ledger: &mut Ledger| report.deliver(result, ledger);
        let worker = &mut Worker { scratch, result, deliver };
        pipeline::run(
            pool,
            usize::MAX,
            || Slot {
                chunk: Chunk::default(),
                scratch: taught.clone(),
                result: plan.blank.clone(),
                attempt: None,
            },
            |slot| chunks.next(&mut slot.chunk, *chunk_len),
            |Slot { chunk, scratch, result, attempt }, _| {
                chunk.load();
                let landmark = lock(&landmark).clone();
                *attempt = landmark.and_then(|landmark| {
                    Attempt::new(&*decoder, chunk.view(), &landmark, scratch, result)
                });
            },
            |Slot { chunk, result, attempt, .. }| {
                join.add(chunk, attempt.take().map(|attempt| (attempt, result)), worker)?;
                lock(&landmark).clone_from(&join.landmark);
                scanner.notify(Event::Progress { bytes: meter.get() });
                Ok(())
            },
        )?;
        join.drain(true, worker)
    }
}

/// It does not depend on the number of threads, and so nothing else does.
fn chunk_len(chunks: &Chunks<'_>, layout: &Layout, bytes_per_grid: usize) -> usize {
    let for_input = match chunks.direct_len() {
        Some(len) => (len / 16).clamp(READ_CHUNK_LEN as u64, MAX_WINDOW_LEN as u64) as usize,
        None => READ_CHUNK_LEN,
    };
    let max_grids = MAX_RESULT_LEN.checked_div(bytes_per_grid);
    let for_output = max_grids.map_or(usize::MAX, |grids| grids * layout.shortest_record());
    1 << for_input.min(for_output).ilog2()
}
