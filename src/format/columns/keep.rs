//! Some of the rows of an array, as a new array that holds nothing of the others.
//!
//! Arrow's own filter leaves the text of dropped rows in the buffers of views. It also has code for
//! each of dozens of types, where the width of a value is all that matters.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{
    Array, ArrayRef, BooleanArray, FixedSizeListArray, GenericByteArray, GenericByteViewArray,
    GenericListArray, GenericListViewArray, MapArray, NullArray, OffsetSizeTrait, StructArray,
    UInt64Array, make_array,
};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType};

type Kept = Result<ArrayRef, ArrowError>;

/// The array of these rows.
pub(super) fn keep(array: &dyn Array, rows: &[usize]) -> Kept {
    let nulls = array.nulls().map(|nulls| NullBuffer::new(bits(nulls.inner(), rows)));
    match array.data_type() {
        DataType::Null => Ok(Arc::new(NullArray::new(rows.len()))),
        DataType::Boolean => {
            Ok(Arc::new(BooleanArray::new(bits(array.as_boolean().values(), rows), nulls)))
        }
        DataType::Utf8 => bytes(array.as_string::<i32>(), rows, nulls),
        DataType::LargeUtf8 => bytes(array.as_string::<i64>(), rows, nulls),
        DataType::Binary => bytes(array.as_binary::<i32>(), rows, nulls),
        DataType::LargeBinary => bytes(array.as_binary::<i64>(), rows, nulls),
        DataType::Utf8View => views(array.as_string_view(), rows, nulls),
        DataType::BinaryView => views(array.as_binary_view(), rows, nulls),
        DataType::List(_) => lists(array.as_list::<i32>(), rows, nulls),
        DataType::LargeList(_) => lists(array.as_list::<i64>(), rows, nulls),
        DataType::ListView(_) => list_views(array.as_list_view::<i32>(), rows, nulls),
        DataType::LargeListView(_) => list_views(array.as_list_view::<i64>(), rows, nulls),
        &DataType::FixedSizeList(ref field, len) => {
            let items = rows.iter().flat_map(|row| row * len as usize..(row + 1) * len as usize);
            let values = keep(array.as_fixed_size_list().values(), &Vec::from_iter(items))?;
            let lists = FixedSizeListArray::try_new_with_length(
                field.clone(),
                len,
                values,
                nulls,
                rows.len(),
            );
            Ok(Arc::new(lists?))
        }
        &DataType::Map(ref field, is_sorted) => {
            let (offsets, items) = items_of(array.as_map().value_offsets(), rows);
            let entries = keep(array.as_map().entries(), &items)?.as_struct().clone();
            Ok(Arc::new(MapArray::try_new(field.clone(), offsets, entries, nulls, is_sorted)?))
        }
        DataType::Struct(fields) => {
            let columns = array.as_struct().columns().iter().map(|column| keep(column, rows));
            let columns = columns.collect::<Result<_, _>>()?;
            Ok(Arc::new(StructArray::try_new_with_length(
                fields.clone(),
                columns,
                nulls,
                rows.len(),
            )?))
        }
        &DataType::FixedSizeBinary(width) => of_width(array, width as usize, rows, nulls),
        // The dictionary stays whole: its values are the column's categories.
        DataType::Dictionary(key, _) => {
            of_width(array, key.primitive_width().unwrap_or_default(), rows, nulls)
        }
        other => match other.primitive_width() {
            Some(width) => of_width(array, width, rows, nulls),
            None => rare(array, rows),
        },
    }
}

fn bits(bits: &BooleanBuffer, rows: &[usize]) -> BooleanBuffer {
    BooleanBuffer::collect_bool(rows.len(), |nth| bits.value(rows[nth]))
}

fn of_width(array: &dyn Array, width: usize, rows: &[usize], nulls: Option<NullBuffer>) -> Kept {
    fn gather<T: ArrowNativeType>(values: &Buffer, rows: &[usize]) -> Buffer {
        let values = values.typed_data::<T>();
        Buffer::from_vec(rows.iter().map(|&row| values[row]).collect())
    }
    let data = array.to_data();
    let all = data.buffers()[0].slice_with_length(data.offset() * width, data.len() * width);
    let values = match width {
        _ if !all.as_ptr().addr().is_multiple_of(width.max(1)) => None,
        1 => Some(gather::<u8>(&all, rows)),
        2 => Some(gather::<u16>(&all, rows)),
        4 => Some(gather::<u32>(&all, rows)),
        8 => Some(gather::<u64>(&all, rows)),
        _ => None,
    };
    let values = values.unwrap_or_else(|| {
        let parts: Vec<_> = rows.iter().map(|row| &all[row * width..][..width]).collect();
        Buffer::from(parts.concat())
    });
    let kept = data.into_builder().offset(0).len(rows.len()).nulls(nulls).buffers(vec![values]);
    kept.align_buffers(true).build().map(make_array)
}

fn bytes<T: ByteArrayType>(
    array: &GenericByteArray<T>,
    rows: &[usize],
    nulls: Option<NullBuffer>,
) -> Kept {
    let (offsets, text) = (array.value_offsets(), array.value_data());
    let range = |&row: &usize| offsets[row].as_usize()..offsets[row + 1].as_usize();
    let kept = OffsetBuffer::<T::Offset>::from_lengths(rows.iter().map(|row| range(row).len()));
    let mut values = Vec::with_capacity(kept[rows.len()].as_usize());
    rows.iter().for_each(|row| values.extend_from_slice(&text[range(row)]));
    Ok(Arc::new(GenericByteArray::<T>::try_new(kept, values.into(), nulls)?))
}

fn views<T: ByteViewType + ?Sized>(
    array: &GenericByteViewArray<T>,
    rows: &[usize],
    nulls: Option<NullBuffer>,
) -> Kept {
    let views = rows.iter().map(|&row| array.views()[row]).collect();
    let kept = GenericByteViewArray::<T>::try_new(views, array.data_buffers().to_vec(), nulls)?;
    Ok(Arc::new(kept.gc()))
}

/// The new offsets of these lists, and the rows of their items.
fn items_of<O: OffsetSizeTrait>(offsets: &[O], rows: &[usize]) -> (OffsetBuffer<O>, Vec<usize>) {
    let ranges = rows.iter().map(|&row| offsets[row].as_usize()..offsets[row + 1].as_usize());
    (
        OffsetBuffer::from_lengths(ranges.clone().map(|items| items.len())),
        ranges.flatten().collect(),
    )
}

fn lists<O: OffsetSizeTrait>(
    array: &GenericListArray<O>,
    rows: &[usize],
    nulls: Option<NullBuffer>,
) -> Kept {
    let (field, offsets, values, _) = array.clone().into_parts();
    let (offsets, items) = items_of(&offsets, rows);
    Ok(Arc::new(GenericListArray::try_new(field, offsets, keep(&values, &items)?, nulls)?))
}

fn list_views<O: OffsetSizeTrait>(
    array: &GenericListViewArray<O>,
    rows: &[usize],
    nulls: Option<NullBuffer>,
) -> Kept {
    let (field, starts, sizes, values, _) = array.clone().into_parts();
    let mut items = Vec::new();
    let mut kept_starts = Vec::new();
    for &row in rows {
        kept_starts
            .push(O::from_usize(items.len()).ok_or(ArrowError::OffsetOverflowError(items.len()))?);
        items.extend(starts[row].as_usize()..(starts[row] + sizes[row]).as_usize());
    }
    let sizes = rows.iter().map(|&row| sizes[row]).collect();
    let values = keep(&values, &items)?;
    Ok(Arc::new(GenericListViewArray::try_new(field, kept_starts.into(), sizes, values, nulls)?))
}

/// Unions and runs. Arrow selects their rows, and then what is below them is made anew.
fn rare(array: &dyn Array, rows: &[usize]) -> Kept {
    let rows = UInt64Array::from_iter_values(rows.iter().map(|&row| row as u64));
    let taken = arrow_select::take::take(array, &rows, None)?.to_data();
    let children = taken.child_data().iter().map(|child| {
        Ok(keep(&make_array(child.clone()), &Vec::from_iter(0..child.len()))?.to_data())
    });
    let children = children.collect::<Result<_, ArrowError>>()?;
    taken.into_builder().child_data(children).build().map(make_array)
}

#[cfg(test)]
mod tests {
    use arrow_array::builder::{Int32Builder, ListBuilder, MapBuilder, StringViewBuilder};
    use arrow_array::types::{Int8Type, Int32Type};
    use arrow_array::*;
    use arrow_schema::Field;

    use super::*;

    const ROWS: usize = 40;

    fn word(row: usize) -> Option<String> {
        (row % 7 != 3).then(|| format!("{} of a row with a long text", ["kept", "secret"][row % 2]))
    }

    fn arrays() -> Vec<ArrayRef> {
        let words: Vec<_> = (0..ROWS).map(word).collect();
        let words = || words.iter().map(Option::as_deref);
        let mut lists = ListBuilder::new(StringViewBuilder::new());
        let mut maps = MapBuilder::new(None, Int32Builder::new(), StringViewBuilder::new());
        for (row, word) in words().enumerate() {
            lists.append_value(vec![word; row % 3]);
            maps.keys().append_value(row as i32);
            maps.values().append_option(word);
            maps.append(true).unwrap();
        }
        let lists = lists.finish();
        let views: ArrayRef = Arc::new(StringViewArray::from_iter(words()));
        let field = Arc::new(Field::new("a", DataType::Utf8View, true));
        let ends = Int32Array::from_iter_values(1..=ROWS as i32);
        vec![
            Arc::new(NullArray::new(ROWS)),
            Arc::new(BooleanArray::from_iter((0..ROWS).map(|row| word(row).map(|_| row % 3 == 0)))),
            Arc::new(Int16Array::from_iter_values(0..ROWS as i16)),
            Arc::new(Decimal128Array::from_iter_values(0..ROWS as i128)),
            Arc::new(
                FixedSizeBinaryArray::try_from_iter((0..ROWS as u8).map(|row| [row; 3])).unwrap(),
            ),
            Arc::new(LargeStringArray::from_iter(words())),
            Arc::new(DictionaryArray::<Int8Type>::from_iter(
                (0..ROWS).map(|row| ["a", "b", "c"][row % 3]),
            )),
            Arc::new(StructArray::from(vec![(field.clone(), views.clone())])),
            Arc::new(FixedSizeListArray::new(field, 1, views.clone(), None)),
            Arc::new(RunArray::<Int32Type>::try_new(&ends, &views).unwrap()),
            Arc::new(ListViewArray::from(lists.clone())),
            Arc::new(lists),
            Arc::new(maps.finish()),
        ]
    }

    fn holds_secret(array: &dyn Array) -> bool {
        let data = array.to_data();
        data.buffers().iter().any(|bytes| memchr::memmem::find(bytes, b"secret").is_some())
            || data.child_data().iter().any(|child| holds_secret(&make_array(child.clone())))
    }

    #[test]
    fn the_rows_are_those_that_arrow_takes_and_nothing_of_the_others_is_left() {
        let rows = [0, 2, 4, 8, 22, 36];
        for array in arrays() {
            let array = array.slice(2, ROWS - 2);
            let kept = keep(&array, &rows).unwrap();
            assert_eq!(kept.len(), rows.len());
            for (nth, row) in rows.into_iter().enumerate() {
                assert_eq!(&kept.slice(nth, 1), &array.slice(row, 1));
            }
            assert!(!holds_secret(&kept), "{kept:?}");
        }
    }
}
