//! The readers that wrap an input: metering, decompression and transcoding.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::live::is_quiet;
use crate::exec::Cancel;

pub(super) type BoxedRead<'a> = Box<dyn Read + Send + 'a>;

/// 2 GiB, the most that the format allows.
const ZSTD_WINDOW_LOG: u32 = if usize::BITS > 32 { 31 } else { 30 };
const COMPRESSED_BUFFER: usize = 128 << 10;

/// A shared count of the bytes read from an input, before decompression.
#[derive(Clone, Default)]
pub(crate) struct Meter(Arc<AtomicU64>);

impl Meter {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub fn raise_to(&self, bytes: u64) {
        self.0.fetch_max(bytes, Ordering::Relaxed);
    }
}

/// The innermost reader, which counts bytes and checks for cancellation. It also retries
/// interrupted reads, which not every decoder survives.
pub(super) struct Metered<R> {
    pub stored: R,
    pub meter: Meter,
    pub cancel: Cancel,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.cancel.check().map_err(io::Error::other)?;
            match self.stored.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
                Ok(len) => {
                    self.meter.0.fetch_add(len as u64, Ordering::Relaxed);
                    return Ok(len);
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            // The second pattern is a skippable zstd frame.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    /// The compression that a file's extension names.
    pub fn named_by(path: &std::path::Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" => Some(Self::Gzip),
            "zst" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Returns a reader that decompresses all gzip members or zstd frames, and not only the first.
    pub(super) fn decoder(self, stored: BoxedRead<'_>) -> io::Result<BoxedRead<'_>> {
        let stored = BufReader::with_capacity(COMPRESSED_BUFFER, stored);
        Ok(match self {
            Self::Gzip => {
                Box::new(Decompressing("gzip", flate2::bufread::MultiGzDecoder::new(stored)))
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(stored)?;
                decoder.window_log_max(ZSTD_WINDOW_LOG)?;
                Box::new(Decompressing("zstd", decoder))
            }
        })
    }
}

/// Adds the name of the compression to a decompressor's errors.
struct Decompressing<R>(&'static str, R);

impl<R: Read> Read for Decompressing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).map_err(|error| {
            let cause = match error.kind() {
                _ if error.raw_os_error().is_some() || is_quiet(&error) => return error,
                io::ErrorKind::UnexpectedEof => "is cut short",
                _ if error.to_string().contains("too much memory") => {
                    "has a window of more than 2 GiB, which is the limit"
                }
                _ => "cannot be decompressed",
            };
            io::Error::new(error.kind(), format!("the {} stream {cause}: {error}", self.0))
        })
    }
}

pub(super) fn is_utf16(head: &[u8]) -> bool {
    matches!(head, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
}

/// Transcodes UTF-16 with a byte-order mark to UTF-8. An unpaired surrogate becomes U+FFFD, which
/// is never a cell.
pub(super) fn from_utf16(stored: BoxedRead<'_>) -> BoxedRead<'_> {
    Box::new(encoding_rs_io::DecodeReaderBytes::new(stored))
}

/// How many bytes [`foreign_kind`] looks at.
pub(super) const FOREIGN_HEAD_LEN: usize = 262;

/// Recognises well-known formats that gridscan cannot read. Returns the format's name, and advice.
pub(super) fn foreign_kind(head: &[u8]) -> Option<(&'static str, &'static str)> {
    let kinds: [(&[u8], &str, &str); 13] = [
        (b"FEA1", "a Feather file of version 1", "save it again with a current library"),
        (b"ARROW1\0\0", "an Arrow file", "build gridscan with the feature `columns`"),
        (b"\xFF\xFE\0\0", "UTF-32 text", "save it as UTF-8"),
        (b"\0\0\xFE\xFF", "UTF-32 text", "save it as UTF-8"),
        (b"PK\x03\x04", "a zip archive", "unzip it, or save it as CSV"),
        (b"\xD0\xCF\x11\xE0", "a spreadsheet", "save it as CSV"),
        (b"\xFD7zXZ\0", "xz data", "pipe it through `xz -dc`"),
        (b"\x04\x22\x4D\x18", "LZ4 data", "pipe it through `lz4 -dc`"),
        (b"PAR1\x15", "a Parquet file", "build gridscan with the feature `columns`"),
        (b"SQLite format 3\0", "an SQLite database", "pipe a query's output from `sqlite3`"),
        (b"\x89HDF", "an HDF5 file", "save the array with `numpy.save`"),
        (b"\x80\x04\x95", "a pickle", "save the array with `numpy.save`"),
        (b"\x80\x05\x95", "a pickle", "save the array with `numpy.save`"),
    ];
    if let [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] = head {
        return Some(("bzip2 data", "pipe it through `bzip2 -dc`"));
    }
    if head.get(257..FOREIGN_HEAD_LEN) == Some(b"ustar")
        && head.contains(&0)
        && !head[..257].contains(&b'\n')
    {
        return Some(("a tar archive", "unpack it, and give its folder"));
    }
    kinds
        .into_iter()
        .find(|(magic, ..)| head.starts_with(magic))
        .map(|(_, kind, advice)| (kind, advice))
}
