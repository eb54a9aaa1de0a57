//! A Parquet file as a table.

use std::sync::Arc;

use arrow_schema::Schema;
use parquet::errors::Result;

use super::batches::batches;
use super::file::ParquetFile;
use super::pages::dictionary_page;
use super::schema::{as_bytes, element_of, storage_of};
use crate::batch::Container;
use crate::column::Element;
use crate::format::dataframe::error::{Fallible, refused};
use crate::format::dataframe::metadata::{Categories, is_polars_enum};
use crate::format::dataframe::table::{ColumnFile, Lazy, Projection, SegmentBatches, lazily};
use crate::source::TableData;

const MIN_SEGMENT_ROWS: u64 = 1 << 17;

impl ColumnFile for ParquetFile {
    fn open(data: &TableData) -> Fallible<Self> {
        match data {
            TableData::Stored(stored) => Self::new(stored.clone()),
            TableData::Batches(..) => Err(refused("found no Parquet file").into()),
        }
    }

    fn container(&self) -> Container {
        Container::Parquet
    }

    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn declared(&self) -> Option<&Schema> {
        self.declared.as_ref()
    }

    fn opaque_schema(&self) -> Option<&str> {
        self.opaque_schema.as_deref()
    }

    fn peculiar_writer(&self) -> Option<&str> {
        Some("fastparquet").filter(|name| self.writer().contains(name))
    }

    fn element(&self, leaf: usize) -> Option<Element> {
        element_of(self.descriptor().columns().get(leaf)?)
    }

    fn storage(&self, column: usize) -> Vec<String> {
        self.leaves_of(column).map(|leaf| storage_of(&self.descriptor().column(leaf))).collect()
    }

    fn ordered_categories(&self, column: usize) -> Fallible<Vec<Vec<u8>>> {
        let mut groups = 0..self.metadata.num_row_groups();
        let Some(group) = groups.find(|&group| self.group_rows(group) > 0) else {
            return Ok(Vec::new());
        };
        let mut dictionaries = Vec::new();
        for (leaf, field) in self.declared_leaves(column) {
            let is_ordered = match self.declared {
                Some(_) => field.dict_is_ordered() == Some(true) && !is_polars_enum(field),
                // fastparquet reads the keys of all row groups with one of their dictionaries.
                None => Categories::of(self).are_declared(self.schema.field(column), field),
            };
            if is_ordered && let Some(page) = dictionary_page(self.pages(group, leaf)?)? {
                dictionaries.push(page.buffer().to_vec());
            }
        }
        Ok(dictionaries)
    }

    fn rows(&self) -> Fallible<u64> {
        Ok(self.rows)
    }

    fn segments(self: Arc<Self>, projection: Projection) -> Lazy<SegmentBatches> {
        let projection = Arc::new(projection);
        let mut rows = 0;
        Box::new(self.group_ranges(&projection.leaves, MIN_SEGMENT_ROWS).map(move |group_range| {
            rows += group_range.rows.len() as u128;
            let stored_end = (u128::from(self.stored.len()) * rows / u128::from(self.rows)) as u64;
            let (file, projection) = (self.clone(), projection.clone());
            let batches = lazily(move || {
                let types = projection.columns.iter().map(|&column| as_bytes(file.column(column)));
                batches(&file, &group_range, &projection, types.collect::<Result<_>>()?)
            });
            Ok(SegmentBatches { batches, stored_end })
        }))
    }
}
