//! Turns byte offsets into lines and columns.

use std::ops::{AddAssign, Range};
use std::sync::Arc;

use crate::error::{Error, InputError, Place, Position};
use crate::simd::Simd;

/// How far some text moves a cursor, in lines and columns. Extents add up, so each thread can
/// measure its own chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    pub breaks: u64,
    /// The characters after the last line break.
    pub columns: u64,
}

impl Extent {
    /// Measures `text[range]`. The bytes after the range show whether a CR at its end is a line
    /// break.
    pub fn of(text: &[u8], range: Range<usize>, simd: Simd) -> Self {
        let inside = &text[range.clone()];
        let last_line = memchr::memrchr2(b'\n', b'\r', inside).map_or(0, |at| at + 1);
        Self {
            breaks: simd.line_breaks(&text[range.start..], last_line),
            columns: count_characters(&inside[last_line..]),
        }
    }

    pub fn repeated(self, times: u64) -> Self {
        let on_last_line = if self.breaks == 0 { times } else { times.min(1) };
        Self { breaks: self.breaks * times, columns: self.columns * on_last_line }
    }
}

/// Counts UTF-8 characters. A line may be a whole file, so this sums in blocks small enough for a
/// `u8`, which the compiler vectorises.
fn count_characters(text: &[u8]) -> u64 {
    let in_block =
        |block: &[u8]| block.iter().map(|byte| u8::from(byte & 0xC0 != 0x80)).sum::<u8>();
    text.chunks(224).map(in_block).map(u64::from).sum()
}

impl AddAssign for Extent {
    fn add_assign(&mut self, next: Self) {
        self.columns = next.columns + if next.breaks == 0 { self.columns } else { 0 };
        self.breaks += next.breaks;
    }
}

/// How errors name a place in a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Addressing {
    Lines,
    Bytes,
    /// By row number. An offset is then a number of rows after the cursor.
    Rows,
    /// By grid number, for records of `size` bytes from offset `start` on.
    Grids {
        start: u64,
        size: u64,
    },
}

/// The position that reading has reached in an input.
#[derive(Clone, Debug)]
pub(crate) struct Cursor {
    pub name: Arc<str>,
    pub addressing: Addressing,
    pub simd: Simd,
    /// The bytes before the cursor, after decompression and transcoding.
    pub offset: u64,
    pub extent: Extent,
    /// The number of records before the cursor, including the bad ones.
    pub records: u64,
}

impl Cursor {
    pub fn new(name: &str, simd: Simd) -> Self {
        Self {
            name: name.into(),
            addressing: Addressing::Lines,
            simd,
            offset: 0,
            extent: Extent::default(),
            records: 0,
        }
    }

    pub fn in_text(&self) -> bool {
        self.addressing == Addressing::Lines
    }

    /// Moves over `bytes[range]`.
    pub fn pass(&mut self, bytes: &[u8], range: Range<usize>) {
        self.offset += range.len() as u64;
        if self.in_text() {
            self.extent += Extent::of(bytes, range, self.simd);
        }
    }

    /// Returns a locator for offsets in `bytes`, given that the cursor is at `bytes[at]`.
    pub fn locator<'a>(&self, bytes: &'a [u8], at: usize) -> Locator<'a> {
        Locator { cursor: self.clone(), bytes, at }
    }

    pub fn place(&self) -> Place {
        let position = match self.addressing {
            Addressing::Lines => {
                Position::Text { line: self.extent.breaks + 1, column: self.extent.columns + 1 }
            }
            Addressing::Grids { start, size } if self.offset >= start => {
                Position::Grid((self.offset - start) / size)
            }
            Addressing::Rows => Position::Whole,
            Addressing::Bytes | Addressing::Grids { .. } => Position::Byte(self.offset),
        };
        Place::new(self.name.clone(), position)
    }
}

/// Turns offsets into places, counting lines only as far as it is asked to.
pub(crate) struct Locator<'a> {
    cursor: Cursor,
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Locator<'a> {
    /// The bytes that offsets point into.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }
    /// The place of an offset. Offsets must be asked for in ascending order.
    pub fn place(&mut self, at: usize) -> Place {
        if self.cursor.addressing == Addressing::Rows {
            return self.record(at as u64);
        }
        let at = at.max(self.at);
        self.cursor.pass(self.bytes, self.at..at);
        self.at = at;
        self.cursor.place()
    }

    /// The place of a record that has no offset, by its index after the cursor.
    pub fn record(&self, index: u64) -> Place {
        let position =
            if self.cursor.addressing == Addressing::Rows { Position::Row } else { Position::Grid };
        Place::new(self.cursor.name.clone(), position(self.cursor.records + index))
    }

    pub fn error(&mut self, error: InputError) -> Error {
        let place = self.place(error.at);
        error.into_error(Some(place))
    }
}
