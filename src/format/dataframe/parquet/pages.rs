//! The pages of a chunk: finding them, checking them and decompressing them.

use std::io;
use std::ops::Range;

use bytes::Bytes;

use super::chunk::ColumnChunk;
use super::encodings::PageEncoding;
use super::hybrid::{Hybrid, bits_for};
use super::schema::Leaf;
use super::thrift::{Id, Struct};
use crate::format::dataframe::codec::Codec;
use crate::format::dataframe::fault::{damaged, unsound_page};
use crate::source::Stored;

/// The members of a page's header.
pub(super) mod header {
    use super::Id;

    pub const KIND: Id = 1;
    pub const UNPACKED_LEN: Id = 2;
    pub const STORED_LEN: Id = 3;
    pub const CHECKSUM: Id = 4;
}

/// The members of its details. They depend on the kind, but all start with the count.
pub(super) mod details {
    use super::Id;

    pub const COUNT: Id = 1;
    pub const ENCODING: Id = 2;
    pub const DEFINITION_ENCODING: Id = 3;
    pub const REPETITION_ENCODING: Id = 4;
    pub const V2_ENCODING: Id = 4;
    pub const V2_DEFINITION_LEN: Id = 5;
    pub const V2_REPETITION_LEN: Id = 6;
    pub const V2_IS_COMPRESSED: Id = 7;
}

/// Most headers are shorter, but one may hold long bounds.
const USUAL_HEADER_LEN: u64 = 512;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PageKind {
    Data = 0,
    Dictionary = 2,
    /// Its levels are not compressed.
    DataV2 = 3,
}

impl PageKind {
    /// The member of the header that has its details.
    pub fn details(self) -> Id {
        self as Id + 5
    }
}

/// A page whose body has not been read.
#[derive(Clone)]
pub(super) struct Page {
    pub kind: PageKind,
    /// Its levels, or the entries of a dictionary.
    pub count: usize,
    header: Struct,
    details: Struct,
    pub body: Range<u64>,
}

/// A data page, taken apart.
pub(super) struct DataPage {
    pub repetition: Hybrid,
    pub definition: Hybrid,
    pub encoding: PageEncoding,
    pub values: Bytes,
}

/// A place among the pages of a chunk.
#[derive(Clone)]
pub(super) struct Pages {
    pub stored: Stored,
    pub codec: Option<Codec>,
    left: Range<u64>,
    /// It has been passed.
    pub dictionary: Option<Page>,
}

impl Pages {
    pub fn new(stored: &Stored, chunk: &ColumnChunk) -> io::Result<Self> {
        Ok(Self {
            stored: stored.clone(),
            codec: chunk.codec()?,
            left: chunk.range.clone(),
            dictionary: None,
        })
    }

    /// The next data page that has any levels.
    pub fn next(&mut self) -> io::Result<Option<Page>> {
        while !self.left.is_empty() {
            let (header, start) = self.header()?;
            let len: u32 = header.int(header::STORED_LEN).ok_or_else(unsound_page)?;
            let body = Some(start..start + u64::from(len))
                .filter(|body| body.end <= self.left.end)
                .ok_or_else(unsound_page)?;
            self.left.start = body.end;
            let kind = match header.int::<u8>(header::KIND).ok_or_else(unsound_page)? {
                0 => PageKind::Data,
                2 => PageKind::Dictionary,
                3 => PageKind::DataV2,
                _ => continue,
            };
            let details = header.child(kind.details()).ok_or_else(unsound_page)?;
            let count = details.int::<u32>(details::COUNT).ok_or_else(unsound_page)? as usize;
            let page = Page { kind, count, header, details, body };
            match kind {
                PageKind::Dictionary if self.dictionary.is_some() => {
                    return Err(damaged("a column has two dictionaries"));
                }
                PageKind::Dictionary => self.dictionary = Some(page),
                _ if count > 0 => return Ok(Some(page)),
                _ => {}
            }
        }
        Ok(None)
    }

    /// The next header, and its end.
    fn header(&self) -> io::Result<(Struct, u64)> {
        let Range { start, end } = self.left;
        let mut len = USUAL_HEADER_LEN;
        loop {
            match Struct::read(&self.stored.read(start..end.min(start + len))?) {
                Some((header, len)) => return Ok((header, start + len as u64)),
                None if start + len >= end || len > 16 << 20 => return Err(unsound_page()),
                None => len *= 16,
            }
        }
    }

    fn checked_body(&self, page: &Page) -> io::Result<Bytes> {
        let body = self.stored.read(page.body.clone())?;
        match page.header.int::<i32>(header::CHECKSUM) {
            Some(checksum) if crc32fast::hash(&body) != checksum.cast_unsigned() => Err(damaged(
                format_args!("the page at byte {} has a wrong checksum", page.body.start),
            )),
            _ => Ok(body),
        }
    }

    /// What the body holds from `start` on.
    fn unpacked(&self, page: &Page, body: Bytes, start: usize) -> io::Result<Bytes> {
        let len =
            page.header.int::<usize>(header::UNPACKED_LEN).and_then(|len| len.checked_sub(start));
        match self.codec.filter(|_| page.details.flag(details::V2_IS_COMPRESSED) != Some(false)) {
            Some(codec) => codec.decompress(
                &body[start..],
                len.ok_or_else(unsound_page)?,
                &self.stored.buffers,
            ),
            None => Ok(body.slice(start..)),
        }
    }

    /// The plain values of a dictionary's page.
    pub fn entries(&self, page: &Page) -> io::Result<Bytes> {
        self.unpacked(page, self.checked_body(page)?, 0)
    }

    pub fn data(&self, page: &Page, leaf: &Leaf) -> io::Result<DataPage> {
        let body = self.checked_body(page)?;
        let widths = [leaf.lists.len() as u32, leaf.defined.into()].map(bits_for);
        if page.kind == PageKind::DataV2 {
            let len =
                |id| page.details.int::<u32>(id).map(|len| len as usize).ok_or_else(unsound_page);
            let middle = len(details::V2_REPETITION_LEN)?;
            let end = Some(middle + len(details::V2_DEFINITION_LEN)?)
                .filter(|&end| end <= body.len())
                .ok_or_else(unsound_page)?;
            return Ok(DataPage {
                repetition: Hybrid::new(body.slice(..middle), widths[0]),
                definition: Hybrid::new(body.slice(middle..end), widths[1]),
                encoding: PageEncoding::of(page.details.int(details::V2_ENCODING))?,
                values: self.unpacked(page, body, end)?,
            });
        }
        let mut rest = self.unpacked(page, body, 0)?;
        let mut levels = |id, width| match width {
            0 => Ok(Hybrid::new(Bytes::new(), 0)),
            _ if PageEncoding::of(page.details.int(id))? == PageEncoding::BitPacked => {
                Hybrid::take_packed(&mut rest, width, page.count).ok_or_else(unsound_page)
            }
            _ => Hybrid::take_with_len(&mut rest, width).ok_or_else(unsound_page),
        };
        Ok(DataPage {
            repetition: levels(details::REPETITION_ENCODING, widths[0])?,
            definition: levels(details::DEFINITION_ENCODING, widths[1])?,
            encoding: PageEncoding::of(page.details.int(details::ENCODING))?,
            values: rest,
        })
    }
}
