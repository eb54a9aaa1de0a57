//! Writes Arrow IPC messages, and the header and footer of a file or a stream.

use std::io::Write;
use std::ops::Range;

use arrow_array::RecordBatch;
use arrow_ipc::convert::{IpcSchemaEncoder, metadata_to_fb};
use arrow_ipc::writer::{
    DictionaryTracker, EncodedData, IpcDataGenerator, IpcWriteContext, IpcWriteOptions,
    write_message,
};
use arrow_ipc::{self as ipc, Block, CompressionType, MessageHeader, MetadataVersion};
use arrow_schema::{Metadata, SchemaRef};
use flatbuffers::FlatBufferBuilder;
use lz4_flex::frame::{BlockSize, FrameEncoder, FrameInfo};

use super::message::{CONTINUATION, END_MAGIC, FILE_MAGIC, Message};
use crate::batch::Container;
use crate::format::dataframe::error::{Fallible, damaged};
use crate::format::dataframe::writer::BatchWriter;
use crate::source::Stored;

/// The alignment of every body and buffer that is written.
const ALIGNMENT: usize = 16;

/// A message that is assembled from the columns of other messages.
#[derive(Default)]
pub(super) struct NewMessage {
    pub codec: Option<CompressionType>,
    pub metadata: Metadata,
    /// The dictionary's id if this is a dictionary batch, and `None` for a record batch.
    dictionary: Option<i64>,
    rows: i64,
    nodes: Vec<ipc::FieldNode>,
    buffers: Vec<ipc::Buffer>,
    /// The number of data buffers in each array of views.
    view_buffers: Vec<i64>,
    /// The pieces of the body. Each is padded to the alignment when it is written.
    bodies: Vec<(Stored, Range<u64>)>,
    body_len: u64,
}

impl NewMessage {
    pub fn new(codec: Option<CompressionType>, metadata: Metadata) -> Self {
        Self { codec, metadata, ..Self::default() }
    }

    /// Appends the columns of a stored message without decoding them. It must have the same codec.
    pub fn copy(&mut self, message: &Message) -> Fallible<()> {
        let header = message.batch()?;
        let buffers = header.buffers().into_iter().flatten().copied();
        self.add(header, buffers, message.stored.clone(), message.body.clone());
        Ok(())
    }

    /// Appends the columns of a message that the crate has encoded uncompressed, and compresses
    /// them.
    ///
    /// The crate's own compression leaves a buffer uncompressed where that is smaller, and older
    /// Polars cannot read such a file.
    pub fn compress(&mut self, encoded: EncodedData) -> Fallible<()> {
        let message = ipc::root_as_message(&encoded.ipc_message)?;
        let dictionary = message.header_as_dictionary_batch();
        self.dictionary = dictionary.map(|dictionary| dictionary.id());
        let header =
            dictionary.map_or(message.header_as_record_batch(), |dictionary| dictionary.data());
        let header = header.ok_or_else(|| damaged("a message is no batch"))?;
        let mut buffers: Vec<_> = header.buffers().into_iter().flatten().copied().collect();
        let mut body = encoded.arrow_data;
        if let Some(codec) = self.codec {
            let plain = std::mem::take(&mut body);
            for buffer in &mut buffers {
                let start = body.len();
                compress(
                    codec,
                    &plain[buffer.offset() as usize..][..buffer.length() as usize],
                    &mut body,
                )?;
                *buffer = ipc::Buffer::new(start as i64, (body.len() - start) as i64);
                body.resize(body.len().next_multiple_of(ALIGNMENT), 0);
            }
        }
        let all = 0..body.len() as u64;
        self.add(header, buffers.into_iter(), Stored::in_memory(body.into()), all);
        Ok(())
    }

    fn add(
        &mut self,
        header: ipc::RecordBatch<'_>,
        buffers: impl Iterator<Item = ipc::Buffer>,
        stored: Stored,
        body: Range<u64>,
    ) {
        let start = self.body_len as i64;
        self.rows = header.length();
        self.nodes.extend(header.nodes().into_iter().flatten());
        self.buffers.extend(
            buffers.map(|own| ipc::Buffer::new(own.offset().saturating_add(start), own.length())),
        );
        self.view_buffers.extend(header.variadicBufferCounts().into_iter().flatten());
        self.body_len += (body.end - body.start).next_multiple_of(ALIGNMENT as u64);
        self.bodies.push((stored, body));
    }

    fn header(&self) -> Vec<u8> {
        let builder = &mut FlatBufferBuilder::new();
        let compression = self.codec.map(|codec| {
            ipc::BodyCompression::create(
                builder,
                &ipc::BodyCompressionArgs { codec, ..Default::default() },
            )
        });
        let batch = ipc::RecordBatchArgs {
            length: self.rows,
            nodes: Some(builder.create_vector(&self.nodes)),
            buffers: Some(builder.create_vector(&self.buffers)),
            compression,
            variadicBufferCounts: (!self.view_buffers.is_empty())
                .then(|| builder.create_vector(&self.view_buffers)),
        };
        let batch = ipc::RecordBatch::create(builder, &batch);
        let (header_type, header) = match self.dictionary {
            None => (MessageHeader::RecordBatch, batch.as_union_value()),
            Some(id) => {
                let dictionary = ipc::DictionaryBatchArgs { id, data: Some(batch), isDelta: false };
                (
                    MessageHeader::DictionaryBatch,
                    ipc::DictionaryBatch::create(builder, &dictionary).as_union_value(),
                )
            }
        };
        let message = ipc::MessageArgs {
            version: MetadataVersion::V5,
            header_type,
            header: Some(header),
            bodyLength: self.body_len as i64,
            custom_metadata: (!self.metadata.is_empty())
                .then(|| metadata_to_fb(builder, &self.metadata)),
        };
        let message = ipc::Message::create(builder, &message);
        builder.finish(message, None);
        builder.finished_data().to_vec()
    }
}

/// Appends a buffer's length and its compressed bytes. An empty buffer gets both too, since older
/// Polars cannot read it otherwise.
fn compress(codec: CompressionType, plain: &[u8], out: &mut Vec<u8>) -> Fallible<()> {
    out.extend((plain.len() as u64).to_le_bytes());
    if codec == CompressionType::ZSTD {
        out.extend(zstd::bulk::compress(plain, 1)?);
    } else {
        // The encoder would otherwise take fresh buffers of 4 MiB for each call.
        let settings = FrameInfo::new().block_size(BlockSize::Max64KB);
        let mut encoder = FrameEncoder::with_frame_info(settings, out);
        encoder.write_all(plain)?;
        encoder.finish()?;
    }
    Ok(())
}

fn options() -> Fallible<IpcWriteOptions> {
    Ok(IpcWriteOptions::try_new(ALIGNMENT, false, MetadataVersion::V5)?)
}

/// Encodes a batch that has no dictionaries, without compression.
pub(super) fn encoded(batch: &RecordBatch) -> Fallible<EncodedData> {
    Ok(encoded_with(batch, &mut DictionaryTracker::new(false))?.1)
}

fn encoded_with(
    batch: &RecordBatch,
    sent: &mut DictionaryTracker,
) -> Fallible<(Vec<EncodedData>, EncodedData)> {
    Ok(IpcDataGenerator::default().encode(
        batch,
        sent,
        &options()?,
        &mut IpcWriteContext::default(),
    )?)
}

/// A file or a stream that is being written.
pub(super) struct IpcOutput {
    pub schema: SchemaRef,
    pub footer_metadata: Metadata,
    is_file: bool,
    /// The dictionaries that have been written.
    sent: DictionaryTracker,
    len: u64,
    dictionaries: Vec<Block>,
    batches: Vec<Block>,
}

impl IpcOutput {
    pub fn new(schema: SchemaRef, to: Container) -> Self {
        Self {
            schema,
            footer_metadata: Metadata::default(),
            is_file: to == Container::ArrowFile,
            sent: DictionaryTracker::new(false),
            len: 0,
            dictionaries: Vec::new(),
            batches: Vec::new(),
        }
    }

    fn begin(&mut self, out: &mut dyn Write) -> Fallible<()> {
        if self.len > 0 {
            return Ok(());
        }
        let mut schema = IpcDataGenerator::default()
            .schema_to_bytes_with_dictionary_tracker(&self.schema, &mut self.sent, &options()?)
            .ipc_message;
        if self.is_file {
            out.write_all(FILE_MAGIC)?;
            self.len = FILE_MAGIC.len() as u64;
            // The first batch must be aligned. The magic and the schema's prefix take 16 bytes
            // together, so padding the schema is enough.
            schema.resize(schema.len().next_multiple_of(ALIGNMENT), 0);
        }
        let padding = if self.is_file { FILE_MAGIC.len() } else { ALIGNMENT };
        self.len += write_header(schema, padding, out)? as u64;
        Ok(())
    }

    /// Writes the batch's dictionaries that have changed, and returns its encoded rows.
    pub fn write_dictionaries(
        &mut self,
        batch: &RecordBatch,
        codec: Option<CompressionType>,
        out: &mut dyn Write,
    ) -> Fallible<EncodedData> {
        self.begin(out)?;
        let (dictionaries, rows) = encoded_with(batch, &mut self.sent)?;
        for dictionary in dictionaries {
            let mut message = NewMessage::new(codec, Metadata::default());
            message.compress(dictionary)?;
            self.write(message, out)?;
        }
        Ok(rows)
    }

    pub fn write(&mut self, message: NewMessage, out: &mut dyn Write) -> Fallible<()> {
        self.begin(out)?;
        let header_len = write_header(message.header(), ALIGNMENT, out)?;
        for (stored, body) in &message.bodies {
            stored.copy(body.clone(), out)?;
            let len = (body.end - body.start) as usize;
            out.write_all(&[0; ALIGNMENT][..len.next_multiple_of(ALIGNMENT) - len])?;
        }
        if self.is_file {
            let blocks = if message.dictionary.is_some() {
                &mut self.dictionaries
            } else {
                &mut self.batches
            };
            blocks.push(Block::new(self.len as i64, header_len as i32, message.body_len as i64));
        }
        self.len += header_len as u64 + message.body_len;
        Ok(())
    }
}

/// Writes a message's header with its prefix, padded to a multiple of `alignment`. Returns the
/// bytes written.
fn write_header(ipc_message: Vec<u8>, alignment: usize, out: &mut dyn Write) -> Fallible<usize> {
    let options = IpcWriteOptions::try_new(alignment, false, MetadataVersion::V5)?;
    // The header is framed in memory, since the crate would hide an output error, such as a closed
    // pipe, inside one of its own.
    let mut framed = Vec::new();
    write_message(&mut framed, EncodedData { ipc_message, arrow_data: Vec::new() }, &options)?;
    out.write_all(&framed)?;
    Ok(framed.len())
}

pub(in crate::format::dataframe) fn batch_writer(
    schema: SchemaRef,
    to: Container,
) -> Box<dyn BatchWriter> {
    Box::new(IpcOutput::new(schema, to))
}

impl BatchWriter for IpcOutput {
    fn write_batch(&mut self, batch: &RecordBatch, out: &mut dyn Write) -> Fallible<()> {
        let mut message = NewMessage::default();
        message.compress(encoded(batch)?)?;
        self.write(message, out)
    }

    fn finish(&mut self, out: &mut dyn Write) -> Fallible<()> {
        self.begin(out)?;
        out.write_all([CONTINUATION, [0; 4]].as_flattened())?;
        if !self.is_file {
            return Ok(());
        }
        let (builder, ids) = (&mut FlatBufferBuilder::new(), &mut DictionaryTracker::new(false));
        let metadata = &self.footer_metadata;
        let footer = ipc::FooterArgs {
            version: MetadataVersion::V5,
            schema: Some(
                IpcSchemaEncoder::new()
                    .with_dictionary_tracker(ids)
                    .schema_to_fb_offset(builder, &self.schema),
            ),
            dictionaries: Some(builder.create_vector(&self.dictionaries)),
            recordBatches: Some(builder.create_vector(&self.batches)),
            custom_metadata: (!metadata.is_empty()).then(|| metadata_to_fb(builder, metadata)),
        };
        let footer = ipc::Footer::create(builder, &footer);
        builder.finish(footer, None);
        let footer = builder.finished_data();
        Ok(out.write_all(&[footer, &(footer.len() as u32).to_le_bytes(), END_MAGIC].concat())?)
    }
}
