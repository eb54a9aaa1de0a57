//! Writing chunks into row groups, and the footer after them.
//!
//! The crate's file writer has to own its sink, where an output is only lent for each call. So
//! chunks are copied here, and the crate writes the footer.

use std::io::Write;

use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataWriter,
    RowGroupMetaData, SortingColumn,
};
use parquet::schema::types::SchemaDescPtr;

use super::chunk::Chunk;
use super::file::MAGIC;
use crate::format::dataframe::error::{Fallible, refused};

pub(super) const CREATED_BY: &str = concat!("gridscan version ", env!("CARGO_PKG_VERSION"));

pub(super) struct ParquetOutput {
    schema: SchemaDescPtr,
    /// The program that the footer names as the writer.
    pub created_by: Option<String>,
    len: u64,
    groups: Vec<RowGroupMetaData>,
    /// The chunks of the row group that is being written.
    chunks: Vec<ColumnChunkMetaData>,
}

impl ParquetOutput {
    pub fn new(schema: SchemaDescPtr) -> Self {
        let created_by = Some(CREATED_BY.to_owned());
        Self { schema, created_by, len: 0, groups: Vec::new(), chunks: Vec::new() }
    }

    /// Appends a chunk to the current row group, without its page index and its Bloom filter.
    pub fn write(&mut self, chunk: Chunk, out: &mut dyn Write) -> Fallible<()> {
        let Chunk { metadata, stored, repeated } = chunk;
        if self.len == 0 {
            out.write_all(MAGIC)?;
            self.len = MAGIC.len() as u64;
        }
        let (start, len) = metadata.byte_range();
        let (page, times) = repeated.unwrap_or((start..start, 1));
        stored.copy(start..page.start, out)?;
        out.write_all(&stored.read(page.clone())?.repeat(times))?;
        stored.copy(page.end..start + len, out)?;
        let page_len = page.end - page.start;
        let len = len - page_len + page_len * times as u64;

        let moved = |offset: i64| offset - start as i64 + self.len as i64;
        let (dictionary, data) = (metadata.dictionary_page_offset(), metadata.data_page_offset());
        // The minimum and maximum ignore NaN. Readers that order NaN above all numbers would use
        // them to skip its rows, so a chunk with a NaN gets no statistics.
        let has_nan = metadata.statistics().and_then(|all| all.nan_count_opt()) > Some(0);
        let mut builder = metadata
            .into_builder()
            .set_dictionary_page_offset(dictionary.map(moved))
            .set_data_page_offset(moved(data))
            .set_total_compressed_size(len as i64)
            .set_index_page_offset(None)
            .set_bloom_filter_offset(None)
            .set_bloom_filter_length(None)
            .set_offset_index_offset(None)
            .set_offset_index_length(None)
            .set_column_index_offset(None)
            .set_column_index_length(None);
        if has_nan {
            builder = builder.clear_statistics();
        }
        self.chunks.push(builder.build()?);
        self.len += len;
        Ok(())
    }

    pub fn end_group(&mut self, rows: usize, order: Option<&Vec<SortingColumn>>) -> Fallible<()> {
        let chunks = std::mem::take(&mut self.chunks);
        let unpacked = chunks.iter().map(ColumnChunkMetaData::uncompressed_size);
        let group = RowGroupMetaData::builder(self.schema.clone())
            .set_num_rows(rows as i64)
            .set_sorting_columns(order.cloned())
            .set_file_offset(chunks.first().map_or(0, |first| first.byte_range().0 as i64))
            .set_total_byte_size(unpacked.fold(0, i64::saturating_add))
            .set_column_metadata(chunks);
        self.groups.push(group.build()?);
        Ok(())
    }

    pub fn finish(
        &mut self,
        version: i32,
        entries: Vec<KeyValue>,
        out: &mut dyn Write,
    ) -> Fallible<()> {
        // Older pyarrow fails on a file without row groups, and itself writes an empty one.
        if self.groups.is_empty() {
            for leaf in self.schema.clone().columns() {
                self.write(Chunk::empty(leaf)?, out)?;
            }
            self.end_group(0, None)?;
        }
        let groups = std::mem::take(&mut self.groups);
        let rows = groups.iter().map(RowGroupMetaData::num_rows).sum();
        let entries = Some(entries).filter(|entries| !entries.is_empty());
        let about = FileMetaData::new(
            version,
            rows,
            self.created_by.take(),
            entries,
            self.schema.clone(),
            None,
        );
        let mut footer = Vec::new();
        ParquetMetaDataWriter::new(&mut footer, &ParquetMetaData::new(about, groups)).finish()?;
        declare_type_order(&mut footer, self.schema.num_columns())?;
        Ok(out.write_all(&footer)?)
    }
}

/// Sets every column order in an encoded footer to `TYPE_ORDER`. The crate always declares newer
/// orders for floats and INT96, and Polars 1.41 cannot open such a file.
///
/// The orders are the last member of the footer, and each takes three bytes.
fn declare_type_order(footer: &mut [u8], leaves: usize) -> Fallible<()> {
    const TYPE_ORDER: [u8; 3] = [0x1C, 0, 0];
    let end = footer.len() - FOOTER_SIZE - 1;
    for order in footer[end - 3 * leaves..end].as_chunks_mut().0 {
        if !matches!(order, [0x1C | 0x2C | 0x3C, 0, 0]) {
            return Err(refused("found a column whose order cannot be written").into());
        }
        *order = TYPE_ORDER;
    }
    Ok(())
}
