//! Filters a Parquet leaf on its levels and physical values.
//!
//! This is slower than going through Arrow's arrays. It is used where those would change a value or
//! a type, lose the order of categories, or hold a large chunk in memory.

use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use hashbrown::HashSet;
use parquet::basic::{Encoding, Repetition, Type as Physical};
use parquet::column::page::Page;
use parquet::column::reader::ColumnReaderImpl;
use parquet::column::writer::ColumnWriterImpl;
use parquet::data_type::{self as types, AsBytes, DataType};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::WriterPropertiesBuilder;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, Type};

use super::batches::rows_at_once;
use super::chunk::{Chunk, properties, range_of, written};
use super::file::{GroupRange, ParquetFile, is_all_keys};
use super::pages::{CheckedPages, OnePage, dictionary_page};
use crate::format::dataframe::error::{Fallible, miscounted, refused};

const MAX_PAGE_LEN: usize = i32::MAX as usize;
/// The minimum number of rows in each page of a categorical column.
const PAGE_ROWS: usize = 1 << 14;

/// Some rows of one leaf, and which of them to keep.
pub(super) struct LeafFilter<'a> {
    pub file: &'a ParquetFile,
    pub group_range: &'a GroupRange,
    pub leaf: usize,
    pub kept: &'a BooleanBuffer,
    pub categories: KeptCategories,
}

/// Which of a leaf's categories the output keeps. Arrow's readers take the dictionary for the
/// categories, so its content and order are visible to users.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeptCategories {
    /// The leaf is not categorical.
    None,
    /// Only the categories of the kept rows, in their original order.
    Used,
    All,
}

impl LeafFilter<'_> {
    pub fn run(&self) -> Fallible<Chunk> {
        match self.descriptor().physical_type() {
            Physical::BOOLEAN => self.typed::<types::BoolType>(),
            Physical::INT32 => self.typed::<types::Int32Type>(),
            Physical::INT64 => self.typed::<types::Int64Type>(),
            Physical::INT96 => self.typed::<types::Int96Type>()?.without_bounds(),
            Physical::FLOAT => self.typed::<types::FloatType>(),
            Physical::DOUBLE => self.typed::<types::DoubleType>(),
            Physical::BYTE_ARRAY => self.typed::<types::ByteArrayType>(),
            Physical::FIXED_LEN_BYTE_ARRAY => self.typed::<types::FixedLenByteArrayType>(),
        }
    }

    fn descriptor(&self) -> ColumnDescPtr {
        self.file.descriptor().column(self.leaf)
    }

    fn reader<T: DataType>(&self) -> Fallible<ColumnReaderImpl<T>> {
        let pages = self.file.pages(self.group_range.group, self.leaf)?;
        let mut reader = ColumnReaderImpl::new(self.descriptor(), Box::new(pages));
        reader.skip_records(self.group_range.rows.start)?;
        Ok(reader)
    }

    fn typed<T: DataType>(&self) -> Fallible<Chunk> {
        let input = self.file.metadata.row_group(self.group_range.group).column(self.leaf);
        let (leaf, properties) = (self.descriptor(), properties(input.compression()));
        if self.categories == KeptCategories::None {
            let properties = properties.set_dictionary_enabled(is_all_keys(input));
            return Ok(written::<T>(&leaf, properties, |writer| self.copy_kept(writer))?.0);
        }
        let properties =
            properties.set_dictionary_enabled(true).set_dictionary_page_size_limit(MAX_PAGE_LEN);
        let unordered = written::<T>(&leaf, properties.clone(), |writer| self.copy_kept(writer))?.0;
        let mut categories = self.categories::<T>()?;
        if self.categories == KeptCategories::Used {
            let pages = CheckedPages::new(
                &unordered.stored,
                &unordered.metadata,
                self.kept.count_set_bits(),
            )?;
            let used = dictionary_of::<T>(pages, &leaf)?;
            let used: HashSet<_> = used.iter().map(AsBytes::as_bytes).collect();
            categories.retain(|value| used.contains(value.as_bytes()));
        }
        if categories.is_empty() {
            return Ok(unordered);
        }
        self.with_categories::<T>(properties, &categories, &unordered.metadata)
    }

    fn copy_kept<T: DataType>(&self, writer: &mut ColumnWriterImpl<'_, T>) -> Fallible<()> {
        let mut first = 0;
        self.for_each_run::<T>(|run| {
            let kept = run.kept(&self.kept.slice(first, run.rows), &self.descriptor());
            first += run.rows;
            kept.write_to(writer)
        })
    }

    fn for_each_run<T: DataType>(
        &self,
        mut take: impl FnMut(&Run<T>) -> Fallible<()>,
    ) -> Fallible<()> {
        let mut reader = self.reader::<T>()?;
        let at_once = rows_at_once(self.file, self.group_range.group, &[self.leaf]);
        for first in self.group_range.rows.clone().step_by(at_once) {
            let mut run = Run::<T>::new(at_once.min(self.group_range.rows.end - first));
            let Run { rows, definition, repetition, values } = &mut run;
            if reader.read_records(*rows, Some(definition), Some(repetition), values)?.0 != *rows {
                return Err(miscounted().into());
            }
            take(&run)?;
        }
        Ok(())
    }

    /// Returns the dictionary's values, followed by any values outside it in order of first
    /// appearance.
    fn categories<T: DataType>(&self) -> Fallible<Vec<T::T>> {
        let pages = self.file.pages(self.group_range.group, self.leaf)?;
        let mut categories = dictionary_of::<T>(pages, &self.descriptor())?;
        if !is_all_keys(self.file.metadata.row_group(self.group_range.group).column(self.leaf)) {
            let mut known: HashSet<_> =
                categories.iter().map(|value| value.as_bytes().to_vec()).collect();
            self.for_each_run::<T>(|run| {
                let new = run.values.iter().filter(|value| known.insert(value.as_bytes().to_vec()));
                categories.extend(new.cloned());
                Ok(())
            })?;
        }
        Ok(categories)
    }

    /// Writes the kept rows with a dictionary of exactly `categories`, in that order.
    ///
    /// The crate's writer numbers values as it meets them. So it is first given all the categories,
    /// as rows that fill exactly one page, and that page is then left out of the output. The
    /// statistics are taken from `unordered`, a chunk of the kept rows alone.
    fn with_categories<T: DataType>(
        &self,
        properties: WriterPropertiesBuilder,
        categories: &[T::T],
        unordered: &ColumnChunkMetaData,
    ) -> Fallible<Chunk> {
        let (leaf, rows) = (self.descriptor(), categories.len().max(PAGE_ROWS));
        let properties =
            properties.set_data_page_size_limit(MAX_PAGE_LEN).set_data_page_row_count_limit(rows);
        let primer = Run::<T> {
            rows,
            definition: vec![leaf.max_def_level(); rows],
            repetition: vec![0; rows],
            values: categories.iter().cycle().take(rows).cloned().collect(),
        };
        let (mut chunk, pages) = written::<T>(&leaf, properties, |writer| {
            primer.write_to(writer)?;
            self.copy_kept(writer)
        })?;
        if pages.get(1).is_none_or(|second| second.first_row_index != rows as i64) {
            return Err(refused("found categories that cannot be written in their order").into());
        }
        chunk.repeated = Some((range_of(&pages[0]), 0));
        let primed = &chunk.metadata;
        chunk.metadata = (unordered.clone().into_builder())
            .set_dictionary_page_offset(primed.dictionary_page_offset())
            .set_data_page_offset(primed.data_page_offset())
            .set_total_compressed_size(primed.compressed_size())
            .set_total_uncompressed_size(primed.uncompressed_size())
            .clear_page_encoding_stats()
            .build()?;
        Ok(chunk)
    }
}

/// The levels and values of some whole rows of a leaf. A list of levels is empty if they can only
/// be 0.
struct Run<T: DataType> {
    rows: usize,
    definition: Vec<i16>,
    repetition: Vec<i16>,
    values: Vec<T::T>,
}

impl<T: DataType> Run<T> {
    fn new(rows: usize) -> Self {
        Self { rows, definition: Vec::new(), repetition: Vec::new(), values: Vec::new() }
    }

    fn kept(&self, is_kept: &BooleanBuffer, leaf: &ColumnDescriptor) -> Self {
        let mut kept = Self::new(is_kept.count_set_bits());
        let (mut rows, mut values) = (is_kept.iter(), self.values.iter());
        let mut keeps_row = false;
        for level in 0..self.definition.len().max(self.values.len()) {
            let (definition, repetition) = (self.definition.get(level), self.repetition.get(level));
            if repetition.is_none_or(|&depth| depth == 0) {
                keeps_row = rows.next() == Some(true);
            }
            let has_value = definition.is_none_or(|&depth| depth == leaf.max_def_level());
            let value = if has_value { values.next() } else { None };
            if keeps_row {
                kept.definition.extend(definition);
                kept.repetition.extend(repetition);
                kept.values.extend(value.cloned());
            }
        }
        kept
    }

    fn write_to(&self, writer: &mut ColumnWriterImpl<'_, T>) -> Fallible<()> {
        let leaf = writer.get_descriptor();
        let definition = (leaf.max_def_level() > 0).then_some(&self.definition[..]);
        let repetition = (leaf.max_rep_level() > 0).then_some(&self.repetition[..]);
        Ok(writer.write_batch(&self.values, definition, repetition).map(drop)?)
    }
}

/// Decodes a chunk's dictionary, by reading its page as the data page of a required column.
fn dictionary_of<T: DataType>(pages: CheckedPages, leaf: &ColumnDescriptor) -> Fallible<Vec<T::T>> {
    let Some(dictionary) = dictionary_page(pages)? else { return Ok(Vec::new()) };
    let count = dictionary.num_values();
    let page = Page::DataPage {
        buf: dictionary.buffer().clone(),
        num_values: count,
        encoding: Encoding::PLAIN,
        def_level_encoding: Encoding::RLE,
        rep_level_encoding: Encoding::RLE,
        statistics: None,
    };
    let plain = Type::primitive_type_builder("", leaf.physical_type())
        .with_repetition(Repetition::REQUIRED)
        .with_length(leaf.type_length());
    let column = ColumnDescriptor::new(Arc::new(plain.build()?), 0, 0, leaf.path().clone());
    let mut reader = ColumnReaderImpl::<T>::new(Arc::new(column), Box::new(OnePage(Some(page))));
    let mut values = Vec::new();
    reader.read_records(count as usize, None, None, &mut values)?;
    Ok(values)
}
