//! `g9`: the packed format. `docs/g9.md` is its specification.

use std::ops::Range;

use super::look_ahead;
use super::{Body, Opened, Options};
use crate::batch::{ChunkResult, Frame, Layout, Ledger, Needs, Out};
use crate::error::{Error, ParseError, Parsed, Result};
use crate::simd::Packed;
use crate::source::{Addressing, Source, View};
use crate::stream::{Boundary, Decoded, Decoder, Opaque, Scratch};

use super::contract::{GridWriter, Reader};

pub(super) const READER: Reader = Reader::Binary { magic: &[MAGIC], open };
/// Each grid goes to the [`Packer`] as its mask in two bytes.
pub(super) const GRIDS: GridWriter = GridWriter {
    record: |grid| grid.mask().to_le_bytes().to_vec(),
    frame: |_| Box::new(Packer::new()),
};

const MAGIC: &[u8] = b"\x89G9\r\n\x1a\n\0";
const VERSION: u32 = 1;
const HEADER_LEN: usize = MAGIC.len() + 4;
/// The number of grids in every block but the last. A block fits the first-level cache, so the
/// checksum and the lookup fetch it from memory only once.
const FULL: usize = 16384;
/// The length of a block's prefix: its count, and the index of its first grid.
const PREFIX_LEN: usize = 4 + 8;

const WRITE_LEN: usize = 8 << 20;

const fn block_len(grids: usize) -> usize {
    PREFIX_LEN + grids + grids.div_ceil(8) + 4
}

fn open(source: &mut Source<'_>, ledger: &mut Ledger, _: &Options) -> Result<Opened> {
    let cursor = &mut ledger.cursor;
    cursor.addressing = Addressing::Bytes;
    look_ahead(source, cursor, |view| {
        if !MAGIC.starts_with(&view.bytes[..view.bytes.len().min(MAGIC.len())]) {
            return Err(ParseError::bad(0, "found no g9 magic number, expected a .g9 file"));
        }
        match u32::from_le_bytes(take(view, MAGIC.len())?) {
            VERSION => Ok(()),
            0 => Err(ParseError::bad(MAGIC.len(), "found g9 version 0: the file is damaged")),
            newer => Err(ParseError::bad(
                MAGIC.len(),
                format!(
                    "found g9 version {newer}, expected at most {VERSION}: upgrade gridscan to read this file"
                ),
            )),
        }
    })?;
    source.consume(HEADER_LEN, cursor);
    Ok(Opened { body: Body::Stream(Box::new(G9)), layout: Layout::Packed })
}

fn take<const N: usize>(view: View<'_>, at: usize) -> Parsed<[u8; N]> {
    match view.bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(bytes) => Ok(*bytes),
        None if view.last => Err(ParseError::bad(
            view.bytes.len(),
            "found the end of the file, expected more: it is cut short",
        )),
        None => Err(ParseError::Incomplete),
    }
}

/// Checks the block at `at`, whose first grid must have this `index`, and returns its grids.
fn block(view: View<'_>, at: usize, index: u64) -> Parsed<Packed<'_>> {
    let damaged = |what: &str| {
        Err(ParseError::bad(at, format!("found a block with {what}: the file is damaged")))
    };
    let count = u32::from_le_bytes(take(view, at)?) as usize;
    if count > FULL {
        return damaged("too many grids");
    }
    let end = at + block_len(count) - 4;
    if u32::from_le_bytes(take(view, end)?) != crc32fast::hash(&view.bytes[at..end]) {
        return damaged("a wrong checksum");
    }
    if u64::from_le_bytes(take(view, at + 4)?) != index {
        return damaged("a wrong index");
    }
    let (low, ninth) = view.bytes[at + PREFIX_LEN..end].split_at(count);
    Ok(Packed { low, ninth })
}

/// Reads the next block, and returns its grids and its end. A short block must be the last, so the
/// end marker and the end of the file are checked with it.
fn next_grids(view: View<'_>, at: usize) -> Parsed<(Packed<'_>, usize)> {
    let index =
        (view.origin + at as u64 - HEADER_LEN as u64) / block_len(FULL) as u64 * FULL as u64;
    let grids = block(view, at, index)?;
    let count = grids.low.len();
    let mut end = at + block_len(count);
    if count == FULL {
        return Ok((grids, end));
    }
    if count > 0 {
        if !block(view, end, index + count as u64)?.low.is_empty() {
            return Err(ParseError::bad(
                end,
                "found grids after a short block, expected the end marker",
            ));
        }
        end += block_len(0);
    }
    match view.get(end)? {
        None => Ok((grids, end)),
        Some(_) => Err(ParseError::bad(
            end,
            "found bytes after the end marker, expected the end of the file",
        )),
    }
}

struct G9;

impl Decoder for G9 {
    fn decode(
        &self,
        view: View<'_>,
        range: Range<usize>,
        _: &mut Opaque,
        _: &mut Scratch,
        result: &mut dyn ChunkResult,
    ) -> Decoded {
        let mut decoded = Decoded { end: range.start, ..Decoded::default() };
        // The last view is read until the end marker or an error, even if it is empty.
        while decoded.end < range.end || view.last {
            match next_grids(view, decoded.end) {
                Ok((grids, end)) => {
                    result.take_packed(grids);
                    decoded.report.records += grids.low.len() as u64;
                    decoded.end = end;
                    if grids.low.len() < FULL {
                        break;
                    }
                }
                Err(ParseError::Incomplete) => break,
                Err(ParseError::Bad(error)) => {
                    decoded.report.error = Some(*error);
                    break;
                }
            }
        }
        let boundary = Boundary {
            offset: HEADER_LEN as u64,
            stride: block_len(FULL),
            state: Opaque::default(),
        };
        Decoded { boundary: Some(boundary), ..decoded }
    }

    fn guess(&self, view: View<'_>, boundary: &Boundary, _: Needs) -> Option<(usize, Opaque)> {
        let at = boundary.extrapolate(view);
        (at < view.bytes.len()).then(|| (at, Opaque::default()))
    }
}

/// Collects masks into full blocks, so that the file does not depend on how they arrive.
struct Packer {
    /// Two bytes for each grid of the next block, low byte first.
    pending: Vec<u8>,
    written: u64,
    /// The finished blocks that are not written yet. A file that was written in large pieces maps
    /// twice as fast.
    blocks: Vec<u8>,
}

impl Frame for Packer {
    fn write(&mut self, mut masks: &[u8], out: Out<'_>) -> Result<()> {
        while !masks.is_empty() {
            let (now, later) = masks.split_at(masks.len().min(2 * FULL - self.pending.len()));
            self.pending.extend_from_slice(now);
            masks = later;
            if self.pending.len() == 2 * FULL {
                self.end_block();
            }
            if self.blocks.len() >= WRITE_LEN {
                out.write_all(&self.blocks).map_err(Error::write)?;
                self.blocks.clear();
            }
        }
        Ok(())
    }

    /// Writes the last block and the end marker, which is a block without grids.
    fn finish(&mut self, out: Out<'_>) -> Result<()> {
        if !self.pending.is_empty() {
            self.end_block();
        }
        self.end_block();
        out.write_all(&self.blocks).map_err(Error::write)
    }
}

impl Packer {
    fn new() -> Self {
        Self { pending: Vec::new(), written: 0, blocks: [MAGIC, &VERSION.to_le_bytes()].concat() }
    }

    fn end_block(&mut self) {
        let (masks, start) = (self.pending.as_chunks().0, self.blocks.len());
        self.blocks.extend((masks.len() as u32).to_le_bytes());
        self.blocks.extend(self.written.to_le_bytes());
        Packed::write(masks, &mut self.blocks);
        let checksum = crc32fast::hash(&self.blocks[start..]);
        self.blocks.extend(checksum.to_le_bytes());
        self.written += masks.len() as u64;
        self.pending.clear();
    }
}
