//! Finds the messages in an Arrow IPC file or stream.

use std::ops::Range;

use arrow_buffer::Buffer;
use arrow_ipc::MessageHeader;
use arrow_ipc::convert::MessageBuffer;
use arrow_schema::Metadata;
use bytes::Bytes;
use flatbuffers::{ForwardsUOffset, Vector};

use crate::format::dataframe::error::{Fallible, damaged, joined};
use crate::source::Stored;

pub(in crate::format::dataframe) const FILE_MAGIC: &[u8] = b"ARROW1\0\0";
/// The bytes that end a file, after the footer's length.
pub(super) const END_MAGIC: &[u8] = b"ARROW1";
/// The marker before each message's length. A length of 0 ends a stream.
pub(in crate::format::dataframe) const CONTINUATION: [u8; 4] = [0xFF; 4];

pub(super) struct Message {
    header: MessageBuffer,
    pub stored: Stored,
    pub body: Range<u64>,
}

impl Message {
    /// Reads the message at offset `at`, and advances `at` past it. Returns `None` at an end
    /// marker.
    pub fn read(stored: &Stored, at: &mut u64) -> Fallible<Option<Self>> {
        let word = |at| Fallible::Ok(length_in(&stored.read(stored.range(at, 4)?)?));
        // Old writers left out the continuation marker.
        let (len, start) = match word(*at)? {
            -1 => (word(*at + 4)?, *at + 8),
            len => (len, *at + 4),
        };
        let range = stored.range(start, len)?;
        *at = range.end;
        if range.is_empty() {
            return Ok(None);
        }
        let header =
            verified(stored.read(range)?, |bytes| Ok(MessageBuffer::try_new(bytes.into())?))?;
        let body = stored.range(*at, header.as_ref().bodyLength())?;
        *at = body.end;
        Ok(Some(Self { header, stored: stored.clone(), body }))
    }

    pub fn header(&self) -> arrow_ipc::Message<'_> {
        self.header.as_ref()
    }

    pub fn dictionary(&self) -> Option<arrow_ipc::DictionaryBatch<'_>> {
        self.header().header_as_dictionary_batch()
    }

    /// Returns the header, which must be that of a record batch.
    pub fn batch(&self) -> Fallible<arrow_ipc::RecordBatch<'_>> {
        if self.header().header_type() == MessageHeader::Schema {
            return Err(joined("Arrow").into());
        }
        Ok(self
            .header()
            .header_as_record_batch()
            .ok_or_else(|| damaged("a message is no batch"))?)
    }

    pub fn read_body(&self) -> Fallible<Buffer> {
        Ok(self.stored.read(self.body.clone())?.into())
    }

    pub fn body_len(&self) -> u64 {
        self.body.end - self.body.start
    }
}

pub(super) fn length_in(bytes: &[u8]) -> i32 {
    bytes.first_chunk().copied().map_or(-1, i32::from_le_bytes)
}

/// Calls `read` on a flatbuffer, and retries with the buffer shifted by four bytes. Polars up to
/// 1.27 wrote misaligned flatbuffers, which the verifier refuses.
pub(super) fn verified<T>(bytes: Bytes, read: impl Fn(Bytes) -> Fallible<T>) -> Fallible<T> {
    let shifted = || [&length_in(&bytes).wrapping_add(4).to_le_bytes(), &bytes[..]].concat().into();
    read(bytes.clone()).or_else(|error| read(shifted()).map_err(|_| error))
}

pub(super) fn metadata_in(
    entries: Option<Vector<'_, ForwardsUOffset<arrow_ipc::KeyValue<'_>>>>,
) -> Metadata {
    entries.into_iter().flatten().filter_map(|entry| entry.key().zip(entry.value())).collect()
}
