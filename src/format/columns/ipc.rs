//! Arrow IPC, as a file (which Feather is) or as a stream.
//!
//! The library's own readers make room for whatever size a message claims. So the messages are
//! found here, and checked against the file, before the library decodes them.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer as ArrowBuffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_ipc::{CompressionType, Message, root_as_footer, root_as_message};
use arrow_schema::SchemaRef;
use bytes::Bytes;

use super::write::{BatchWriter, Spool};
use super::{ColumnFile, Lazy, MAX_BUFFER_LEN, Piece, Projection, damaged, too_large};
use crate::source::Stored;

pub(super) const FILE_MAGIC: &[u8] = b"ARROW1\0\0";
/// Each message starts with this and its length. A length of 0 ends a stream.
pub(super) const CONTINUATION: [u8; 4] = [0xFF; 4];
/// A file ends with the footer's length and this.
const END_MAGIC: &[u8] = b"ARROW1";

#[derive(Debug)]
struct IpcFile {
    stored: Stored,
    may_map: bool,
    schema: SchemaRef,
    index: Index,
}

/// Where the messages after the schema are.
#[derive(Debug)]
enum Index {
    /// At these offsets, the dictionaries first.
    Footer(Vec<u64>),
    /// One after the other, from this offset on.
    Stream(u64),
}

/// A message whose body has not been read.
struct Located {
    metadata: Bytes,
    body: Range<u64>,
}

impl Located {
    /// The message at `at`, or `None` for the end of a stream.
    fn at(stored: &Stored, at: u64) -> io::Result<Option<Self>> {
        let prefix = stored.read(stored.range(at, 8)?, false)?;
        // Old writers left out the continuation.
        let len_at = if prefix.starts_with(&CONTINUATION) { 4 } else { 0 };
        let metadata = stored.range(at + len_at as u64 + 4, length_at(&prefix, len_at))?;
        if metadata.is_empty() {
            return Ok(None);
        }
        let bytes = stored.read(metadata.clone(), false)?;
        let body =
            stored.range(metadata.end, root_as_message(&bytes).map_err(damaged)?.bodyLength())?;
        Ok(Some(Self { metadata: bytes, body }))
    }

    fn message(&self) -> io::Result<Message<'_>> {
        root_as_message(&self.metadata).map_err(damaged)
    }

    /// Reads the body of a batch, and checks the sizes that its compressed buffers claim.
    fn body(
        &self,
        file: &IpcFile,
        batch: Option<arrow_ipc::RecordBatch<'_>>,
    ) -> io::Result<ArrowBuffer> {
        let body = file.stored.read(self.body.clone(), file.may_map)?;
        let compressed =
            batch.filter(|batch| batch.compression().is_some()).and_then(|batch| batch.buffers());
        for buffer in compressed.into_iter().flatten().filter(|buffer| buffer.length() > 0) {
            let claimed = body
                .get(buffer.offset() as usize..)
                .and_then(<[u8]>::first_chunk)
                .copied()
                .map(i64::from_le_bytes);
            if claimed.is_none_or(|len| len > MAX_BUFFER_LEN as i64) {
                return Err(too_large());
            }
        }
        Ok(body.into())
    }
}

fn length_at(bytes: &[u8], at: usize) -> i32 {
    bytes[at..].first_chunk().copied().map_or(-1, i32::from_le_bytes)
}

pub(super) fn open(stored: Stored, may_map: bool) -> io::Result<Arc<dyn ColumnFile>> {
    let (schema, index) = if stored.read(stored.range(0, FILE_MAGIC.len())?, false)? == FILE_MAGIC {
        let end = stored
            .range(i128::from(stored.len()) - 4 - END_MAGIC.len() as i128, 4 + END_MAGIC.len())?;
        let tail = stored.read(end.clone(), false)?;
        if !tail.ends_with(END_MAGIC) {
            return Err(damaged("it has no footer"));
        }
        let len = length_at(&tail, 0);
        let footer =
            stored.read(stored.range(i128::from(end.start) - i128::from(len), len)?, false)?;
        let footer = root_as_footer(&footer).map_err(damaged)?;
        let blocks =
            [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten();
        (
            footer.schema().map(schema_of),
            Index::Footer(blocks.map(|block| block.offset() as u64).collect()),
        )
    } else {
        let first = Located::at(&stored, 0)?.ok_or_else(|| damaged("it has no schema"))?;
        (first.message()?.header_as_schema().map(schema_of), Index::Stream(first.body.end))
    };
    let schema = schema.ok_or_else(|| damaged("it has no schema"))??;
    Ok(Arc::new(IpcFile { stored, may_map, schema, index }))
}

fn schema_of(stored: arrow_ipc::Schema<'_>) -> io::Result<SchemaRef> {
    if !stored.endianness().equals_to_target_endianness() {
        return Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "found Arrow data in another byte order than this machine's",
        ));
    }
    try_fb_to_schema(stored).map(Arc::new).map_err(damaged)
}

impl IpcFile {
    fn messages(self: Arc<Self>) -> Lazy<Located> {
        let mut nth = 0;
        let mut end_of_last = None;
        Box::new(std::iter::from_fn(move || {
            let at = match &self.index {
                Index::Footer(offsets) => *offsets.get(nth)?,
                Index::Stream(first) => end_of_last.unwrap_or(*first),
            };
            nth += 1;
            match Located::at(&self.stored, at).transpose() {
                Some(message) => {
                    Some(message.inspect(|message| end_of_last = Some(message.body.end)))
                }
                None if matches!(self.index, Index::Stream(_)) && at + 8 == self.stored.len() => {
                    None
                }
                None => Some(Err(damaged("more follows the end of its stream"))),
            }
        }))
    }

    fn batch(
        &self,
        located: &Located,
        dictionaries: &HashMap<i64, ArrayRef>,
        roots: &[usize],
    ) -> io::Result<RecordBatch> {
        let message = located.message()?;
        let batch =
            message.header_as_record_batch().ok_or_else(|| damaged("a message is no batch"))?;
        let body = located.body(self, Some(batch))?;
        read_record_batch(
            &body,
            batch,
            self.schema.clone(),
            dictionaries,
            Some(roots),
            &message.version(),
        )
        .map_err(damaged)
    }

    /// That of the first message.
    fn codec(&self) -> Option<CompressionType> {
        let at = match &self.index {
            Index::Footer(offsets) => *offsets.first()?,
            Index::Stream(first) => *first,
        };
        let located = Located::at(&self.stored, at).ok()??;
        let message = located.message().ok()?;
        let batch = message
            .header_as_record_batch()
            .or_else(|| message.header_as_dictionary_batch()?.data())?;
        Some(batch.compression()?.codec())
    }
}

impl ColumnFile for IpcFile {
    fn format(&self) -> &'static str {
        if matches!(self.index, Index::Stream(_)) { "arrows" } else { "arrow" }
    }

    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn pieces(self: Arc<Self>, projection: Projection) -> Lazy<Piece> {
        let roots = projection.roots();
        let mut dictionaries = Arc::new(HashMap::new());
        let messages = self.clone().messages();
        let mut piece = move |located: Located| -> io::Result<Option<Piece>> {
            let message = located.message()?;
            if let Some(dictionary) = message.header_as_dictionary_batch() {
                let body = located.body(&self, dictionary.data())?;
                read_dictionary(
                    &body,
                    dictionary,
                    &self.schema,
                    Arc::make_mut(&mut dictionaries),
                    &message.version(),
                )
                .map_err(damaged)?;
                return Ok(None);
            }
            let stored_end = located.body.end;
            let (file, dictionaries, roots) = (self.clone(), dictionaries.clone(), roots.clone());
            Ok(Some((
                Box::new(std::iter::once_with(move || file.batch(&located, &dictionaries, &roots))),
                stored_end,
            )))
        };
        Box::new(messages.filter_map(move |located| located.and_then(&mut piece).transpose()))
    }

    fn writer(&self, schema: SchemaRef) -> io::Result<Box<dyn BatchWriter>> {
        new_writer(&schema, matches!(self.index, Index::Stream(_)), self.codec())
    }
}

pub(super) fn file_writer(schema: SchemaRef) -> io::Result<Box<dyn BatchWriter>> {
    new_writer(&schema, false, None)
}

pub(super) fn stream_writer(schema: SchemaRef) -> io::Result<Box<dyn BatchWriter>> {
    new_writer(&schema, true, None)
}

fn new_writer(
    schema: &SchemaRef,
    is_stream: bool,
    codec: Option<CompressionType>,
) -> io::Result<Box<dyn BatchWriter>> {
    let writer = IpcWriteOptions::default().try_with_compression(codec).and_then(|options| {
        Ok(match is_stream {
            true => IpcWriter::Stream(StreamWriter::try_new_with_options(
                Spool::new(),
                schema,
                options,
            )?),
            false => {
                IpcWriter::File(FileWriter::try_new_with_options(Spool::new(), schema, options)?)
            }
        })
    });
    Ok(Box::new(writer.map_err(io::Error::other)?))
}

enum IpcWriter {
    File(FileWriter<Spool>),
    Stream(StreamWriter<Spool>),
}

impl BatchWriter for IpcWriter {
    fn write(&mut self, batch: &RecordBatch) -> io::Result<()> {
        match self {
            Self::File(writer) => writer.write(batch),
            Self::Stream(writer) => writer.write(batch),
        }
        .map_err(io::Error::other)
    }

    fn finish(&mut self) -> io::Result<()> {
        match self {
            Self::File(writer) => writer.finish(),
            Self::Stream(writer) => writer.finish(),
        }
        .map_err(io::Error::other)
    }

    fn spool(&mut self) -> &mut Spool {
        match self {
            Self::File(writer) => writer.get_mut(),
            Self::Stream(writer) => writer.get_mut(),
        }
    }
}
