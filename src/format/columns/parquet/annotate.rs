//! Adding a column to a Parquet file. The others are copied as they are stored, without decoding.

use std::any::Any;
use std::io::{self, BufReader, Write};
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{FieldRef, Schema};
use bytes::Bytes;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::arrow::{ArrowWriter, add_encoded_arrow_schema_to_metadata};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::ParquetFile;
use crate::batch::{Frame, Layout};
use crate::format::columns::copy::{file_of, verdicts, with_verdicts};
use crate::format::columns::write::Spool;
use crate::format::columns::{damaged, guarded};
use crate::source::{Stored, StoredReader};

struct AddedColumn {
    file: Arc<ParquetFile>,
    writer: SerializedFileWriter<Spool>,
    field: FieldRef,
    factory: ArrowRowGroupWriterFactory,
    /// The row group that verdicts are arriving for, how many it has, and their writer.
    row_group: usize,
    rows: usize,
    column: Option<ArrowColumnWriter>,
}

pub(super) fn frame(file: Arc<ParquetFile>, name: &str) -> io::Result<Box<dyn Frame>> {
    let alone = with_verdicts(&Schema::empty(), name);
    let field = alone.fields()[0].clone();
    let (unused, factory) =
        ArrowWriter::try_new(io::sink(), alone, Some(file.properties().build()))?
            .into_serialized_writer()?;

    let root = file.metadata.parquet_schema().root_schema();
    let fields = [root.get_fields(), unused.schema_descr().root_schema().get_fields()].concat();
    let root = Type::group_type_builder(root.name()).with_fields(fields).build()?;
    let mut properties = file.properties().build();
    let stored = file.metadata.metadata().file_metadata().key_value_metadata();
    if stored.is_some_and(|all| all.len() > file.key_values().len()) {
        add_encoded_arrow_schema_to_metadata(
            &with_verdicts(file.metadata.schema(), name),
            &mut properties,
        );
    }
    let writer = SerializedFileWriter::new(Spool::new(), Arc::new(root), Arc::new(properties))?;
    Ok(Box::new(AddedColumn { file, writer, field, factory, row_group: 0, rows: 0, column: None }))
}

impl AddedColumn {
    fn add(&mut self, mut marks: &[u8], out: &mut dyn Write) -> io::Result<()> {
        while !marks.is_empty() {
            let group = self
                .file
                .row_groups()
                .get(self.row_group)
                .ok_or_else(|| damaged("it has more rows than it claims"))?;
            let group_rows = group.num_rows() as usize;
            let (now, later) = marks.split_at(marks.len().min(group_rows - self.rows));
            let mut column = match self.column.take() {
                Some(column) => column,
                None => self.factory.create_column_writers(0)?.remove(0),
            };
            for leaf in compute_leaves(&self.field, &(Arc::new(verdicts(now)) as ArrayRef))? {
                column.write(&leaf)?;
            }
            marks = later;
            self.rows += now.len();
            if self.rows < group_rows {
                self.column = Some(column);
                continue;
            }
            if group_rows > 0 {
                self.write_row_group(column)?;
                self.writer.inner_mut().drain(out)?;
            }
            self.row_group += 1;
            self.rows = 0;
        }
        Ok(())
    }

    fn write_row_group(&mut self, verdicts: ArrowColumnWriter) -> io::Result<()> {
        let mut group = self.writer.next_row_group()?;
        for column in self.file.row_groups()[self.row_group].columns() {
            let stored = ColumnCloseResult {
                bytes_written: column.compressed_size() as u64,
                rows_written: self.rows as u64,
                metadata: column.clone(),
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            group.append_column(&InLargeReads(&self.file.pages.0), stored)?;
        }
        verdicts.close()?.append_to_row_group(&mut group)?;
        group.close()?;
        Ok(())
    }
}

impl Frame for AddedColumn {
    fn write(&mut self, marks: &[u8], out: &mut dyn Write) -> io::Result<()> {
        guarded(|| self.add(marks, out))
    }

    fn next_input(&mut self, layout: &Layout) {
        if let Some(file) =
            file_of(layout).and_then(|file| (file as Arc<dyn Any + Send + Sync>).downcast().ok())
        {
            self.file = file;
            self.row_group = 0;
        }
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        guarded(|| Ok(self.writer.finish()?))?;
        self.writer.inner_mut().drain(out)
    }
}

/// The library copies 8 KiB at a time, which must not be a system call each.
struct InLargeReads<'a>(&'a Stored);

impl Length for InLargeReads<'_> {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl ChunkReader for InLargeReads<'_> {
    type T = BufReader<StoredReader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(64 << 10, self.0.reader(start)))
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes, ParquetError> {
        Ok(self.0.read(self.0.range(start, len)?, false)?)
    }
}
