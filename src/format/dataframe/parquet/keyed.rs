//! Filters a Parquet leaf on the keys into its dictionary, so that each value is hashed and compared
//! once, and not once for each row.
//!
//! The crate has no interface for keys. So the leaf is read as one of integers, with a dictionary
//! that maps each key to itself, and written as such. Its new dictionary then lists the old keys
//! that are used, and is swapped for one of their values.
//!
//! ```text
//! input     dictionary  low, mid, high    pages  2 0 2 1, of which the last is dropped
//! as keys   dictionary  2, 0              pages  0 1 0
//! output    dictionary  high, low         pages  0 1 0
//! ```
//!
//! The writer numbers keys as it meets them. Where their order matters, it is first given all of
//! them as the rows of one page, the *primer*, which is left out of the output.

use std::sync::Arc;

use hashbrown::HashMap;
use parquet::basic::{Compression, Encoding, Repetition, Type as Physical};
use parquet::column::page::Page;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{self as types, AsBytes, DataType, Int32Type};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::WriterPropertiesBuilder;
use parquet::file::statistics::Statistics;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, Type};

use super::chunk::{Chunk, properties, written};
use super::file::is_all_keys;
use super::pages::{CheckedPages, KeyPages, OnePage, dictionary_page};
use super::physical::{KeptCategories, LeafFilter, Run};
use crate::format::dataframe::error::{Fallible, refused};
use crate::format::dataframe::table::ROWS_AT_ONCE;
use crate::source::StoredWriter;

const MAX_PAGE_LEN: usize = i32::MAX as usize;
/// The fewest rows in each page after a primer.
const PAGE_ROWS: usize = 1 << 14;

/// Where the rows' keys come from.
#[derive(Clone, Copy, PartialEq)]
enum KeySource {
    /// The pages hold nothing else.
    Pages,
    /// Each row's value is looked up, and gets a key if it is new.
    Values,
}

/// The distinct values of a leaf, which its keys index.
struct Values<T: DataType> {
    all: Vec<T::T>,
    keys: HashMap<Vec<u8>, i32>,
    /// The key of each entry of the input's dictionary, which may repeat a value.
    of_entries: Vec<i32>,
}

impl<T: DataType> Values<T> {
    fn key_of(&mut self, value: &T::T) -> i32 {
        *self.keys.entry_ref(value.as_bytes()).or_insert_with(|| {
            self.all.push(value.clone());
            self.all.len() as i32 - 1
        })
    }

    fn with_keys(&self, keys: &[i32]) -> Vec<T::T> {
        keys.iter().map(|&key| self.all[key as usize].clone()).collect()
    }
}

/// Which keys the kept rows use, and how many nulls they have.
#[derive(Default)]
struct Usage {
    is_used: Vec<bool>,
    nulls: usize,
}

impl Usage {
    fn add(&mut self, run: &Run<Int32Type>) {
        let end = run.values.iter().fold(0, |end, key| end.max(key + 1));
        self.is_used.resize(self.is_used.len().max(end as usize), false);
        let is_used = &mut self.is_used[..];
        run.values.iter().for_each(|&key| is_used[key as usize] = true);
        self.nulls += run.definition.len().saturating_sub(run.values.len());
    }

    fn keys(&self) -> Vec<i32> {
        (0..).zip(&self.is_used).filter_map(|(key, is_used)| is_used.then_some(key)).collect()
    }
}

impl LeafFilter<'_> {
    pub fn run(&self) -> Fallible<Chunk> {
        match self.descriptor().physical_type() {
            Physical::BOOLEAN => self.by_values::<types::BoolType>(),
            Physical::INT32 => self.typed::<Int32Type>(),
            Physical::INT64 => self.typed::<types::Int64Type>(),
            Physical::INT96 => self.typed::<types::Int96Type>()?.without_bounds(),
            Physical::FLOAT => self.typed::<types::FloatType>(),
            Physical::DOUBLE => self.typed::<types::DoubleType>(),
            Physical::BYTE_ARRAY => self.typed::<types::ByteArrayType>(),
            Physical::FIXED_LEN_BYTE_ARRAY => self.typed::<types::FixedLenByteArrayType>(),
        }
    }

    fn typed<T: DataType>(&self) -> Fallible<Chunk> {
        // Polars' footers do not tell whether some pages hold values. If they do, reading only keys
        // fails. If the chunk is damaged, the next way fails too.
        if is_all_keys(self.input())
            && let Ok(Some(chunk)) = self.by_keys::<T>(KeySource::Pages)
        {
            return Ok(chunk);
        }
        let is_categorical = self.categories != KeptCategories::None;
        let keyed = if is_categorical { self.by_keys::<T>(KeySource::Values)? } else { None };
        keyed.map_or_else(|| self.by_values::<T>(), Ok)
    }

    /// Returns `None` if the dictionary would be empty.
    fn by_keys<T: DataType>(&self, source: KeySource) -> Fallible<Option<Chunk>> {
        let leaf = self.descriptor();
        let mut values =
            Values::<T> { all: Vec::new(), keys: HashMap::new(), of_entries: Vec::new() };
        for entry in dictionary_of::<T>(self.pages()?, &leaf)? {
            let key = values.key_of(&entry);
            values.of_entries.push(key);
        }
        let mut usage = Usage::default();
        let primer = if self.categories == KeptCategories::None {
            Vec::new()
        } else {
            self.for_each_kept_keys(source, &mut values, |run| {
                usage.add(run);
                Ok(())
            })?;
            let keeps_all = self.categories == KeptCategories::All;
            if keeps_all { (0..values.all.len() as i32).collect() } else { usage.keys() }
        };
        let primer_rows = if primer.is_empty() { 0 } else { primer.len().max(PAGE_ROWS) };
        let mut settings = self.with_dictionary().set_data_page_size_limit(MAX_PAGE_LEN);
        if primer_rows > 0 {
            settings = settings.set_data_page_row_count_limit(primer_rows);
        }
        let (key_leaf, mut usage) = (self.key_leaf()?, Usage::default());
        let (keys, pages) = written::<Int32Type>(&key_leaf, settings, |writer| {
            let primer = primer.iter().copied().cycle().take(primer_rows).collect();
            Run::of(primer, &key_leaf).write_to(writer)?;
            self.for_each_kept_keys(source, &mut values, |run| {
                usage.add(run);
                run.write_to(writer)
            })
        })?;
        let key_pages = CheckedPages::new(&keys.stored, &keys.metadata, self.kept.len())?;
        let order = dictionary_of::<Int32Type>(key_pages, &key_leaf)?;
        if order.is_empty() {
            return Ok(None);
        }
        let first_page = pages.iter().find(|page| page.first_row_index == primer_rows as i64);
        let first_page = first_page
            .ok_or_else(|| refused("found categories that cannot be written in their order"))?;
        let entries = Run::<T>::of(values.with_keys(&order), &leaf);
        let (dictionary, _) =
            written(&leaf, self.with_dictionary(), |writer| entries.write_to(writer))?;

        let mut joined = StoredWriter::new();
        let dictionary_len = dictionary.metadata.data_page_offset();
        dictionary.stored.copy(0..dictionary_len as u64, &mut joined)?;
        keys.stored.copy(first_page.offset as u64..keys.stored.len(), &mut joined)?;
        let stored = joined.finish()?;
        let mut metadata = ColumnChunkMetaData::builder(leaf)
            .set_compression(self.input().compression())
            .set_encodings_mask(*keys.metadata.encodings_mask())
            .set_num_values(keys.metadata.num_values() - primer_rows as i64)
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(dictionary_len)
            .set_total_compressed_size(stored.len() as i64)
            .set_total_uncompressed_size(
                dictionary.metadata.uncompressed_size() + keys.metadata.uncompressed_size(),
            );
        if let Some(counts) = keys.metadata.page_encoding_stats() {
            let mut counts = counts.clone();
            let of_keys = counts.iter_mut().filter(|pages| pages.encoding != Encoding::PLAIN);
            of_keys.for_each(|pages| pages.count -= i32::from(primer_rows > 0));
            metadata = metadata.set_page_encoding_stats(counts);
        }
        if let Some(statistics) = self.statistics(&values, &usage)? {
            metadata = metadata.set_statistics(statistics);
        }
        Ok(Some(Chunk::new(metadata.build()?, stored)))
    }

    fn with_dictionary(&self) -> WriterPropertiesBuilder {
        properties(self.input().compression())
            .set_dictionary_enabled(true)
            .set_dictionary_page_size_limit(MAX_PAGE_LEN)
    }

    /// The leaf with integers for its values.
    fn key_leaf(&self) -> Fallible<ColumnDescPtr> {
        let leaf = self.descriptor();
        let keys = Arc::new(Type::primitive_type_builder("", Physical::INT32).build()?);
        Ok(Arc::new(ColumnDescriptor::new(
            keys,
            leaf.max_def_level(),
            leaf.max_rep_level(),
            leaf.path().clone(),
        )))
    }

    /// Calls `take` with the keys of the kept rows.
    fn for_each_kept_keys<T: DataType>(
        &self,
        source: KeySource,
        values: &mut Values<T>,
        mut take: impl FnMut(&Run<Int32Type>) -> Fallible<()>,
    ) -> Fallible<()> {
        let leaf = self.key_leaf()?;
        if source == KeySource::Pages {
            let pages = Box::new(KeyPages::new(self.pages()?, &values.of_entries));
            return self.for_each_run(&leaf, pages, |run, kept| take(&run.kept(kept, &leaf)));
        }
        self.for_each_run::<T>(&self.descriptor(), Box::new(self.pages()?), |run, kept| {
            let keys = Run::<Int32Type> {
                definition: run.definition.clone(),
                repetition: run.repetition.clone(),
                values: run.values.iter().map(|value| values.key_of(value)).collect(),
            };
            take(&keys.kept(kept, &leaf))
        })
    }

    /// The statistics of the kept rows, which are those of their distinct values and their nulls.
    fn statistics<T: DataType>(
        &self,
        values: &Values<T>,
        usage: &Usage,
    ) -> Fallible<Option<Statistics>> {
        let leaf = self.descriptor();
        let (chunk, _) = written::<T>(&leaf, properties(Compression::UNCOMPRESSED), |writer| {
            Run::of(values.with_keys(&usage.keys()), &leaf).write_to(writer)?;
            for first in (0..usage.nulls).step_by(ROWS_AT_ONCE) {
                let levels = vec![0; ROWS_AT_ONCE.min(usage.nulls - first)];
                Run { definition: levels.clone(), repetition: levels, values: Vec::new() }
                    .write_to(writer)?;
            }
            Ok(())
        })?;
        Ok(chunk.metadata.statistics().cloned())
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
