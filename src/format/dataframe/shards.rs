//! Whether the rows of two tables can go into one file, and mean there what they meant before.

use arrow_schema::{Field, Schema};

use super::error::Fallible;
use super::metadata::Meanings;
use super::table::ColumnFile;
use super::types::{descendants, type_name};
use crate::batch::difference_in_names;
use crate::error::{printable, quoted};

/// Describes the first difference between a table and the `first`. The text completes a sentence
/// that starts with "found".
pub(super) fn difference(own: &dyn ColumnFile, first: &dyn ColumnFile) -> Fallible<Option<String>> {
    let names = |file: &dyn ColumnFile| {
        Vec::from_iter(file.schema().fields().iter().map(|field| field.name().clone().into_bytes()))
    };
    let in_types = || {
        difference_in_types(own.schema(), first.schema())
            .or_else(|| difference_in_types(own.declared()?, first.declared()?))
    };
    if let Some(difference) = difference_in_names(&names(own), &names(first)).or_else(in_types) {
        return Ok(Some(difference));
    }
    if own.opaque_schema() != first.opaque_schema() {
        return Ok(Some("another stored Arrow schema than in the first file".to_owned()));
    }
    let (own_meanings, first_meanings) = (Meanings::of(own), Meanings::of(first));
    for (column, field) in own.schema().fields().iter().enumerate() {
        let name = field.name();
        let other = if own.storage(column) != first.storage(column) {
            "another way of storing it"
        } else if field_metadata(own, column) != field_metadata(first, column) {
            "other field ids, categories or metadata"
        } else if own_meanings.class_names(name) != first_meanings.class_names(name) {
            "other names for its classes"
        } else if own_meanings.coordinates(name) != first_meanings.coordinates(name) {
            "another coordinate system"
        } else if differ(own.ordered_categories(column)?, first.ordered_categories(column)?) {
            "other categories"
        } else {
            continue;
        };
        let name = quoted(name.as_bytes());
        return Ok(Some(format!("the column {name} with {other} than in the first file")));
    }
    Ok(None)
}

/// Whether two lists of categories conflict. An empty one comes from a table without rows, and fits
/// any.
fn differ(own: Vec<Vec<u8>>, first: Vec<Vec<u8>>) -> bool {
    !own.is_empty() && !first.is_empty() && own != first
}

fn difference_in_types(own: &Schema, first: &Schema) -> Option<String> {
    own.fields().iter().zip(first.fields()).find_map(|(own, first)| {
        let [own_type, first_type] = [own, first].map(|field| type_name(field));
        (own_type != first_type).then(|| {
            let name = quoted(own.name().as_bytes());
            let [own, first] = [own_type, first_type].map(|name| printable(name.as_bytes()));
            format!("the column {name} as {own}, where the first file has {first}")
        })
    })
}

/// The metadata entries of a column and its nested fields, each with its field's position.
fn field_metadata(file: &dyn ColumnFile, column: usize) -> Vec<(usize, &String, &String)> {
    fn entries((nth, field): (usize, &Field)) -> impl Iterator<Item = (usize, &String, &String)> {
        field.metadata().iter().map(move |(key, value)| (nth, key, value))
    }
    let schemas = std::iter::once(file.schema()).chain(file.declared());
    let fields =
        schemas.flat_map(|schema| descendants(schema.field(column)).into_iter().enumerate());
    let mut all: Vec<_> = fields.flat_map(entries).collect();
    all.sort_unstable();
    all.dedup();
    all
}
