//! Keeping the grids with one verdict.

use std::io::Write;

use super::convert::{Encoded, Writer};
use super::{ChunkResult, Sink};
use crate::batch::{Batch, Buffer, Needs};
use crate::board::{Grid, Table};
use crate::error::{Error, Hint, Result};
use crate::format::{Format, Layout, OutputFormat, TableHeader};
use crate::scanner::Scanner;
use crate::simd::Simd;
use crate::source::{Input, Locator};

/// How [`Scanner::filter`] writes the grids that it keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FilterFormat {
    /// Records that are whole lines or CSV rows stay as they are, with their other fields and the
    /// header. Others are written as [`OutputFormat::Lines`].
    Original,
    /// Records that have this format stay as they are, and others are converted to it.
    OriginalIf(OutputFormat),
    /// Only the grids are written, in this format.
    Convert(OutputFormat),
}

impl Scanner {
    /// Writes the records whose verdict is `keep`, and flushes `out`.
    ///
    /// ```
    /// use gridscan::{FilterFormat, Input, Scanner};
    ///
    /// let dump = Input::bytes("dump", b"id,grid\n7,BWBBWWBWB\n8,bwb/wbw/bwb\n");
    /// let mut out = Vec::new();
    /// Scanner::new().filter(dump, false, FilterFormat::Original, &mut out)?;
    /// assert_eq!(out, b"id,grid\n8,bwb/wbw/bwb\n");
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad, or `out` fails; or if CSV rows are to stay as they
    /// are, and the inputs do not share one header.
    pub fn filter<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        keep: bool,
        to: FilterFormat,
        out: impl Write + Send,
    ) -> Result<(), Error> {
        let format = match to {
            FilterFormat::Original => OutputFormat::Lines,
            FilterFormat::OriginalIf(format) | FilterFormat::Convert(format) => format,
        };
        let table = Table::from_fn(|grid| self.table.get(grid) == keep);
        let mut filter = Filter {
            table,
            simd: self.simd,
            to,
            writer: Writer::new(format, None, out),
            verbatim: false,
            first_header: None,
        };
        self.scan(inputs, &mut filter)?;
        filter.writer.finish()
    }
}

struct Filter<W> {
    /// True for the grids to keep.
    table: Table,
    simd: Simd,
    to: FilterFormat,
    writer: Writer<W>,
    /// Whether the records of the current input are copied.
    verbatim: bool,
    /// Once an input has been opened: its header, if its rows were copied.
    first_header: Option<Option<TableHeader>>,
}

impl<W: Write + Send> Sink for Filter<W> {
    type ChunkResult = Kept;

    fn open(&mut self, layout: &Layout) -> Result<()> {
        let own_format = match layout {
            Layout::Empty => return Ok(()),
            Layout::Lines(Format::Json) => Some(OutputFormat::Jsonl),
            Layout::Lines(Format::Masks) => Some(OutputFormat::Masks),
            Layout::Lines(_) => Some(OutputFormat::Lines),
            Layout::Table(_) => Some(OutputFormat::Csv),
            Layout::Other | Layout::Binary(_) => None,
        };
        self.verbatim = own_format.is_some_and(|own| {
            [FilterFormat::Original, FilterFormat::OriginalIf(own)].contains(&self.to)
        });
        let header = match layout {
            Layout::Table(header) if self.verbatim => Some(header),
            _ => None,
        };
        match (&self.first_header, header) {
            (None, Some(header)) => self.writer.out.set_header(ended(&header.line).concat()),
            (None | Some(None), None) => {}
            (Some(Some(first)), Some(header))
                if (&first.names, first.separator) == (&header.names, header.separator) => {}
            _ => {
                return Err(Error::invalid(
                    "found other columns than in the first file, expected one CSV header for all",
                )
                .hinting(Hint::KEEP_ONLY_GRIDS));
            }
        }
        self.first_header.get_or_insert_with(|| header.cloned());
        Ok(())
    }

    fn needs(&self) -> Needs {
        if self.verbatim { Needs::Spans } else { Needs::Masks }
    }

    fn bytes_per_grid(&self) -> usize {
        self.writer.bytes_per_grid()
    }

    fn part(&self) -> Kept {
        Kept {
            table: self.table,
            simd: self.simd,
            indices: Buffer::default(),
            masks: Vec::new(),
            encoded: self.writer.part(),
        }
    }

    fn commit(&mut self, part: &mut Kept, _: &mut Locator<'_>) -> Result<()> {
        self.writer.write(&part.encoded)
    }
}

/// A line, and the line end that it lacks if it was the last.
fn ended(line: &[u8]) -> [&[u8]; 2] {
    [line, if matches!(line.last(), None | Some(b'\n' | b'\r')) { b"" } else { b"\n" }]
}

#[derive(Clone)]
struct Kept {
    table: Table,
    simd: Simd,
    indices: Buffer<u32>,
    masks: Vec<u16>,
    encoded: Encoded,
}

impl Kept {
    /// The index in the batch of each grid to keep.
    fn select(&mut self, masks: &[u16]) {
        self.indices.truncate(0);
        let room = self.indices.room(masks.len() + UNCONDITIONAL);
        let (mut first, mut kept) = (0, 0);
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

/// Enough for nearly any 32 random grids, of which one is false on average.
const UNCONDITIONAL: usize = 4;

impl ChunkResult for Kept {
    fn clear(&mut self) {
        self.encoded.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        self.select(batch.masks);
        let indices = self.indices.iter().map(|&index| index as usize);
        if batch.spans.is_empty() {
            self.masks.clear();
            self.masks.extend(indices.map(|index| batch.masks[index]));
            return self.encoded.push(&self.masks);
        }
        let out = &mut self.encoded.bytes;
        for index in indices {
            match ended(&batch.bytes[batch.spans.get(index).unwrap_or_default()]) {
                // Only JSON Lines can have a record without a line to itself among the others.
                [[], _] => {
                    out.extend(&OutputFormat::Jsonl.record(Grid::from_low_bits(batch.masks[index])))
                }
                [line, []] => out.extend(line),
                unended => out.extend(&unended.concat()),
            }
        }
    }
}
