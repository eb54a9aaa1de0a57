//! Walking through Arrow's nested types, and naming them.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, FieldRef, Schema};

use super::error::Fallible;

/// The fields directly inside a type, in the order of an array's children. A dictionary has none.
pub(super) fn children(data_type: &DataType) -> Vec<&FieldRef> {
    use DataType::*;
    match data_type {
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) => vec![item],
        FixedSizeList(item, _) | Map(item, _) => vec![item],
        Struct(fields) => fields.iter().collect(),
        Union(fields, _) => fields.iter().map(|(_, field)| field).collect(),
        RunEndEncoded(ends, values) => vec![ends, values],
        _ => Vec::new(),
    }
}

/// Replaces the type of each of a type's [`children`].
pub(super) fn with_child_types(
    data_type: &DataType,
    new_type: &mut dyn FnMut(&DataType) -> DataType,
) -> DataType {
    use DataType::*;
    let mut new = |field: &FieldRef| retyped(field, new_type(field.data_type()));
    match data_type {
        List(item) => List(new(item)),
        LargeList(item) => LargeList(new(item)),
        ListView(item) => ListView(new(item)),
        LargeListView(item) => LargeListView(new(item)),
        FixedSizeList(item, len) => FixedSizeList(new(item), *len),
        Map(entry, is_sorted) => Map(new(entry), *is_sorted),
        Struct(fields) => Struct(fields.iter().map(new).collect()),
        Union(fields, mode) => {
            Union(fields.iter().map(|(id, own)| (id, new(own))).collect(), *mode)
        }
        RunEndEncoded(ends, values) => RunEndEncoded(new(ends), new(values)),
        leaf => leaf.clone(),
    }
}

/// Replaces the type of each of a field's [`leaves`].
pub(super) fn with_leaf_types(
    field: &Field,
    new_type: &mut dyn FnMut(&DataType) -> DataType,
) -> FieldRef {
    retyped(field, map_leaves(field.data_type(), new_type))
}

pub(super) fn map_leaves(
    data_type: &DataType,
    new_type: &mut dyn FnMut(&DataType) -> DataType,
) -> DataType {
    if children(data_type).is_empty() {
        return new_type(data_type);
    }
    with_child_types(data_type, &mut |child| map_leaves(child, new_type))
}

pub(super) fn retyped(field: &Field, data_type: DataType) -> FieldRef {
    Arc::new(field.clone().with_data_type(data_type))
}

/// Builds a batch with this schema's names and metadata, and the types that the columns have.
pub(super) fn batch_of(schema: &Schema, columns: Vec<ArrayRef>) -> Fallible<RecordBatch> {
    let pairs = schema.fields().iter().zip(&columns);
    let fields: Vec<_> =
        pairs.map(|(field, column)| retyped(field, column.data_type().clone())).collect();
    Ok(RecordBatch::try_new(Arc::new(Schema::new(fields)), columns)?)
}

/// A field and all those inside it, each before its children.
pub(super) fn descendants(field: &Field) -> Vec<&Field> {
    let inner = children(field.data_type()).into_iter().flat_map(|child| descendants(child));
    std::iter::once(field).chain(inner).collect()
}

/// The fields that have no [`children`]. In Parquet, each is stored by itself.
pub(super) fn leaves(field: &Field) -> Vec<&Field> {
    let mut all = descendants(field);
    all.retain(|field| children(field.data_type()).is_empty());
    all
}

pub(super) fn is_dictionary(field: &Field) -> bool {
    matches!(field.data_type(), DataType::Dictionary(..))
}

/// The type of the values behind a dictionary or a run-end encoding. Any other type is returned
/// unchanged.
pub(super) fn decoded(data_type: &DataType) -> &DataType {
    match data_type {
        DataType::Dictionary(_, values) => decoded(values),
        DataType::RunEndEncoded(_, values) => decoded(values.data_type()),
        plain => plain,
    }
}

/// The field of the items, if this is a list of any kind.
pub(super) fn item_of(data_type: &DataType) -> Option<&Field> {
    use DataType::*;
    match decoded(data_type) {
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) => Some(item),
        FixedSizeList(item, _) => Some(item),
        _ => None,
    }
}

/// Names a field's type. Two types get different names exactly if one file cannot mix them, so the
/// name of a list's item is left out.
pub(super) fn type_name(field: &Field) -> String {
    use DataType::*;
    let named = |field: &FieldRef| format!("{}: {}", field.name(), type_name(field));
    let name = match field.data_type() {
        Utf8 => "string".to_owned(),
        LargeUtf8 => "large_string".to_owned(),
        Utf8View => "string_view".to_owned(),
        List(item) => format!("list<{}>", type_name(item)),
        LargeList(item) => format!("large_list<{}>", type_name(item)),
        FixedSizeList(item, len) => format!("list({len})<{}>", type_name(item)),
        Map(entry, _) => {
            let parts = children(entry.data_type()).into_iter().map(|part| type_name(part));
            format!("map<{}>", Vec::from_iter(parts).join(", "))
        }
        Struct(fields) => {
            format!("struct<{}>", Vec::from_iter(fields.iter().map(named)).join(", "))
        }
        other => other.to_string().to_lowercase(),
    };
    let order = if field.dict_is_ordered() == Some(true) { " ordered" } else { "" };
    let nulls = if field.is_nullable() { "" } else { " not null" };
    format!("{name}{order}{nulls}")
}
