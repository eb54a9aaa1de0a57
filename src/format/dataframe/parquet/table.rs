//! A Parquet file as a table.

use std::any::Any;
use std::io::{self, Write};
use std::sync::Arc;

use super::assemble::Assembler;
use super::footer::ParquetFile;
use super::rows::{LeafReader, miscounted};
use super::slices::{Slice, Slices};
use super::write::ParquetWriter;
use crate::batch::{Change, Container};
use crate::column::Column;
use crate::exec::Pool;
use crate::format::dataframe::bits::RowVerdicts;
use crate::format::dataframe::fault::refused;
use crate::format::dataframe::table::{
    ColumnFile, Lazy, Part, ROWS_AT_ONCE, RowWriter, SchemaField,
};
use crate::source::Stored;

const MIN_PART_ROWS: u64 = 1 << 17;

pub(in crate::format::dataframe) fn open(stored: Stored) -> io::Result<Arc<dyn ColumnFile>> {
    Ok(Arc::new(ParquetFile::open(stored)?))
}

impl ColumnFile for ParquetFile {
    fn container(&self) -> Container {
        Container::Parquet
    }

    fn fields(&self) -> &[SchemaField] {
        &self.fields
    }

    fn declared_fields(&self) -> Option<&[SchemaField]> {
        self.arrow_schema.as_ref().map(|schema| &schema.fields[..])
    }

    fn metadata(&self, key: &str) -> Option<&[u8]> {
        Self::metadata(self, key).or_else(|| self.arrow_schema.as_ref()?.metadata(key))
    }

    fn parts(self: Arc<Self>, leaves: Vec<usize>) -> Lazy<Box<dyn Part>> {
        let mut rows = 0;
        Box::new(Slices::new(self.clone(), leaves, MIN_PART_ROWS).map(move |slice| {
            let slice = slice?;
            rows += slice.rows as u128;
            let stored_end = (u128::from(self.stored.len()) * rows / u128::from(self.rows)) as u64;
            Ok(Box::new(SlicePart { file: self.clone(), slice, readers: Vec::new(), stored_end })
                as Box<dyn Part>)
        }))
    }

    fn writer(self: Arc<Self>, change: Change, _: Container) -> io::Result<Box<dyn RowWriter>> {
        Ok(Box::new(ParquetWriter::new(self, change)))
    }
}

struct SlicePart {
    file: Arc<ParquetFile>,
    /// With the rows that are left.
    slice: Slice,
    /// One for each column, once the reading has begun.
    readers: Vec<(LeafReader, Assembler)>,
    stored_end: u64,
}

impl Part for SlicePart {
    fn next_rows(&mut self) -> io::Result<Option<(usize, Vec<Column>)>> {
        let Self { file, slice, readers, .. } = self;
        for column in &slice.columns[readers.len()..] {
            readers.push((column.open(file)?, Assembler::default()));
        }
        if slice.rows == 0 {
            slice
                .columns
                .iter()
                .zip(readers)
                .try_for_each(|(column, (reader, _))| column.close(reader))?;
            return Ok(None);
        }
        let mut rows = slice.rows.min(ROWS_AT_ONCE);
        for (reader, _) in &mut *readers {
            rows = reader.rows_at_hand()?.clamp(1, rows);
        }
        let column = |(reader, assembler): &mut (LeafReader, Assembler)| {
            let read = reader.read(rows)?;
            Some(assembler.column(&reader.leaf, read)?)
                .filter(|column| column.len == rows)
                .ok_or_else(miscounted)
        };
        slice.rows -= rows;
        Ok(Some((rows, readers.iter_mut().map(column).collect::<io::Result<_>>()?)))
    }

    fn stored_end(&self) -> u64 {
        self.stored_end
    }
}

impl RowWriter for ParquetWriter {
    fn write(
        &mut self,
        verdicts: &RowVerdicts,
        pool: &Pool,
        out: &mut (dyn Write + Send),
    ) -> io::Result<usize> {
        self.write_rows(verdicts, pool, out)
    }

    fn next_table(&mut self, table: Arc<dyn ColumnFile>) -> io::Result<()> {
        let file = (table as Arc<dyn Any + Send + Sync>).downcast();
        self.go_on_with(file.map_err(|_| refused("found no Parquet file"))?);
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.end(out)
    }
}
