//! Arrow's files, streams and batches in memory, as tables.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Fields, Metadata, Schema, SchemaRef};

use super::batch_ranges::{BatchRange, MAX_RANGE_LEN, MAX_RANGE_ROWS, batch_ranges, cut, rows_in};
use super::dictionaries::{identities, map_dictionaries};
use super::file::IpcFile;
use crate::batch::Container;
use crate::format::dataframe::error::{Fallible, refused};
use crate::format::dataframe::table::{
    ColumnFile, Lazy, Projection, ROWS_AT_ONCE, SegmentBatches, lazily,
};
use crate::format::dataframe::types::{descendants, is_dictionary, map_leaves, with_leaf_types};
use crate::source::TableData;

/// The approximate memory that a batch's header takes for each column.
const COLUMN_HEADER_LEN: u64 = 64;

pub(in crate::format::dataframe) struct ArrowTable {
    schema: SchemaRef,
    home: Home,
}

enum Home {
    Stored(IpcFile),
    InMemory(Vec<RecordBatch>),
}

impl ArrowTable {
    /// Returns each batch as one range, with the given columns or all. A file's strings are
    /// declared as binary, which has the same layout and skips the check for UTF-8.
    pub(super) fn batches(&self, columns: Option<Vec<usize>>) -> Lazy<BatchRange> {
        match &self.home {
            Home::Stored(file) => {
                let fields =
                    self.schema.fields().iter().map(|field| with_leaf_types(field, &mut as_bytes));
                batch_ranges(
                    file.messages(),
                    Arc::new(Schema::new(Fields::from_iter(fields))),
                    columns,
                )
            }
            Home::InMemory(batches) => Box::new(batches.clone().into_iter().map(move |batch| {
                let projected =
                    columns.as_ref().map(|columns| batch.project(columns)).transpose()?;
                Ok(BatchRange::of(projected.unwrap_or(batch)))
            })),
        }
    }

    pub fn footer_metadata(&self) -> Metadata {
        match &self.home {
            Home::Stored(file) => file.metadata.clone(),
            Home::InMemory(_) => Metadata::default(),
        }
    }
}

impl ColumnFile for ArrowTable {
    fn open(data: &TableData) -> Fallible<Self> {
        let (schema, batches) = match data {
            TableData::Stored(stored) => {
                let (file, schema) = IpcFile::open(stored.clone())?;
                return Ok(Self { schema: Arc::new(schema), home: Home::Stored(file) });
            }
            TableData::Batches(schema, batches) => (schema, batches),
        };
        let differs = |batch: &RecordBatch| batch.schema_ref().fields() != schema.fields();
        if let Some(index) = batches.iter().position(differs) {
            let message =
                format!("found other columns in batch {index}, expected those of the schema");
            return Err(refused(message).into());
        }
        Ok(Self { schema: schema.clone(), home: Home::InMemory(batches.clone()) })
    }

    fn container(&self) -> Container {
        match &self.home {
            Home::Stored(file) => file.container(),
            Home::InMemory(_) => Container::ArrowFile,
        }
    }

    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn declared(&self) -> Option<&Schema> {
        None
    }

    fn ordered_categories(&self, column: usize) -> Fallible<Vec<Vec<u8>>> {
        let mut fields = descendants(self.schema.field(column));
        fields.retain(|field| is_dictionary(field));
        let mut are_ordered = fields.iter().map(|field| field.dict_is_ordered() == Some(true));
        let mut categories = Vec::new();
        if are_ordered.clone().any(|is_ordered| is_ordered)
            && let Some(first) = cut(self.batches(Some(vec![column]))).next()
        {
            map_dictionaries(first?.decode()?.column(0).to_data(), &mut |dictionary| {
                if are_ordered.next() == Some(true) {
                    let values = arrow_array::make_array(dictionary.child_data()[0].clone());
                    categories.extend(identities(&values).flatten());
                }
                Ok(dictionary)
            })?;
        }
        Ok(categories)
    }

    fn rows(&self) -> Fallible<u64> {
        let file = match &self.home {
            Home::InMemory(batches) => {
                return Ok(batches.iter().map(|batch| batch.num_rows() as u64).sum());
            }
            Home::Stored(file) => file,
        };
        file.messages().try_fold(0, |rows: u64, message| {
            let message = message?;
            let is_dictionary = message.dictionary().is_some();
            Ok(if is_dictionary { rows } else { rows.saturating_add(rows_in(&message)? as u64) })
        })
    }

    fn segments(self: Arc<Self>, projection: Projection) -> Lazy<SegmentBatches> {
        let header_len = COLUMN_HEADER_LEN * self.schema.fields().len() as u64;
        let mut batch_ranges = cut(self.batches(Some(projection.columns))).peekable();
        // Small batches share a segment. A segment ends where a dictionary changes, since it would
        // otherwise keep every version in memory.
        let mut next_segment = move || {
            let Some(first) = batch_ranges.next().transpose()? else { return Ok(None) };
            let (mut rows, mut len) = (0, 0);
            let mut gathered = vec![first];
            while let Some(last) = gathered.last() {
                rows += last.rows.len();
                len += last.stored_len() + header_len;
                let has_room = rows < MAX_RANGE_ROWS / 4 && len < MAX_RANGE_LEN / 4;
                let fits = |next: &Fallible<BatchRange>| {
                    has_room && next.as_ref().is_ok_and(|next| !next.has_new_dictionary)
                };
                let Some(Ok(next)) = batch_ranges.next_if(fits) else { break };
                gathered.push(next);
            }
            let stored_end =
                gathered.last().and_then(BatchRange::message).map_or(0, |last| last.body.end);
            let batches = gathered
                .into_iter()
                .flat_map(|batch_range| lazily(move || Ok(in_runs(batch_range.decode()?))));
            Ok(Some(SegmentBatches { batches: Box::new(batches), stored_end }))
        };
        Box::new(std::iter::from_fn(move || next_segment().transpose()))
    }
}

fn as_bytes(data_type: &DataType) -> DataType {
    match data_type {
        DataType::Utf8 => DataType::Binary,
        DataType::LargeUtf8 => DataType::LargeBinary,
        DataType::Utf8View => DataType::BinaryView,
        DataType::Dictionary(keys, values) => {
            DataType::Dictionary(keys.clone(), Box::new(map_leaves(values, &mut as_bytes)))
        }
        other => other.clone(),
    }
}

fn in_runs(batch: RecordBatch) -> Lazy<RecordBatch> {
    let rows = batch.num_rows();
    let run = move |first: usize| Ok(batch.slice(first, ROWS_AT_ONCE.min(rows - first)));
    Box::new((0..rows).step_by(ROWS_AT_ONCE).map(run))
}
