//! What pandas, Polars, Hugging Face and Arrow's extensions say about columns, in metadata.

use arrow_schema::Field;
use serde_json::Value;

use super::error::Fallible;
use super::loose_json;
use super::path::{ColumnPath, Step};
use super::table::ColumnFile;
use super::types::is_dictionary;
use crate::text;

pub(super) const PANDAS: &str = "pandas";
pub(super) const GEO: &str = "geo";
pub(super) const HUGGING_FACE: &str = "huggingface";

/// Parses an entry of a table's metadata as JSON. Returns null if it is absent or not JSON.
fn entry(file: &dyn ColumnFile, key: &str) -> Value {
    let declared = || file.declared()?.metadata().get(key);
    let text = file.schema().metadata().get(key).or_else(declared);
    text.map(|text| loose_json::parse(text)).unwrap_or_default()
}

/// A pandas `RangeIndex`: row labels that are stored as a start and a step, and not as a column.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct RangeIndex {
    pub name: Value,
    pub start: i64,
    pub step: i64,
}

impl RangeIndex {
    /// Returns the table's range index, unless it has none or the default one.
    pub fn of(file: &dyn ColumnFile) -> Fallible<Option<Self>> {
        let range = &entry(file, PANDAS)["index_columns"][0];
        let [Some(start), Some(stop), Some(step)] =
            ["start", "stop", "step"].map(|key| range[key].as_i64())
        else {
            return Ok(None);
        };
        let index = Self { name: range["name"].clone(), start, step };
        // Readers ignore a range whose length is not the table's.
        let len = stop.abs_diff(start).div_ceil(step.unsigned_abs().max(1));
        Ok((index != Self::counting_from(0) && len == file.rows()?).then_some(index))
    }

    pub fn counting_from(start: i64) -> Self {
        Self { name: Value::Null, start, step: 1 }
    }

    pub fn label(&self, row: usize) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(row as i64))
    }
}

/// Tells which dictionaries are declared categories. Those are part of a column's type, so
/// filtering must keep their unused values and their order.
pub(super) struct Categories {
    /// The names of the columns that pandas reads as categoricals.
    of_pandas: Vec<Value>,
}

impl Categories {
    pub fn of(file: &dyn ColumnFile) -> Self {
        let pandas = entry(file, PANDAS);
        let columns = pandas["columns"].as_array().into_iter().flatten();
        let categoricals = columns.filter(|column| column["pandas_type"] == "categorical");
        let name = |column: &Value| column.get("field_name").unwrap_or(&column["name"]).clone();
        Self { of_pandas: categoricals.map(name).collect() }
    }

    /// Whether `field`, which is `column` or lies inside it, has declared categories.
    pub fn are_declared(&self, column: &Field, field: &Field) -> bool {
        field.dict_is_ordered() == Some(true)
            || is_dictionary(field) && is_polars_enum(field)
            || self.of_pandas.iter().any(|name| name == column.name())
    }
}

/// Whether a field is a Polars `Enum`. Newer versions list its values in the metadata, and older
/// ones only in the dictionary.
pub(super) fn is_polars_enum(field: &Field) -> bool {
    let says_so = |(key, value): (&String, &String)| {
        key.starts_with("_PL_ENUM") || key == "POLARS.CATEGORICAL_TYPE" && value == "ENUM"
    };
    field.metadata().iter().any(says_so)
}

/// Whether a field is a tensor whose cells are stored in column-major order.
pub(super) fn is_transposed(field: &Field) -> bool {
    let parameters = field.extension_type_metadata().map(serde_json::from_str::<Value>);
    field.extension_type_name() == Some("arrow.fixed_shape_tensor")
        && matches!(parameters, Some(Ok(tensor)) if tensor["permutation"] == Value::from([1, 0]))
}

/// Returns the answer for each integer, if the path leads to a Hugging Face `ClassLabel` whose
/// names all read as answers.
pub(super) fn labels(file: &dyn ColumnFile, path: &ColumnPath) -> Option<Vec<bool>> {
    /// The feature of a list's items, at any depth. Lists have been spelled in both these ways.
    fn item(feature: &Value) -> &Value {
        let wrapped = feature.get("feature").filter(|_| feature["_type"].is_string());
        wrapped.or(feature.get(0)).map_or(feature, item)
    }
    let features = &entry(file, HUGGING_FACE)["info"]["features"];
    let mut feature = item(&features[file.schema().field(path.column).name()]);
    for step in &path.steps {
        if let Step::Field(name) = step {
            feature = item(&feature[name]);
        }
    }
    let names = feature["names"].as_array().filter(|_| feature["_type"] == "ClassLabel")?;
    names.iter().map(|name| text::parse_answer(name.as_str()?.as_bytes())).collect()
}

/// The metadata that gives a column's values their meaning. Shards must agree on it to be joined.
pub(super) struct Meanings {
    features: Value,
    geometries: Value,
}

impl Meanings {
    pub fn of(file: &dyn ColumnFile) -> Self {
        Self {
            features: entry(file, HUGGING_FACE)["info"]["features"].clone(),
            geometries: entry(file, GEO)["columns"].clone(),
        }
    }

    /// The lists of names of all `ClassLabel`s in a column.
    pub fn class_names(&self, column: &str) -> Vec<&Value> {
        fn within(feature: &Value) -> Vec<&Value> {
            match feature {
                _ if feature["_type"] == "ClassLabel" => vec![&feature["names"]],
                Value::Object(parts) => parts.values().flat_map(within).collect(),
                Value::Array(parts) => parts.iter().flat_map(within).collect(),
                _ => Vec::new(),
            }
        }
        within(&self.features[column])
    }

    /// The coordinate system of a GeoParquet column.
    pub fn coordinates(&self, column: &str) -> [Option<&Value>; 4] {
        ["crs", "epoch", "edges", "encoding"].map(|key| self.geometries[column].get(key))
    }
}
