//! Filters an Arrow column, so that no value of a dropped row stays in its buffers.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, GenericListViewArray, OffsetSizeTrait, UInt32Array, UInt64Array, make_array,
};
use arrow_data::ArrayData;
use arrow_schema::{DataType, Field};
use arrow_select::dictionary::garbage_collect_any_dictionary;
use arrow_select::take::take;

use super::dictionaries::with_children;
use crate::format::dataframe::error::Fallible;
use crate::format::dataframe::metadata::Categories;
use crate::format::dataframe::types::{children, descendants};

/// Returns the given rows of a column.
pub(super) fn kept(
    column: &Field,
    array: &dyn Array,
    rows: &UInt32Array,
    categories: &Categories,
) -> Fallible<ArrayRef> {
    let is_declared = |field: &Field| categories.are_declared(column, field);
    compacted(column, take(array, rows, None)?, &array.to_data(), &is_declared)
}

/// Drops unused values from views and dictionaries. After `take`, those still share the values of
/// all rows, which would leak into the output. Declared categories are instead put back from the
/// `original` array, since `take` drops them where it takes no row.
fn compacted(
    field: &Field,
    array: ArrayRef,
    original: &ArrayData,
    stays_whole: &dyn Fn(&Field) -> bool,
) -> Fallible<ArrayRef> {
    use DataType::{BinaryView, Dictionary, LargeListView, ListView, Utf8View};
    let shares_values = |field: &Field| {
        matches!(
            field.data_type(),
            Utf8View | BinaryView | Dictionary(..) | ListView(_) | LargeListView(_)
        )
    };
    if !descendants(field).into_iter().any(shares_values) {
        return Ok(array);
    }
    let array = match field.data_type() {
        Utf8View => return Ok(Arc::new(array.as_string_view().gc())),
        BinaryView => return Ok(Arc::new(array.as_binary_view().gc())),
        Dictionary(..) if stays_whole(field) => {
            let values = make_array(original.child_data()[0].clone());
            return Ok(array.as_any_dictionary().with_values(values));
        }
        Dictionary(_, values) => {
            let used = garbage_collect_any_dictionary(array.as_any_dictionary())?;
            let (used, field) =
                (used.as_any_dictionary(), Field::new("", (**values).clone(), true));
            let values =
                compacted(&field, used.values().clone(), &original.child_data()[0], stays_whole)?;
            return Ok(used.with_values(values));
        }
        ListView(_) => with_own_items(array.as_list_view::<i32>())?,
        LargeListView(_) => with_own_items(array.as_list_view::<i64>())?,
        _ => array,
    };
    let data = array.to_data();
    let inner = children(field.data_type()).into_iter().zip(data.child_data());
    let inner = inner.zip(original.child_data()).map(|((field, child), original)| {
        Ok(compacted(field, make_array(child.clone()), original, stays_whole)?.to_data())
    });
    let inner = inner.collect::<Fallible<_>>()?;
    Ok(make_array(with_children(data, inner)?))
}

fn with_own_items<O: OffsetSizeTrait>(lists: &GenericListViewArray<O>) -> Fallible<ArrayRef> {
    let (field, offsets, sizes, items, nulls) = lists.clone().into_parts();
    let mut used: Vec<u64> = Vec::new();
    let mut starts = Vec::with_capacity(offsets.len());
    for (offset, size) in offsets.iter().zip(&sizes) {
        starts.push(O::from_usize(used.len()).ok_or("a list has too many items")?);
        used.extend((offset.as_usize() as u64..).take(size.as_usize()));
    }
    let items = take(&items, &UInt64Array::from(used), None)?;
    Ok(Arc::new(GenericListViewArray::try_new(field, starts.into(), sizes, items, nulls)?))
}
