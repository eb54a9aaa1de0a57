//! An open Parquet file: its footer, the checks on it, and its division into ranges of rows.

use std::ops::Range;
use std::sync::Arc;

use arrow_ipc::convert::try_schema_from_ipc_buffer;
use arrow_schema::{Field, Schema};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, parquet_to_arrow_schema};
use parquet::basic::CompressionCodec;
use parquet::column::page::Page;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::schema::types::{SchemaDescriptor, TypePtr};

use super::footer::read_footer;
use super::pages::{CheckedPages, is_keys};
use crate::error::quoted;
use crate::format::dataframe::error::{Fallible, damaged, joined, miscounted, refused};
use crate::format::dataframe::types::leaves;
use crate::source::Stored;

pub(super) const MAGIC: &[u8] = b"PAR1";
pub(in crate::format::dataframe) const ENCRYPTED_MAGIC: &[u8] = b"PARE";
const MAX_RANGE_ROWS: u64 = 1 << 20;
/// The largest dictionary with which a row group is still split. Every range reads the dictionary
/// again.
const MAX_DICTIONARY_LEN: i64 = 4 << 20;

pub(in crate::format::dataframe) struct ParquetFile {
    pub stored: Stored,
    pub metadata: ParquetMetaData,
    /// The schema that Parquet's own types give, with one field for each top-level column.
    pub schema: Schema,
    pub declared: Option<Schema>,
    /// The stored Arrow schema, if the crate cannot decode it.
    pub opaque_schema: Option<String>,
    pub rows: u64,
    /// The index of each column's first leaf, and then the total number of leaves.
    first_leaves: Vec<usize>,
}

/// Some rows of a row group.
#[derive(Clone)]
pub(super) struct GroupRange {
    pub group: usize,
    pub rows: Range<usize>,
}

impl ParquetFile {
    pub fn new(stored: Stored) -> Fallible<Self> {
        let (metadata, footer_start) = read_footer(&stored)?;
        let about = metadata.file_metadata();
        let mut rows: u64 = 0;
        for group in metadata.row_groups() {
            rows = rows.saturating_add(group.num_rows().try_into()?);
        }
        // Early versions of parquet-rs wrote 0 as the file's number of rows.
        if ![0, rows].contains(&about.num_rows().try_into()?) {
            return Err(damaged("its row groups do not add up to its rows").into());
        }
        let entries = about.key_value_metadata().into_iter().flatten();
        let entries = entries.filter_map(|entry| Some((&entry.key, entry.value.as_ref()?)));
        let mut entries = arrow_schema::Metadata::from_iter(entries);
        let encoded = entries.remove(ARROW_SCHEMA_META_KEY);
        let schema = parquet_to_arrow_schema(about.schema_descr(), None)?.with_metadata(entries);
        let mut first_leaves = vec![0];
        for field in schema.fields() {
            first_leaves.push(first_leaves[first_leaves.len() - 1] + leaves(field).len());
        }
        if schema.fields().len() != about.schema().get_fields().len()
            || first_leaves.last() != Some(&about.schema_descr().num_columns())
        {
            return Err(refused("found a group without columns, which is not read").into());
        }
        let decoded = encoded.as_deref().and_then(decoded_schema);
        let opaque_schema = encoded.filter(|_| decoded.is_none());
        // A program that rewrote the file may have left a stale schema.
        let declared = decoded.filter(|declared| shape_of(declared) == shape_of(&schema));
        let file = Self { stored, metadata, schema, declared, opaque_schema, rows, first_leaves };
        file.check_alone(footer_start)?;
        Ok(file)
    }

    pub fn descriptor(&self) -> &SchemaDescriptor {
        self.metadata.file_metadata().schema_descr()
    }

    pub fn column(&self, column: usize) -> &TypePtr {
        &self.descriptor().root_schema().get_fields()[column]
    }

    pub fn leaves_of(&self, column: usize) -> Range<usize> {
        self.first_leaves[column]..self.first_leaves[column + 1]
    }

    /// Returns the index of each leaf of a column, with the field that Arrow's readers give it.
    pub fn declared_leaves(&self, column: usize) -> impl Iterator<Item = (usize, &Field)> {
        let field = self.declared.as_ref().unwrap_or(&self.schema).field(column);
        self.leaves_of(column).zip(leaves(field))
    }

    pub fn group_rows(&self, group: usize) -> usize {
        self.metadata.row_group(group).num_rows() as usize
    }

    /// Returns a chunk's metadata, after checking that the chunk can be read or copied.
    pub fn chunk(&self, group: usize, leaf: usize) -> Fallible<ColumnChunkMetaData> {
        let chunk = self.metadata.row_group(group).column(leaf);
        if chunk.file_path().is_some_and(|path| !path.is_empty()) {
            let message = "found a summary of other Parquet files, expected one with its own rows";
            return Err(refused(message).into());
        }
        if chunk.column_descr().max_rep_level() == 0
            && chunk.num_values() != self.group_rows(group) as i64
        {
            return Err(miscounted().into());
        }
        let may_have_dictionary = has_dictionary(chunk) || chunk.encodings().next().is_none();
        if may_have_dictionary && is_early_parquet_mr(self.writer()) {
            let message = "found a file from parquet-mr before 1.2.9, which misstates the size of \
                           its columns; write it again with a newer program";
            return Err(refused(message).into());
        }
        // Some writers give 0 for no dictionary, which the crate would take for an offset.
        let data = chunk.data_page_offset();
        let dictionary = chunk.dictionary_page_offset().filter(|at| (1..data).contains(at));
        self.stored.range(dictionary.unwrap_or(data), chunk.compressed_size())?;
        Ok(chunk.clone().into_builder().set_dictionary_page_offset(dictionary).build()?)
    }

    pub(super) fn pages(&self, group: usize, leaf: usize) -> Fallible<CheckedPages> {
        let chunk = self.chunk(group, leaf)?;
        let open = || CheckedPages::new(&self.stored, &chunk, self.group_rows(group));
        let name = || quoted(chunk.column_path().string().as_bytes());
        if chunk.compression_codec() == CompressionCodec::LZO {
            return Err(refused(format!(
                "found the column {} compressed with LZO, expected Snappy, zstd, gzip, Brotli, LZ4 \
                 or none; write the file again with one of those",
                name()
            ))
            .into());
        }
        // Old parquet-cpp compressed its v2 pages but flagged them as uncompressed.
        if self.writer().starts_with("parquet-cpp version")
            && chunk.compression_codec() != CompressionCodec::UNCOMPRESSED
            && open()?
                .take(2)
                .any(|page| matches!(page, Ok(Page::DataPageV2 { is_compressed: false, .. })))
        {
            return Err(refused(format!(
                "found the column {} in v2 pages from pyarrow before 3.0, which are misread; \
                 write the file again with a newer version",
                name()
            ))
            .into());
        }
        Ok(open()?)
    }

    pub fn writer(&self) -> &str {
        self.metadata.file_metadata().created_by().unwrap_or_default()
    }

    /// Divides the file into ranges, splitting a large row group into ranges of at least
    /// `min_rows`. The ranges depend only on the file, so no output depends on the number of
    /// threads.
    pub(super) fn group_ranges(self: &Arc<Self>, leaves: &[usize], min_rows: u64) -> GroupRanges {
        let range_rows = (self.rows / 8).clamp(min_rows, MAX_RANGE_ROWS) as usize;
        let (file, leaves) = (self.clone(), leaves.to_vec());
        Box::new((0..self.metadata.num_row_groups()).flat_map(move |group| {
            let rows = file.group_rows(group);
            let can_be_cut =
                |&leaf: &usize| can_be_cut(file.metadata.row_group(group).column(leaf));
            let count = if leaves.iter().all(can_be_cut) { (rows / range_rows).max(1) } else { 1 };
            let len = rows.div_ceil(count).max(1);
            let group_range =
                move |first: usize| GroupRange { group, rows: first..rows.min(first + len) };
            (0..rows).step_by(len).map(group_range)
        }))
    }

    /// Refuses concatenated files. The last footer counts offsets from its own file's start, so its
    /// chunks leave a gap before it that is as long as the earlier files.
    fn check_alone(&self, footer_start: u64) -> Fallible<()> {
        let last = self.metadata.row_groups().last().and_then(|group| group.columns().last());
        let end = last.map_or(0, |chunk| {
            let start = chunk.dictionary_page_offset().filter(|&at| at > 0);
            start.unwrap_or(chunk.data_page_offset()).saturating_add(chunk.compressed_size())
        });
        if self
            .stored
            .has_before(&[MAGIC, MAGIC].concat(), footer_start.saturating_sub(end as u64))?
        {
            return Err(joined("Parquet").into());
        }
        Ok(())
    }
}

pub(super) type GroupRanges = Box<dyn Iterator<Item = GroupRange> + Send>;

/// Whether a reader can skip cheaply into the middle of a chunk. In a list it cannot, since only
/// the repetition levels tell how many rows a page has.
fn can_be_cut(chunk: &ColumnChunkMetaData) -> bool {
    let dictionary = chunk.dictionary_page_offset().filter(|&at| at > 0);
    chunk.column_descr().max_rep_level() == 0
        && dictionary
            .is_none_or(|at| chunk.data_page_offset().saturating_sub(at) <= MAX_DICTIONARY_LEN)
}

fn has_dictionary(chunk: &ColumnChunkMetaData) -> bool {
    chunk.encodings().any(is_keys)
}

/// Whether every data page of a chunk is dictionary-encoded, as far as the footer tells.
pub(super) fn is_all_keys(chunk: &ColumnChunkMetaData) -> bool {
    let of_data_pages = chunk.page_encoding_stats_mask();
    has_dictionary(chunk) && of_data_pages.is_none_or(|mask| mask.encodings().all(is_keys))
}

fn is_early_parquet_mr(writer: &str) -> bool {
    let Some(rest) = writer.strip_prefix("parquet-mr") else { return false };
    let version = rest.strip_prefix(" version ").unwrap_or(rest).split(['.', ' ', '-']);
    let numbers: Vec<u32> = version.map_while(|number| number.parse().ok()).collect();
    rest.is_empty() || !numbers.is_empty() && numbers[..] < [1, 2, 9][..]
}

/// Decodes the Arrow schema that a writer stored in the footer.
fn decoded_schema(encoded: &str) -> Option<Schema> {
    try_schema_from_ipc_buffer(&BASE64_STANDARD.decode(encoded).ok()?).ok()
}

/// The number of leaves in each column.
fn shape_of(schema: &Schema) -> Vec<usize> {
    schema.fields().iter().map(|field| leaves(field).len()).collect()
}
