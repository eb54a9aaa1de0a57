//! A Parquet column chunk that is ready to be written.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::column::writer::{ColumnWriterImpl, get_column_writer};
use parquet::data_type::DataType;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::page_index::offset_index::PageLocation;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use crate::format::dataframe::error::Fallible;
use crate::source::{Stored, StoredWriter};

/// The pages of one leaf in one row group.
pub(super) struct Chunk {
    /// The chunk's metadata, whose offsets refer to `stored`.
    pub metadata: ColumnChunkMetaData,
    pub stored: Stored,
    /// A page of the chunk, and how often it is written if that is not once.
    pub repeated: Option<(Range<u64>, usize)>,
}

impl Chunk {
    pub fn new(metadata: ColumnChunkMetaData, stored: Stored) -> Self {
        Self { metadata, stored, repeated: None }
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

/// Returns the chunk that `fill` writes, and where its data pages are.
pub(super) fn written<T: DataType>(
    leaf: &ColumnDescPtr,
    properties: WriterPropertiesBuilder,
    fill: impl FnOnce(&mut ColumnWriterImpl<'_, T>) -> Fallible<()>,
) -> Fallible<(Chunk, Vec<PageLocation>)> {
    let mut sink = TrackedWrite::new(StoredWriter::new());
    let pages = Box::new(SerializedPageWriter::new(&mut sink));
    let mut writer = ColumnWriterImpl::<T>::new(leaf.clone(), Arc::new(properties.build()), pages);
    fill(&mut writer)?;
    let closed = writer.close()?;
    let pages = closed.offset_index.map(|index| index.page_locations().clone());
    Ok((Chunk::new(closed.metadata, sink.into_inner()?.finish()?), pages.unwrap_or_default()))
}

pub(super) fn range_of(page: &PageLocation) -> Range<u64> {
    page.offset as u64..page.offset as u64 + page.compressed_page_size as u64
}

/// The writer's settings. Statistics are kept for each chunk only, since no page index is written.
pub(super) fn properties(codec: Compression) -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_compression(codec)
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::Chunk)
}
