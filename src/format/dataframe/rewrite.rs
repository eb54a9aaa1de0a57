//! How an output differs from its input: in its rows, its columns and its metadata.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Int64Array, StringArray};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::{DataType, Field, FieldRef, Schema};
use serde_json::{Value, json};

use super::error::Fallible;
use super::loose_json;
use super::metadata::{Categories, GEO, HUGGING_FACE, PANDAS, RangeIndex};
use super::table::ColumnFile;
use crate::batch::Added;

const SPARK: &str = "org.apache.spark.sql.parquet.row.metadata";
const AVRO: &str = "parquet.avro.schema";
/// The keys of Hugging Face's `info` that count the rows or their bytes.
const SIZES: [&str; 4] = ["splits", "dataset_size", "download_size", "size_in_bytes"];

/// The verdicts on some rows. For a filter, true means that the row is kept.
pub(super) struct RowVerdicts {
    pub is_true: BooleanBuffer,
    pub is_null: BooleanBuffer,
    /// The pandas labels of those rows.
    pub labels: RangeIndex,
    /// The value that those rows have in each partition that they gain.
    pub partitions: Arc<[Option<String>]>,
}

impl RowVerdicts {
    pub fn len(&self) -> usize {
        self.is_true.len()
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let slice = |bits: &BooleanBuffer| bits.slice(rows.start, rows.len());
        let labels = RangeIndex { start: self.labels.label(rows.start), ..self.labels.clone() };
        let partitions = self.partitions.clone();
        Self { is_true: slice(&self.is_true), is_null: slice(&self.is_null), labels, partitions }
    }
}

/// The indices of the bits that are set. The crate's iterator checks for room at each.
pub(super) fn set_rows(bits: &BooleanBuffer) -> Vec<u32> {
    let mut rows = Vec::with_capacity(bits.count_set_bits());
    for (first, mut word) in (0..).step_by(64).zip(bits.bit_chunks().iter_padded()) {
        rows.extend((0..word.count_ones()).map(|_| {
            let row = first + word.trailing_zeros();
            word &= word - 1;
            row
        }));
    }
    rows
}

#[derive(Clone, Copy)]
pub(super) enum AddedColumn {
    /// The labels of a pandas range index.
    Index,
    Partition(usize),
    Verdicts,
}

pub(super) struct Rewrite {
    /// The name of the verdicts' column. Without one, rows are filtered.
    verdicts: Option<String>,
    /// The names of the partitions that the rows gain.
    partitions: Vec<String>,
    is_joined: bool,
    /// The column name and the index name for a range index that must be stored as a column,
    /// because filtering or joining breaks the range.
    pub stored_index: Option<(String, Value)>,
    pub categories: Categories,
}

impl Rewrite {
    pub fn new(first: &dyn ColumnFile, added: &Added, is_joined: bool) -> Fallible<Self> {
        let verdicts = added.verdicts.as_ref().map(|field| field.name.clone());
        let moves_rows = is_joined || verdicts.is_none();
        let is_taken = |name: &&str| {
            first.schema().column_with_name(name).is_some() || added.names().any(|own| own == *name)
        };
        let stored_index = RangeIndex::of(first)?.filter(|_| moves_rows).map(|index| {
            // These are pandas' names for an index that has none, or shares its own with a column.
            let unnamed = (0..).map(|level| format!("__index_level_{level}__"));
            let mut names = index.name.as_str().map(str::to_owned).into_iter().chain(unnamed);
            (names.find(|name| !is_taken(&&**name)).unwrap_or_default(), index.name)
        });
        let partitions = added.context.iter().map(|field| field.name.clone()).collect();
        Ok(Self {
            verdicts,
            partitions,
            is_joined,
            stored_index,
            categories: Categories::of(first),
        })
    }

    pub fn is_filter(&self) -> bool {
        self.verdicts.is_none()
    }

    pub fn is_joined(&self) -> bool {
        self.is_joined
    }

    pub fn adds_columns(&self) -> bool {
        self.added_columns().next().is_some()
    }

    pub fn has_partitions(&self) -> bool {
        !self.partitions.is_empty()
    }

    /// How many of these rows are written.
    pub fn rows_written(&self, verdicts: &RowVerdicts) -> usize {
        if self.is_filter() { verdicts.is_true.count_set_bits() } else { verdicts.len() }
    }

    /// The columns that follow those of the input.
    pub fn added_columns(&self) -> impl Iterator<Item = AddedColumn> + use<> {
        let index = self.stored_index.as_ref().map(|_| AddedColumn::Index);
        let verdicts = self.verdicts.as_ref().map(|_| AddedColumn::Verdicts);
        let partitions = (0..self.partitions.len()).map(AddedColumn::Partition);
        index.into_iter().chain(partitions).chain(verdicts)
    }

    pub fn field(&self, column: AddedColumn) -> Field {
        let (name, data_type) = match column {
            AddedColumn::Index => {
                (self.stored_index.as_ref().map(|(column, _)| column), DataType::Int64)
            }
            AddedColumn::Partition(nth) => (self.partitions.get(nth), DataType::Utf8),
            AddedColumn::Verdicts => (self.verdicts.as_ref(), DataType::Boolean),
        };
        Field::new(name.cloned().unwrap_or_default(), data_type, true)
    }

    pub fn added_fields(&self) -> Vec<FieldRef> {
        self.added_columns().map(|column| Arc::new(self.field(column))).collect()
    }

    /// The values of an added column, for those of these rows that are written.
    pub fn values(&self, column: AddedColumn, verdicts: &RowVerdicts) -> ArrayRef {
        let RowVerdicts { is_true, is_null, labels, partitions } = verdicts;
        match column {
            AddedColumn::Index => {
                let rows =
                    (0..verdicts.len()).filter(|&row| !self.is_filter() || is_true.value(row));
                Arc::new(Int64Array::from_iter_values(rows.map(|row| labels.label(row))))
            }
            AddedColumn::Partition(nth) => Arc::new(match &partitions[nth] {
                Some(value) => StringArray::new_repeated(value, self.rows_written(verdicts)),
                None => StringArray::new_null(self.rows_written(verdicts)),
            }),
            AddedColumn::Verdicts => {
                let nulls = Some(NullBuffer::new(!is_null)).filter(|nulls| nulls.null_count() > 0);
                Arc::new(BooleanArray::new(is_true.clone(), nulls))
            }
        }
    }

    /// The schema of the output, from that of the input.
    pub fn schema(&self, input: &Schema) -> Schema {
        let fields: Vec<_> = input.fields().iter().cloned().chain(self.added_fields()).collect();
        let entries = input.metadata().iter().map(|(key, value)| (key, self.entry(key, value)));
        Schema::new_with_metadata(fields, arrow_schema::Metadata::from_iter(entries))
    }

    /// Whether a metadata entry describes the columns, so that it holds for all shards with the
    /// same schema.
    pub fn describes_columns(key: &str) -> bool {
        [PANDAS, SPARK, AVRO, GEO, HUGGING_FACE].contains(&key)
    }

    /// Updates an entry of the input's metadata for the output.
    pub fn entry(&self, key: &str, value: &str) -> String {
        let before = Some(value).filter(|_| Self::describes_columns(key)).map(loose_json::parse);
        let Some(before @ Value::Object(_)) = before else { return value.to_owned() };
        let mut after = before.clone();
        if let (PANDAS, Some((column, name))) = (key, &self.stored_index) {
            after["index_columns"] = json!([column]);
            push(&mut after["columns"], pandas_column(name, column, &LABELS));
        }
        for name in &self.partitions {
            add_column(key, &mut after, name, &TEXT);
        }
        if let Some(name) = &self.verdicts {
            add_column(key, &mut after, name, &BOOLEAN);
        }
        if key == GEO && (self.is_joined || self.is_filter()) {
            forget_extents(&mut after, self.is_joined);
        }
        if key == HUGGING_FACE {
            remove(&mut after, &["fingerprint"]);
            after.get_mut("info").into_iter().for_each(|info| remove(info, &SIZES));
        }
        if after == before { value.to_owned() } else { loose_json::write(&after) }
    }
}

fn remove(object: &mut Value, keys: &[&str]) {
    if let Value::Object(members) = object {
        members.retain(|key, _| !keys.contains(&&**key));
    }
}

fn push(list: &mut Value, item: Value) {
    if let Value::Array(items) = list {
        items.push(item);
    }
}

/// What other programs call a column's type.
struct TypeNames {
    pandas: &'static str,
    numpy: &'static str,
    /// The name in Spark's and in Avro's schemas.
    java: &'static str,
}

const LABELS: TypeNames = TypeNames { pandas: "int64", numpy: "int64", java: "long" };
const TEXT: TypeNames = TypeNames { pandas: "unicode", numpy: "object", java: "string" };
const BOOLEAN: TypeNames = TypeNames { pandas: "bool", numpy: "bool", java: "boolean" };

fn pandas_column(name: &Value, column: &str, TypeNames { pandas, numpy, .. }: &TypeNames) -> Value {
    json!({"name": name, "field_name": column, "pandas_type": pandas, "numpy_type": numpy, "metadata": null})
}

fn add_column(key: &str, schema: &mut Value, name: &str, kind: &TypeNames) {
    let (list, column) = match key {
        PANDAS => ("columns", pandas_column(&name.into(), name, kind)),
        SPARK => {
            ("fields", json!({"name": name, "type": kind.java, "nullable": true, "metadata": {}}))
        }
        AVRO => ("fields", json!({"name": name, "type": ["null", kind.java], "default": null})),
        _ => return,
    };
    push(&mut schema[list], column);
    // pandas cannot restore column labels that are numbers or tuples once a string is among them.
    if let Some(Value::Array(levels)) = schema.get_mut("column_indexes") {
        let is_text = |level: &Value| {
            ["object", "str", "string"].iter().any(|text| level["numpy_type"] == *text)
        };
        if levels.len() > 1 || !levels.iter().all(is_text) {
            levels.clear();
        }
    }
}

/// Removes from GeoParquet's metadata what is true only of the input's rows, such as their bounding
/// box.
fn forget_extents(geo: &mut Value, is_joined: bool) {
    let columns = geo["columns"].as_object_mut().into_iter().flat_map(|all| all.values_mut());
    for column in columns.filter_map(Value::as_object_mut) {
        column.remove("bbox");
        if is_joined {
            column.remove("orientation");
            column.insert("geometry_types".to_owned(), json!([]));
        }
    }
}
