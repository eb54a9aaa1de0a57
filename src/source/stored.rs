//! Random access to an input's bytes, for formats that keep their index at the end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use tempfile::{SpooledData, SpooledTempFile};

use super::chunks::{self, Direct};
use super::{Source, in_temporary_file, spool};
use crate::error::Result;

/// How much of a pipe, or of buffered output, is kept in memory. Anything larger goes to a
/// temporary file.
const MAX_IN_MEMORY: usize = 4 << 20;
/// The shortest range that is mapped. Reading a shorter one is quicker.
const MIN_MAPPED_LEN: u64 = 256 << 10;
/// How much is copied or searched at a time.
const STEP: u64 = 4 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Stored {
    home: Home,
    pub may_map: bool,
}

#[derive(Clone, Debug)]
enum Home {
    Memory(Bytes),
    File { file: Arc<File>, len: u64 },
}

impl Source<'_> {
    /// Takes the whole input for random access, and leaves the source empty. Nothing may have been
    /// consumed.
    pub fn take_stored(&mut self) -> Result<Stored> {
        if let Some(Direct::File(file, len)) = self.direct.take() {
            // Standard input may be shared with a later reader, which expects it to be consumed.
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
        Self { home, may_map: false }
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

    /// Validates an offset and a length that the file claims, and returns them as a range.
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

    /// Reads a range from [`Self::range`]. A long one is mapped, if that is allowed.
    pub fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        let len = range.end - range.start;
        match &self.home {
            Home::Memory(bytes) => Ok(bytes.slice(range.start as usize..range.end as usize)),
            Home::File { file, .. } => {
                if self.may_map
                    && len >= MIN_MAPPED_LEN
                    && let Ok(mapped) = chunks::map(file, range.clone())
                {
                    return Ok(Bytes::from_owner(mapped));
                }
                let mut bytes = Vec::new();
                bytes.try_reserve_exact(len.try_into().unwrap_or(usize::MAX))?;
                bytes.resize(len as usize, 0);
                self.reader(range.start).read_exact(&mut bytes)?;
                Ok(bytes.into())
            }
        }
    }

    pub fn copy(&self, range: Range<u64>, out: &mut dyn Write) -> io::Result<()> {
        for start in range.clone().step_by(STEP as usize) {
            out.write_all(&self.read(start..range.end.min(start + STEP))?)?;
        }
        Ok(())
    }

    /// Whether `wanted` starts anywhere before offset `end`. The search runs backwards from there.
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

/// Buffers bytes that must wait for the output before them, in memory or in a temporary file.
pub(crate) struct StoredWriter(SpooledTempFile);

impl StoredWriter {
    pub fn new() -> Self {
        Self(SpooledTempFile::new(MAX_IN_MEMORY))
    }

    pub fn finish(self) -> io::Result<Stored> {
        Ok(match self.0.into_inner() {
            SpooledData::InMemory(bytes) => Stored::in_memory(bytes.into_inner().into()),
            SpooledData::OnDisk(file) => {
                Stored::new(Home::File { len: file.metadata()?.len(), file: Arc::new(file) })
            }
        })
    }
}

impl Write for StoredWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(in_temporary_file)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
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
