//! An array as Arrow stores it. Its buffers are read in parts, and checked as they are read.

use std::io;
use std::ops::Range;
use std::sync::Mutex;

use arrow_buffer::BooleanBuffer;
use arrow_ipc::MetadataVersion;
use bytes::Bytes;

use super::message::Message;
use super::schema::Node;
use super::types::Storage;
use crate::column::{Element, ElementKind, Extents};
use crate::exec::lock;
use crate::format::dataframe::codec::Codec;
use crate::format::dataframe::fault::damaged;
use crate::source::{Stretch, reserve};

pub(super) struct Array {
    pub len: usize,
    /// How many values in its buffers come before its own. Its validity has none.
    pub offset: usize,
    /// Only if it has nulls.
    pub validity: Option<Region>,
    pub buffers: Vec<Region>,
    pub children: Vec<Array>,
}

/// Where the bytes of a buffer are.
pub(super) enum Region {
    Memory(Bytes),
    Stored(Range<u64>),
    Compressed { range: Range<u64>, codec: Codec, unpacked: Mutex<Option<Bytes>> },
}

fn beyond() -> io::Error {
    damaged("an array reaches beyond its buffers")
}

impl Region {
    pub fn read(&self, part: Range<usize>, body: &Stretch) -> io::Result<Bytes> {
        let whole = match self {
            _ if part.is_empty() => return Ok(Bytes::new()),
            Self::Stored(range) if part.end as u64 > range.end - range.start => {
                return Err(beyond());
            }
            Self::Stored(range) => {
                return body.read(range.start + part.start as u64..range.start + part.end as u64);
            }
            Self::Memory(bytes) => bytes.clone(),
            Self::Compressed { range, codec, unpacked } => {
                let mut unpacked = lock(unpacked);
                let whole = unpacked
                    .take()
                    .map_or_else(|| unpack(&body.read(range.clone())?, *codec, body), Ok)?;
                unpacked.insert(whole).clone()
            }
        };
        if part.end <= whole.len() { Ok(whole.slice(part)) } else { Err(beyond()) }
    }

    fn bits(&self, rows: Range<usize>, body: &Stretch) -> io::Result<BooleanBuffer> {
        let bytes = self.read(rows.start / 8..rows.end.div_ceil(8), body)?;
        Ok(BooleanBuffer::new(
            bytes.into(),
            if rows.is_empty() { 0 } else { rows.start % 8 },
            rows.len(),
        ))
    }

    /// How much memory it claims to take when it is decompressed.
    fn unpacked_len(&self, body: &Stretch) -> io::Result<u64> {
        match self {
            Self::Compressed { range, .. } if range.end - range.start >= 8 => {
                Ok(claimed_len(&body.read(range.start..range.start + 8)?)?.unwrap_or(0) as u64)
            }
            _ => Ok(0),
        }
    }
}

/// The length that a buffer starts with, unless it was not worth compressing.
fn claimed_len(buffer: &[u8]) -> io::Result<Option<usize>> {
    match i64::from_le_bytes(*buffer.first_chunk().ok_or_else(beyond)?) {
        -1 => Ok(None),
        len => len.try_into().map(Some).map_err(damaged),
    }
}

fn unpack(buffer: &Bytes, codec: Codec, body: &Stretch) -> io::Result<Bytes> {
    match claimed_len(buffer)? {
        None => Ok(buffer.slice(8..)),
        Some(len) => codec.decompress(&buffer[8..], len, &body.stored.buffers),
    }
}

impl Array {
    /// Those in a message that has these fields.
    pub fn all_in(message: &Message, roots: &[Node]) -> io::Result<Vec<Self>> {
        let mut listing = HeaderLists { message, nodes: 0, buffers: 0, views: 0 };
        let arrays: Option<Vec<_>> = roots.iter().map(|root| listing.array(root)).collect();
        let header = &message.header;
        let is_whole =
            (listing.nodes, listing.buffers) == (header.nodes.len(), header.buffers.len());
        let fits =
            |arrays: &Vec<Self>| is_whole && arrays.iter().all(|array| array.len == header.rows);
        arrays.filter(fits).ok_or_else(|| damaged("a batch does not fit the schema"))
    }

    /// Checks that it has these rows, and that they are not too many to hold.
    pub fn check(&self, rows: &Range<usize>) -> io::Result<()> {
        if rows.end <= self.len && rows.len() <= u32::MAX as usize { Ok(()) } else { Err(beyond()) }
    }

    pub fn validity(
        &self,
        rows: Range<usize>,
        body: &Stretch,
    ) -> io::Result<Option<BooleanBuffer>> {
        self.validity.as_ref().map(|validity| validity.bits(rows, body)).transpose()
    }

    pub fn bits(&self, rows: Range<usize>, body: &Stretch) -> io::Result<BooleanBuffer> {
        self.buffers[0].bits(self.offset + rows.start..self.offset + rows.end, body)
    }

    /// These rows of a buffer whose values have this size.
    pub fn fixed(
        &self,
        buffer: usize,
        size: usize,
        rows: Range<usize>,
        body: &Stretch,
    ) -> io::Result<Bytes> {
        let part = scaled(self.offset + rows.start..self.offset + rows.end, size)?;
        self.buffers[buffer].read(part, body)
    }

    /// These rows of a buffer of integers. A negative one becomes larger than any length.
    pub fn integers(
        &self,
        buffer: usize,
        element: Element,
        rows: Range<usize>,
        body: &Stretch,
    ) -> io::Result<Vec<usize>> {
        Ok(widened(&self.fixed(buffer, element.size, rows, body)?, element))
    }

    /// The span of bytes or items that these rows have by their offsets, and where each is in that.
    pub fn extents(
        &self,
        offsets: Element,
        rows: Range<usize>,
        body: &Stretch,
    ) -> io::Result<(Range<usize>, Extents)> {
        if rows.is_empty() {
            return Ok((0..0, Extents::of_len(0)));
        }
        let bytes = self.fixed(0, offsets.size, rows.start..rows.end + 1, body)?;
        let offset = |row: usize| offsets.integer(&bytes[row * offsets.size..][..offsets.size]);
        let (first, last) = (offset(0), offset(rows.len()));
        let span =
            usize::try_from(first).map_err(damaged)?..usize::try_from(last).map_err(damaged)?;
        let stride = span.len() / rows.len();
        if rises_evenly(&bytes, offsets.size, stride) && first <= last {
            return Ok((span, Extents::of_len(stride)));
        }
        let offsets = widened(&bytes, offsets);
        if !offsets.is_sorted() {
            return Err(damaged("the offsets of an array are out of order"));
        }
        let extents = offsets
            .array_windows()
            .map(|[start, end]| start - span.start..end - span.start)
            .collect();
        Ok((span, Extents::Listed(extents)))
    }

    /// The items of each of these list views. A null has none.
    pub fn list_views(
        &self,
        element: Element,
        rows: Range<usize>,
        body: &Stretch,
    ) -> io::Result<Vec<Range<usize>>> {
        let starts = self.integers(0, element, rows.clone(), body)?;
        let lens = self.integers(1, element, rows.clone(), body)?;
        let validity = self.validity(rows, body)?;
        let has_items =
            |row: usize| lens[row] > 0 && validity.as_ref().is_none_or(|valid| valid.value(row));
        let items = |row: usize| {
            if has_items(row) { starts[row]..starts[row].saturating_add(lens[row]) } else { 0..0 }
        };
        Ok((0..starts.len()).map(items).collect())
    }

    /// The runs that these rows are in, and how many of the rows each has.
    pub fn runs(
        &self,
        node: &Node,
        rows: Range<usize>,
        body: &Stretch,
    ) -> io::Result<(Range<usize>, Vec<usize>)> {
        let (Storage::Fixed(element @ Element { kind: ElementKind::Signed, .. }), ends) =
            (node.children[0].storage.clone(), &self.children[0])
        else {
            return Err(damaged("runs end at no integers"));
        };
        let (mut row, last) = (self.offset + rows.start, self.offset + rows.end);
        let (mut first_run, mut later_run) = (0, ends.len);
        while first_run < later_run {
            let middle = first_run.midpoint(later_run);
            match ends.integers(0, element, middle..middle + 1, body)?[0] {
                end if end <= row => first_run = middle + 1,
                _ => later_run = middle,
            }
        }
        let mut lens = Vec::new();
        for end in
            ends.integers(0, element, first_run..ends.len.min(first_run + rows.len()), body)?
        {
            if row < last {
                lens.push(end.min(last).checked_sub(row).ok_or_else(beyond)?);
                row = end.min(last);
            }
        }
        if row == last { Ok((first_run..first_run + lens.len(), lens)) } else { Err(beyond()) }
    }

    fn each_region(&self, visit: &mut dyn FnMut(&Region) -> io::Result<()>) -> io::Result<()> {
        self.validity.iter().chain(&self.buffers).try_for_each(&mut *visit)?;
        self.children.iter().try_for_each(|child| child.each_region(visit))
    }

    /// How much memory it claims to take when it is decompressed.
    pub fn unpacked_len(&self, body: &Stretch) -> io::Result<u64> {
        let mut sum: u64 = 0;
        self.each_region(&mut |region| {
            region.unpacked_len(body).map(|len| sum = sum.saturating_add(len))
        })?;
        Ok(sum)
    }

    /// Frees what has been decompressed.
    pub fn release(&self) -> io::Result<()> {
        self.each_region(&mut |region| {
            if let Region::Compressed { unpacked, .. } = region {
                lock(unpacked).take();
            }
            Ok(())
        })
    }
}

/// The bytes or the items of these rows, which have so many each.
pub(super) fn scaled(rows: Range<usize>, each: usize) -> io::Result<Range<usize>> {
    let end = rows.end.checked_mul(each).ok_or_else(beyond)?;
    Ok(rows.start * each..end)
}

/// The span that covers all of these that are not empty.
pub(super) fn span_of(extents: &[Range<usize>]) -> Range<usize> {
    let used = extents.iter().filter(|extent| !extent.is_empty()).cloned();
    used.reduce(|span, extent| span.start.min(extent.start)..span.end.max(extent.end))
        .unwrap_or_default()
}

/// An empty list with room for so many items, which a file claims.
pub(super) fn with_room<T>(items: usize) -> io::Result<Vec<T>> {
    let mut room = Vec::new();
    reserve(&mut room, items).map(|()| room)
}

fn widened(bytes: &[u8], element: Element) -> Vec<usize> {
    fn widen<const N: usize>(bytes: &[u8], value: impl Fn([u8; N]) -> i64) -> Vec<usize> {
        bytes.as_chunks().0.iter().map(|&stored| value(stored) as usize).collect()
    }
    match (element.size, element.kind == ElementKind::Signed) {
        (1, true) => widen(bytes, |stored| i8::from_le_bytes(stored).into()),
        (1, false) => widen(bytes, |stored| u8::from_le_bytes(stored).into()),
        (2, true) => widen(bytes, |stored| i16::from_le_bytes(stored).into()),
        (2, false) => widen(bytes, |stored| u16::from_le_bytes(stored).into()),
        (4, true) => widen(bytes, |stored| i32::from_le_bytes(stored).into()),
        (4, false) => widen(bytes, |stored| u32::from_le_bytes(stored).into()),
        _ => widen(bytes, i64::from_le_bytes),
    }
}

/// Whether each offset of this size is `stride` more than the one before. It has no branch on any.
fn rises_evenly(offsets: &[u8], size: usize, stride: usize) -> bool {
    if size == 4 {
        let all = offsets.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        all.clone()
            .zip(all.skip(1))
            .fold(0, |odd, (start, end)| odd | end.wrapping_sub(start) ^ stride as u32)
            == 0
    } else {
        let all = offsets.as_chunks().0.iter().copied().map(u64::from_le_bytes);
        all.clone()
            .zip(all.skip(1))
            .fold(0, |odd, (start, end)| odd | end.wrapping_sub(start) ^ stride as u64)
            == 0
    }
}

/// How far the lists in a message's header have been read.
struct HeaderLists<'a> {
    message: &'a Message,
    nodes: usize,
    buffers: usize,
    views: usize,
}

impl HeaderLists<'_> {
    fn array(&mut self, node: &Node) -> Option<Array> {
        let header = &self.message.header;
        let stored = header.nodes.get(self.nodes)?;
        self.nodes += 1;
        let is_old_union =
            matches!(node.storage, Storage::Union { .. }) && header.version < MetadataVersion::V5;
        let validity =
            if node.storage.has_validity() || is_old_union { Some(self.region()?) } else { None };
        let mut buffers = node.storage.buffers();
        if matches!(node.storage, Storage::Views) {
            buffers += usize::try_from(*header.view_buffers.get(self.views)?).ok()?;
            self.views += 1;
        }
        let children =
            if matches!(node.storage, Storage::Keys { .. }) { &[] } else { &node.children[..] };
        Some(Array {
            len: stored.length().try_into().ok()?,
            offset: 0,
            validity: validity.filter(|_| stored.null_count() != 0 && !is_old_union),
            buffers: (0..buffers).map(|_| self.region()).collect::<Option<_>>()?,
            children: children.iter().map(|child| self.array(child)).collect::<Option<_>>()?,
        })
    }

    fn region(&mut self) -> Option<Region> {
        let Message { header, body, .. } = self.message;
        let buffer = header.buffers.get(self.buffers)?;
        self.buffers += 1;
        let start = body.start.checked_add(buffer.offset().try_into().ok()?)?;
        let end =
            start.checked_add(buffer.length().try_into().ok()?).filter(|&end| end <= body.end)?;
        Some(match header.codec {
            None => Region::Stored(start..end),
            Some(codec) => {
                Region::Compressed { range: start..end, codec, unpacked: Mutex::default() }
            }
        })
    }
}
