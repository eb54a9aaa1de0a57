//! Encodes record batches as Parquet column chunks.

use std::io::Write;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use parquet::arrow::ArrowSchemaConverter;
use parquet::arrow::arrow_writer::{ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::Compression;
use parquet::file::properties::WriterPropertiesBuilder;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::TypePtr;

use super::chunk::{Chunk, properties};
use super::output::ParquetOutput;
use super::schema::schema_of;
use crate::format::dataframe::error::Fallible;
use crate::format::dataframe::writer::BatchWriter;
use crate::source::Stored;

/// Encodes all the batches as one chunk for each leaf of `columns`.
pub(super) fn encoded(
    columns: Vec<TypePtr>,
    properties: WriterPropertiesBuilder,
    batches: impl Iterator<Item = Fallible<RecordBatch>>,
) -> Fallible<Vec<Chunk>> {
    // The crate yields finished chunks only as part of a file, so one is written in memory.
    let root = schema_of("", columns)?.root_schema_ptr();
    let mut file = SerializedFileWriter::new(Vec::new(), root, Arc::new(properties.build()))?;
    let mut writers = Vec::new();
    for batch in batches {
        let batch = batch?;
        if writers.is_empty() {
            writers = ArrowRowGroupWriterFactory::try_new(&file, batch.schema())?
                .create_column_writers(0)?;
        }
        let mut writers = writers.iter_mut();
        for (field, column) in batch.schema_ref().fields().iter().zip(batch.columns()) {
            for (leaf, writer) in compute_leaves(field, column)?.iter().zip(&mut writers) {
                writer.write(leaf)?;
            }
        }
    }
    let mut group = file.next_row_group()?;
    for writer in writers {
        writer.close()?.append_to_row_group(&mut group)?;
    }
    let group = group.close()?;
    let stored = Stored::in_memory(file.into_inner()?.into());
    Ok(group.columns().iter().map(|chunk| Chunk::new(chunk.clone(), stored.clone())).collect())
}

/// Parquet's types for these columns.
pub(super) fn columns_for(schema: &Schema) -> Fallible<Vec<TypePtr>> {
    Ok(ArrowSchemaConverter::new().convert(schema)?.root_schema().get_fields().to_vec())
}

pub(in crate::format::dataframe) fn batch_writer(
    schema: &Schema,
) -> Fallible<Box<dyn BatchWriter>> {
    let columns = columns_for(schema)?;
    let output = ParquetOutput::new(Arc::new(schema_of("schema", columns.clone())?));
    Ok(Box::new(NewFile { columns, output }))
}

/// A new Parquet file of grids, with one row group for each batch.
struct NewFile {
    columns: Vec<TypePtr>,
    output: ParquetOutput,
}

impl BatchWriter for NewFile {
    fn write_batch(&mut self, batch: &RecordBatch, out: &mut dyn Write) -> Fallible<()> {
        let properties = properties(Compression::ZSTD(Default::default()))
            .set_column_dictionary_enabled("grid".into(), true);
        for chunk in encoded(self.columns.clone(), properties, std::iter::once(Ok(batch.clone())))?
        {
            self.output.write(chunk, out)?;
        }
        self.output.end_group(batch.num_rows(), None)
    }

    fn finish(&mut self, out: &mut dyn Write) -> Fallible<()> {
        self.output.finish(1, Vec::new(), out)
    }
}
