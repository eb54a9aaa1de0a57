//! Keeping the records with one verdict.

use std::io::Write;

use super::{Encoded, Output, Written};
use crate::batch::{
    Batch, Buffer, ChunkResult, Collector, Headed, Layout, Needs, Plan, Reject, Sink, TableHeader,
};
use crate::board::{Grid, Table};
use crate::error::{Error, Hint, Result};
use crate::simd::Simd;

/// Enough for nearly any 32 random grids, of which one is false on average.
const UNCONDITIONAL: usize = 4;

pub(crate) struct Filter<'a> {
    /// True for the grids to keep.
    pub table: Table,
    pub simd: Simd,
    /// Whether the records of an input are copied as they stand.
    pub copies: &'a (dyn Fn(&Layout) -> bool + Sync),
    pub tell_dropped: bool,
    /// How grids are written otherwise.
    pub encoded: Encoded,
    /// How a grid is written that has no line to itself among lines that are copied.
    pub among_lines: fn(Grid) -> Vec<u8>,
}

impl Sink for Filter<'_> {
    type Chunk = Kept;

    fn plan(&self, layout: &Layout) -> Plan<Kept> {
        let Self { table, simd, among_lines, .. } = *self;
        let encoded = self.encoded.clone();
        Plan {
            needs: Needs {
                spans: (self.copies)(layout),
                tell_dropped: self.tell_dropped,
                ..Needs::MASKS
            },
            bytes_per_grid: encoded.bytes_per_grid(),
            blank: Kept {
                table,
                simd,
                among_lines,
                indices: Buffer::default(),
                masks: Vec::new(),
                encoded,
            },
        }
    }
}

#[derive(Clone)]
pub(crate) struct Kept {
    table: Table,
    simd: Simd,
    among_lines: fn(Grid) -> Vec<u8>,
    /// The records of the batch that are kept.
    indices: Buffer<u32>,
    masks: Vec<u16>,
    encoded: Encoded,
}

impl Kept {
    /// Adds the indices of the masks to keep, which are counted from `first`.
    fn select(&mut self, masks: &[u16], mut first: u32) {
        let room = self.indices.room(masks.len() + UNCONDITIONAL);
        let mut kept = 0;
        self.simd.verdicts(
            self.table.bits(),
            masks,
            #[inline(always)]
            |mut verdicts| {
                // A branch on each verdict would often be mispredicted. So the first few are written
                // whether they are there or not.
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
        self.encoded.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        self.indices.truncate(0);
        for (sound, _) in batch.stretches() {
            self.select(&batch.masks[sound.clone()], sound.start as u32);
        }
        let indices = self.indices.iter().map(|&index| index as usize);
        if batch.spans.is_empty() {
            self.masks.clear();
            self.masks.extend(indices.map(|index| batch.masks[index]));
            return self.encoded.push(&self.masks);
        }
        let out = &mut self.encoded.bytes;
        for index in indices {
            match &batch.bytes[batch.spans.get(index).unwrap_or_default()] {
                [] => out.extend(&(self.among_lines)(Grid::from_low_bits(batch.masks[index]))),
                line => ended(line).into_iter().for_each(|part| out.extend(part)),
            }
        }
    }

    fn size(&self) -> usize {
        self.encoded.size()
    }
}

impl Written for Kept {
    fn bytes(&self) -> &[u8] {
        self.encoded.bytes()
    }
}

/// A line, and the line end that it lacks if it was the last.
fn ended(line: &[u8]) -> [&[u8]; 2] {
    [line, if matches!(line.last(), None | Some(b'\n' | b'\r')) { b"" } else { b"\n" }]
}

/// An output that has the header of the tables whose rows are copied to it.
pub(crate) struct OneHeader<'a, W> {
    pub output: Output<W>,
    copies: &'a (dyn Fn(&Layout) -> bool + Sync),
    /// Once an input has been opened: its header, if its rows were copied.
    first: Option<Option<TableHeader>>,
}

impl<'a, W> OneHeader<'a, W> {
    pub fn new(output: Output<W>, copies: &'a (dyn Fn(&Layout) -> bool + Sync)) -> Self {
        Self { output, copies, first: None }
    }
}

impl<C: Written, W: Write + Send> Collector<C> for OneHeader<'_, W> {
    fn open(&mut self, layout: &Layout) -> Result<()> {
        let header = match layout {
            Layout::Empty => return Ok(()),
            Layout::Table(header) if (self.copies)(layout) => Some(header),
            _ => None,
        };
        match (&self.first, header) {
            (None, Some(header)) => {
                self.output.frame = Box::new(Headed(ended(&header.lines).concat()))
            }
            (None | Some(None), None) => {}
            (Some(Some(first)), Some(header)) if first.matches(header) => {}
            _ => {
                let message =
                    "found other columns than in the first file, expected one CSV header for all";
                return Err(Error::invalid(message).hinting(Hint::KEEP_ONLY_GRIDS));
            }
        }
        self.first.get_or_insert_with(|| header.cloned());
        Ok(())
    }

    fn collect(&mut self, result: &mut C, rejects: &[Reject]) -> Result<()> {
        self.output.collect(result, rejects)
    }
}
