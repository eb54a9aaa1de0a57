//! Writing messages, and what a file or a stream has around them.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use arrow_ipc::{Block, FieldNode};
use flatbuffers::FlatBufferBuilder;

use super::message::{
    ALIGNMENT, BatchHeader, BatchKind, CONTINUATION, END_MAGIC, FILE_MAGIC, Message,
};
use super::schema::Schema;
use crate::batch::Change;
use crate::column::Element;
use crate::format::dataframe::bits;
use crate::format::dataframe::writing::Spool;

const PADDING: [u8; ALIGNMENT as usize] = [0; _];

/// A message that is being made: perhaps one that is copied, and then new arrays.
pub(super) struct NewMessage {
    pub header: BatchHeader,
    copied: Option<Message>,
    added: Spool,
}

impl NewMessage {
    pub fn new(header: BatchHeader) -> Self {
        Self { header, copied: None, added: Spool::default() }
    }

    pub fn copy_of(message: Message) -> Self {
        Self { header: message.header.clone(), copied: Some(message), added: Spool::default() }
    }

    fn copied_len(&self) -> u64 {
        self.copied.as_ref().map_or(0, |copied| copied.body_len().next_multiple_of(ALIGNMENT))
    }

    /// Starts an array that has a validity buffer.
    pub fn push_array(&mut self, len: usize, validity: Option<&BooleanBuffer>) -> io::Result<()> {
        let nulls = validity.map_or(0, |valid| len - valid.count_set_bits());
        self.push_node(len, nulls);
        self.push_buffer(validity.filter(|_| nulls > 0).map(bits::stored).unwrap_or_default())
    }

    pub fn push_node(&mut self, len: usize, nulls: usize) {
        self.header.nodes.push(FieldNode::new(len as i64, nulls as i64));
    }

    pub fn push_buffer(&mut self, bytes: Vec<u8>) -> io::Result<()> {
        let start = self.added.len;
        // It is compressed even if that gains nothing, since older Polars reads no other.
        match self.header.codec.filter(|_| !bytes.is_empty()) {
            Some(codec) => {
                self.added.push((bytes.len() as u64).to_le_bytes().into())?;
                self.added.push(codec.compress(&bytes)?)?;
            }
            None => self.added.push(bytes)?,
        }
        let len = self.added.len - start;
        self.header
            .buffers
            .push(arrow_ipc::Buffer::new((self.copied_len() + start) as i64, len as i64));
        self.added.push(padding_after(len).into())
    }

    pub fn push_integers(
        &mut self,
        element: Element,
        integers: impl Iterator<Item = usize>,
    ) -> io::Result<()> {
        self.push_buffer(match element.size {
            1 => integers.map(|integer| integer as u8).collect(),
            2 => Vec::from_iter(integers.map(|integer| (integer as u16).to_le_bytes()))
                .into_flattened(),
            4 => Vec::from_iter(integers.map(|integer| (integer as u32).to_le_bytes()))
                .into_flattened(),
            _ => Vec::from_iter(integers.map(|integer| (integer as u64).to_le_bytes()))
                .into_flattened(),
        })
    }

    /// Adds the offsets of values that are so long.
    pub fn push_offsets(
        &mut self,
        element: Element,
        lens: impl Iterator<Item = usize>,
    ) -> io::Result<()> {
        self.push_integers(element, std::iter::once(0).chain(running_sums(lens)))
    }

    /// Adds views whose long strings are all in `text`.
    pub fn push_views(&mut self, views: Vec<u8>, text: Vec<u8>) -> io::Result<()> {
        self.push_buffer(views)?;
        self.header.view_buffers.push((!text.is_empty()).into());
        if text.is_empty() { Ok(()) } else { self.push_buffer(text) }
    }
}

pub(super) fn running_sums(lens: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let mut sum = 0;
    lens.map(move |len| {
        sum += len;
        sum
    })
}

fn padding_after(len: u64) -> &'static [u8] {
    &PADDING[..(len.next_multiple_of(ALIGNMENT) - len) as usize]
}

/// A file or a stream that is being written.
pub(super) struct IpcOutput {
    schema: Arc<Schema>,
    change: Change,
    is_file: bool,
    len: u64,
    dictionaries: Vec<Block>,
    batches: Vec<Block>,
}

impl IpcOutput {
    pub fn new(schema: Arc<Schema>, change: Change, is_file: bool) -> Self {
        Self { schema, change, is_file, len: 0, dictionaries: Vec::new(), batches: Vec::new() }
    }

    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.len > 0 {
            return Ok(());
        }
        let mut head = self.schema.message(&self.change, None);
        if self.is_file {
            // The magic is half an alignment long, and the schema takes up the other half.
            head.extend([0; FILE_MAGIC.len()]);
            let len = head.len() as u32 - 8;
            head.splice(..8, [FILE_MAGIC, &CONTINUATION, &len.to_le_bytes()].concat());
        }
        self.len = head.len() as u64;
        out.write_all(&head)
    }

    pub fn write(&mut self, message: NewMessage, out: &mut dyn Write) -> io::Result<()> {
        self.begin(out)?;
        let body_len = message.copied_len() + message.added.len;
        let metadata = message.header.encoded(body_len);
        if self.is_file {
            let is_rows = message.header.content == BatchKind::Rows;
            let blocks = if is_rows { &mut self.batches } else { &mut self.dictionaries };
            blocks.push(Block::new(self.len as i64, metadata.len() as i32, body_len as i64));
        }
        self.len += metadata.len() as u64 + body_len;
        out.write_all(&metadata)?;
        if let Some(copied) = message.copied {
            copied.stored.copy(copied.body.clone(), out)?;
            out.write_all(padding_after(copied.body_len()))?;
        }
        message.added.write_to(out)
    }

    pub fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.begin(out)?;
        out.write_all([CONTINUATION, [0; 4]].as_flattened())?;
        if !self.is_file {
            return Ok(());
        }
        let mut builder = FlatBufferBuilder::new();
        let footer = arrow_ipc::FooterArgs {
            version: self.schema.version,
            schema: Some(self.schema.build(&mut builder, &self.change, None)),
            dictionaries: Some(builder.create_vector(&self.dictionaries)),
            recordBatches: Some(builder.create_vector(&self.batches)),
            custom_metadata: None,
        };
        let footer = arrow_ipc::Footer::create(&mut builder, &footer);
        builder.finish(footer, None);
        let footer = builder.finished_data();
        out.write_all(&[footer, &(footer.len() as u32).to_le_bytes(), END_MAGIC].concat())
    }
}
