//! An Arrow file or stream that has been opened.

use std::ops::Range;
use std::sync::Arc;

use arrow_ipc::Block;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_schema::{Metadata, Schema};

use super::message::{END_MAGIC, FILE_MAGIC, Message, length_in, metadata_in, verified};
use crate::batch::Container;
use crate::format::dataframe::error::{Fallible, damaged, joined, refused};
use crate::source::Stored;

pub(super) struct IpcFile {
    stored: Stored,
    /// The footer's custom metadata, which is separate from the schema's.
    pub metadata: Metadata,
    index: Index,
}

/// Where the messages after the schema are.
#[derive(Clone)]
enum Index {
    /// A file: the footer's blocks, with the dictionaries first, and the index of the next one.
    Footer(Arc<[Block]>, usize),
    /// A stream: the offset of the next message.
    Stream(u64),
}

impl IpcFile {
    pub fn open(stored: Stored) -> Fallible<(Self, Schema)> {
        if stored.read(stored.range(0, FILE_MAGIC.len())?)? == FILE_MAGIC {
            return Self::with_footer(stored);
        }
        let mut at = 0;
        let first = Message::read(&stored, &mut at)?;
        let schema = schema_in(first.as_ref().and_then(|first| first.header().header_as_schema()))?;
        Ok((Self { stored, metadata: Metadata::default(), index: Index::Stream(at) }, schema))
    }

    fn with_footer(stored: Stored) -> Fallible<(Self, Schema)> {
        let tail_len = 4 + END_MAGIC.len() as u64;
        let tail_range = stored.range(i128::from(stored.len()) - i128::from(tail_len), tail_len)?;
        let tail = stored.read(tail_range.clone())?;
        if !tail.ends_with(END_MAGIC) {
            return Err(damaged("it has no footer").into());
        }
        let len = length_in(&tail);
        let range = stored.range(i128::from(tail_range.start) - i128::from(len), len)?;
        let (schema, metadata, blocks) = verified(stored.read(range.clone())?, |bytes| {
            let footer = arrow_ipc::root_as_footer(&bytes)?;
            let batches =
                footer.recordBatches().ok_or_else(|| damaged("its footer lists no batches"))?;
            let blocks: Vec<_> =
                footer.dictionaries().into_iter().flatten().chain(batches).copied().collect();
            Ok((schema_in(footer.schema())?, metadata_in(footer.custom_metadata()), blocks))
        })?;
        // Detects concatenated files. The last footer counts offsets from its own file's start, so
        // its blocks leave a gap before it that is as long as the earlier files.
        let gap = blocks.iter().map(end_of).max().unwrap_or(FILE_MAGIC.len() as u64)..range.start;
        let gap_len = (gap.end + FILE_MAGIC.len() as u64).saturating_sub(gap.start);
        if stored.has_before(&[END_MAGIC, FILE_MAGIC].concat(), gap_len.min(gap.end))? {
            return Err(joined("Arrow").into());
        }
        if starts_with_batch(&stored, gap) {
            return Err(damaged("its footer does not list all its batches").into());
        }
        Ok((Self { stored, metadata, index: Index::Footer(blocks.into(), 0) }, schema))
    }

    pub fn container(&self) -> Container {
        match self.index {
            Index::Footer(..) => Container::ArrowFile,
            Index::Stream(_) => Container::ArrowStream,
        }
    }

    pub fn messages(&self) -> Messages {
        Messages { stored: self.stored.clone(), index: self.index.clone() }
    }
}

/// Iterates over the messages after the schema. It must not be advanced after an error.
#[derive(Clone)]
pub(super) struct Messages {
    stored: Stored,
    index: Index,
}

impl Iterator for Messages {
    type Item = Fallible<Message>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.index {
            Index::Footer(blocks, next) => {
                let block = blocks.get(*next)?;
                *next += 1;
                Some(in_block(&self.stored, block))
            }
            Index::Stream(at) => next_in_stream(&self.stored, at).transpose(),
        }
    }
}

fn in_block(stored: &Stored, block: &Block) -> Fallible<Message> {
    let message = Message::read(stored, &mut (block.offset() as u64))?;
    let fitting = message.filter(|message| message.body_len() == block.bodyLength() as u64);
    Ok(fitting.ok_or_else(|| damaged("its footer does not fit its batches"))?)
}

fn schema_in(header: Option<arrow_ipc::Schema<'_>>) -> Fallible<Schema> {
    let header = header.ok_or_else(|| damaged("it has no schema"))?;
    if !header.endianness().equals_to_target_endianness() {
        return Err(refused("found Arrow data in another byte order than this machine's").into());
    }
    Ok(try_fb_to_schema(header)?)
}

/// Whether a batch comes next in this range, after at most the schema, end markers and padding.
fn starts_with_batch(stored: &Stored, range: Range<u64>) -> bool {
    const MAX_STEPS: usize = 32;
    let mut at = range.start;
    let messages =
        std::iter::from_fn(|| (at < range.end).then(|| Message::read(stored, &mut at).ok())?);
    messages.take(MAX_STEPS).flatten().any(|message| message.batch().is_ok())
}

fn end_of(block: &Block) -> u64 {
    block.offset().saturating_add(block.metaDataLength().into()).saturating_add(block.bodyLength())
        as u64
}

/// Reads a stream's next message. A stream may end with or without its end marker.
fn next_in_stream(stored: &Stored, at: &mut u64) -> Fallible<Option<Message>> {
    if *at == stored.len() {
        return Ok(None);
    }
    match Message::read(stored, at)? {
        None if *at < stored.len() => Err(joined("Arrow").into()),
        message => Ok(message),
    }
}
