//! Merges the dictionaries of all batches into one for each field, for writing an Arrow file.
//!
//! The file format cannot replace a dictionary, and Polars cannot read one that grows by deltas. So
//! each batch is written with keys into a merged dictionary, which is written last.

use arrow_array::cast::AsArray;

use arrow_array::types::ArrowDictionaryKeyType;
use arrow_array::{
    Array, ArrayRef, DictionaryArray, RecordBatch, UInt64Array, downcast_dictionary_array,
    make_array,
};
use arrow_buffer::ArrowNativeType;
use arrow_data::ArrayData;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use arrow_select::concat::concat;
use arrow_select::take::take;
use hashbrown::HashMap;

use crate::column::arrays::{Column, Value};
use crate::format::dataframe::error::{Fallible, refused};
use crate::format::dataframe::types::{batch_of, descendants, is_dictionary, with_child_types};

/// The merged dictionaries, in the order of the fields that have them.
pub(super) struct FileDictionaries(Vec<Merged>);

#[derive(Default)]
struct Merged {
    /// Whether the order of the values has a meaning, so that a batch can only add to its end.
    is_ordered: bool,
    values: Vec<ArrayRef>,
    len: usize,
    keys: HashMap<Vec<u8>, usize>,
    /// The last dictionary that was added, and the merged key of each of its values.
    last: Option<(ArrayData, Vec<usize>)>,
}

impl FileDictionaries {
    pub fn of(schema: &Schema) -> Self {
        let fields = schema.fields().iter().flat_map(|field| descendants(field));
        let merged = |field: &Field| Merged {
            is_ordered: field.dict_is_ordered() == Some(true),
            ..Merged::default()
        };
        Self(fields.filter(|field| is_dictionary(field)).map(merged).collect())
    }

    /// Replaces each dictionary column with its merged keys. The result is encoded to the same
    /// bytes as a batch with dictionaries would be.
    pub fn as_keys(&mut self, batch: &RecordBatch) -> Fallible<RecordBatch> {
        self.map(batch, |merged, dictionary| {
            let dictionary = &*make_array(dictionary);
            downcast_dictionary_array!(
                dictionary => merged.keys_of(dictionary),
                _ => Err("a column differs from its type".into())
            )
        })
    }

    /// Returns a batch without rows that carries the merged dictionaries.
    pub fn in_empty_batch(&mut self, schema: SchemaRef) -> Fallible<RecordBatch> {
        self.map(&RecordBatch::new_empty(schema), |merged, empty| {
            if merged.values.is_empty() {
                return Ok(empty);
            }
            let values = concat(&Vec::from_iter(merged.values.iter().map(|values| &**values)))?;
            Ok(make_array(empty).as_any_dictionary().with_values(values).into_data())
        })
    }

    fn map(
        &mut self,
        batch: &RecordBatch,
        change: impl Fn(&mut Merged, ArrayData) -> Fallible<ArrayData>,
    ) -> Fallible<RecordBatch> {
        let mut merged = self.0.iter_mut();
        let mut next =
            |dictionary| change(merged.next().ok_or("a column differs from its type")?, dictionary);
        let changed =
            |column: &ArrayRef| Ok(make_array(map_dictionaries(column.to_data(), &mut next)?));
        batch_of(batch.schema_ref(), batch.columns().iter().map(changed).collect::<Fallible<_>>()?)
    }
}

impl Merged {
    fn keys_of<K: ArrowDictionaryKeyType>(
        &mut self,
        array: &DictionaryArray<K>,
    ) -> Fallible<ArrayData> {
        let values = array.values().to_data();
        let known = self.last.take().filter(|(last, _)| last.ptr_eq(&values) || *last == values);
        let merged = known.map_or_else(|| self.add(array.values()), |(_, keys)| Ok(keys))?;
        if K::Native::from_usize(self.len.saturating_sub(1)).is_none() {
            let message = "found more categories than the column's keys can number, expected fewer \
                           for an Arrow file; write a stream (.arrows) instead";
            return Err(refused(message).into());
        }
        // The key of a null is arbitrary.
        let key =
            |own: K::Native| K::Native::usize_as(merged.get(own.as_usize()).copied().unwrap_or(0));
        let keys = array.keys().unary::<_, K>(key);
        self.last = Some((values, merged));
        Ok(keys.into_data())
    }

    /// Adds the values that are new, and returns the merged key of every value.
    fn add(&mut self, values: &ArrayRef) -> Fallible<Vec<usize>> {
        let (mut keys, mut new) = (Vec::new(), Vec::new());
        for (row, identity) in identities(values).enumerate() {
            let key = identity
                .map_or(self.len, |identity| *self.keys.entry(identity).or_insert(self.len));
            if key == self.len {
                new.push(row as u64);
                self.len += 1;
            }
            keys.push(key);
        }
        if self.is_ordered && !self.values.is_empty() && !keys.iter().copied().eq(0..keys.len()) {
            let message = "found ordered categories that change from batch to batch, which an \
                           Arrow file cannot hold; write a stream (.arrows) instead";
            return Err(refused(message).into());
        }
        if !new.is_empty() {
            self.values.push(take(values, &UInt64Array::from(new), None)?);
        }
        Ok(keys)
    }
}

/// Returns bytes for each value that are equal only if the values are. A nested value gets `None`,
/// and is never merged.
pub(super) fn identities(values: &ArrayRef) -> impl Iterator<Item = Option<Vec<u8>>> {
    let column = Column { array: values.clone(), element: None };
    (0..column.len()).map(move |row| match column.value(row) {
        Value::Null => Some(Vec::new()),
        Value::Scalar(_, bytes) => Some([&[1], &bytes[..]].concat()),
        Value::List(_) | Value::Other(_) => None,
    })
}

pub(super) fn has_dictionaries(schema: &Schema) -> bool {
    schema.fields().iter().flat_map(|field| descendants(field)).any(is_dictionary)
}

/// Applies `change` to every dictionary inside an array, however deeply nested.
pub(super) fn map_dictionaries(
    array: ArrayData,
    change: &mut dyn FnMut(ArrayData) -> Fallible<ArrayData>,
) -> Fallible<ArrayData> {
    match array.data_type() {
        DataType::Dictionary(..) => change(array),
        _ if array.child_data().is_empty() => Ok(array),
        _ => {
            let children =
                array.child_data().iter().map(|child| map_dictionaries(child.clone(), change));
            let children = children.collect::<Fallible<_>>()?;
            with_children(array, children)
        }
    }
}

/// Replaces an array's children, and adjusts its type to theirs.
pub(super) fn with_children(array: ArrayData, children: Vec<ArrayData>) -> Fallible<ArrayData> {
    let mut types = children.iter().map(ArrayData::data_type);
    let data_type =
        with_child_types(array.data_type(), &mut |old| types.next().unwrap_or(old).clone());
    Ok(array.into_builder().data_type(data_type).child_data(children).build()?)
}
