//! A Parquet column chunk that is ready to be written.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::column::writer::get_column_writer;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use crate::format::dataframe::error::Fallible;
use crate::source::Stored;

/// The pages of one leaf in one row group.
pub(super) struct Chunk {
    /// The chunk's metadata, whose offsets refer to `stored`.
    pub metadata: ColumnChunkMetaData,
    pub stored: Stored,
    /// A range of the chunk's bytes that is not written. It starts at a data page.
    pub left_out: Option<Range<u64>>,
}

impl Chunk {
    pub fn new(metadata: ColumnChunkMetaData, stored: Stored) -> Self {
        Self { metadata, stored, left_out: None }
    }

    pub fn empty(leaf: &ColumnDescPtr) -> Fallible<Self> {
        let mut sink = TrackedWrite::new(Vec::new());
        let properties = Arc::new(properties(Compression::UNCOMPRESSED).build());
        let pages = Box::new(SerializedPageWriter::new(&mut sink));
        let metadata = get_column_writer(leaf.clone(), properties, pages).close()?.metadata;
        Ok(Self::new(metadata, Stored::in_memory(sink.into_inner()?.into())))
    }

    pub fn without_bounds(self) -> Fallible<Self> {
        Ok(Self { metadata: self.metadata.into_builder().clear_statistics().build()?, ..self })
    }
}

/// The writer's settings. Statistics are kept for each chunk only, since no page index is written.
pub(super) fn properties(codec: Compression) -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_compression(codec)
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::Chunk)
}
