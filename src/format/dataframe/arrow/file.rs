//! An Arrow file or stream that has been opened.

use std::io;
use std::sync::Arc;

use super::message::{self, END_MAGIC, FILE_MAGIC, Message, flatbuffer_at, length_in};
use super::schema::Schema;
use crate::batch::Container;
use crate::format::dataframe::fault::{damaged, joined};
use crate::format::dataframe::table::Lazy;
use crate::source::Stored;

pub(super) struct IpcFile {
    stored: Stored,
    pub schema: Arc<Schema>,
    index: Index,
}

/// Where the messages after the schema are.
enum Index {
    /// At these offsets, the dictionaries first.
    Footer(Vec<u64>),
    /// One after the other, from this offset on.
    Stream(u64),
}

impl IpcFile {
    pub fn open(stored: Stored) -> io::Result<Self> {
        let (schema, index) = if stored.read(stored.range(0, FILE_MAGIC.len())?)? == FILE_MAGIC {
            read_footer(&stored)?
        } else {
            let (flatbuffer, end) = flatbuffer_at(&stored, 0)?;
            (Schema::of_message(flatbuffer)?, Index::Stream(end))
        };
        Ok(Self { stored, schema: Arc::new(schema), index })
    }

    pub fn container(&self) -> Container {
        match self.index {
            Index::Footer(_) => Container::ArrowFile,
            Index::Stream(_) => Container::ArrowStream,
        }
    }

    pub fn messages(&self) -> Lazy<Message> {
        let stored = self.stored.clone();
        match self.index {
            Index::Footer(ref offsets) => Box::new(offsets.clone().into_iter().map(move |at| {
                let (flatbuffer, end) = flatbuffer_at(&stored, at)?;
                Message::new(&stored, &flatbuffer, end)
            })),
            Index::Stream(mut at) => {
                Box::new(std::iter::from_fn(move || next_in_stream(&stored, &mut at).transpose()))
            }
        }
    }
}

/// A stream may also end without its marker.
fn next_in_stream(stored: &Stored, at: &mut u64) -> io::Result<Option<Message>> {
    if *at == stored.len() {
        return Ok(None);
    }
    let (flatbuffer, end) = flatbuffer_at(stored, *at)?;
    if flatbuffer.is_empty() {
        return if end == stored.len() { Ok(None) } else { Err(joined("Arrow")) };
    }
    Message::new(stored, &flatbuffer, end).inspect(|message| *at = message.body.end).map(Some)
}

fn read_footer(stored: &Stored) -> io::Result<(Schema, Index)> {
    let tail_len = 4 + END_MAGIC.len() as u64;
    let tail_range = stored.range(i128::from(stored.len()) - i128::from(tail_len), tail_len)?;
    let tail = stored.read(tail_range.clone())?;
    if !tail.ends_with(END_MAGIC) {
        return Err(damaged("it has no footer"));
    }
    let len = length_in(&tail);
    let range = stored.range(i128::from(tail_range.start) - i128::from(len), len)?;
    let (schema, blocks) = message::verified(&stored.read(range.clone())?, |bytes| {
        let footer = arrow_ipc::root_as_footer_with_opts(&message::limits(), bytes)?;
        let blocks =
            [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten();
        let schema = Schema::new(bytes, footer.schema(), footer.version());
        Ok(schema.map(|schema| (schema, blocks.copied().collect::<Vec<_>>())))
    })?;
    // The footer of the last of several files counts from that file's start, and leaves a gap as long as the others.
    let end_of = |block: &arrow_ipc::Block| {
        block
            .offset()
            .saturating_add(block.metaDataLength().into())
            .saturating_add(block.bodyLength())
    };
    let gap = range.start.saturating_sub(blocks.iter().map(end_of).max().unwrap_or(0) as u64);
    if stored.has_before(&[END_MAGIC, FILE_MAGIC].concat(), gap)? {
        return Err(joined("Arrow"));
    }
    Ok((schema, Index::Footer(blocks.iter().map(|block| block.offset() as u64).collect())))
}
