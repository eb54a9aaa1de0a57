//! Reads some rows of an uncompressed batch, without touching the bytes of the others.
//!
//! The crate decodes only whole batches, and pyarrow writes a whole table as one. So the part of
//! each buffer that the rows use is read here, and the crate validates the arrays made of them.

use std::collections::HashMap;
use std::ops::Range;
use std::vec::IntoIter;

use arrow_array::{ArrayRef, OffsetSizeTrait, RecordBatch, make_array};
use arrow_buffer::{BooleanBuffer, Buffer, ScalarBuffer};
use arrow_data::{ArrayData, BufferSpec, ByteView, MAX_INLINE_VIEW_LEN, layout};
use arrow_ipc::{self as ipc, MetadataVersion};
use arrow_schema::{DataType, Field, Schema};

use super::message::Message;
use crate::format::dataframe::error::{Fallible, miscounted};
use crate::format::dataframe::types::{children, descendants};

/// Whether [`rows_of`] can read these columns of a batch.
pub(super) fn can_slice(message: &Message, schema: &Schema, columns: &[usize]) -> Fallible<bool> {
    use DataType::{LargeListView, ListView, RunEndEncoded, Union};
    let mut fields = columns.iter().flat_map(|&column| descendants(schema.field(column)));
    let is_scattered = |field: &Field| {
        matches!(field.data_type(), Union(..) | RunEndEncoded(..) | ListView(_) | LargeListView(_))
    };
    Ok(message.batch()?.compression().is_none()
        && message.header().version() == MetadataVersion::V5
        && !fields.any(is_scattered))
}

pub(super) fn rows_of(
    message: &Message,
    schema: &Schema,
    columns: &[usize],
    dictionaries: &HashMap<i64, ArrayRef>,
    rows: Range<usize>,
) -> Fallible<RecordBatch> {
    let header = message.batch()?;
    let mut parts = Parts {
        message,
        dictionaries,
        nodes: Vec::from_iter(header.nodes().into_iter().flatten().copied()).into_iter(),
        buffers: Vec::from_iter(header.buffers().into_iter().flatten().copied()).into_iter(),
        view_buffers: Vec::from_iter(header.variadicBufferCounts().into_iter().flatten())
            .into_iter(),
    };
    let mut arrays = Vec::new();
    for (column, field) in schema.fields().iter().enumerate() {
        if columns.binary_search(&column).is_err() {
            descendants(field).into_iter().try_for_each(|field| parts.next(field).map(drop))?;
        } else if parts
            .nodes
            .as_slice()
            .first()
            .is_some_and(|node| node.length() == header.length())
        {
            arrays.push(make_array(parts.array(field, rows.clone())?));
        } else {
            return Err(miscounted().into());
        }
    }
    Ok(RecordBatch::try_new(schema.project(columns)?.into(), arrays)?)
}

/// The parts of a batch that have not been taken, in the order of the fields.
struct Parts<'a> {
    message: &'a Message,
    dictionaries: &'a HashMap<i64, ArrayRef>,
    nodes: IntoIter<ipc::FieldNode>,
    buffers: IntoIter<ipc::Buffer>,
    view_buffers: IntoIter<i64>,
}

impl Parts<'_> {
    /// Takes a field's node and its own buffers, of which the first tells the nulls.
    fn next(&mut self, field: &Field) -> Fallible<(ipc::FieldNode, Vec<ipc::Buffer>)> {
        let layout = layout(field.data_type());
        let more = if layout.variadic { self.view_buffers.next().unwrap_or(-1) } else { 0 };
        let count = usize::from(layout.can_contain_null_mask) + layout.buffers.len();
        let count = count.saturating_add(more.try_into()?);
        let buffers: Vec<_> = self.buffers.by_ref().take(count).collect();
        let node = self.nodes.next().filter(|_| buffers.len() == count);
        Ok((node.ok_or("a batch lacks some of its columns")?, buffers))
    }

    fn array(&mut self, field: &Field, rows: Range<usize>) -> Fallible<ArrayData> {
        let (node, stored) = self.next(field)?;
        if rows.end > node.length().try_into()? {
            return Err(miscounted().into());
        }
        let data_type = field.data_type();
        let mut array = ArrayData::builder(data_type.clone()).len(rows.len());
        if let Some(validity) = stored.first().filter(|_| node.null_count() > 0) {
            array = array.null_bit_buffer(Some(self.bits(validity, &rows)?));
        }
        // The rows of the children, or the bytes of the strings, that these rows use.
        let mut inner = match *data_type {
            DataType::FixedSizeList(_, len) => times(&rows, len.try_into()?)?,
            _ => rows.clone(),
        };
        for (spec, buffer) in layout(data_type).buffers.iter().zip(stored.iter().skip(1)) {
            use DataType::{Binary, BinaryView, LargeBinary, LargeList, List, Map};
            array = match (spec, data_type) {
                (BufferSpec::VariableWidth, _) => array.add_buffer(self.items(buffer, &inner, 1)?),
                (_, Binary | List(_) | Map(..)) => {
                    array.add_buffer(self.offsets::<i32>(buffer, &mut inner)?)
                }
                (_, LargeBinary | LargeList(_)) => {
                    array.add_buffer(self.offsets::<i64>(buffer, &mut inner)?)
                }
                (_, BinaryView) => array.buffers(self.views(buffer, &stored[2..], &rows)?),
                (&BufferSpec::FixedWidth { byte_width, .. }, _) => {
                    array.add_buffer(self.items(buffer, &rows, byte_width)?)
                }
                _ => array.add_buffer(self.bits(buffer, &rows)?),
            };
        }
        for child in children(data_type) {
            array = array.add_child_data(self.array(child, inner.clone())?);
        }
        if let DataType::Dictionary(_, values) = data_type {
            #[expect(deprecated, reason = "the crate's own reader goes by this id too")]
            let known = field.dict_id().and_then(|id| self.dictionaries.get(&id));
            array =
                array.add_child_data(known.map_or(ArrayData::new_empty(values), |it| it.to_data()));
        }
        Ok(array.align_buffers(true).build()?)
    }

    /// Reads some items of a buffer, which each take `width` bytes.
    fn items(&self, buffer: &ipc::Buffer, items: &Range<usize>, width: usize) -> Fallible<Buffer> {
        let Message { stored, body, .. } = self.message;
        let bytes = times(items, width)?;
        let end = buffer.offset().checked_add(buffer.length()).ok_or_else(miscounted)?;
        if bytes.end > buffer.length().try_into()? || self.message.body_len() < end.try_into()? {
            return Err(miscounted().into());
        }
        let start = body.start + u64::try_from(buffer.offset())?;
        let read = Buffer::from(stored.read(start + bytes.start as u64..start + bytes.end as u64)?);
        let is_aligned = read.as_ptr().addr().is_multiple_of(width.max(1));
        Ok(if is_aligned { read } else { Buffer::from_slice_ref(&read[..]) })
    }

    fn bits(&self, buffer: &ipc::Buffer, rows: &Range<usize>) -> Fallible<Buffer> {
        let bytes = self.items(buffer, &(rows.start / 8..rows.end.div_ceil(8)), 1)?;
        Ok(BooleanBuffer::new(bytes, rows.start % 8, rows.len()).sliced())
    }

    /// Reads the offsets of the rows in `range`, counted from the first, and sets `range` to what
    /// they span.
    fn offsets<O: OffsetSizeTrait>(
        &self,
        buffer: &ipc::Buffer,
        range: &mut Range<usize>,
    ) -> Fallible<Buffer> {
        // An array without rows may have no offsets at all.
        if range.start == range.end {
            *range = 0..0;
            return Ok(vec![O::zero()].into());
        }
        let stored = self.items(buffer, &(range.start..range.end + 1), size_of::<O>())?;
        let offsets = ScalarBuffer::<O>::from(stored);
        let (first, last) = (offsets[0], offsets[range.len()]);
        let span = first.to_usize().zip(last.to_usize()).filter(|(first, last)| first <= last);
        let (start, end) = span.ok_or("a column's offsets are out of order")?;
        *range = start..end;
        Ok(Vec::from_iter(offsets.iter().map(|&offset| offset.max(O::zero()) - first)).into())
    }

    /// Reads the views of some rows, and then the part of each of the `data` buffers that they use.
    fn views(
        &self,
        views: &ipc::Buffer,
        data: &[ipc::Buffer],
        rows: &Range<usize>,
    ) -> Fallible<Vec<Buffer>> {
        let stored = self.items(views, rows, size_of::<u128>())?;
        if data.is_empty() {
            return Ok(vec![stored]);
        }
        let mut views = ScalarBuffer::<u128>::from(stored).to_vec();
        let is_long = |view: &&mut u128| **view as u32 > MAX_INLINE_VIEW_LEN;
        let mut used: Vec<Option<Range<usize>>> = vec![None; data.len()];
        for view in views.iter_mut().filter(is_long) {
            let ByteView { length, buffer_index, offset, .. } = (*view).into();
            let (start, end) = (offset as usize, offset as usize + length as usize);
            let part = used.get_mut(buffer_index as usize).ok_or("a view has no buffer")?;
            let part = part.get_or_insert(start..end);
            *part = part.start.min(start)..part.end.max(end);
        }
        let used: Vec<_> = used.into_iter().map(Option::unwrap_or_default).collect();
        for view in views.iter_mut().filter(is_long) {
            let old = ByteView::from(*view);
            *view = old
                .with_offset(old.offset - used[old.buffer_index as usize].start as u32)
                .as_u128();
        }
        let data = data.iter().zip(&used).map(|(buffer, part)| self.items(buffer, part, 1));
        std::iter::once(Ok(views.into())).chain(data).collect()
    }
}

fn times(range: &Range<usize>, factor: usize) -> Fallible<Range<usize>> {
    let end = range.end.checked_mul(factor).ok_or_else(miscounted)?;
    Ok(range.start * factor..end)
}
