//! Writing arrays of bool.

use std::io::{self, Seek, Write};

use tempfile::SpooledTempFile;

use super::header::bool_header;
use crate::batch::{Encoding, Frame, Headed, Out, Wording};
use crate::error::{Error, Result};
use crate::format::contract::GridWriter;
use crate::source;

/// The size at which the waiting records move from memory to a temporary file.
const MAX_SPOOL_IN_MEMORY: usize = 1 << 20;

pub(in crate::format) const GRIDS: GridWriter = GridWriter {
    record: |grid| grid.letters().map(|letter| u8::from(letter == b'B')).to_vec(),
    frame: |grids| match grids {
        Some(grids) => Headed::boxed(bool_header(&format!("({grids}, 3, 3)"))),
        None => Spooled::boxed(|len| format!("({}, 3, 3)", len / 9)),
    },
};

pub(in crate::format) fn verdicts() -> Encoding {
    Encoding {
        wording: Wording::ByVerdict([&[0], &[1], &[]]),
        frame: Spooled::boxed(|len| format!("({len},)")),
    }
}

/// Holds records back until the end, since the header needs their number.
struct Spooled {
    spool: SpooledTempFile,
    /// Formats the shape of an array with this many bytes.
    shape: fn(u64) -> String,
}

impl Spooled {
    fn boxed(shape: fn(u64) -> String) -> Box<dyn Frame> {
        Box::new(Self { spool: SpooledTempFile::new(MAX_SPOOL_IN_MEMORY), shape })
    }
}

impl Frame for Spooled {
    fn write(&mut self, records: &[u8], _: Out<'_>) -> Result<()> {
        self.spool.write_all(records).map_err(source::in_temporary_file).map_err(Error::write)
    }

    fn finish(&mut self, out: Out<'_>) -> Result<()> {
        let mut write = || {
            let len = self.spool.stream_position()?;
            self.spool.rewind()?;
            out.write_all(&bool_header(&(self.shape)(len)))?;
            io::copy(&mut io::BufReader::with_capacity(MAX_SPOOL_IN_MEMORY, &mut self.spool), out)
        };
        write().map(drop).map_err(Error::write)
    }
}
