//! Writing record batches, and grids and verdicts as such.

use std::io::{self, Seek, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Int64Array, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use tempfile::SpooledTempFile;

use crate::batch::{Encoding, Frame, Wording};
use crate::board::{Grid, Table};
use crate::source;

/// The rows of a batch that is made here.
const BATCH_ROWS: usize = 1 << 16;
const MAX_SPOOL_IN_MEMORY: usize = 24 << 20;

/// The writer of a format. What it writes waits in its spool until that is drained.
pub(super) trait BatchWriter: Send {
    fn write(&mut self, batch: &RecordBatch) -> io::Result<()>;
    fn finish(&mut self) -> io::Result<()>;
    fn spool(&mut self) -> &mut Spool;
}

pub(super) type NewWriter = fn(SchemaRef) -> io::Result<Box<dyn BatchWriter>>;

/// The libraries' writers own their output, but a frame is only lent one. This stands between them.
pub(super) struct Spool(SpooledTempFile);

impl Spool {
    pub fn new() -> Self {
        Self(SpooledTempFile::new(MAX_SPOOL_IN_MEMORY))
    }

    pub fn drain(&mut self, out: &mut dyn Write) -> io::Result<()> {
        match std::mem::replace(self, Self::new()).0.into_inner() {
            tempfile::SpooledData::InMemory(mut bytes) => {
                out.write_all(&std::mem::take(bytes.get_mut()))
            }
            tempfile::SpooledData::OnDisk(mut file) => {
                file.rewind()?;
                io::copy(&mut io::BufReader::with_capacity(1 << 20, file), out).map(drop)
            }
        }
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(source::in_temporary_file)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A mask on its way into a batch.
pub(super) fn record(grid: Grid) -> Vec<u8> {
    grid.mask().to_le_bytes().to_vec()
}

pub(super) fn grids(new_writer: NewWriter) -> Box<dyn Frame> {
    let schema = Schema::new(vec![Field::new("grid", DataType::Utf8, false)]);
    Box::new(NewTable {
        schema: Arc::new(schema),
        table: None,
        new_writer,
        writer: None,
        masks: Vec::new(),
        written: 0,
    })
}

pub(super) fn verdicts(table: &Table, new_writer: NewWriter) -> Encoding {
    let schema = Schema::new(vec![
        Field::new("index", DataType::Int64, false),
        Field::new("grid", DataType::Utf8, true),
        Field::new("result", DataType::Boolean, true),
    ]);
    let phrases = (0..=Grid::COUNT as u16).map(|mask| mask.to_le_bytes().to_vec()).collect();
    let frame = NewTable {
        schema: Arc::new(schema),
        table: Some(*table),
        new_writer,
        writer: None,
        masks: Vec::new(),
        written: 0,
    };
    Encoding { wording: Wording::ByGrid(phrases), frame: Box::new(frame) }
}

/// Gathers masks into batches, so that the file does not depend on how they arrive.
struct NewTable {
    schema: SchemaRef,
    /// With it, each grid has its index and its verdict.
    table: Option<Table>,
    new_writer: NewWriter,
    writer: Option<Box<dyn BatchWriter>>,
    /// `None` for a bad record.
    masks: Vec<Option<Grid>>,
    written: i64,
}

impl NewTable {
    fn writer(&mut self) -> io::Result<&mut Box<dyn BatchWriter>> {
        let writer =
            self.writer.take().map_or_else(|| (self.new_writer)(self.schema.clone()), Ok)?;
        Ok(self.writer.insert(writer))
    }

    fn end_batch(&mut self) -> io::Result<()> {
        let spellings: Vec<_> = Grid::all().map(|grid| grid.to_string()).collect();
        let grids: StringArray = self
            .masks
            .iter()
            .map(|grid| grid.map(|grid| &spellings[usize::from(grid.mask())]))
            .collect();
        let indices = self.written..self.written + self.masks.len() as i64;
        self.written = indices.end;
        let columns: Vec<ArrayRef> = match self.table {
            None => vec![Arc::new(grids)],
            Some(table) => {
                let verdicts: BooleanArray =
                    self.masks.iter().map(|grid| grid.map(|grid| table.get(grid))).collect();
                vec![
                    Arc::new(Int64Array::from_iter_values(indices)),
                    Arc::new(grids),
                    Arc::new(verdicts),
                ]
            }
        };
        self.masks.clear();
        let batch = RecordBatch::try_new(self.schema.clone(), columns).map_err(io::Error::other)?;
        self.writer()?.write(&batch)
    }
}

impl Frame for NewTable {
    fn write(&mut self, records: &[u8], out: &mut dyn Write) -> io::Result<()> {
        for &mask in records.as_chunks().0 {
            self.masks.push(Grid::from_mask(u16::from_le_bytes(mask)));
            if self.masks.len() == BATCH_ROWS {
                self.end_batch()?;
                self.writer()?.spool().drain(out)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if !self.masks.is_empty() {
            self.end_batch()?;
        }
        let writer = self.writer()?;
        writer.finish()?;
        writer.spool().drain(out)
    }
}
