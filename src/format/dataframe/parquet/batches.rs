//! Reads a range of a Parquet row group as record batches.

use std::cell::RefCell;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Fields};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelector};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::schema::types::TypePtr;

use super::file::{GroupRange, ParquetFile, is_all_keys};
use super::pages::CheckedPages;
use super::schema::schema_of;
use crate::format::dataframe::error::{Fallible, miscounted};
use crate::format::dataframe::table::{Lazy, Projection, ROWS_AT_ONCE};
use crate::format::dataframe::types::with_leaf_types;

/// The approximate decoded size of one batch, in bytes.
const BATCH_LEN: u64 = 4 << 20;

/// Reads the rows of a range, with the projected columns declared as `types`. Dictionary-encoded
/// strings stay in a dictionary, so that each is converted only once.
pub(super) fn batches(
    file: &ParquetFile,
    group_range: &GroupRange,
    projection: &Projection,
    types: Vec<TypePtr>,
) -> Fallible<Lazy<RecordBatch>> {
    // With a schema of only these columns, the work does not grow with the width of the table.
    let schema = schema_of("", types)?;
    let leaves: Vec<_> =
        projection.columns.iter().flat_map(|&column| file.leaves_of(column)).collect();
    let is_needed = |leaf: &usize| projection.leaves.binary_search(leaf).is_ok();
    let mask =
        ProjectionMask::leaves(&schema, (0..leaves.len()).filter(|&nth| is_needed(&leaves[nth])));

    let mut chunks =
        leaves.iter().map(|&leaf| file.metadata.row_group(group_range.group).column(leaf));
    let mut keyed_if_stored_so = |plain: &DataType| {
        if chunks.next().is_some_and(is_all_keys)
            && matches!(plain, DataType::Binary | DataType::Utf8)
        {
            return DataType::Dictionary(Box::new(DataType::Int32), Box::new(plain.clone()));
        }
        plain.clone()
    };
    let plain = parquet_to_arrow_schema(&schema, None)?;
    let hint: Fields = plain
        .fields()
        .iter()
        .map(|field| with_leaf_types(field, &mut keyed_if_stored_so))
        .collect();
    let levels = parquet_to_arrow_field_levels(&schema, mask, Some(&hint))?;

    let pages =
        |leaf: &usize| is_needed(leaf).then(|| file.pages(group_range.group, *leaf)).transpose();
    let pages = RefCell::new(leaves.iter().map(pages).collect::<Fallible<_>>()?);
    let group = OneGroup { file, group: group_range.group, pages };
    let selection = (group_range.rows.len() < group.num_rows()).then(|| {
        vec![RowSelector::skip(group_range.rows.start), RowSelector::select(group_range.rows.len())]
            .into()
    });
    let at_once = rows_at_once(file, group_range.group, &projection.leaves);
    let mut reader =
        ParquetRecordBatchReader::try_new_with_row_groups(&levels, &group, at_once, selection)?;

    // The crate reads all the rows in the pages, whatever the footer says, so the count is checked
    // here.
    let mut left = group_range.rows.len();
    Ok(Box::new(std::iter::from_fn(move || match reader.next() {
        Some(Ok(batch)) if batch.num_rows() <= left => {
            left -= batch.num_rows();
            Some(Ok(batch))
        }
        Some(Err(error)) => Some(Err(error.into())),
        None if left == 0 => None,
        _ => Some(Err(miscounted().into())),
    })))
}

/// Estimates the decoded size of these leaves of a row group, in bytes.
fn decoded_len(file: &ParquetFile, group: usize, leaves: &[usize]) -> u64 {
    let len = |&leaf: &usize| {
        let chunk = file.metadata.row_group(group).column(leaf);
        let strings = chunk.unencoded_byte_array_data_bytes().filter(|_| !is_all_keys(chunk));
        let values = chunk.uncompressed_size().max(strings.unwrap_or(0));
        values.saturating_add(chunk.num_values().saturating_mul(8)) as u64
    };
    leaves.iter().map(len).fold(0, u64::saturating_add)
}

pub(super) fn rows_at_once(file: &ParquetFile, group: usize, leaves: &[usize]) -> usize {
    let row_len = decoded_len(file, group, leaves) / file.group_rows(group).max(1) as u64;
    (BATCH_LEN / row_len.max(1)).clamp(1, ROWS_AT_ONCE as u64) as usize
}

/// Presents one row group to the crate's reader, which asks for the pages of each leaf once.
struct OneGroup<'a> {
    file: &'a ParquetFile,
    group: usize,
    pages: RefCell<Vec<Option<CheckedPages>>>,
}

impl RowGroups for OneGroup<'_> {
    fn num_rows(&self) -> usize {
        self.file.group_rows(self.group)
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        let pages = self.pages.borrow_mut()[leaf].take();
        let pages = pages.ok_or_else(|| ParquetError::General("a column is missing".to_owned()))?;
        Ok(Box::new(OneChunk(Some(pages))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.file.metadata.row_group(self.group)))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.file.metadata
    }
}

struct OneChunk(Option<CheckedPages>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(Box::new(self.0.take()?)))
    }
}

impl PageIterator for OneChunk {}
