//! Arrow's files, streams and batches in memory, as tables.

use std::any::Any;
use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::file::IpcFile;
use super::memory::InMemory;
use super::message::Message;
use super::parts::{ArrowBatch, parts};
use super::schema::Schema;
use super::write::IpcWriter;
use crate::batch::{Change, Container};
use crate::exec::Pool;
use crate::format::dataframe::bits::RowVerdicts;
use crate::format::dataframe::fault::refused;
use crate::format::dataframe::table::{ColumnFile, Lazy, Part, RowWriter, SchemaField};
use crate::source::Stored;

enum ArrowTable {
    Stored(IpcFile),
    InMemory(InMemory),
}

pub(in crate::format::dataframe) fn open(stored: Stored) -> io::Result<Arc<dyn ColumnFile>> {
    Ok(Arc::new(ArrowTable::Stored(IpcFile::open(stored)?)))
}

pub(in crate::format::dataframe) fn in_memory(
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
) -> io::Result<Arc<dyn ColumnFile>> {
    Ok(Arc::new(ArrowTable::InMemory(InMemory::new(schema, batches)?)))
}

impl ArrowTable {
    fn schema(&self) -> &Arc<Schema> {
        match self {
            Self::Stored(file) => &file.schema,
            Self::InMemory(table) => &table.schema,
        }
    }

    fn messages(&self) -> io::Result<Lazy<Message>> {
        match self {
            Self::Stored(file) => Ok(file.messages()),
            Self::InMemory(table) => Ok(table.as_stream()?.messages()),
        }
    }
}

impl ColumnFile for ArrowTable {
    fn container(&self) -> Container {
        match self {
            Self::Stored(file) => file.container(),
            Self::InMemory(_) => Container::ArrowFile,
        }
    }

    fn fields(&self) -> &[SchemaField] {
        &self.schema().fields
    }

    fn metadata(&self, key: &str) -> Option<&[u8]> {
        self.schema().metadata(key)
    }

    fn parts(self: Arc<Self>, leaves: Vec<usize>) -> Lazy<Box<dyn Part>> {
        let schema = self.schema().clone();
        let batches: Lazy<ArrowBatch> = match &*self {
            Self::Stored(file) => {
                Box::new(file.messages().map(move |message| ArrowBatch::of(&message?, &schema)))
            }
            Self::InMemory(table) => table.batches(),
        };
        parts(self.schema().clone(), batches, leaves)
    }

    fn writer(self: Arc<Self>, change: Change, to: Container) -> io::Result<Box<dyn RowWriter>> {
        Ok(Box::new(IpcWriter::new(self.schema().clone(), self.messages()?, change, to)))
    }
}

impl RowWriter for IpcWriter {
    fn write(
        &mut self,
        verdicts: &RowVerdicts,
        pool: &Pool,
        out: &mut (dyn Write + Send),
    ) -> io::Result<usize> {
        self.write_rows(verdicts, pool, out)
    }

    fn next_table(&mut self, table: Arc<dyn ColumnFile>) -> io::Result<()> {
        let table = (&*table as &dyn Any).downcast_ref::<ArrowTable>();
        self.go_on_with(table.ok_or_else(|| refused("found no Arrow data"))?.messages()?);
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.end(out)
    }
}
