//! Writing a verdict for each grid.

use std::io::Write;
use std::sync::Arc;

use super::output::Output;
use super::phrases::Phrases;
use super::{ChunkResult, Masks, Sink};
use crate::batch::{Batch, Buffer};
use crate::board::{Grid, Table};
use crate::error::{Error, Hint, Result};
use crate::format::npy;
use crate::scanner::Scanner;
use crate::simd::Simd;
use crate::source::{Input, Locator};

/// A format to write verdicts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VerdictFormat {
    /// `true` or `false` on each line.
    Lines,
    /// A table with the columns `index`, `grid` and `result`.
    Csv,
    /// An object with the keys `index`, `grid` and `result` on each line.
    Jsonl,
    /// A one-dimensional NumPy array of bool.
    Npy,
}

impl Scanner {
    /// Writes the verdict on each grid, and flushes `out`. A record that is
    /// [passed over](Self::skip_invalid) gets `invalid`.
    ///
    /// ```
    /// use gridscan::{Input, Scanner, VerdictFormat};
    ///
    /// let dump = Input::bytes("dump", b"BWBBWWBWB\nBWBWBWBWB\n");
    /// let mut out = Vec::new();
    /// Scanner::new().classify(dump, VerdictFormat::Lines, &mut out)?;
    /// assert_eq!(out, b"true\nfalse\n");
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad, or `out` fails. It then holds at most the verdicts
    /// before the error. [`VerdictFormat::Npy`] has no `invalid`, and refuses to pass over records.
    pub fn classify<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        to: VerdictFormat,
        out: impl Write + Send,
    ) -> Result<(), Error> {
        let (words, out): ([&[u8]; 2], _) = match to {
            VerdictFormat::Lines => ([b"false\n", b"true\n"], Output::new(out, Vec::new())),
            VerdictFormat::Npy if self.options.skip_invalid => {
                return Err(Error::invalid("an npy array cannot mark invalid records")
                    .hinting(Hint::MARK_INVALID));
            }
            VerdictFormat::Npy => ([&[0], &[1]], Output::spooled(out)),
            VerdictFormat::Csv | VerdictFormat::Jsonl => {
                let mut rows = Rows::new(to, &self.table, out);
                self.scan(inputs, &mut rows)?;
                return rows.out.finish(&[]).map_err(Error::write);
            }
        };
        let mut sink = Words { blank: Verdicts::new(words, self), out, written: 0 };
        self.scan(inputs, &mut sink)?;
        sink.out.finish(&npy::bool_header(&format!("({},)", sink.written))).map_err(Error::write)
    }
}

/// Bare verdicts, written eight at a time.
#[derive(Clone)]
struct Verdicts {
    table: Table,
    simd: Simd,
    words: [&'static [u8]; 2],
    eights: Arc<Phrases>,
    bits: Buffer<u8>,
    bytes: Buffer<u8>,
}

impl Verdicts {
    fn new(words: [&'static [u8]; 2], &Scanner { table, simd, .. }: &Scanner) -> Self {
        let eight =
            |bits: usize| std::array::from_fn::<_, 8, _>(|index| words[bits >> index & 1]).concat();
        let eights = Arc::new(Phrases::new((0..256).map(eight)));
        Self { table, simd, words, eights, bits: Buffer::default(), bytes: Buffer::default() }
    }
}

impl ChunkResult for Verdicts {
    fn clear(&mut self) {
        self.bytes.truncate(0);
    }

    fn take(&mut self, batch: &Batch<'_>) {
        let count = batch.masks.len();
        let bits = self.bits.room(count.div_ceil(32) * 4);
        let mut words = bits.as_chunks_mut().0.iter_mut();
        self.simd.verdicts(self.table.bits(), batch.masks, |verdicts| {
            if let Some(word) = words.next() {
                *word = verdicts.to_le_bytes();
            }
        });
        self.eights.append(&bits[..count / 8], &mut self.bytes);
        for index in 0..count % 8 {
            self.bytes.extend(self.words[usize::from(bits[count / 8] >> index & 1)]);
        }
    }

    fn skip(&mut self, _at: usize) {
        self.bytes.extend(b"invalid\n");
    }
}

struct Words<W> {
    blank: Verdicts,
    out: Output<W>,
    written: u64,
}

impl<W: Write + Send> Sink for Words<W> {
    type ChunkResult = Verdicts;

    fn bytes_per_grid(&self) -> usize {
        self.blank.eights.longest() / 8
    }

    fn part(&self) -> Verdicts {
        self.blank.clone()
    }

    fn commit(&mut self, part: &mut Verdicts, _: &mut Locator<'_>) -> Result<()> {
        self.written += part.bytes.len() as u64;
        self.out.write_all(&part.bytes).map_err(Error::write)
    }
}

/// Verdicts with their index, which is known only once all before them are in.
struct Rows<W> {
    /// What comes before the index.
    opening: &'static [u8],
    /// What comes after it, for each mask and then for an invalid record.
    endings: Vec<String>,
    out: Output<W>,
    index: u64,
    text: Vec<u8>,
}

impl<W: Write> Rows<W> {
    fn new(format: VerdictFormat, table: &Table, out: W) -> Self {
        let is_csv = format == VerdictFormat::Csv;
        let ending = |grid: Grid| match table.get(grid) {
            verdict if is_csv => format!(",{grid},{verdict}\n"),
            verdict => format!(",\"grid\":\"{grid}\",\"result\":{verdict}}}\n"),
        };
        let (header, opening, invalid) = if is_csv {
            ("index,grid,result\n", "", ",,invalid\n")
        } else {
            ("", "{\"index\":", ",\"grid\":null,\"result\":\"invalid\"}\n")
        };
        let endings = Grid::all().map(ending).chain([invalid.to_owned()]).collect();
        Self {
            opening: opening.as_bytes(),
            endings,
            out: Output::new(out, header.into()),
            index: 0,
            text: Vec::new(),
        }
    }
}

impl<W: Write + Send> Sink for Rows<W> {
    type ChunkResult = Masks;

    fn bytes_per_grid(&self) -> usize {
        size_of::<u16>()
    }

    fn part(&self) -> Masks {
        Masks::default()
    }

    fn commit(&mut self, part: &mut Masks, _: &mut Locator<'_>) -> Result<()> {
        for masks in part.0.chunks(4096) {
            self.text.clear();
            for &mask in masks {
                self.text.extend_from_slice(self.opening);
                self.text.extend_from_slice(itoa::Buffer::new().format(self.index).as_bytes());
                self.text
                    .extend_from_slice(self.endings[usize::from(mask).min(Grid::COUNT)].as_bytes());
                self.index += 1;
            }
            self.out.write_all(&self.text).map_err(Error::write)?;
        }
        Ok(())
    }
}
