//! Cutting an input into chunks for the threads: mapped windows, or buffers that are read.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};

use super::View;
use super::layers::{BoxedRead, Meter};
use super::live::is_quiet;

const PAGE: usize = 4096;

/// An input with random access, which any thread can read at any offset.
#[derive(Clone)]
pub(super) enum Direct<'a> {
    Bytes(&'a [u8]),
    File(Arc<File>, u64),
}

impl Direct<'_> {
    fn len(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File(_, len) => *len,
        }
    }
}

pub(crate) fn map(file: &File, range: Range<u64>) -> io::Result<Mmap> {
    let mut options = MmapOptions::new();
    options.offset(range.start).len((range.end - range.start) as usize);
    // SAFETY: the mapping is sound as long as nobody changes the file, which no program can
    // enforce. `Scanner::mmap` states that condition and offers reading instead, which takes
    // twice as long.
    #[expect(unsafe_code)]
    unsafe {
        options.map(file)
    }
}

pub(super) enum Supply<'a> {
    Direct(Direct<'a>),
    Stream(BoxedRead<'a>),
}

/// Hands out the chunks of an input in order.
pub(crate) struct Chunks<'a> {
    pub(super) supply: Supply<'a>,
    pub(super) offset: u64,
    pub(super) meter: Meter,
    pub(super) ended: bool,
}

/// A piece of the input for one thread. It is reused, with its buffer, for one piece after another.
#[derive(Default)]
pub(crate) struct Chunk<'a> {
    origin: u64,
    /// The range that [`Chunk::load`] has yet to map or borrow.
    claim: Option<(Direct<'a>, Range<u64>)>,
    content: Content<'a>,
    buffer: Vec<u8>,
    /// The error that ended the input after this chunk, if any.
    pub read_error: Option<io::Error>,
    /// Whether the input is a pipe that has gone quiet, so that the next chunk may be long in
    /// coming.
    pub is_quiet: bool,
}

#[derive(Default)]
enum Content<'a> {
    #[default]
    Empty,
    Borrowed(&'a [u8]),
    Mapped(Mmap),
    /// A range of the chunk's buffer.
    Read(Range<usize>),
}

impl<'a> Chunks<'a> {
    /// The length of the input, if chunks are mapped or borrowed rather than read.
    pub fn direct_len(&self) -> Option<u64> {
        match &self.supply {
            Supply::Direct(direct) => Some(direct.len()),
            Supply::Stream(_) => None,
        }
    }

    /// Where the next chunk starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Fills `chunk` with the next piece of at most `size` bytes. Returns false if the input has
    /// ended.
    pub fn next(&mut self, chunk: &mut Chunk<'a>, size: usize) -> bool {
        if self.ended {
            return false;
        }
        chunk.origin = self.offset;
        chunk.is_quiet = false;
        match &mut self.supply {
            Supply::Direct(direct) => {
                // Aligned windows let the kernel map large pages whole.
                self.offset = (self.offset + 1).next_multiple_of(size as u64).min(direct.len());
                self.ended = self.offset == direct.len();
                self.meter.raise_to(self.offset);
                chunk.claim = Some((direct.clone(), chunk.origin..self.offset));
            }
            Supply::Stream(reader) => {
                chunk.read(reader, size);
                self.offset += chunk.view().bytes.len() as u64;
                self.ended = chunk.view().bytes.len() < size && !chunk.is_quiet;
            }
        }
        true
    }
}

impl Chunk<'_> {
    /// Reads `size` bytes, or as many as come before the end, a failure or a wait.
    fn read(&mut self, mut reader: impl Read, size: usize) {
        self.buffer.resize(self.buffer.len().max(size + PAGE), 0);
        // The kernel copies three times as fast to an address that is aligned like the source.
        let start = (self.origin as usize).wrapping_sub(self.buffer.as_ptr().addr()) % PAGE;
        let mut end = start;
        while end < start + size {
            match reader.read(&mut self.buffer[end..start + size]) {
                Ok(0) => break,
                Ok(len) => end += len,
                Err(error) => {
                    self.is_quiet = is_quiet(&error);
                    self.read_error = (!self.is_quiet).then_some(error);
                    break;
                }
            }
        }
        self.content = Content::Read(start..end);
    }

    /// Unmaps the previous window and maps this one. That is slow, so it is separate from
    /// [`Chunks::next`], which runs on one thread at a time.
    pub fn load(&mut self) {
        let Some((direct, range)) = self.claim.take() else { return };
        self.content = Content::Empty;
        match direct {
            Direct::Bytes(bytes) => {
                self.content = Content::Borrowed(&bytes[range.start as usize..range.end as usize])
            }
            Direct::File(file, _) => match map(&file, range) {
                Ok(window) => self.content = Content::Mapped(window),
                Err(error) => self.read_error = Some(error),
            },
        }
    }

    pub fn view(&self) -> View<'_> {
        let bytes: &[u8] = match &self.content {
            Content::Empty => &[],
            Content::Borrowed(bytes) => bytes,
            Content::Mapped(window) => window,
            Content::Read(range) => &self.buffer[range.clone()],
        };
        View { bytes, origin: self.origin, last: false }
    }
}
