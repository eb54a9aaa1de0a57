//! What pandas, Spark, Avro and Hugging Face say about the columns, in a table's metadata.

use serde_json::{Value, json};

use super::table::ColumnFile;
use crate::batch::Change;
use crate::text;

const PANDAS: &str = "pandas";
const SPARK: &str = "org.apache.spark.sql.parquet.row.metadata";
const AVRO: &str = "parquet.avro.schema";
const HUGGING_FACE: &str = "huggingface";

/// The entry as it has to be after the change, if that is another. The output has so many `rows`.
pub(super) fn changed(
    key: &str,
    value: &[u8],
    change: &Change,
    rows: Option<u64>,
) -> Option<String> {
    [PANDAS, SPARK, AVRO].contains(&key).then_some(())?;
    let before: Value = serde_json::from_slice(value).ok()?;
    let mut after = before.clone();
    if let Change::Annotate(name) = change {
        add_column(key, &mut after, name)?;
    }
    if let Some(index) =
        after.pointer_mut("/index_columns/0").filter(|index| index["kind"] == "range")
    {
        let number = |key| index[key].as_i64();
        let len = number("stop")?.checked_sub(number("start")?)?.unsigned_abs();
        let len = len.div_ceil(number("step")?.unsigned_abs().max(1));
        if matches!(change, Change::Filter) || rows.is_some_and(|rows| rows != len) {
            // A reader numbers from 0 if the length is not the table's.
            for (key, number) in [("start", 0), ("stop", rows.unwrap_or(len)), ("step", 1)] {
                index[key] = number.into();
            }
        }
    }
    (after != before).then(|| after.to_string())
}

fn add_column(key: &str, schema: &mut Value, name: &str) -> Option<()> {
    let (list, column) = match key {
        PANDAS => (
            "columns",
            json!({"name": name, "field_name": name, "pandas_type": "bool", "numpy_type": "bool", "metadata": null}),
        ),
        SPARK => {
            ("fields", json!({"name": name, "type": "boolean", "nullable": true, "metadata": {}}))
        }
        _ => ("fields", json!({"name": name, "type": ["null", "boolean"], "default": null})),
    };
    schema.get_mut(list)?.as_array_mut()?.push(column);
    // Labels that are numbers or tuples cannot be restored once a word is among them.
    if let Some(Value::Array(levels)) = schema.get_mut("column_indexes") {
        let is_text = |level: &Value| {
            ["object", "str", "string"].iter().any(|text| level["numpy_type"] == *text)
        };
        if levels.len() > 1 || !levels.iter().all(is_text) {
            levels.clear();
        }
    }
    Some(())
}

fn entry(file: &dyn ColumnFile, key: &str) -> Value {
    file.metadata(key).and_then(|value| serde_json::from_slice(value).ok()).unwrap_or_default()
}

pub(super) fn has_own_row_numbers(file: &dyn ColumnFile) -> bool {
    let index = &entry(file, PANDAS)["index_columns"][0];
    index["kind"] == "range"
        && (index["start"] != 0 || index["step"] != 1 || !index["name"].is_null())
}

/// The answer for each number in this column, if it is a `ClassLabel` whose names are all answers.
pub(super) fn labels(file: &dyn ColumnFile, column: &str) -> Option<Vec<bool>> {
    let feature = &entry(file, HUGGING_FACE)["info"]["features"][column];
    let names = feature["names"].as_array().filter(|_| feature["_type"] == "ClassLabel")?;
    names.iter().map(|name| text::parse_answer(name.as_str()?.as_bytes())).collect()
}
