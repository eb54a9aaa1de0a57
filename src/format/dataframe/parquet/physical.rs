//! Filters a Parquet leaf on its levels and physical values.
//!
//! It is used where Arrow's arrays would change a value or a type, or hold a large chunk in memory,
//! and for booleans, which are quicker this way.

use arrow_buffer::BooleanBuffer;
use parquet::column::page::PageReader;
use parquet::column::reader::ColumnReaderImpl;
use parquet::column::writer::ColumnWriterImpl;
use parquet::data_type::DataType;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::batches::rows_at_once;
use super::chunk::{Chunk, properties, written};
use super::file::{GroupRange, ParquetFile, is_all_keys};
use super::pages::CheckedPages;
use crate::format::dataframe::error::{Fallible, miscounted};
use crate::format::dataframe::rewrite::set_rows;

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
    pub fn descriptor(&self) -> ColumnDescPtr {
        self.file.descriptor().column(self.leaf)
    }

    pub fn input(&self) -> &ColumnChunkMetaData {
        self.file.metadata.row_group(self.group_range.group).column(self.leaf)
    }

    pub fn pages(&self) -> Fallible<CheckedPages> {
        self.file.pages(self.group_range.group, self.leaf)
    }

    pub fn by_values<T: DataType>(&self) -> Fallible<Chunk> {
        let leaf = self.descriptor();
        let has_dictionary = self.categories != KeptCategories::None || is_all_keys(self.input());
        let properties =
            properties(self.input().compression()).set_dictionary_enabled(has_dictionary);
        let fill = |writer: &mut ColumnWriterImpl<'_, T>| {
            self.for_each_run(&leaf, Box::new(self.pages()?), |run, kept| {
                run.kept(kept, &leaf).write_to(writer)
            })
        };
        Ok(written::<T>(&leaf, properties, fill)?.0)
    }

    /// Reads the range's rows from `pages` as those of `leaf`. Calls `take` with each run of them,
    /// and with which of its rows are kept.
    pub fn for_each_run<T: DataType>(
        &self,
        leaf: &ColumnDescPtr,
        pages: Box<dyn PageReader>,
        mut take: impl FnMut(&Run<T>, &BooleanBuffer) -> Fallible<()>,
    ) -> Fallible<()> {
        let range = &self.group_range.rows;
        let mut reader = ColumnReaderImpl::<T>::new(leaf.clone(), pages);
        reader.skip_records(range.start)?;
        let at_once = rows_at_once(self.file, self.group_range.group, &[self.leaf]);
        for first in (0..range.len()).step_by(at_once) {
            let (rows, mut run) = (at_once.min(range.len() - first), Run::<T>::default());
            let Run { definition, repetition, values } = &mut run;
            if reader.read_records(rows, Some(definition), Some(repetition), values)?.0 != rows {
                return Err(miscounted().into());
            }
            take(&run, &self.kept.slice(first, rows))?;
        }
        Ok(())
    }
}

/// The levels and values of some whole rows of a leaf. A list of levels is empty if they can only
/// be 0.
pub(super) struct Run<T: DataType> {
    pub definition: Vec<i16>,
    pub repetition: Vec<i16>,
    pub values: Vec<T::T>,
}

impl<T: DataType> Default for Run<T> {
    fn default() -> Self {
        Self { definition: Vec::new(), repetition: Vec::new(), values: Vec::new() }
    }
}

impl<T: DataType> Run<T> {
    /// A row for each of these values.
    pub fn of(values: Vec<T::T>, leaf: &ColumnDescriptor) -> Self {
        let len = values.len();
        Self { definition: vec![leaf.max_def_level(); len], repetition: vec![0; len], values }
    }

    pub fn kept(&self, is_kept: &BooleanBuffer, leaf: &ColumnDescriptor) -> Self {
        if leaf.max_rep_level() == 0 && self.values.len() == is_kept.len() {
            let rows = set_rows(is_kept);
            return Self::of(
                rows.iter().map(|&row| self.values[row as usize].clone()).collect(),
                leaf,
            );
        }
        let mut kept = Self::default();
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

    pub fn write_to(&self, writer: &mut ColumnWriterImpl<'_, T>) -> Fallible<()> {
        let leaf = writer.get_descriptor();
        let definition = (leaf.max_def_level() > 0).then_some(&self.definition[..]);
        let repetition = (leaf.max_rep_level() > 0).then_some(&self.repetition[..]);
        Ok(writer.write_batch(&self.values, definition, repetition).map(drop)?)
    }
}
