//! The values of an Arrow array as bytes, numbers, lists or text, whatever its exact type.

use std::borrow::Cow;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::Decimal128Type;
use arrow_array::{Array, ArrayRef, downcast_integer_array, downcast_temporal_array};
use arrow_schema::DataType;

type ByRow<'a, T> = Box<dyn Fn(usize) -> T + 'a>;

/// What stands under a null is arbitrary.
pub(super) enum Values<'a> {
    Bytes(ByRow<'a, &'a [u8]>),
    Booleans(ByRow<'a, bool>),
    Integers(ByRow<'a, i128>),
    Floats(ByRow<'a, f64>),
    /// The items of all lists, and which belong to each.
    Lists(&'a ArrayRef, ByRow<'a, Range<usize>>),
    /// The distinct values, and which one each row has.
    Dictionary(&'a ArrayRef, ByRow<'a, usize>),
    Other,
}

impl<'a> Values<'a> {
    pub fn of(array: &'a dyn Array) -> Self {
        /// A variant whose closure has the array as its exact type.
        macro_rules! by_row {
            ($variant:ident, $typed:expr, |$array:ident, $row:ident| $value:expr $(, $items:expr)?) => {{
                let $array = $typed;
                Self::$variant($($items,)? Box::new(move |$row| $value))
            }};
        }
        use arrow_array::types::{Float16Type, Float32Type, Float64Type};
        downcast_integer_array! {
            array => Self::Integers(Box::new(move |row| array.value(row).into())),
            DataType::Utf8 => by_row!(Bytes, array.as_string::<i32>(), |array, row| array.value(row).as_bytes()),
            DataType::LargeUtf8 => by_row!(Bytes, array.as_string::<i64>(), |array, row| array.value(row).as_bytes()),
            DataType::Utf8View => by_row!(Bytes, array.as_string_view(), |array, row| array.value(row).as_bytes()),
            DataType::Binary => by_row!(Bytes, array.as_binary::<i32>(), |array, row| array.value(row)),
            DataType::LargeBinary => by_row!(Bytes, array.as_binary::<i64>(), |array, row| array.value(row)),
            DataType::BinaryView => by_row!(Bytes, array.as_binary_view(), |array, row| array.value(row)),
            DataType::FixedSizeBinary(_) => by_row!(Bytes, array.as_fixed_size_binary(), |array, row| array.value(row)),
            DataType::Boolean => by_row!(Booleans, array.as_boolean(), |array, row| array.value(row)),
            DataType::Float16 => by_row!(Floats, array.as_primitive::<Float16Type>(), |array, row| array.value(row).into()),
            DataType::Float32 => by_row!(Floats, array.as_primitive::<Float32Type>(), |array, row| array.value(row).into()),
            DataType::Float64 => by_row!(Floats, array.as_primitive::<Float64Type>(), |array, row| array.value(row)),
            DataType::List(_) => by_row!(Lists, array.as_list::<i32>(), |array, row| items(array.value_offsets()[row], array.value_length(row)), array.values()),
            DataType::LargeList(_) => by_row!(Lists, array.as_list::<i64>(), |array, row| items(array.value_offsets()[row], array.value_length(row)), array.values()),
            DataType::ListView(_) => by_row!(Lists, array.as_list_view::<i32>(), |array, row| items(array.value_offset(row), array.value_size(row)), array.values()),
            DataType::LargeListView(_) => by_row!(Lists, array.as_list_view::<i64>(), |array, row| items(array.value_offset(row), array.value_size(row)), array.values()),
            DataType::FixedSizeList(_, len) => by_row!(Lists, array.as_fixed_size_list(), |array, row| items(row as i64 * i64::from(*len), i64::from(*len)), array.values()),
            DataType::Dictionary(..) => {
                let dictionary = array.as_any_dictionary();
                match Self::of(dictionary.keys()) {
                    Self::Integers(key) => Self::Dictionary(dictionary.values(), Box::new(move |row| key(row) as usize)),
                    _ => Self::Other,
                }
            }
            _ => Self::Other,
        }
    }
}

fn items<N: Into<i64>>(start: N, len: N) -> Range<usize> {
    let start = start.into() as usize;
    start..start + len.into() as usize
}

/// Each value as a table would write it, or `None` for a null. A list is in brackets.
pub(super) fn texts(array: &dyn Array) -> ByRow<'_, Option<Cow<'_, [u8]>>> {
    fn owned<'a>(text: impl ToString) -> Option<Cow<'a, [u8]>> {
        Some(Cow::Owned(text.to_string().into_bytes()))
    }
    let text: ByRow<'_, _> = match Values::of(array) {
        Values::Bytes(value) => Box::new(move |row| Some(Cow::Borrowed(value(row)))),
        Values::Booleans(value) => Box::new(move |row| {
            Some(Cow::Borrowed(if value(row) { &b"true"[..] } else { b"false" }))
        }),
        Values::Integers(value) => Box::new(move |row| owned(value(row))),
        Values::Floats(value) => Box::new(move |row| owned(format_args!("{:?}", value(row)))),
        Values::Dictionary(values, key) => {
            let value = texts(values);
            Box::new(move |row| value(key(row)))
        }
        Values::Lists(all, items) => {
            let item = texts(all);
            Box::new(move |row| {
                let items: Vec<_> =
                    items(row).map(|index| item(index).unwrap_or(Cow::Borrowed(b"null"))).collect();
                Some(Cow::Owned([b"[", &items.join(&b","[..])[..], b"]"].concat()))
            })
        }
        Values::Other => downcast_temporal_array! {
            array => Box::new(move |row| match array.data_type() {
                DataType::Date32 | DataType::Date64 => array.value_as_date(row).and_then(owned),
                DataType::Timestamp(..) => array.value_as_datetime(row).and_then(owned),
                _ => array.value_as_time(row).and_then(owned),
            }),
            DataType::Decimal128(..) => Box::new(move |row| owned(array.as_primitive::<Decimal128Type>().value_as_string(row))),
            _ => Box::new(|_| None),
        },
    };
    Box::new(move |row| if array.is_null(row) { None } else { text(row) })
}

/// Whether [`texts`] can write values of this type.
pub(super) fn has_text(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => has_text(values),
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            has_text(item.data_type())
        }
        DataType::Decimal32(..)
        | DataType::Decimal64(..)
        | DataType::Decimal256(..)
        | DataType::Duration(_)
        | DataType::Interval(_)
        | DataType::RunEndEncoded(..) => false,
        other => !other.is_nested(),
    }
}
