//! A column that has one text in all its rows, as a partition does.

use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::schema::types::ColumnDescPtr;

use super::chunk::{Chunk, properties, range_of, written};
use crate::format::dataframe::error::Fallible;

const PAGE_ROWS: usize = 4096;

/// Returns a chunk with `rows` copies of `value`. All full pages are alike, so only one is encoded.
pub(super) fn constant(leaf: &ColumnDescPtr, value: Option<&str>, rows: usize) -> Fallible<Chunk> {
    let full_pages = (rows / PAGE_ROWS).max(1);
    let encoded_rows = rows - (full_pages - 1) * PAGE_ROWS;
    let properties = properties(Compression::UNCOMPRESSED)
        .set_dictionary_enabled(true)
        .set_dictionary_page_size_limit(usize::MAX)
        .set_data_page_row_count_limit(PAGE_ROWS);
    let values = value.map_or(Vec::new(), |text| vec![ByteArray::from(text); encoded_rows]);
    let levels = vec![i16::from(value.is_some()); encoded_rows];
    let (mut chunk, pages) = written::<ByteArrayType>(leaf, properties, |writer| {
        Ok(writer.write_batch(&values, Some(&levels), None).map(drop)?)
    })?;
    let first_page_rows = pages.get(1).map_or(encoded_rows, |page| page.first_row_index as usize);
    if first_page_rows != PAGE_ROWS.min(rows) {
        return Err("a page has an unexpected length".into());
    }
    let page = range_of(&pages[0]);
    let repeats_len = (page.end - page.start) as i64 * (full_pages as i64 - 1);
    let len = chunk.metadata.uncompressed_size() + repeats_len;
    chunk.repeated = Some((page, full_pages));
    chunk.metadata = (chunk.metadata.into_builder())
        .set_num_values(rows as i64)
        .set_total_uncompressed_size(len)
        .set_unencoded_byte_array_data_bytes(None)
        .set_definition_level_histogram(None)
        .clear_page_encoding_stats()
        .build()?;
    // The statistics would count only the nulls that were encoded.
    if value.is_some() { Ok(chunk) } else { chunk.without_bounds() }
}
