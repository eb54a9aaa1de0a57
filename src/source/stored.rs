//! The bytes of an input at any offset, for formats that have their index at the end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use super::Source;
use super::chunks::{self, Direct};
use super::spool;
use crate::error::Result;

/// A pipe of at most this size is kept in memory, and a longer one in a temporary file.
const MAX_IN_MEMORY: usize = 4 << 20;
/// A shorter range is read even where it may be mapped.
const MIN_MAPPED_LEN: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) enum Stored {
    Memory(Bytes),
    File { file: Arc<File>, len: u64 },
}

impl Source<'_> {
    /// All of an input of which nothing has been consumed, leaving the source empty.
    pub fn take_stored(&mut self) -> Result<Stored> {
        if let Some(Direct::File(file, len)) = self.direct.take() {
            // Standard input may be shared with a later reader, which expects it used up.
            let _ = (&*file).seek(SeekFrom::End(0));
            return Ok(Stored::File { file, len });
        }
        let view = self.peek(MAX_IN_MEMORY)?;
        if view.last {
            return Ok(Stored::Memory(Bytes::copy_from_slice(view.bytes)));
        }
        let (file, len) = spool(self.take_rest()).map_err(|error| self.failed(error))?;
        Ok(Stored::File { file: Arc::new(file), len })
    }
}

impl Stored {
    pub fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { len, .. } => *len,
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

    pub fn read(&self, range: Range<u64>, may_map: bool) -> io::Result<Bytes> {
        match self {
            Self::Memory(bytes) => Ok(bytes.slice(range.start as usize..range.end as usize)),
            Self::File { file, .. } if may_map && range.end - range.start >= MIN_MAPPED_LEN => {
                chunks::map(file, range).map(Bytes::from_owner)
            }
            Self::File { .. } => {
                let mut bytes = vec![0; (range.end - range.start) as usize];
                self.reader(range.start).read_exact(&mut bytes)?;
                Ok(bytes.into())
            }
        }
    }

    /// A reader with a position of its own, so that threads do not disturb each other.
    pub fn reader(&self, at: u64) -> StoredReader {
        StoredReader { stored: self.clone(), at }
    }
}

pub(crate) struct StoredReader {
    stored: Stored,
    at: u64,
}

impl Read for StoredReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = match &self.stored {
            Stored::Memory(bytes) => {
                bytes.get(self.at as usize..).unwrap_or_default().read(buffer)?
            }
            #[cfg(unix)]
            Stored::File { file, .. } => {
                std::os::unix::fs::FileExt::read_at(&**file, buffer, self.at)?
            }
            #[cfg(windows)]
            Stored::File { file, .. } => {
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
