//! Works on Parquet's own schema, where a conversion to Arrow's types would lose information.

use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::Result;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type, TypePtr};

use crate::column::logical::Logical;
use crate::column::{Element, ElementKind};

/// The size of an INT96, and of an INTERVAL.
const TWELVE_BYTES: i32 = 12;

/// A schema of these columns.
pub(super) fn schema_of(name: &str, columns: Vec<TypePtr>) -> Result<SchemaDescriptor> {
    let root = Type::group_type_builder(name).with_fields(columns).build()?;
    Ok(SchemaDescriptor::new(Arc::new(root)))
}

/// The element of a leaf that is read as raw bytes, because no Arrow type holds all its values.
pub(super) fn element_of(leaf: &ColumnDescriptor) -> Option<Element> {
    let (logical, size) = match (leaf.physical_type(), leaf.logical_type_ref()) {
        (Physical::INT96, _) => (Logical::JulianTimestamp, TWELVE_BYTES),
        (_, Some(LogicalType::Uuid)) => (Logical::Uuid, leaf.type_length()),
        _ if leaf.converted_type() == ConvertedType::INTERVAL => (Logical::Opaque, TWELVE_BYTES),
        _ => return None,
    };
    Some(Element::new(ElementKind::Logical(logical), size as usize))
}

/// Redeclares a column for reading. Strings become raw bytes, which skips the check for UTF-8. So
/// do INT96 and INTERVAL, since Arrow's types would lose the year 9999 and the months.
pub(super) fn as_bytes(column: &TypePtr) -> Result<TypePtr> {
    let info = column.get_basic_info();
    if column.is_group() {
        let group = Type::group_type_builder(info.name())
            .with_repetition(info.repetition())
            .with_converted_type(info.converted_type())
            .with_logical_type(info.logical_type_ref().cloned())
            .with_fields(column.get_fields().iter().map(as_bytes).collect::<Result<_>>()?);
        return Ok(Arc::new(group.build()?));
    }
    let leaf = match (column.get_physical_type(), info.converted_type()) {
        (Physical::INT96, _) | (_, ConvertedType::INTERVAL) => {
            Type::primitive_type_builder(info.name(), Physical::FIXED_LEN_BYTE_ARRAY)
                .with_length(TWELVE_BYTES)
        }
        (Physical::BYTE_ARRAY, converted) if converted != ConvertedType::DECIMAL => {
            Type::primitive_type_builder(info.name(), Physical::BYTE_ARRAY)
        }
        _ => return Ok(column.clone()),
    };
    Ok(Arc::new(leaf.with_repetition(info.repetition()).build()?))
}

/// Whether a column comes back unchanged from a round trip through Arrow's arrays.
pub(super) fn survives_arrow(column: &Type) -> bool {
    let info = column.get_basic_info();
    if column.is_group() {
        let is_plain = matches!(info.converted_type(), ConvertedType::NONE | ConvertedType::LIST)
            && matches!(info.logical_type_ref(), None | Some(LogicalType::List));
        return is_plain && column.get_fields().iter().all(|field| survives_arrow(field));
    }
    match column.get_physical_type() {
        Physical::INT96 | Physical::FIXED_LEN_BYTE_ARRAY => false,
        Physical::BYTE_ARRAY => info.converted_type() == ConvertedType::UTF8,
        _ => {
            info.converted_type() != ConvertedType::DECIMAL
                && info.logical_type_ref() != Some(&LogicalType::Unknown)
        }
    }
}

/// The name of the first field whose logical type the crate does not know, and so could not write
/// back.
pub(super) fn with_unknown_type(column: &Type) -> Option<&str> {
    if matches!(column.get_basic_info().logical_type_ref(), Some(LogicalType::_Unknown { .. })) {
        return Some(column.name());
    }
    let fields = if column.is_group() { column.get_fields() } else { &[] };
    fields.iter().find_map(|field| with_unknown_type(field))
}

/// Describes how a leaf is stored. Chunks can go into one file only if this and their Arrow types
/// are equal.
pub(super) fn storage_of(leaf: &ColumnDescriptor) -> String {
    let is_bytes =
        matches!(leaf.physical_type(), Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY);
    let unconverted =
        leaf.logical_type_ref().filter(|_| leaf.converted_type() == ConvertedType::NONE);
    let bytes = is_bytes.then(|| (leaf.converted_type(), unconverted, leaf.type_length().max(0)));
    format!("{:?}", (leaf.physical_type(), leaf.max_def_level(), leaf.max_rep_level(), bytes))
}
