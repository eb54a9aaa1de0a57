//! Compressing the output on all threads, to the same bytes with any number of them.

use std::fs::File;
use std::io::{self, Write};

use flate2::write::DeflateEncoder;

use crate::source::Compression;

/// A file, with or without compression.
pub(super) enum Compressor {
    Plain(File),
    Gzip(Gzip),
    Zstd(zstd::Encoder<'static, File>),
}

impl Compressor {
    /// Starts compressing on `threads` threads, or on the calling thread alone for 0.
    pub fn new(file: File, compression: Option<Compression>, threads: usize) -> io::Result<Self> {
        let Some(compression) = compression else { return Ok(Self::Plain(file)) };
        Ok(match compression {
            Compression::Gzip => Self::Gzip(Gzip::new(file, threads.max(1))?),
            Compression::Zstd => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                encoder.multithread(threads as u32)?;
                // The default of 8 MiB would take more memory than all the rest.
                encoder.set_parameter(zstd::zstd_safe::CParameter::JobSize(2 << 20))?;
                Self::Zstd(encoder)
            }
        })
    }

    pub fn finish(self) -> io::Result<File> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Gzip(gzip) => gzip.finish(),
            Self::Zstd(encoder) => encoder.finish(),
        }
    }
}

impl Write for Compressor {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(gzip) => gzip.write(bytes),
            Self::Zstd(encoder) => encoder.write(bytes),
        }
    }

    /// Does nothing, since a compressed stream is usable only after [`Self::finish`].
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes one gzip member in parallel. Each block is deflated independently and ends on a byte
/// boundary, so the blocks can be concatenated.
pub(super) struct Gzip {
    file: File,
    pending: Vec<u8>,
    threads: usize,
    checksum: flate2::Crc,
}

impl Gzip {
    const BLOCK_LEN: usize = 1 << 20;
    /// A gzip header for deflate, with no name, no time and an unknown system.
    const HEADER: [u8; 10] = [0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 0xFF];
    const EMPTY_LAST_BLOCK: [u8; 2] = [3, 0];

    fn new(mut file: File, threads: usize) -> io::Result<Self> {
        file.write_all(&Self::HEADER)?;
        Ok(Self { file, pending: Vec::new(), threads, checksum: flate2::Crc::new() })
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() == self.threads * Self::BLOCK_LEN {
            self.deflate_pending()?;
        }
        let len = bytes.len().min(self.threads * Self::BLOCK_LEN - self.pending.len());
        self.pending.extend_from_slice(&bytes[..len]);
        Ok(len)
    }

    fn deflate_pending(&mut self) -> io::Result<()> {
        let deflate = |block: &[u8]| {
            let mut encoder = DeflateEncoder::new(Vec::new(), flate2::Compression::default());
            encoder.write_all(block)?;
            encoder.flush_finish()
        };
        std::thread::scope(|scope| {
            let spawn =
                |block| std::thread::Builder::new().spawn_scoped(scope, move || deflate(block));
            let mut blocks = self.pending.chunks(Self::BLOCK_LEN);
            let Some(first) = blocks.next() else { return Ok(()) };
            let jobs: io::Result<Vec<_>> = blocks.map(spawn).collect();
            self.file.write_all(&deflate(first)?)?;
            self.checksum.update(&self.pending);
            jobs?.into_iter().try_for_each(|job| {
                self.file.write_all(&job.join().expect("deflating does not panic")?)
            })
        })?;
        self.pending.clear();
        Ok(())
    }

    fn finish(mut self) -> io::Result<File> {
        self.deflate_pending()?;
        let (sum, len) = (self.checksum.sum().to_le_bytes(), self.checksum.amount().to_le_bytes());
        self.file.write_all(&[&Self::EMPTY_LAST_BLOCK[..], &sum, &len].concat())?;
        Ok(self.file)
    }
}
