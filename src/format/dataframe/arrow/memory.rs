//! Record batches in memory, seen as the arrays that a file would have.

use std::io;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_data::ArrayData;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::SchemaRef;
use bytes::Bytes;
use hashbrown::HashMap;

use super::array::{Array, Region};
use super::file::IpcFile;
use super::message::BatchKind;
use super::parts::ArrowBatch;
use super::schema::{Node, Schema};
use super::types::Storage;
use crate::format::dataframe::fault::refused;
use crate::format::dataframe::table::Lazy;
use crate::source::Stored;

pub(super) struct InMemory {
    pub schema: Arc<Schema>,
    original_schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

impl InMemory {
    pub fn new(original_schema: SchemaRef, batches: Vec<RecordBatch>) -> io::Result<Self> {
        let differs = |batch: &RecordBatch| batch.schema_ref().fields() != original_schema.fields();
        if let Some(index) = batches.iter().position(differs) {
            return Err(refused(format!(
                "found other columns in batch {index}, expected those of the schema"
            )));
        }
        Ok(Self { schema: as_stream(&original_schema, &[])?.schema, original_schema, batches })
    }

    pub fn as_stream(&self) -> io::Result<IpcFile> {
        as_stream(&self.original_schema, &self.batches)
    }

    /// Each comes after those of its dictionaries that are not the ones before.
    pub fn batches(&self) -> Lazy<ArrowBatch> {
        let schema = self.schema.clone();
        let mut converter = Borrower::default();
        Box::new(self.batches.clone().into_iter().flat_map(move |batch| {
            let columns = schema.roots.iter().zip(batch.columns());
            let arrays =
                columns.map(|(root, column)| converter.array(root, &column.to_data())).collect();
            converter.push(BatchKind::Rows, batch.num_rows(), arrays);
            std::mem::take(&mut converter.batches).into_iter().map(Ok)
        }))
    }
}

fn as_stream(schema: &SchemaRef, batches: &[RecordBatch]) -> io::Result<IpcFile> {
    let write = || {
        let mut writer = StreamWriter::try_new(Vec::new(), schema)?;
        batches.iter().try_for_each(|batch| writer.write(batch))?;
        writer.into_inner()
    };
    let stream = write().map_err(|error| refused(error.to_string()))?;
    IpcFile::open(Stored::in_memory(stream.into()))
}

/// Makes arrays that share the buffers of the caller's.
#[derive(Default)]
struct Borrower {
    batches: Vec<ArrowBatch>,
    last_dictionaries: HashMap<i64, ArrayData>,
}

impl Borrower {
    fn push(&mut self, content: BatchKind, rows: usize, arrays: Vec<Array>) {
        self.batches.push(ArrowBatch {
            content,
            rows,
            arrays,
            stored: Stored::in_memory(Bytes::new()),
            body: 0..0,
        });
    }

    fn array(&mut self, node: &Node, data: &ArrayData) -> Array {
        let mut children: Vec<_> = node
            .children
            .iter()
            .zip(data.child_data())
            .map(|(node, data)| self.array(node, data))
            .collect();
        if let (Storage::Keys { dictionary: id, .. }, [values]) = (&node.storage, data.child_data())
        {
            let arrays = std::mem::take(&mut children);
            if self
                .last_dictionaries
                .insert(*id, values.clone())
                .is_none_or(|last| !last.ptr_eq(values))
            {
                self.push(BatchKind::Dictionary { id: *id, is_delta: false }, values.len(), arrays);
            }
        }
        let region = |buffer: Buffer| Region::Memory(buffer.into());
        let nulls = data.nulls().filter(|nulls| nulls.null_count() > 0);
        Array {
            len: data.len(),
            offset: data.offset(),
            validity: nulls.map(|nulls| region(nulls.inner().sliced())),
            buffers: data.buffers().iter().cloned().map(region).collect(),
            children,
        }
    }
}
