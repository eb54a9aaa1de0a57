//! An output format, in the terms that sinks write in.

use std::io::{self, Write};

use super::Layout;

pub(crate) struct Encoding {
    pub wording: Wording,
    pub frame: Box<dyn Frame>,
}

/// The bytes of each record. In each list, the last entry is for a bad record.
pub(crate) enum Wording {
    /// A phrase for each mask.
    ByGrid(Vec<Vec<u8>>),
    /// A word for false, and one for true.
    ByVerdict([&'static [u8]; 3]),
    /// The opening, the record's index, and an ending for each mask.
    Numbered { opening: &'static [u8], endings: Vec<Vec<u8>> },
}

/// All that a format puts around its records. It writes nothing before it has a record or is
/// finished, so that an early error leaves the output empty.
pub(crate) trait Frame: Send {
    /// Writes whole records, of which there is at least one.
    fn write(&mut self, records: &[u8], out: &mut (dyn Write + Send)) -> io::Result<()>;

    /// The records that follow are of another input.
    fn next_input(&mut self, _layout: &Layout, _out: &mut (dyn Write + Send)) -> io::Result<()> {
        Ok(())
    }

    /// Writes what is left. It is the last call, and does not come after an error.
    fn finish(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()>;
}

/// The frame of a format that has at most a header.
pub(crate) struct Headed(pub Vec<u8>);

impl Frame for Headed {
    fn write(&mut self, records: &[u8], out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.finish(out)?;
        out.write_all(records)
    }

    fn finish(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        out.write_all(&std::mem::take(&mut self.0))
    }
}
