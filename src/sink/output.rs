//! Where written records go.

use std::io::Write;

use super::OutputFile;
use super::file::named;
use crate::batch::{Collector, Frame, Framing, InputInfo, Layout, Ledger, Piece, Reject};
use crate::error::{Error, Result, printable};

/// A writer, together with the frame of its format.
pub(crate) struct Output<W> {
    pub frame: Box<dyn Frame>,
    pub out: W,
}

impl<W: Write + Send> Output<W> {
    pub fn write(&mut self, records: &[u8]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        self.frame.write(records, &mut self.out)
    }

    pub fn finish(&mut self) -> Result<()> {
        self.frame.finish(&mut self.out)?;
        self.flush()
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.flush().map_err(Error::write)
    }
}

impl<C: AsRef<Piece>, W: Write + Send> Collector<C> for Output<W> {
    fn collect(&mut self, result: &mut C, _: &[Reject]) -> Result<()> {
        self.write(&result.as_ref().bytes)
    }

    fn flush(&mut self) -> Result<()> {
        Self::flush(self)
    }
}

/// One output for the records of all inputs. The first input that has a format decides its frame.
pub(crate) struct Joined<'a, W> {
    framing: &'a dyn Framing,
    first: Option<InputInfo>,
    output: Output<W>,
}

impl<'a, W: Write + Send> Joined<'a, W> {
    pub fn new(framing: &'a dyn Framing, out: W) -> Result<Self> {
        Ok(Self {
            framing,
            first: None,
            output: Output { frame: framing.frame(&InputInfo::default())?, out },
        })
    }

    /// Starts an input, after checking that its records can follow those of the first.
    pub fn open(&mut self, input: &InputInfo) -> Result<()> {
        if matches!(input.layout, Layout::Empty) {
            return Ok(());
        }
        if let Some(first) = &self.first {
            let added = self.framing.check_next(first, input)?;
            self.output.frame.next_input(&input.layout, &added, &mut self.output.out)?;
        } else {
            self.output.frame = self.framing.frame(input)?;
            self.first = Some(input.clone());
        }
        Ok(())
    }

    pub fn write(&mut self, piece: &Piece) -> Result<()> {
        self.output.write(&piece.bytes)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.output.flush()
    }

    pub fn finish(&mut self) -> Result<()> {
        self.output.finish()
    }
}

impl<C: AsRef<Piece>, W: Write + Send> Collector<C> for Joined<'_, W> {
    fn open(&mut self, input: &InputInfo) -> Result<()> {
        Self::open(self, input)
    }

    fn collect(&mut self, result: &mut C, _: &[Reject]) -> Result<()> {
        self.write(result.as_ref())
    }

    fn flush(&mut self) -> Result<()> {
        Self::flush(self)
    }
}

/// One output file for each input, with that input's compression.
pub(crate) struct Separate<'a> {
    framing: &'a dyn Framing,
    threads: usize,
    current: Option<Output<OutputFile>>,
}

impl<'a> Separate<'a> {
    pub fn new(framing: &'a dyn Framing, threads: usize) -> Self {
        Self { framing, threads, current: None }
    }
}

impl<C: AsRef<Piece>> Collector<C> for Separate<'_> {
    fn open(&mut self, input: &InputInfo) -> Result<()> {
        let frame = self.framing.frame(input)?;
        let path = input.output.as_ref().ok_or_else(|| {
            Error::invalid("found a folder, expected the file that was there at the start")
        })?;
        if let Some(folder) = path.parent() {
            let name = printable(folder.display().to_string().as_bytes());
            std::fs::create_dir_all(folder).map_err(|error| Error::write(named(&name, &error)))?;
        }
        let out =
            OutputFile::compressed(path, input.compression, self.threads).map_err(Error::write)?;
        self.current = Some(Output { frame, out });
        Ok(())
    }

    fn collect(&mut self, result: &mut C, _: &[Reject]) -> Result<()> {
        self.current.as_mut().map_or(Ok(()), |output| output.write(&result.as_ref().bytes))
    }

    fn close(&mut self, _: &Ledger) -> Result<()> {
        let Some(mut output) = self.current.take() else { return Ok(()) };
        output.finish()?;
        output.out.finish().map_err(Error::write)
    }
}
