//! The last step of writing: wraps the written records in a format's header, separators and footer.

use std::io::Write;

use super::{Added, Layout};
use crate::error::{Error, Result};

/// Where a frame writes. It is lent for each call.
pub(crate) type Out<'a> = &'a mut (dyn Write + Send);

/// Writes everything that a format puts around its records.
///
/// A frame writes nothing until it gets a record or is finished, so an early error leaves the
/// output empty.
pub(crate) trait Frame: Send {
    /// Takes what the format's [`RecordWriter`](super::RecordWriter) has made of one or more whole
    /// records.
    fn write(&mut self, records: &[u8], out: Out<'_>) -> Result<()>;

    /// Announces that the following records come from another input, and gain these fields.
    fn next_input(&mut self, _layout: &Layout, _added: &Added, _out: Out<'_>) -> Result<()> {
        Ok(())
    }

    /// Writes the end of the output. This is the last call, and it is not made after an error.
    fn finish(&mut self, out: Out<'_>) -> Result<()>;
}

/// The frame of a format that has at most a header. It starts each input on a new line, even if the
/// previous one had no final line end.
pub(crate) struct Headed {
    header: Vec<u8>,
    is_mid_line: bool,
    is_new_input: bool,
}

impl Headed {
    pub fn boxed(header: impl Into<Vec<u8>>) -> Box<dyn Frame> {
        Box::new(Self { header: header.into(), is_mid_line: false, is_new_input: false })
    }
}

impl Frame for Headed {
    fn write(&mut self, records: &[u8], out: Out<'_>) -> Result<()> {
        self.finish(out)?;
        if std::mem::take(&mut self.is_new_input) && self.is_mid_line {
            out.write_all(b"\n").map_err(Error::write)?;
        }
        self.is_mid_line = !matches!(records.last(), Some(b'\n' | b'\r'));
        out.write_all(records).map_err(Error::write)
    }

    fn next_input(&mut self, _: &Layout, _: &Added, _: Out<'_>) -> Result<()> {
        self.is_new_input = true;
        Ok(())
    }

    fn finish(&mut self, out: Out<'_>) -> Result<()> {
        out.write_all(&std::mem::take(&mut self.header)).map_err(Error::write)
    }
}
