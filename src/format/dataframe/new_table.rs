//! Writing grids, or verdicts with their grids, as a table of their own.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, DictionaryArray, Int64Array, RecordBatch, StringArray, UInt16Array,
};
use arrow_select::take::take;

use super::error::{Fallible, guarded};
use super::writer::BatchWriter;
use super::{arrow, parquet};
use crate::batch::{Container, Frame, Out};
use crate::board::{Grid, Table};
use crate::error::{Error, Result};

const GROUP_ROWS: usize = 1 << 20;
const BATCH_ROWS: usize = 1 << 16;

/// Collects masks into batches of a fixed size, so that the file does not depend on how they
/// arrive.
pub(super) struct NewTable {
    to: Container,
    /// The verdicts, if each row is to have an index and a verdict besides its grid.
    table: Option<Table>,
    spellings: ArrayRef,
    /// The grids that are not written yet. `None` is a bad record.
    grids: Vec<Option<Grid>>,
    written: i64,
    /// The writer, created when the first rows are written.
    writer: Option<Box<dyn BatchWriter>>,
}

impl NewTable {
    pub fn new(to: Container, table: Option<Table>) -> Self {
        let spellings = Vec::from_iter(Grid::all().map(|grid| grid.to_string()));
        let spellings = Arc::new(StringArray::from(spellings));
        Self { to, table, spellings, grids: Vec::new(), written: 0, writer: None }
    }

    fn gathered(&self) -> Fallible<RecordBatch> {
        let masks = UInt16Array::from_iter(self.grids.iter().map(|grid| grid.map(Grid::mask)));
        let grids = match self.to {
            // The Parquet writer stores a dictionary array as ordinary strings, and is faster with
            // one.
            Container::Parquet => {
                Arc::new(DictionaryArray::try_new(masks, self.spellings.clone())?)
            }
            _ => take(&self.spellings, &masks, None)?,
        };
        let Some(table) = self.table else {
            return Ok(RecordBatch::try_from_iter_with_nullable([("grid", grids, false)])?);
        };
        let indices = Int64Array::from_iter_values(
            (0..self.grids.len() as i64).map(|row| self.written + row),
        );
        let verdicts = self.grids.iter().map(|grid| grid.map(|grid| table.get(grid)));
        Ok(RecordBatch::try_from_iter_with_nullable([
            ("index", Arc::new(indices) as ArrayRef, false),
            ("grid", grids, true),
            ("result", Arc::new(BooleanArray::from_iter(verdicts)), true),
        ])?)
    }

    /// Writes the collected grids, and returns the writer.
    fn write_gathered(&mut self, out: &mut dyn Write) -> Fallible<&mut dyn BatchWriter> {
        let batch = self.gathered()?;
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None if self.to == Container::Parquet => parquet::batch_writer(batch.schema_ref())?,
            None => arrow::batch_writer(batch.schema(), self.to),
        };
        let writer = self.writer.insert(writer);
        if !self.grids.is_empty() {
            writer.write_batch(&batch, out)?;
        }
        self.written += self.grids.len() as i64;
        self.grids.clear();
        Ok(&mut **writer)
    }
}

impl Frame for NewTable {
    fn write(&mut self, records: &[u8], out: Out<'_>) -> Result<()> {
        let at_once = if self.to == Container::Parquet { GROUP_ROWS } else { BATCH_ROWS };
        for &mask in records.as_chunks().0 {
            self.grids.push(Grid::from_mask(u16::from_le_bytes(mask)));
            if self.grids.len() == at_once {
                guarded(|| self.write_gathered(out).map(drop)).map_err(Error::write)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: Out<'_>) -> Result<()> {
        guarded(|| self.write_gathered(out)?.finish(out)).map_err(Error::write)
    }
}
