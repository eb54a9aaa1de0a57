//! Giving rows back: they are read again with all their columns, as their verdicts arrive.

use std::any::Any;
use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::{BooleanArray, RecordBatch};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::keep::keep;
use super::write::BatchWriter;
use super::{ColumnFile, Lazy, Projection, damaged, guarded};
use crate::batch::{Frame, Layout, RowStore};
use crate::error::{Error, Result};

#[derive(Debug)]
pub(super) struct Store {
    pub file: Arc<dyn ColumnFile>,
    pub has_other_columns: bool,
}

/// The file of an input that a frame of this module is to go on with.
pub(super) fn file_of(layout: &Layout) -> Option<Arc<dyn ColumnFile>> {
    let Layout::Columns(store) = layout else { return None };
    (&**store as &dyn Any).downcast_ref::<Store>().map(|store| store.file.clone())
}

/// The schema with a column for the verdicts.
pub(super) fn with_verdicts(schema: &Schema, name: &str) -> SchemaRef {
    let fields = schema.fields().iter().cloned().chain([Arc::new(Field::new(
        name,
        DataType::Boolean,
        true,
    ))]);
    Arc::new(Schema::new_with_metadata(fields.collect::<Vec<_>>(), schema.metadata().clone()))
}

/// False for 0, true for 1, and null for 2.
pub(super) fn verdicts(marks: &[u8]) -> BooleanArray {
    let is = |mark| BooleanBuffer::collect_bool(marks.len(), |row| marks[row] == mark);
    BooleanArray::new(is(1), marks.contains(&2).then(|| NullBuffer::new(!&is(2))))
}

impl Store {
    fn copied(&self, schema: SchemaRef, is_annotated: bool) -> io::Result<Box<dyn Frame>> {
        let writer = guarded(|| self.file.writer(schema.clone()))?;
        Ok(Box::new(CopiedRows {
            schema,
            is_annotated,
            writer,
            batches: batches(self.file.clone()),
            current: None,
            marks: Vec::new(),
        }))
    }
}

impl RowStore for Store {
    fn format(&self) -> &'static str {
        self.file.format()
    }

    fn has_other_columns(&self) -> bool {
        self.has_other_columns
    }

    fn matches(&self, other: &dyn RowStore) -> bool {
        (other as &dyn Any)
            .downcast_ref::<Self>()
            .is_some_and(|other| self.file.matches(&*other.file))
    }

    fn annotated(self: Arc<Self>, name: &str) -> Result<Box<dyn Frame>> {
        let in_place = || self.file.clone().annotated_in_place(name);
        guarded(|| {
            in_place()
                .unwrap_or_else(|| self.copied(with_verdicts(&self.file.schema(), name), true))
        })
        .map_err(Error::write)
    }

    fn filtered(self: Arc<Self>) -> Result<Box<dyn Frame>> {
        self.copied(self.file.schema(), false).map_err(Error::write)
    }
}

fn batches(file: Arc<dyn ColumnFile>) -> Lazy<RecordBatch> {
    let projection = Projection::all(&file.schema());
    Box::new(file.pieces(projection).flat_map(|piece| match piece {
        Ok((batches, _)) => batches,
        Err(error) => Box::new(std::iter::once(Err(error))),
    }))
}

struct CopiedRows {
    schema: SchemaRef,
    is_annotated: bool,
    writer: Box<dyn BatchWriter>,
    batches: Lazy<RecordBatch>,
    /// The batch that waits for the rest of its marks.
    current: Option<RecordBatch>,
    marks: Vec<u8>,
}

impl CopiedRows {
    fn write_marked(&mut self, mut marks: &[u8], out: &mut dyn Write) -> io::Result<()> {
        while !marks.is_empty() {
            let batch = self.current.take().map(Ok).or_else(|| self.batches.next());
            let batch = batch.unwrap_or_else(|| Err(damaged("its columns differ in length")))?;
            let (now, later) = marks.split_at(marks.len().min(batch.num_rows() - self.marks.len()));
            self.marks.extend_from_slice(now);
            marks = later;
            if self.marks.len() < batch.num_rows() {
                self.current = Some(batch);
                continue;
            }
            let batch = self.marked(&batch).map_err(damaged)?;
            self.marks.clear();
            if batch.num_rows() > 0 {
                self.writer.write(&batch)?;
                self.writer.spool().drain(out)?;
            }
        }
        Ok(())
    }

    fn marked(&self, batch: &RecordBatch) -> Result<RecordBatch, arrow_schema::ArrowError> {
        let columns = if self.is_annotated {
            [batch.columns(), &[Arc::new(verdicts(&self.marks))]].concat()
        } else {
            let rows: Vec<_> = verdicts(&self.marks).values().set_indices().collect();
            batch.columns().iter().map(|column| keep(column, &rows)).collect::<Result<_, _>>()?
        };
        RecordBatch::try_new(self.schema.clone(), columns)
    }
}

impl Frame for CopiedRows {
    fn write(&mut self, marks: &[u8], out: &mut dyn Write) -> io::Result<()> {
        guarded(|| self.write_marked(marks, out))
    }

    fn next_input(&mut self, layout: &Layout) {
        if let Some(file) = file_of(layout) {
            self.batches = batches(file);
        }
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.current.is_some() {
            return Err(damaged("its columns differ in length"));
        }
        guarded(|| self.writer.finish())?;
        self.writer.spool().drain(out)
    }
}
