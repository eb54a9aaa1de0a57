//! Writing grids in a format.

use std::io::{self, Write};
use std::sync::Arc;

use super::output::Output;
use super::phrases::Phrases;
use super::{ChunkResult, Sink};
use crate::batch::{Batch, Buffer};
use crate::board::Grid;
use crate::error::{Error, Result};
use crate::format::{OutputFormat, Packer};
use crate::scanner::Scanner;
use crate::source::{Input, Locator};

impl Scanner {
    /// Writes the grids in another format, and flushes `out`.
    ///
    /// ```
    /// use gridscan::{Input, OutputFormat, Scanner};
    ///
    /// let mut out = Vec::new();
    /// Scanner::new().convert(Input::bytes("dump", b"BWB/BWW/BWB"), OutputFormat::Masks, &mut out)?;
    /// assert_eq!(out, b"333\n");
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad, or `out` fails. It then holds at most the grids
    /// before the error.
    pub fn convert<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        to: OutputFormat,
        out: impl Write + Send,
    ) -> Result<(), Error> {
        let mut writer = Writer::new(to, None, out);
        self.scan(inputs, &mut writer)?;
        writer.finish()
    }
}

pub(crate) struct Writer<W> {
    format: OutputFormat,
    records: Arc<Phrases>,
    pub(super) out: Output<W>,
    packer: Packer,
    written: u64,
}

/// Grids in their output format.
#[derive(Clone)]
pub(crate) struct Encoded {
    records: Arc<Phrases>,
    pub(super) bytes: Buffer<u8>,
    grids: u64,
}

impl Encoded {
    pub fn push(&mut self, masks: &[u16]) {
        self.records.append(masks, &mut self.bytes);
        self.grids += masks.len() as u64;
    }
}

impl ChunkResult for Encoded {
    fn clear(&mut self) {
        self.bytes.truncate(0);
        self.grids = 0;
    }

    fn take(&mut self, batch: &Batch<'_>) {
        self.push(batch.masks);
    }
}

impl<W: Write> Writer<W> {
    /// A writer for `count` grids, if their number is known.
    pub fn new(format: OutputFormat, count: Option<u64>, out: W) -> Self {
        let out = match (format, count) {
            (OutputFormat::Npy, None) => Output::spooled(out),
            _ => Output::new(out, format.header(count.unwrap_or(0))),
        };
        let records = Arc::new(Phrases::new(Grid::all().map(|grid| format.record(grid))));
        Self { format, records, out, packer: Packer::default(), written: 0 }
    }

    pub fn write(&mut self, part: &Encoded) -> Result<()> {
        let written = match (self.format, &part.bytes[..]) {
            (OutputFormat::G9, masks) => self.packer.write(masks, &mut self.out),
            (OutputFormat::Json, [b',', first @ ..]) if self.written == 0 => {
                self.out.write_all(first)
            }
            (_, records) => self.out.write_all(records),
        };
        self.written += part.grids;
        written.map_err(Error::write)
    }

    pub fn finish(mut self) -> Result<()> {
        self.write_ending()
            .and_then(|()| self.out.finish(&self.format.header(self.written)))
            .map_err(Error::write)
    }

    fn write_ending(&mut self) -> io::Result<()> {
        match self.format {
            OutputFormat::G9 => self.packer.finish(&mut self.out),
            OutputFormat::Json => {
                self.out.write_all(if self.written == 0 { b"]\n" } else { b"\n]\n" })
            }
            _ => Ok(()),
        }
    }
}

impl<W: Write + Send> Sink for Writer<W> {
    type ChunkResult = Encoded;

    fn bytes_per_grid(&self) -> usize {
        self.records.longest()
    }

    fn part(&self) -> Encoded {
        Encoded { records: self.records.clone(), bytes: Buffer::default(), grids: 0 }
    }

    fn commit(&mut self, part: &mut Encoded, _: &mut Locator<'_>) -> Result<()> {
        self.write(part)
    }
}
