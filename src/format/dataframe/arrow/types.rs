//! The type of an Arrow field: how its values are stored, and what it is called.

use std::io;

use arrow_ipc::{DateUnit, IntervalUnit, Precision, Type, UnionMode};

use crate::column::{Element, ElementKind, Logical, TimeUnit};
use crate::error::quoted;
use crate::format::dataframe::fault::{damaged, refused};

/// Offsets, sizes and keys are integers of the given type.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Storage {
    Null,
    Bits,
    Fixed(Element),
    Bytes(Element),
    Views,
    /// A map is stored as a list.
    List {
        offsets: Element,
        is_map: bool,
    },
    ListViews(Element),
    FixedList(usize),
    Struct,
    /// With the number of each child's type.
    Union {
        type_ids: Vec<i32>,
        is_dense: bool,
    },
    Runs,
    /// The one child is the dictionary's, and has no place in a record batch.
    Keys {
        dictionary: i64,
        key: Element,
    },
}

const SHORT: Element = Element::new(ElementKind::Signed, 4);
const LONG: Element = Element::new(ElementKind::Signed, 8);

impl Storage {
    /// How many children it must have, if that is fixed.
    pub fn children(&self) -> Option<usize> {
        match self {
            Self::Null | Self::Bits | Self::Fixed(_) | Self::Bytes(_) | Self::Views => Some(0),
            Self::List { .. } | Self::ListViews(_) | Self::FixedList(_) | Self::Keys { .. } => {
                Some(1)
            }
            Self::Runs => Some(2),
            Self::Union { type_ids, .. } => Some(type_ids.len()),
            Self::Struct => None,
        }
    }

    pub fn has_validity(&self) -> bool {
        !matches!(self, Self::Null | Self::Union { .. } | Self::Runs)
    }

    /// How many buffers it has, apart from the validity and the text of views.
    pub fn buffers(&self) -> usize {
        match self {
            Self::Null | Self::FixedList(_) | Self::Struct | Self::Runs => 0,
            Self::Bytes(_) | Self::ListViews(_) | Self::Union { is_dense: true, .. } => 2,
            _ => 1,
        }
    }
}

/// The storage of a field's values, and the name of their type without its children.
pub(super) fn describe(field: arrow_ipc::Field<'_>) -> io::Result<(Storage, String)> {
    let (storage, name) = match field.type_type() {
        Type::Null => (Storage::Null, "null"),
        Type::Bool => (Storage::Bits, "bool"),
        Type::Utf8 => (Storage::Bytes(SHORT), "string"),
        Type::Binary => (Storage::Bytes(SHORT), "binary"),
        Type::LargeUtf8 => (Storage::Bytes(LONG), "large_string"),
        Type::LargeBinary => (Storage::Bytes(LONG), "large_binary"),
        Type::Utf8View => (Storage::Views, "string_view"),
        Type::BinaryView => (Storage::Views, "binary_view"),
        Type::List => (Storage::List { offsets: SHORT, is_map: false }, "list"),
        Type::LargeList => (Storage::List { offsets: LONG, is_map: false }, "large_list"),
        Type::Map => (Storage::List { offsets: SHORT, is_map: true }, "map"),
        Type::ListView => (Storage::ListViews(SHORT), "list_view"),
        Type::LargeListView => (Storage::ListViews(LONG), "large_list_view"),
        Type::Struct_ => (Storage::Struct, "struct"),
        Type::RunEndEncoded => (Storage::Runs, "run_end_encoded"),
        Type(number) if number > Type::ENUM_MAX => {
            let name = quoted(field.name().unwrap_or_default().as_bytes());
            return Err(refused(format!(
                "found the column {name} with Arrow's type number {number}, which is newer than this program"
            )));
        }
        _ => return with_parameters(field).ok_or_else(|| damaged("a field has no sound type")),
    };
    Ok((storage, name.to_owned()))
}

fn with_parameters(field: arrow_ipc::Field<'_>) -> Option<(Storage, String)> {
    let fixed = |kind, size, name| Some((Storage::Fixed(Element::new(kind, size)), name));
    let logical = |logical, size, name| fixed(ElementKind::Logical(logical), size, name);
    match field.type_type() {
        Type::Int => {
            integer(field.type_as_int()?).map(|(element, name)| (Storage::Fixed(element), name))
        }
        Type::FloatingPoint => {
            let size = match field.type_as_floating_point()?.precision() {
                Precision::HALF => 2,
                Precision::SINGLE => 4,
                _ => 8,
            };
            fixed(ElementKind::Float, size, format!("float{}", 8 * size))
        }
        Type::Decimal => {
            let decimal = field.type_as_decimal()?;
            let (bits, scale) = (decimal.bitWidth(), decimal.scale());
            let meaning =
                scale.try_into().map_or(Logical::Opaque, |scale| Logical::Decimal { scale });
            logical(
                meaning,
                whole_bytes(bits)?,
                format!("decimal{bits}({}, {scale})", decimal.precision()),
            )
        }
        Type::Date => match field.type_as_date()?.unit() {
            DateUnit::DAY => logical(Logical::Date(TimeUnit::Day), 4, "date32".to_owned()),
            _ => logical(Logical::Date(TimeUnit::Millisecond), 8, "date64".to_owned()),
        },
        Type::Time => {
            let time = field.type_as_time()?;
            let (unit, bits) = (unit(time.unit()), time.bitWidth());
            logical(Logical::Time(unit), whole_bytes(bits)?, format!("time{bits}({unit})"))
        }
        Type::Timestamp => {
            let timestamp = field.type_as_timestamp()?;
            let unit = unit(timestamp.unit());
            let zone = timestamp.timezone().map(|zone| format!(", {zone}")).unwrap_or_default();
            logical(Logical::Timestamp(unit), 8, format!("timestamp({unit}{zone})"))
        }
        Type::Duration => fixed(
            ElementKind::Signed,
            8,
            format!("duration({})", unit(field.type_as_duration()?.unit())),
        ),
        Type::Interval => {
            let size = match field.type_as_interval()?.unit() {
                IntervalUnit::YEAR_MONTH => 4,
                IntervalUnit::DAY_TIME => 8,
                _ => 16,
            };
            logical(Logical::Opaque, size, format!("interval{}", 8 * size))
        }
        Type::FixedSizeBinary => {
            let size = field.type_as_fixed_size_binary()?.byteWidth().try_into().ok()?;
            fixed(ElementKind::Text, size, format!("binary({size})"))
        }
        Type::FixedSizeList => {
            let len = field.type_as_fixed_size_list()?.listSize().try_into().ok()?;
            Some((Storage::FixedList(len), format!("list({len})")))
        }
        _ => {
            let union = field.type_as_union()?;
            let children = field.children().map_or(0, |children| children.len() as i32);
            let type_ids: Vec<_> =
                union.typeIds().map_or((0..children).collect(), |ids| ids.iter().collect());
            let is_dense = union.mode() == UnionMode::Dense;
            let name = format!("{}_union{type_ids:?}", if is_dense { "dense" } else { "sparse" });
            Some((Storage::Union { type_ids, is_dense }, name))
        }
    }
}

pub(super) fn integer(int: arrow_ipc::Int<'_>) -> Option<(Element, String)> {
    let (kind, name) = if int.is_signed() {
        (ElementKind::Signed, "int")
    } else {
        (ElementKind::Unsigned, "uint")
    };
    let size = whole_bytes(int.bitWidth()).filter(|&size| size <= 8)?;
    Some((Element::new(kind, size), format!("{name}{}", int.bitWidth())))
}

fn whole_bytes(bits: i32) -> Option<usize> {
    usize::try_from(bits)
        .ok()
        .filter(|bits| bits.is_power_of_two() && *bits >= 8)
        .map(|bits| bits / 8)
}

fn unit(unit: arrow_ipc::TimeUnit) -> TimeUnit {
    match unit {
        arrow_ipc::TimeUnit::SECOND => TimeUnit::Second,
        arrow_ipc::TimeUnit::MILLISECOND => TimeUnit::Millisecond,
        arrow_ipc::TimeUnit::MICROSECOND => TimeUnit::Microsecond,
        _ => TimeUnit::Nanosecond,
    }
}
