//! What the footer says about the pages of one leaf in one row group.

use std::io;
use std::ops::Range;

use bytes::Bytes;

use super::schema::Leaf;
use super::thrift::{Id, Struct};
use crate::error::quoted;
use crate::format::dataframe::codec::Codec;
use crate::format::dataframe::fault::{damaged, refused};
use crate::source::Stored;

const OTHER_FILE: Id = 1;
const OFFSET: Id = 2;
const METADATA: Id = 3;
const ENCRYPTION: Id = 8;

/// The members of a chunk's metadata.
pub(super) mod member {
    use super::Id;

    pub const TYPE: Id = 1;
    pub const ENCODINGS: Id = 2;
    pub const PATH: Id = 3;
    pub const CODEC: Id = 4;
    pub const LEVELS: Id = 5;
    pub const UNPACKED_LEN: Id = 6;
    pub const STORED_LEN: Id = 7;
    pub const DATA_OFFSET: Id = 9;
    pub const INDEX_OFFSET: Id = 10;
    pub const DICTIONARY_OFFSET: Id = 11;
    pub const STATISTICS: Id = 12;
    pub const BLOOM_FILTER_OFFSET: Id = 14;
    pub const BLOOM_FILTER_LEN: Id = 15;
}

/// By their numbers in a file. LZO is 3.
const CODECS: [(i32, Option<Codec>); 7] = [
    (0, None),
    (1, Some(Codec::Snappy)),
    (2, Some(Codec::Gzip)),
    (4, Some(Codec::Brotli)),
    (5, Some(Codec::Lz4Hadoop)),
    (6, Some(Codec::Zstd)),
    (7, Some(Codec::Lz4Block)),
];

pub(super) fn codec_number(codec: Option<Codec>) -> i32 {
    CODECS.iter().find(|known| known.1 == codec).map_or(0, |known| known.0)
}

#[derive(Clone)]
pub(super) struct ColumnChunk {
    pub metadata: Struct,
    /// That of its pages.
    pub range: Range<u64>,
}

impl ColumnChunk {
    pub fn read(encoded: &Bytes, leaf: &Leaf, stored: &Stored) -> io::Result<Self> {
        let unsound = || damaged("its footer has no sound column chunk");
        let chunk = Struct::of(encoded).ok_or_else(unsound)?;
        let name = || quoted(&leaf.path.join(&b'.'));
        if chunk.has(ENCRYPTION) {
            return Err(refused(format!(
                "found the column {} encrypted, which is not read; decrypt it first",
                name()
            )));
        }
        if chunk.binary(OTHER_FILE).is_some_and(|path| !path.is_empty()) {
            return Err(refused(
                "found a summary of other Parquet files, expected one with its own rows",
            ));
        }
        let fits =
            |metadata: &Struct| metadata.int(member::TYPE) == Some(leaf.kind.physical as i32);
        let metadata = chunk.child(METADATA).filter(fits).ok_or_else(unsound)?;
        let (data, len): (u64, u64) = metadata
            .int(member::DATA_OFFSET)
            .zip(metadata.int(member::STORED_LEN))
            .ok_or_else(unsound)?;
        // Some writers give 0 for none, and some leave it out and point to it as the first data page.
        let dictionary = metadata.int(member::DICTIONARY_OFFSET).filter(|&at| at > 0 && at < data);
        Ok(Self { range: stored.range(dictionary.unwrap_or(data), len)?, metadata })
    }

    pub fn codec(&self) -> io::Result<Option<Codec>> {
        let number = self.metadata.int(member::CODEC);
        let known = CODECS.iter().find(|known| Some(known.0) == number).ok_or_else(|| {
            let name = if number == Some(3) { "LZO" } else { "an unknown codec" };
            refused(format!(
                "found a column compressed with {name}, expected Snappy, zstd, gzip, Brotli, LZ4 or none; write the file again with one of those"
            ))
        })?;
        Ok(known.1)
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn unpacked_len(&self) -> u64 {
        self.metadata.int(member::UNPACKED_LEN).unwrap_or(0)
    }

    /// Its entry in a footer, once its pages start at `start`. Indexes and Bloom filters stay behind.
    pub fn moved_to(&self, start: u64) -> Vec<u8> {
        use member::{
            BLOOM_FILTER_LEN, BLOOM_FILTER_OFFSET, DATA_OFFSET, DICTIONARY_OFFSET, INDEX_OFFSET,
        };
        let data = self.metadata.int::<u64>(DATA_OFFSET).map_or(0, |data| data - self.range.start);
        let stale = [INDEX_OFFSET, DICTIONARY_OFFSET, BLOOM_FILTER_OFFSET, BLOOM_FILTER_LEN];
        let mut metadata =
            self.metadata.clone().without(&stale).with_u64(DATA_OFFSET, start + data);
        if data > 0 {
            metadata = metadata.with_u64(DICTIONARY_OFFSET, start);
        }
        Struct::default().with_u64(OFFSET, 0).with_child(METADATA, &metadata).encoded()
    }
}
