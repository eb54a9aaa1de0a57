//! Where written records go.

use std::io::Write;

use crate::batch::{Collector, Frame, Reject};
use crate::error::{Error, Result};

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
        self.out.flush().map_err(Error::write)
    }
}

impl<C: Written, W: Write + Send> Collector<C> for Output<W> {
    fn collect(&mut self, result: &mut C, _: &[Reject]) -> Result<()> {
        self.write(result.bytes())
    }
}
