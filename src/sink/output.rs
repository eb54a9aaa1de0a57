//! Where written records go.

use std::io::Write;
use std::path::PathBuf;

use super::file::named;

use super::OutputFile;
use crate::batch::{Collector, Frame, Framing, InputInfo, Layout, Ledger, Reject};
use crate::error::{Error, Result, printable};

/// A result that is bytes to write.
pub(crate) trait Written {
    fn bytes(&self) -> &[u8];
}

/// A writer behind the frame of a format.
pub(crate) struct Output<W> {
    pub frame: Box<dyn Frame>,
    pub out: W,
}

impl<W: Write> Output<W> {
    pub fn write(&mut self, records: &[u8]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        self.frame.write(records, &mut self.out).map_err(Error::write)
    }

    pub fn finish(&mut self) -> Result<()> {
        self.frame.finish(&mut self.out).map_err(Error::write)?;
        self.flush()
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.flush().map_err(Error::write)
    }
}

impl<C: Written, W: Write + Send> Collector<C> for Output<W> {
    fn collect(&mut self, result: &mut C, _: &[Reject]) -> Result<()> {
        self.write(result.bytes())
    }

    fn flush(&mut self) -> Result<()> {
        Self::flush(self)
    }
}

/// One output for the records of all inputs, framed as the first that has a format.
pub(crate) struct Joined<'a, W> {
    framing: &'a dyn Framing,
    first: Option<Layout>,
    output: Output<W>,
}

impl<'a, W: Write> Joined<'a, W> {
    pub fn new(framing: &'a dyn Framing, out: W) -> Result<Self> {
        Ok(Self {
            framing,
            first: None,
            output: Output { frame: framing.frame(&Layout::Empty)?, out },
        })
    }

    pub fn open(&mut self, layout: &Layout) -> Result<()> {
        match (&self.first, layout) {
            (_, Layout::Empty) => {}
            (None, _) => {
                self.output.frame = self.framing.frame(layout)?;
                self.first = Some(layout.clone());
            }
            (Some(first), _) => {
                self.framing.check_next(first, layout)?;
                self.output.frame.next_input(layout);
            }
        }
        Ok(())
    }

    pub fn write(&mut self, records: &[u8]) -> Result<()> {
        self.output.write(records)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.output.flush()
    }

    pub fn finish(&mut self) -> Result<()> {
        self.output.finish()
    }
}

impl<C: Written, W: Write + Send> Collector<C> for Joined<'_, W> {
    fn open(&mut self, input: &InputInfo) -> Result<()> {
        Self::open(self, &input.layout)
    }

    fn collect(&mut self, result: &mut C, _: &[Reject]) -> Result<()> {
        self.write(result.bytes())
    }

    fn flush(&mut self) -> Result<()> {
        Self::flush(self)
    }
}

/// A file for each input, with that input's compression.
pub(crate) struct Separate<'a> {
    framing: &'a dyn Framing,
    paths: std::vec::IntoIter<PathBuf>,
    threads: usize,
    current: Option<Output<OutputFile>>,
}

impl<'a> Separate<'a> {
    /// With a path for each input, in order.
    pub fn new(framing: &'a dyn Framing, paths: Vec<PathBuf>, threads: usize) -> Self {
        Self { framing, paths: paths.into_iter(), threads, current: None }
    }
}

impl<C: Written> Collector<C> for Separate<'_> {
    fn open(&mut self, input: &InputInfo) -> Result<()> {
        let frame = self.framing.frame(&input.layout)?;
        let path = self
            .paths
            .next()
            .ok_or_else(|| Error::invalid("found a folder where a file has been"))?;
        if let Some(folder) = path.parent() {
            let name = printable(folder.display().to_string().as_bytes());
            std::fs::create_dir_all(folder).map_err(|error| Error::write(named(&name, &error)))?;
        }
        let out =
            OutputFile::compressed(&path, input.compression, self.threads).map_err(Error::write)?;
        self.current = Some(Output { frame, out });
        Ok(())
    }

    fn collect(&mut self, result: &mut C, _: &[Reject]) -> Result<()> {
        self.current.as_mut().map_or(Ok(()), |output| output.write(result.bytes()))
    }

    fn close(&mut self, _: &Ledger) -> Result<()> {
        let Some(mut output) = self.current.take() else { return Ok(()) };
        output.finish()?;
        output.out.finish().map_err(Error::write)
    }
}
