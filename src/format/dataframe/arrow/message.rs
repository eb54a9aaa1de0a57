//! The messages that follow a schema: where each is, and what it says about its body.

use std::io;
use std::ops::Range;

use arrow_ipc::{CompressionType, FieldNode, MessageHeader, MetadataVersion};
use bytes::Bytes;
use flatbuffers::{
    FlatBufferBuilder, InvalidFlatbuffer, UnionWIPOffset, VerifierOptions, WIPOffset,
};

use crate::format::dataframe::codec::Codec;
use crate::format::dataframe::fault::{damaged, joined};
use crate::format::dataframe::table::MAX_DEPTH;
use crate::source::Stored;

pub(in crate::format::dataframe) const FILE_MAGIC: &[u8] = b"ARROW1\0\0";
/// A file ends with the footer's length and this.
pub(super) const END_MAGIC: &[u8] = b"ARROW1";
/// Each message starts with this and its length. A length of 0 ends a stream.
pub(in crate::format::dataframe) const CONTINUATION: [u8; 4] = [0xFF; 4];
/// That of each body and each buffer that is written.
pub(super) const ALIGNMENT: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BatchKind {
    Rows,
    Dictionary { id: i64, is_delta: bool },
}

/// The metadata of a batch.
#[derive(Clone)]
pub(super) struct BatchHeader {
    pub content: BatchKind,
    pub version: MetadataVersion,
    pub rows: usize,
    pub nodes: Vec<FieldNode>,
    pub buffers: Vec<arrow_ipc::Buffer>,
    /// How many buffers of text each array of views has.
    pub view_buffers: Vec<i64>,
    pub codec: Option<Codec>,
}

#[derive(Clone)]
pub(super) struct Message {
    pub header: BatchHeader,
    pub stored: Stored,
    pub body: Range<u64>,
}

/// The flatbuffer of the message at `at` and its end. It is empty at the end of a stream.
pub(super) fn flatbuffer_at(stored: &Stored, at: u64) -> io::Result<(Bytes, u64)> {
    let word = |at| io::Result::Ok(length_in(&stored.read(stored.range(at, 4)?)?));
    // Old writers left out the continuation.
    let (len, start) = match word(at)? {
        -1 => (word(at + 4)?, at + 8),
        len => (len, at + 4),
    };
    let range = stored.range(start, len)?;
    Ok((stored.read(range.clone())?, range.end))
}

pub(super) fn length_in(bytes: &[u8]) -> i32 {
    bytes.first_chunk().copied().map_or(-1, i32::from_le_bytes)
}

pub(super) fn limits() -> VerifierOptions {
    VerifierOptions { max_depth: MAX_DEPTH, max_tables: 1 << 24, ..Default::default() }
}

/// What `read` makes of a flatbuffer. Polars up to 1.27 wrote footers four bytes out of line, so one
/// that is refused is tried again behind a new root.
pub(super) fn verified<T>(
    bytes: &Bytes,
    read: impl Fn(&Bytes) -> Result<io::Result<T>, InvalidFlatbuffer>,
) -> io::Result<T> {
    let shifted = || [&length_in(bytes).wrapping_add(4).to_le_bytes(), &bytes[..]].concat().into();
    read(bytes).or_else(|fault| read(&shifted()).map_err(|_| damaged(fault)))?
}

impl Message {
    /// The one whose flatbuffer ends at `end`.
    pub fn new(stored: &Stored, flatbuffer: &Bytes, end: u64) -> io::Result<Self> {
        verified(flatbuffer, |bytes| {
            let message = arrow_ipc::root_as_message_with_opts(&limits(), bytes)?;
            Ok(BatchHeader::of(message).and_then(|header| {
                Ok(Self {
                    header,
                    stored: stored.clone(),
                    body: stored.range(end, message.bodyLength())?,
                })
            }))
        })
    }

    pub fn body_len(&self) -> u64 {
        self.body.end - self.body.start
    }
}

impl BatchHeader {
    fn of(message: arrow_ipc::Message<'_>) -> io::Result<Self> {
        let (content, batch) = match message.header_as_dictionary_batch() {
            Some(batch) => {
                (BatchKind::Dictionary { id: batch.id(), is_delta: batch.isDelta() }, batch.data())
            }
            None if message.header_type() == MessageHeader::Schema => return Err(joined("Arrow")),
            None => (BatchKind::Rows, message.header_as_record_batch()),
        };
        let batch = batch.ok_or_else(|| damaged("a message is no batch"))?;
        let codec = match batch.compression().map(|compression| compression.codec()) {
            None => None,
            Some(CompressionType::LZ4_FRAME) => Some(Codec::Lz4Frame),
            Some(CompressionType::ZSTD) => Some(Codec::Zstd),
            Some(_) => return Err(damaged("a batch has an unknown compression")),
        };
        Ok(Self {
            content,
            version: message.version(),
            rows: batch.length().try_into().map_err(damaged)?,
            nodes: batch.nodes().into_iter().flatten().copied().collect(),
            buffers: batch.buffers().into_iter().flatten().copied().collect(),
            view_buffers: batch.variadicBufferCounts().into_iter().flatten().collect(),
            codec,
        })
    }

    /// One like this, of so many rows and as yet no arrays.
    pub fn blank(&self, rows: usize) -> Self {
        Self { rows, nodes: Vec::new(), buffers: Vec::new(), view_buffers: Vec::new(), ..*self }
    }

    /// The message up to its body.
    pub fn encoded(&self, body_len: u64) -> Vec<u8> {
        let mut builder = FlatBufferBuilder::new();
        let compression = self.codec.map(|codec| {
            let codec = if codec == Codec::Zstd {
                CompressionType::ZSTD
            } else {
                CompressionType::LZ4_FRAME
            };
            let compression = arrow_ipc::BodyCompressionArgs { codec, ..Default::default() };
            arrow_ipc::BodyCompression::create(&mut builder, &compression)
        });
        let batch = arrow_ipc::RecordBatchArgs {
            length: self.rows as i64,
            nodes: Some(builder.create_vector(&self.nodes)),
            buffers: Some(builder.create_vector(&self.buffers)),
            compression,
            variadicBufferCounts: (!self.view_buffers.is_empty())
                .then(|| builder.create_vector(&self.view_buffers)),
        };
        let batch = arrow_ipc::RecordBatch::create(&mut builder, &batch);
        let (kind, header) = match self.content {
            BatchKind::Rows => (MessageHeader::RecordBatch, batch.as_union_value()),
            BatchKind::Dictionary { id, is_delta } => {
                let batch =
                    arrow_ipc::DictionaryBatchArgs { id, data: Some(batch), isDelta: is_delta };
                let batch = arrow_ipc::DictionaryBatch::create(&mut builder, &batch);
                (MessageHeader::DictionaryBatch, batch.as_union_value())
            }
        };
        framed(builder, self.version, kind, header, body_len)
    }
}

/// A message with this header, between its length and its padding.
pub(super) fn framed(
    mut builder: FlatBufferBuilder<'_>,
    version: MetadataVersion,
    header_type: MessageHeader,
    header: WIPOffset<UnionWIPOffset>,
    body_len: u64,
) -> Vec<u8> {
    let (header, body_len) = (Some(header), body_len as i64);
    let message = arrow_ipc::MessageArgs {
        version,
        header_type,
        header,
        bodyLength: body_len,
        custom_metadata: None,
    };
    let message = arrow_ipc::Message::create(&mut builder, &message);
    builder.finish(message, None);
    let len = (8 + builder.finished_data().len()).next_multiple_of(ALIGNMENT as usize);
    let mut bytes =
        [&CONTINUATION, &(len as u32 - 8).to_le_bytes(), builder.finished_data()].concat();
    bytes.resize(len, 0);
    bytes
}
