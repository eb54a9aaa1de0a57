//! Reduces Arrow's many array types to four physical forms, so that the converters need one loop
//! for each form.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::ByteViewType;
use arrow_array::{
    AnyDictionaryArray, Array, ArrayRef, GenericByteViewArray, GenericListArray,
    GenericListViewArray, OffsetSizeTrait, UInt32Array, downcast_run_array,
};
use arrow_buffer::{BooleanBuffer, Buffer, ScalarBuffer};
use arrow_schema::{DataType, TimeUnit};
use arrow_select::take::take;

use crate::column::logical::Logical;
use crate::column::{Element, ElementKind};
use crate::simd::Simd;
use crate::stream::scan::Memo;

/// The longest value that an Arrow view holds inline, after its four bytes of length.
const MAX_INLINE_LEN: u32 = 12;
/// A dictionary of at most this size is always converted whole.
const SMALL_DICTIONARY_LEN: usize = 1 << 10;

/// Some rows of a column.
#[derive(Clone)]
pub(crate) struct Column {
    pub array: ArrayRef,
    /// The type of the innermost values, if Arrow has no such type and holds only their bytes.
    /// Parquet's INT96 is an example.
    pub element: Option<Element>,
}

/// How the rows of a column are stored. The slot of a null holds arbitrary bytes.
pub(super) enum Form {
    Scalars { element: Element, bytes: Buffer, extents: Extents },
    Lists { items: Column, extents: Extents },
    Keyed { values: Column, keys: ScalarBuffer<u32> },
    Other,
}

/// Where each row's bytes or items are.
pub(super) enum Extents {
    /// Each row has a slot of `stride` bytes or items, and its value is the range `used` of that
    /// slot.
    Even {
        stride: usize,
        used: Range<usize>,
    },
    Listed(Vec<Range<usize>>),
}

/// What one row holds.
pub(crate) enum Value {
    Null,
    Scalar(Element, Buffer),
    List(Column),
    /// A value of a type that gridscan does not read.
    Other(DataType),
}

impl Extents {
    /// The extents of adjacent rows that all have this length.
    fn of_len(len: usize) -> Self {
        Self::Even { stride: len, used: 0..len }
    }

    /// Converts Arrow's offsets to the range that they span, and the extents relative to that
    /// range.
    fn between<O: OffsetSizeTrait>(offsets: &[O]) -> (Range<usize>, Self) {
        let all = offsets[0].as_usize()..offsets[offsets.len() - 1].as_usize();
        let pairs = offsets.iter().zip(&offsets[1..]);
        let len = offsets.get(1).map_or(O::zero(), |&second| second - offsets[0]);
        // A fold has no early exit, so the compiler can vectorise it.
        if pairs.clone().fold(true, |is_even, (&start, &end)| is_even & (end - start == len)) {
            return (all, Self::of_len(len.as_usize()));
        }
        let inside = |offset: &O| offset.as_usize() - all.start;
        let listed = pairs.map(|(start, end)| inside(start)..inside(end)).collect();
        (all, Self::Listed(listed))
    }

    /// Fills `meanings` from row `first` on. Each value is looked up in `memo`, and passed to
    /// `read` on a miss.
    pub fn look_up<T: Copy>(
        &self,
        simd: Simd,
        memo: &mut Memo<T>,
        bytes: &[u8],
        first: usize,
        meanings: &mut [T],
        read: &mut dyn FnMut(&[u8]) -> Option<T>,
    ) {
        let rest = &mut meanings[first..];
        simd.vectorized(
            #[inline(always)]
            || match self {
                &Self::Even { stride, used: Range { start, end } } => {
                    let slots = (first..).map(|row| row * stride + start..row * stride + end);
                    memo.read_all(bytes, slots.zip(rest), read)
                }
                Self::Listed(all) => {
                    memo.read_all(bytes, all[first..].iter().cloned().zip(rest), read)
                }
            },
        );
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Range<usize> {
        match self {
            Self::Even { stride, used } => row * stride + used.start..row * stride + used.end,
            Self::Listed(all) => all[row].clone(),
        }
    }
}

impl Column {
    pub fn len(&self) -> usize {
        self.array.len()
    }

    /// The rows that the validity bitmap marks as null. Keys that point to a null value are not
    /// included.
    pub(super) fn null_rows(&self) -> Vec<usize> {
        let nulls = self.array.nulls().filter(|nulls| nulls.null_count() > 0);
        nulls.map_or(Vec::new(), |nulls| (!nulls.inner()).set_indices().collect())
    }

    pub fn value(&self, row: usize) -> Value {
        if self.array.is_null(row) || self.array.data_type().is_null() {
            return Value::Null;
        }
        match self.part(&self.array, row..row + 1).form() {
            Form::Scalars { element, bytes, extents } => {
                let own = extents.get(0);
                Value::Scalar(element, bytes.slice_with_length(own.start, own.len()))
            }
            Form::Lists { items, extents } => Value::List(self.part(&items.array, extents.get(0))),
            Form::Keyed { values, keys } => values.value(keys[0] as usize),
            Form::Other => Value::Other(self.array.data_type().clone()),
        }
    }

    /// Formats a value as a CSV field would show it, with a list in brackets. Returns `None` for a
    /// null.
    pub(super) fn text(&self, row: usize) -> Option<Vec<u8>> {
        match self.value(row) {
            Value::Scalar(element, bytes) => Some(element.text(&bytes).into_owned()),
            Value::List(items) => {
                let item = |index| items.text(index).unwrap_or_else(|| b"null".to_vec());
                let items: Vec<_> = (0..items.len()).map(item).collect();
                Some([b"[", &items.join(&b',')[..], b"]"].concat())
            }
            Value::Null | Value::Other(_) => None,
        }
    }

    pub(super) fn form(&self) -> Form {
        let array = &*self.array;
        match array.data_type() {
            DataType::Boolean => Form::Scalars {
                element: Element::BOOL,
                bytes: unpacked(array.as_boolean().values()),
                extents: Extents::of_len(1),
            },
            DataType::Utf8 | DataType::Binary => self.strings::<i32>(),
            DataType::LargeUtf8 | DataType::LargeBinary => self.strings::<i64>(),
            DataType::Utf8View => views(array.as_string_view()),
            DataType::BinaryView => views(array.as_binary_view()),
            DataType::List(_) => self.lists(array.as_list::<i32>()),
            DataType::LargeList(_) => self.lists(array.as_list::<i64>()),
            DataType::ListView(_) => self.list_views(array.as_list_view::<i32>()),
            DataType::LargeListView(_) => self.list_views(array.as_list_view::<i64>()),
            DataType::FixedSizeList(_, len) => Form::Lists {
                items: self.inner(array.as_fixed_size_list().values().clone()),
                extents: Extents::of_len(*len as usize),
            },
            DataType::Dictionary(..) => self.dictionary(array.as_any_dictionary()),
            DataType::RunEndEncoded(..) => downcast_run_array!(
                array => {
                    let keys = (0..array.len()).map(|row| array.get_physical_index(row) as u32);
                    self.keyed(array.values(), keys.collect())
                },
                _ => Form::Other
            ),
            fixed => self.element.or(element_of(fixed)).map_or(Form::Other, |element| {
                let (data, size) = (array.to_data(), element.size);
                let bytes =
                    data.buffers()[0].slice_with_length(data.offset() * size, data.len() * size);
                Form::Scalars { element, bytes, extents: Extents::of_len(size) }
            }),
        }
    }

    fn inner(&self, array: ArrayRef) -> Self {
        Self { array, element: self.element }
    }

    fn part(&self, array: &ArrayRef, rows: Range<usize>) -> Self {
        self.inner(array.slice(rows.start, rows.len()))
    }

    fn strings<O: OffsetSizeTrait>(&self) -> Form {
        let data = self.array.to_data();
        let (all, extents) = Extents::between(&data.buffer::<O>(0)[..=data.len()]);
        let bytes = data.buffers()[1].slice_with_length(all.start, all.len());
        Form::Scalars { element: Element::TEXT, bytes, extents }
    }

    fn lists<O: OffsetSizeTrait>(&self, lists: &GenericListArray<O>) -> Form {
        let (all, extents) = Extents::between(lists.value_offsets());
        Form::Lists { items: self.part(lists.values(), all), extents }
    }

    fn list_views<O: OffsetSizeTrait>(&self, lists: &GenericListViewArray<O>) -> Form {
        let pairs = lists.offsets().iter().zip(lists.sizes());
        let ranges = pairs.map(|(start, len)| start.as_usize()..start.as_usize() + len.as_usize());
        let first = ranges.clone().map(|range| range.start).min().unwrap_or(0);
        let end = ranges.clone().map(|range| range.end).max().unwrap_or(0);
        let inside = ranges.map(|range| range.start - first..range.end - first).collect();
        Form::Lists {
            items: self.part(lists.values(), first..end),
            extents: Extents::Listed(inside),
        }
    }

    fn dictionary(&self, dictionary: &dyn AnyDictionaryArray) -> Form {
        let keys = dictionary.keys().to_data();
        let keys = match keys.data_type() {
            // A dictionary without values can have only null rows.
            _ if dictionary.values().is_empty() => return Form::Other,
            DataType::Int32 | DataType::UInt32 => {
                ScalarBuffer::new(keys.buffers()[0].clone(), keys.offset(), keys.len())
            }
            _ => dictionary.normalized_keys().into_iter().map(|key| key as u32).collect(),
        };
        self.keyed(dictionary.values(), keys)
    }

    /// Returns the form of a dictionary. If there are far more values than keys, only the used
    /// values are kept, so that converting the values never costs much more than converting the
    /// rows.
    fn keyed(&self, values: &ArrayRef, keys: ScalarBuffer<u32>) -> Form {
        if values.len() > SMALL_DICTIONARY_LEN.max(4 * keys.len())
            && let indices = UInt32Array::new(keys.clone(), self.array.nulls().cloned())
            && let Ok(used) = take(values, &indices, None)
        {
            return Form::Keyed {
                values: self.inner(used),
                keys: (0..keys.len() as u32).collect(),
            };
        }
        Form::Keyed { values: self.inner(values.clone()), keys }
    }
}

/// Returns the form of an array of views. Short values are read in place, inside their views. If
/// any value is long, all are copied into one buffer.
fn views<T: ByteViewType>(array: &GenericByteViewArray<T>) -> Form {
    let lens = array.views().iter().map(|&view| view as u32);
    let (shortest, longest) = lens
        .clone()
        .fold((u32::MAX, 0), |(shortest, longest), len| (shortest.min(len), longest.max(len)));
    let (bytes, extents) = if longest > MAX_INLINE_LEN {
        let (mut bytes, mut offsets) = (Vec::new(), vec![0]);
        for value in array.bytes_iter() {
            bytes.extend_from_slice(value);
            offsets.push(bytes.len() as i64);
        }
        (bytes.into(), Extents::between(&offsets).1)
    } else if shortest == longest {
        (array.views().inner().clone(), Extents::Even { stride: 16, used: 4..4 + longest as usize })
    } else {
        let inline = |(row, len): (usize, u32)| 16 * row + 4..16 * row + 4 + len as usize;
        (array.views().inner().clone(), Extents::Listed(lens.enumerate().map(inline).collect()))
    };
    Form::Scalars { element: Element::TEXT, bytes, extents }
}

/// Expands each bit to a byte of 0 or 1.
fn unpacked(bits: &BooleanBuffer) -> Buffer {
    // The multiplication copies the byte into all eight bytes of a word, and the mask keeps bit `i`
    // in byte `i`. Adding 0x7F carries any set bit to the top of its byte, from where it is shifted
    // down.
    let spread = |byte: u8| {
        let own_bits = (u64::from(byte) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
        ((own_bits + 0x7F7F_7F7F_7F7F_7F7F) >> 7 & 0x0101_0101_0101_0101).to_le()
    };
    let words: Vec<u64> = bits.sliced().iter().copied().map(spread).collect();
    Buffer::from_vec(words).slice_with_length(0, bits.len())
}

/// The element of a fixed-width type, or `None` for any other type.
fn element_of(data_type: &DataType) -> Option<Element> {
    use DataType::*;
    let kind = match *data_type {
        FixedSizeBinary(size) => return Some(Element::new(ElementKind::Text, size as usize)),
        Int8 | Int16 | Int32 | Int64 | Duration(_) => ElementKind::Signed,
        UInt8 | UInt16 | UInt32 | UInt64 => ElementKind::Unsigned,
        Float16 | Float32 | Float64 => ElementKind::Float,
        Decimal32(_, scale) | Decimal64(_, scale) | Decimal128(_, scale) | Decimal256(_, scale) => {
            ElementKind::Logical(Logical::Decimal { scale })
        }
        Date32 => ElementKind::Logical(Logical::Days),
        Date64 => ElementKind::Logical(Logical::Date(TimeUnit::Millisecond)),
        Time32(unit) | Time64(unit) => ElementKind::Logical(Logical::Time(unit)),
        Timestamp(unit, None) => ElementKind::Logical(Logical::Timestamp(unit)),
        Timestamp(unit, Some(_)) => ElementKind::Logical(Logical::Instant(unit)),
        _ => ElementKind::Logical(Logical::Opaque),
    };
    Some(Element::new(kind, data_type.primitive_width()?))
}
