//! Record batches in memory.

use std::io;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::write::BatchWriter;
use super::{ColumnFile, Lazy, Piece, Projection, damaged, ipc, read};
use crate::batch::Ledger;
use crate::error::{Error, Place, Result};
use crate::format::{Opened, Options};

/// A table is often one batch, so batches are cut for the threads.
const MAX_PIECE_ROWS: usize = 1 << 17;

#[derive(Debug)]
struct Batches {
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

pub(in crate::format) fn open_batches(
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Opened> {
    if let Some(index) =
        batches.iter().position(|batch| batch.schema_ref().fields() != schema.fields())
    {
        let message = format!("found other columns in batch {index}, expected those of the schema");
        return Err(Error::invalid(message).at(Place::whole(&ledger.cursor.name)));
    }
    read::open(Arc::new(Batches { schema, batches }), ledger, options)
}

impl ColumnFile for Batches {
    fn format(&self) -> &'static str {
        "arrow"
    }

    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn pieces(self: Arc<Self>, projection: Projection) -> Lazy<Piece> {
        let roots = projection.roots();
        let cut = |batch: RecordBatch| {
            let rows = batch.num_rows();
            (0..rows)
                .step_by(MAX_PIECE_ROWS)
                .map(move |first| batch.slice(first, MAX_PIECE_ROWS.min(rows - first)))
        };
        let slices =
            (0..self.batches.len()).map(move |index| self.batches[index].clone()).flat_map(cut);
        Box::new(slices.map(move |slice| {
            let batches: Lazy<_> =
                Box::new(std::iter::once(slice.project(&roots).map_err(damaged)));
            Ok((batches, 0))
        }))
    }

    fn writer(&self, schema: SchemaRef) -> io::Result<Box<dyn BatchWriter>> {
        ipc::file_writer(schema)
    }
}
