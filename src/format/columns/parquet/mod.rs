//! Reading Parquet, a row group at a time.

mod annotate;
mod pages;

use std::any::Any;
use std::io;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Schema, SchemaRef};
use pages::Pages;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, ArrowWriter, ProjectionMask};
use parquet::basic::{Compression as Codec, ZstdLevel};
use parquet::file::metadata::{KeyValue, RowGroupMetaData};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};

use super::read::ROWS_AT_ONCE;
use super::write::{BatchWriter, Spool};
use super::{ColumnFile, Lazy, Piece, Projection, damaged};
use crate::batch::Frame;
use crate::source::Stored;

/// A row group is written when it takes this much memory.
const MAX_ROW_GROUP_MEMORY: usize = 16 << 20;

#[derive(Debug)]
struct ParquetFile {
    pages: Pages,
    metadata: ArrowReaderMetadata,
}

pub(super) fn open(stored: Stored, _may_map: bool) -> io::Result<Arc<dyn ColumnFile>> {
    let pages = Pages(stored);
    let metadata = ArrowReaderMetadata::load(&pages, ArrowReaderOptions::new()).map_err(damaged)?;
    let groups = metadata.metadata().row_groups();
    for column in groups.iter().flat_map(RowGroupMetaData::columns) {
        pages.0.range(
            column.dictionary_page_offset().unwrap_or(column.data_page_offset()),
            column.compressed_size(),
        )?;
    }
    let rows: i128 = groups.iter().map(|group| i128::from(group.num_rows())).sum();
    if rows != metadata.metadata().file_metadata().num_rows().into()
        || groups.iter().any(|group| group.num_rows() < 0)
    {
        return Err(damaged("its row groups do not add up to its rows"));
    }
    Ok(Arc::new(ParquetFile { pages, metadata }))
}

impl ParquetFile {
    fn row_groups(&self) -> &[RowGroupMetaData] {
        self.metadata.metadata().row_groups()
    }

    fn leaves(&self, projection: &Projection) -> Vec<usize> {
        let schema = self.metadata.parquet_schema();
        let is_wanted = |&leaf: &usize| {
            let column = schema.column(leaf);
            let below_root = &column.path().parts()[1..];
            projection.paths.iter().any(|path| {
                path.root == schema.get_column_root_idx(leaf)
                    && below_root.starts_with(&path.inside)
            })
        };
        (0..schema.num_columns()).filter(is_wanted).collect()
    }

    /// The metadata that has these columns read as dictionaries if they are stored so. Each
    /// distinct string is then parsed once.
    fn with_dictionaries(&self, leaves: &[usize]) -> Option<ArrowReaderMetadata> {
        let first = self.row_groups().first()?;
        let mut fields = self.metadata.schema().fields().to_vec();
        for &leaf in
            leaves.iter().filter(|&&leaf| first.column(leaf).dictionary_page_offset().is_some())
        {
            let field = &mut fields[self.metadata.parquet_schema().get_column_root_idx(leaf)];
            if field.data_type().is_string()
                || matches!(
                    field.data_type(),
                    DataType::Binary | DataType::LargeBinary | DataType::BinaryView
                )
            {
                let values =
                    if field.data_type().is_string() { DataType::Utf8 } else { DataType::Binary };
                *field = Arc::new((**field).clone().with_data_type(DataType::Dictionary(
                    Box::new(DataType::Int32),
                    Box::new(values),
                )));
            }
        }
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
        ArrowReaderMetadata::try_new(self.metadata.metadata().clone(), options).ok()
    }

    fn row_group(
        &self,
        index: usize,
        metadata: ArrowReaderMetadata,
        leaves: &[usize],
    ) -> io::Result<Lazy<RecordBatch>> {
        let group = &self.row_groups()[index];
        for codec in leaves.iter().map(|&leaf| group.column(leaf).compression()) {
            let name = match codec {
                Codec::BROTLI(_) => "Brotli",
                Codec::LZO => "LZO",
                _ => continue,
            };
            let message = format!(
                "found a column compressed with {name}, expected Snappy, zstd, gzip, LZ4 or none; write the file again with one of those"
            );
            return Err(io::Error::new(io::ErrorKind::Unsupported, message));
        }
        let mut reader =
            ParquetRecordBatchReaderBuilder::new_with_metadata(self.pages.clone(), metadata)
                .with_row_groups(vec![index])
                .with_projection(ProjectionMask::leaves(
                    self.metadata.parquet_schema(),
                    leaves.iter().copied(),
                ))
                .with_batch_size(ROWS_AT_ONCE)
                .build()
                .map_err(damaged)?;
        let mut rows_left = group.num_rows();
        Ok(Box::new(std::iter::from_fn(move || {
            let batch = reader.next().map(|batch| batch.map_err(damaged));
            rows_left -= batch.iter().flatten().map(|batch| batch.num_rows() as i64).sum::<i64>();
            let is_miscounted = if batch.is_some() { rows_left < 0 } else { rows_left != 0 };
            if is_miscounted {
                Some(Err(damaged("a row group has other rows than it claims")))
            } else {
                batch
            }
        })))
    }

    /// The file's own metadata, apart from the schema.
    fn key_values(&self) -> Vec<KeyValue> {
        let all = self.metadata.metadata().file_metadata().key_value_metadata();
        all.into_iter()
            .flatten()
            .filter(|entry| entry.key != ARROW_SCHEMA_META_KEY)
            .cloned()
            .collect()
    }

    /// The properties of a file that is like this one.
    fn properties(&self) -> WriterPropertiesBuilder {
        let codecs = self
            .row_groups()
            .iter()
            .flat_map(RowGroupMetaData::columns)
            .map(|column| column.compression());
        let codec = codecs.take(1).find(|codec| !matches!(codec, Codec::BROTLI(_) | Codec::LZO));
        WriterProperties::builder()
            .set_compression(codec.unwrap_or(Codec::SNAPPY))
            .set_key_value_metadata(Some(self.key_values()))
    }
}

impl ColumnFile for ParquetFile {
    fn format(&self) -> &'static str {
        "parquet"
    }

    fn schema(&self) -> SchemaRef {
        self.metadata.schema().clone()
    }

    fn pieces(self: Arc<Self>, projection: Projection) -> Lazy<Piece> {
        let leaves = self.leaves(&projection);
        let metadata =
            projection.allows_dictionaries.then(|| self.with_dictionaries(&leaves)).flatten();
        let metadata = metadata.unwrap_or_else(|| self.metadata.clone());
        let count = self.row_groups().len();
        Box::new((0..count).map(move |index| {
            let stored_end = u128::from(self.pages.0.len()) * (index + 1) as u128 / count as u128;
            Ok((self.row_group(index, metadata.clone(), &leaves)?, stored_end as u64))
        }))
    }

    fn writer(&self, schema: SchemaRef) -> io::Result<Box<dyn BatchWriter>> {
        let mut options = ArrowWriterOptions::new().with_properties(self.properties().build());
        // The file's own schema keeps types that Arrow lacks, but serves only if it stores alike.
        let own = self.metadata.parquet_schema();
        let storage = |column: &ColumnDescPtr| {
            (
                column.physical_type(),
                column.type_length().max(0),
                column.max_def_level(),
                column.max_rep_level(),
            )
        };
        let converted = ArrowSchemaConverter::new().convert(&schema).map_err(io::Error::other)?;
        if own.columns().iter().map(storage).eq(converted.columns().iter().map(storage)) {
            options = options.with_parquet_schema(SchemaDescriptor::new(own.root_schema_ptr()));
        }
        Ok(Box::new(ArrowWriter::try_new_with_options(Spool::new(), schema, options)?))
    }

    fn annotated_in_place(self: Arc<Self>, name: &str) -> Option<io::Result<Box<dyn Frame>>> {
        Some(annotate::frame(self, name))
    }

    fn matches(&self, other: &dyn ColumnFile) -> bool {
        let has_same_columns = |other: &Self| {
            self.metadata.parquet_schema().columns() == other.metadata.parquet_schema().columns()
        };
        self.schema().fields() == other.schema().fields()
            && (other as &dyn Any).downcast_ref().is_some_and(has_same_columns)
    }
}

pub(super) fn writer(schema: SchemaRef) -> io::Result<Box<dyn BatchWriter>> {
    let properties =
        WriterProperties::builder().set_compression(Codec::ZSTD(ZstdLevel::default())).build();
    Ok(Box::new(ArrowWriter::try_new(Spool::new(), schema, Some(properties))?))
}

impl BatchWriter for ArrowWriter<Spool> {
    fn write(&mut self, batch: &RecordBatch) -> io::Result<()> {
        Self::write(self, batch)?;
        if self.memory_size() > MAX_ROW_GROUP_MEMORY {
            self.flush()?;
        }
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        Self::finish(self)?;
        Ok(())
    }

    fn spool(&mut self) -> &mut Spool {
        self.inner_mut()
    }
}
