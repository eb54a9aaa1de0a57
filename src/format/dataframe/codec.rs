//! The compression of pages and buffers, whose size is known beforehand.

use std::io::{self, Read, Write};

use bytes::Bytes;

use super::fault::damaged;
use crate::source::{Buffers, grow};

/// A higher level gains little on columns, and takes much longer.
const ZSTD_LEVEL: i32 = 1;
const BROTLI_QUALITY: u32 = 3;
const BROTLI_WINDOW_LOG: u32 = 22;
const BROTLI_BUFFER_LEN: usize = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Codec {
    Snappy,
    Gzip,
    Brotli,
    Zstd,
    Lz4Block,
    Lz4Frame,
    /// Blocks, each after its two lengths. Some writers meant one of the others by it.
    Lz4Hadoop,
}

impl Codec {
    pub fn decompress(self, packed: &[u8], len: usize, buffers: &Buffers) -> io::Result<Bytes> {
        buffers.filled(len, |room| match self.decompress_into(packed, room) {
            _ if len == 0 => Ok(()),
            Ok(filled) if filled == len => Ok(()),
            Ok(_) => Err(damaged("a page or a buffer has another size than it claims")),
            Err(cause) => Err(damaged(cause)),
        })
    }

    fn decompress_into(self, packed: &[u8], room: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Snappy => Ok(snap::raw::Decoder::new().decompress(packed, room)?),
            Self::Gzip => read_all(&mut flate2::bufread::MultiGzDecoder::new(packed), room),
            Self::Brotli => {
                read_all(&mut brotli::Decompressor::new(packed, BROTLI_BUFFER_LEN), room)
            }
            Self::Zstd => zstd::bulk::decompress_to_buffer(packed, room),
            Self::Lz4Block => {
                lz4_flex::block::decompress_into(packed, room).map_err(io::Error::other)
            }
            Self::Lz4Frame => read_all(&mut lz4_flex::frame::FrameDecoder::new(packed), room),
            Self::Lz4Hadoop => match hadoop_blocks(packed, room) {
                Some(filled) => Ok(filled),
                None => Self::Lz4Frame
                    .decompress_into(packed, room)
                    .or_else(|_| Self::Lz4Block.decompress_into(packed, room)),
            },
        }
    }

    pub fn compress(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        // The codecs abort if they are refused memory, so what they may take is asked for first.
        grow(&mut Vec::<u8>::new(), 2 * bytes.len())?;
        match self {
            Self::Snappy => Ok(snap::raw::Encoder::new().compress_vec(bytes)?),
            Self::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
                encoder.write_all(bytes)?;
                encoder.finish()
            }
            Self::Brotli => {
                let mut encoder = brotli::CompressorWriter::new(
                    Vec::new(),
                    BROTLI_BUFFER_LEN,
                    BROTLI_QUALITY,
                    BROTLI_WINDOW_LOG,
                );
                encoder.write_all(bytes)?;
                Ok(encoder.into_inner())
            }
            Self::Zstd => zstd::bulk::compress(bytes, ZSTD_LEVEL),
            Self::Lz4Block => Ok(lz4_flex::block::compress(bytes)),
            Self::Lz4Frame => {
                let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
                encoder.write_all(bytes)?;
                Ok(encoder.finish()?)
            }
            Self::Lz4Hadoop => {
                let block = Self::Lz4Block.compress(bytes)?;
                let lens = [bytes.len(), block.len()].map(|len| (len as u32).to_be_bytes());
                Ok([lens.as_flattened(), &block].concat())
            }
        }
    }
}

/// Reading on to the end has the checksum looked at.
fn read_all(reader: &mut dyn Read, room: &mut [u8]) -> io::Result<usize> {
    reader.read_exact(room)?;
    Ok(room.len() + reader.read(&mut [0])?)
}

/// Each stretch has its length, and is made of blocks that each have their stored length.
fn hadoop_blocks(mut packed: &[u8], room: &mut [u8]) -> Option<usize> {
    fn length(packed: &mut &[u8]) -> Option<usize> {
        Some(u32::from_be_bytes(*packed.split_off(..4)?.first_chunk()?) as usize)
    }
    let mut filled = 0;
    while !packed.is_empty() {
        let end = length(&mut packed)?.checked_add(filled)?;
        while filled < end {
            let len = length(&mut packed)?;
            filled += lz4_flex::block::decompress_into(
                packed.split_off(..len)?,
                room.get_mut(filled..end)?,
            )
            .ok()?;
        }
    }
    (filled == room.len()).then_some(filled)
}

#[cfg(test)]
mod tests {
    use super::Codec::*;
    use super::*;

    #[test]
    fn bytes_come_back_and_a_wrong_size_is_damage() {
        let bytes = b"BWBBWWBWB".repeat(20_000);
        let alike =
            [Snappy, Gzip, Brotli, Zstd, Lz4Block, Lz4Frame, Lz4Hadoop].map(|codec| (codec, codec));
        for (writer, reader) in
            alike.into_iter().chain([(Lz4Frame, Lz4Hadoop), (Lz4Block, Lz4Hadoop)])
        {
            let packed = writer.compress(&bytes).unwrap();
            let read = |len| reader.decompress(&packed, len, &Buffers::default());
            assert!(read(bytes.len()).unwrap() == bytes, "{writer:?}");
            assert!(read(bytes.len() - 1).is_err() && read(bytes.len() + 1).is_err(), "{writer:?}");
        }
    }
}
