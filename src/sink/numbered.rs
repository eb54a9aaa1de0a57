//! Writes rows that start with their index, which is known only once all earlier chunks are
//! counted.
//!
//! So the rows pass through the workers twice. First the collector numbers them, and leaves them in
//! a backlog. Workers then format some of the backlog whenever they take a batch, and the collector
//! writes the blocks that are ready.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock};

use super::phrases::Phrases;
use super::{Output, ValueList};
use crate::batch::{Buffer, Collector, Reject};
use crate::board::Grid;
use crate::error::Result;
use crate::exec::lock;

/// How many rows are formatted and written at a time.
const BLOCK_LEN: usize = 4096;
/// The longest backlog. Beyond it, the collector formats the oldest block itself.
const MAX_BLOCKS: usize = 64;
/// Chunks are sized as if each row took this many bytes, so that several chunks fit the backlog.
const PLANNED_ROW_LEN: usize = 128;
/// The opening and the digits of an index are copied at this width.
const PREFIX_WIDTH: usize = 32;

/// Consecutive rows, with the index of the first. `text` is set once they are formatted.
struct RowBlock {
    first: u64,
    masks: Vec<u16>,
    text: OnceLock<Buffer<u8>>,
}

pub(crate) struct Backlog {
    /// The text before the index.
    opening: &'static [u8],
    /// The text after the index, for each mask and then for a bad record.
    endings: Phrases,
    unclaimed: Mutex<VecDeque<Arc<RowBlock>>>,
    /// The buffers of written blocks, kept for reuse.
    spare: Mutex<Vec<Buffer<u8>>>,
}

impl Backlog {
    pub fn new(opening: &'static [u8], endings: Vec<Vec<u8>>) -> Self {
        let endings = Phrases::new(endings);
        Self { opening, endings, unclaimed: Mutex::default(), spare: Mutex::default() }
    }

    /// Formats the block, or waits for the thread that is doing so.
    fn text_of<'a>(&self, block: &'a RowBlock) -> &'a [u8] {
        block.text.get_or_init(|| {
            let mut text = lock(&self.spare).pop().unwrap_or_default();
            text.truncate(0);
            self.format(block.first, &block.masks, &mut text);
            text
        })
    }

    /// Formats rows from `index` on. Ten rows share all digits but the last, so a number is
    /// formatted only once for every ten.
    fn format(&self, mut index: u64, mut masks: &[u16], out: &mut Buffer<u8>) {
        let row_width = PREFIX_WIDTH + self.endings.width();
        let room = out.room(masks.len() * row_width);
        let mut prefix = [0; PREFIX_WIDTH];
        prefix[..self.opening.len()].copy_from_slice(self.opening);
        let mut at = 0;
        while !masks.is_empty() {
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(index).as_bytes();
            let prefix_len = self.opening.len() + digits.len();
            prefix[self.opening.len()..prefix_len].copy_from_slice(digits);
            let (now, later) = masks.split_at(masks.len().min(10 - (index % 10) as usize));
            for (last_digit, &mask) in (prefix[prefix_len - 1]..).zip(now) {
                room[at..at + PREFIX_WIDTH].copy_from_slice(&prefix);
                at += prefix_len;
                room[at - 1] = last_digit;
                at += self.endings.fill(&[mask], &mut room[at..]);
            }
            index += now.len() as u64;
            masks = later;
        }
        out.advance(at);
    }
}

impl Backlog {
    /// Calls `scan` with a sink that lists masks, with 512 for a bad record. Whenever a worker
    /// feeds that sink, it also formats part of the backlog.
    pub fn with_sink<T>(&self, scan: impl FnOnce(&ValueList<'_, u16>) -> T) -> T {
        let copy_and_help = |masks: &[u16], listed: &mut [u16]| {
            listed.copy_from_slice(masks);
            // Formatting at least as many rows as this batch adds keeps the backlog from growing.
            for _ in 0..masks.len().div_ceil(BLOCK_LEN) {
                let Some(block) = lock(&self.unclaimed).pop_front() else { break };
                self.text_of(&block);
            }
        };
        let mut list = ValueList::new(&copy_and_help);
        list.for_bad = Grid::COUNT as u16;
        list.planned_len = PLANNED_ROW_LEN;
        scan(&list)
    }
}

pub(crate) struct Numbered<'a, W> {
    backlog: &'a Backlog,
    output: &'a mut Output<W>,
    unwritten: VecDeque<Arc<RowBlock>>,
    index: u64,
}

impl<'a, W: Write + Send> Numbered<'a, W> {
    pub fn new(backlog: &'a Backlog, output: &'a mut Output<W>) -> Self {
        Self { backlog, output, unwritten: VecDeque::new(), index: 0 }
    }

    /// Writes the blocks that are ready, and formats and writes more until at most `kept` are left.
    pub fn write_down_to(&mut self, kept: usize) -> Result<()> {
        loop {
            let is_due = self.unwritten.len() > kept;
            let Some(block) =
                self.unwritten.pop_front_if(|block| is_due || block.text.get().is_some())
            else {
                return Ok(());
            };
            lock(&self.backlog.unclaimed).pop_front_if(|oldest| Arc::ptr_eq(oldest, &block));
            // After a failed write, later rows are dropped, so that the output has no gap.
            self.output
                .write(self.backlog.text_of(&block))
                .inspect_err(|_| self.unwritten.clear())?;
            lock(&self.backlog.spare)
                .extend(Arc::into_inner(block).and_then(|block| block.text.into_inner()));
        }
    }
}

impl<W: Write + Send> Collector<ValueList<'_, u16>> for Numbered<'_, W> {
    fn collect(&mut self, list: &mut ValueList<'_, u16>, _: &[Reject]) -> Result<()> {
        for masks in list.values.chunks(BLOCK_LEN) {
            let block = Arc::new(RowBlock {
                first: self.index,
                masks: masks.to_vec(),
                text: OnceLock::new(),
            });
            self.index += masks.len() as u64;
            lock(&self.backlog.unclaimed).push_back(block.clone());
            self.unwritten.push_back(block);
        }
        self.write_down_to(MAX_BLOCKS)
    }

    fn flush(&mut self) -> Result<()> {
        self.write_down_to(0)?;
        self.output.flush()
    }
}
