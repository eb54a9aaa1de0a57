//! Reads an input that comes in independent segments, each of which goes whole to one thread.

use super::flow::Flow;
use crate::batch::{ChunkResult, Ledger, Records, Segment, Segments};
use crate::error::Result;
use crate::exec::{Pool, pipeline};
use crate::source::{Chunk, Meter};
use crate::stream::Worker;

/// A segment is read ahead of its turn until its result has this size.
const MAX_HELD_LEN: usize = 8 << 20;
/// How many rows are read between two deliveries.
const ROWS_DELIVERED: u64 = 1 << 17;

pub(super) struct Segmented {
    segments: Segments,
    /// The segment that is partly read.
    current: Option<Box<dyn Segment>>,
    ledger: Ledger,
    meter: Meter,
}

/// A slot of the pipeline: a segment, and what a thread has read of it.
struct Slot<C> {
    /// The segment, or an error that is reported when its turn comes.
    segment: Result<Option<Box<dyn Segment>>>,
    records: Records,
    result: C,
    /// Whether the segment has more rows.
    goes_on: bool,
}

impl Segmented {
    pub fn new(segments: Segments, ledger: Ledger, meter: Meter) -> Self {
        Self { segments, current: None, ledger, meter }
    }
}

/// Reads rows until `is_enough` says so or the result is full. Returns whether the segment may have
/// more.
fn read_rows(
    segment: &mut dyn Segment,
    records: &mut Records,
    result: &mut dyn ChunkResult,
    is_enough: impl Fn(&Records) -> bool,
) -> Result<bool> {
    loop {
        if !segment.read(records)? {
            return Ok(false);
        }
        records.flush(&[], 0..0, result);
        let is_full = result.size() > MAX_HELD_LEN
            || records.has_many_rejects()
            || records.report.records > u64::from(u32::MAX / 2);
        if is_full || records.report.error.is_some() || is_enough(records) {
            return Ok(true);
        }
    }
}

/// Reads and delivers some rows of the segment whose turn it is. Returns whether it may have more.
fn deliver_rows<C: ChunkResult>(
    segment: &mut dyn Segment,
    ledger: &mut Ledger,
    worker: &mut Worker<'_, '_, C>,
) -> Result<bool> {
    let records = &mut worker.scratch.records;
    records.clear();
    let goes_on = read_rows(segment, records, worker.result, |records| {
        records.report.records >= ROWS_DELIVERED
    });
    let report = std::mem::take(&mut records.report);
    records.clear();
    ledger.enter(&[], 0, report, worker.result, worker.deliver)?;
    goes_on
}

impl<'a, C: ChunkResult + Clone> Flow<'a, C> for Segmented {
    fn ledger(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    fn read_some(&mut self, _: &mut Chunk<'a>, worker: &mut Worker<'_, '_, C>) -> Result<bool> {
        let Some(mut segment) =
            self.current.take().map(Ok).or_else(|| self.segments.next()).transpose()?
        else {
            return Ok(false);
        };
        if deliver_rows(&mut *segment, &mut self.ledger, worker)? {
            self.current = Some(segment);
            return Ok(true);
        }
        self.meter.raise_to(segment.stored_end());
        // Checking for a next segment now means that an input with only one never starts the
        // threads.
        self.current = self.segments.next().transpose()?;
        Ok(self.current.is_some())
    }

    fn read_in_parallel(
        &mut self,
        pool: &Pool,
        blank: &C,
        worker: &mut Worker<'_, '_, C>,
        on_progress: &(dyn Fn() + Sync),
    ) -> Result<()> {
        let Self { segments, current, ledger, meter } = self;
        let needs = worker.scratch.records.needs;
        let mut has_failed = false;
        pipeline::run(
            pool,
            usize::MAX,
            || Slot {
                segment: Ok(None),
                records: Records::new(needs),
                result: blank.clone(),
                goes_on: false,
            },
            |slot| {
                slot.segment = current
                    .take()
                    .map(Ok)
                    .or_else(|| if has_failed { None } else { segments.next() })
                    .transpose();
                has_failed |= slot.segment.is_err();
                (!matches!(slot.segment, Ok(None))).into()
            },
            |slot, is_due| {
                let Ok(Some(segment)) = &mut slot.segment else { return };
                // A short segment is read to its end even if it is due, because the rest would
                // otherwise be read in the serial step and hold up the others.
                let is_enough =
                    |records: &Records| records.report.records > 2 * ROWS_DELIVERED && is_due();
                match read_rows(&mut **segment, &mut slot.records, &mut slot.result, is_enough) {
                    Ok(goes_on) => slot.goes_on = goes_on,
                    Err(error) => slot.segment = Err(error),
                }
            },
            |slot| {
                ledger.enter(
                    &[],
                    0,
                    std::mem::take(&mut slot.records.report),
                    &mut slot.result,
                    worker.deliver,
                )?;
                let Some(mut segment) = std::mem::replace(&mut slot.segment, Ok(None))? else {
                    return Ok(());
                };
                while slot.goes_on && deliver_rows(&mut *segment, ledger, worker)? {}
                meter.raise_to(segment.stored_end());
                on_progress();
                Ok(())
            },
        )
    }
}
