//! Writing grids, or verdicts with their grids, as a table of their own.

use std::io::{self, Write};

use crate::batch::Frame;
use crate::board::Grid;

/// The columns of a table of verdicts. A table of grids has only the second.
pub(super) const COLUMNS: [&str; 3] = ["index", "grid", "result"];

/// The writer of one format. `None` stands for a bad record.
pub(super) trait GridTableWriter: Send {
    /// How many rows a batch or a row group has.
    fn rows_at_once(&self) -> usize;

    fn write(
        &mut self,
        first_index: i64,
        grids: &[Option<Grid>],
        out: &mut dyn Write,
    ) -> io::Result<()>;

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()>;
}

/// Gathers masks, so that the file does not depend on how they arrive.
pub(super) struct NewTable {
    writer: Box<dyn GridTableWriter>,
    grids: Vec<Option<Grid>>,
    written: i64,
}

impl NewTable {
    pub fn new(writer: Box<dyn GridTableWriter>) -> Self {
        Self { writer, grids: Vec::new(), written: 0 }
    }

    fn write_gathered(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.writer.write(self.written, &self.grids, out)?;
        self.written += self.grids.len() as i64;
        self.grids.clear();
        Ok(())
    }
}

impl Frame for NewTable {
    fn write(&mut self, records: &[u8], out: &mut (dyn Write + Send)) -> io::Result<()> {
        let at_once = self.writer.rows_at_once();
        for &mask in records.as_chunks().0 {
            self.grids.push(Grid::from_mask(u16::from_le_bytes(mask)));
            if self.grids.len() == at_once {
                self.write_gathered(out)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        if !self.grids.is_empty() {
            self.write_gathered(out)?;
        }
        self.writer.finish(out)
    }
}
