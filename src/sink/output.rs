//! A writer with a header in front.

use std::io::{self, Seek, Write};

use tempfile::SpooledTempFile;

/// A spool moves from memory to a temporary file at this size.
const SPOOL_IN_MEMORY: usize = 1 << 20;

/// Writes nothing until there is a result, so that an early error leaves the output empty.
pub(super) struct Output<W> {
    out: W,
    header: Header,
}

enum Header {
    Pending(Vec<u8>),
    /// The header needs the number of records, so they wait here.
    Last(SpooledTempFile),
}

impl<W: Write> Output<W> {
    pub fn new(out: W, header: Vec<u8>) -> Self {
        Self { out, header: Header::Pending(header) }
    }

    /// An output whose header is given to [`Self::finish`].
    pub fn spooled(out: W) -> Self {
        Self { out, header: Header::Last(SpooledTempFile::new(SPOOL_IN_MEMORY)) }
    }

    /// Replaces a header that has not been written.
    pub fn set_header(&mut self, header: Vec<u8>) {
        self.header = Header::Pending(header);
    }

    pub fn finish(mut self, late_header: &[u8]) -> io::Result<()> {
        match &mut self.header {
            Header::Pending(header) => self.out.write_all(header)?,
            Header::Last(spool) => {
                spool.rewind()?;
                self.out.write_all(late_header)?;
                io::copy(&mut io::BufReader::with_capacity(SPOOL_IN_MEMORY, spool), &mut self.out)?;
            }
        }
        self.out.flush()
    }
}

impl<W: Write> Write for Output<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.header {
            Header::Pending(header) => {
                self.out.write_all(&std::mem::take(header))?;
                self.out.write(bytes)
            }
            Header::Last(spool) => spool.write(bytes).map_err(|error| {
                io::Error::new(
                    error.kind(),
                    format!("{error}, in a temporary file; TMPDIR says where those go"),
                )
            }),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
