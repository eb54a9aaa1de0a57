//! The bytes of an input at any offset, for formats that have their index at the end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use super::chunks::{self, Direct};
use super::spool;
use super::{Buffers, Source};
use crate::error::Result;

/// A pipe of at most this size is kept in memory, and a longer one in a temporary file.
const MAX_IN_MEMORY: usize = 4 << 20;
/// A shorter range is read even where it may be mapped.
const MIN_MAPPED_LEN: u64 = 256 << 10;
/// How much is copied or searched at a time.
const STEP: u64 = 4 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Stored {
    home: Home,
    pub may_map: bool,
    /// For what is read, and for what is made of that.
    pub buffers: Buffers,
}

#[derive(Clone, Debug)]
enum Home {
    Memory(Bytes),
    File { file: Arc<File>, len: u64 },
}

impl Source<'_> {
    /// All of an input of which nothing has been consumed, leaving the source empty.
    pub fn take_stored(&mut self) -> Result<Stored> {
        if let Some(Direct::File(file, len)) = self.direct.take() {
            // Standard input may be shared with a later reader, which expects it used up.
            let _ = (&*file).seek(SeekFrom::End(0));
            return Ok(Stored::new(Home::File { file, len }));
        }
        let view = self.peek(MAX_IN_MEMORY)?;
        if view.last {
            return Ok(Stored::in_memory(Bytes::copy_from_slice(view.bytes)));
        }
        let (file, len) = spool(self.take_rest()).map_err(|error| self.failed(error))?;
        Ok(Stored::new(Home::File { file: Arc::new(file), len }))
    }
}

impl Stored {
    fn new(home: Home) -> Self {
        Self { home, may_map: false, buffers: Buffers::default() }
    }

    pub fn in_memory(bytes: Bytes) -> Self {
        Self::new(Home::Memory(bytes))
    }

    pub fn len(&self) -> u64 {
        match &self.home {
            Home::Memory(bytes) => bytes.len() as u64,
            Home::File { len, .. } => *len,
        }
    }

    /// The range of `len` bytes from `start`, as a file claims it, if the file has it.
    pub fn range(
        &self,
        start: impl TryInto<u64>,
        len: impl TryInto<u64>,
    ) -> io::Result<Range<u64>> {
        let range = || {
            let start = start.try_into().ok()?;
            Some(start..start.checked_add(len.try_into().ok()?)?)
        };
        let range = range().filter(|range| range.end <= self.len());
        range.ok_or_else(|| {
            io::Error::new(io::ErrorKind::UnexpectedEof, "it claims bytes beyond its end")
        })
    }

    pub fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        match &self.home {
            Home::Memory(bytes) => Ok(bytes.slice(range.start as usize..range.end as usize)),
            Home::File { .. } => {
                let len = usize::try_from(range.end - range.start).unwrap_or(usize::MAX);
                self.buffers.filled(len, |room| self.reader(range.start).read_exact(room))
            }
        }
    }

    /// For reading in this range, which is mapped if that pays and is allowed.
    pub fn stretch(&self, range: Range<u64>) -> Stretch {
        let mapped = match &self.home {
            Home::File { file, .. }
                if self.may_map && range.end - range.start >= MIN_MAPPED_LEN =>
            {
                chunks::map(file, range.clone()).ok().map(Bytes::from_owner)
            }
            _ => None,
        };
        Stretch { stored: self.clone(), start: range.start, mapped }
    }

    pub fn copy(&self, range: Range<u64>, out: &mut dyn Write) -> io::Result<()> {
        for start in range.clone().step_by(STEP as usize) {
            let step = start..range.end.min(start + STEP);
            out.write_all(&self.stretch(step.clone()).read(step)?)?;
        }
        Ok(())
    }

    /// Whether these bytes start anywhere before `end`. The search goes back from there.
    pub fn has_before(&self, wanted: &[u8], mut end: u64) -> io::Result<bool> {
        while end > 0 {
            let start = end.saturating_sub(STEP);
            let bytes = self.read(start..self.len().min(end + wanted.len() as u64))?;
            if memchr::memmem::find(&bytes, wanted).is_some() {
                return Ok(true);
            }
            end = start;
        }
        Ok(false)
    }

    /// A reader with a position of its own, so that threads do not disturb each other.
    pub fn reader(&self, at: u64) -> StoredReader {
        StoredReader { stored: self.clone(), at }
    }
}

/// A range of an input. What is mapped of it takes memory only when it is read, until this is dropped.
pub(crate) struct Stretch {
    pub stored: Stored,
    start: u64,
    mapped: Option<Bytes>,
}

impl Stretch {
    /// A part of it, by offsets in the whole input.
    pub fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        let Some(mapped) = &self.mapped else { return self.stored.read(range) };
        Ok(mapped.slice((range.start - self.start) as usize..(range.end - self.start) as usize))
    }
}

pub(crate) struct StoredReader {
    stored: Stored,
    at: u64,
}

impl Read for StoredReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = match &self.stored.home {
            Home::Memory(bytes) => {
                bytes.get(self.at as usize..).unwrap_or_default().read(buffer)?
            }
            #[cfg(unix)]
            Home::File { file, .. } => {
                std::os::unix::fs::FileExt::read_at(&**file, buffer, self.at)?
            }
            #[cfg(windows)]
            Home::File { file, .. } => {
                std::os::windows::fs::FileExt::seek_read(&**file, buffer, self.at)?
            }
        };
        self.at += len as u64;
        Ok(len)
    }
}

impl Seek for StoredReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(offset) => self.stored.len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.at.checked_add_signed(offset),
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}
