//! A Parquet file that has been opened: what its footer says.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;

use super::chunk::ColumnChunk;
use super::schema::{self, Leaf};
use super::thrift::{Id, Struct};
use super::types::Physical;
use crate::format::dataframe::arrow;
use crate::format::dataframe::fault::{damaged, joined, refused};
use crate::format::dataframe::table::SchemaField;
use crate::source::Stored;

pub(super) const MAGIC: &[u8] = b"PAR1";
pub(in crate::format::dataframe) const ENCRYPTED_MAGIC: &[u8] = b"PARE";
pub(super) const ARROW_SCHEMA: &str = "ARROW:schema";

/// The members of the footer.
pub(super) mod file {
    use super::Id;

    pub const VERSION: Id = 1;
    pub const SCHEMA: Id = 2;
    pub const ROWS: Id = 3;
    pub const ROW_GROUPS: Id = 4;
    pub const METADATA: Id = 5;
    pub const CREATED_BY: Id = 6;
    pub const COLUMN_ORDERS: Id = 7;
    pub const ENCRYPTION: Id = 8;
    pub const SIGNING_KEY: Id = 9;
}

/// The members of a row group.
pub(super) mod group {
    use super::Id;

    pub const CHUNKS: Id = 1;
    pub const UNPACKED_LEN: Id = 2;
    pub const ROWS: Id = 3;
    pub const OFFSET: Id = 5;
    pub const STORED_LEN: Id = 6;
    pub const ORDINAL: Id = 7;
}

/// The members of an entry of the metadata.
pub(super) mod entry {
    use super::Id;

    pub const KEY: Id = 1;
    pub const VALUE: Id = 2;
}

pub(super) struct ParquetFile {
    pub stored: Stored,
    pub footer: Struct,
    pub fields: Vec<SchemaField>,
    pub leaves: Vec<Leaf>,
    pub groups: Vec<RowGroup>,
    pub rows: u64,
    metadata: Vec<(Bytes, Bytes)>,
    pub arrow_schema: Option<arrow::Schema>,
}

pub(super) struct RowGroup {
    pub rows: usize,
    pub stored: Struct,
    /// One for each leaf. Few are needed, so they are read when they are.
    chunks: Vec<Bytes>,
}

impl RowGroup {
    fn of(stored: Struct, leaves: usize) -> Option<Self> {
        let chunks = stored.items(group::CHUNKS).filter(|chunks| chunks.len() == leaves)?;
        Some(Self { rows: stored.int(group::ROWS)?, stored, chunks })
    }
}

impl ParquetFile {
    pub fn open(stored: Stored) -> io::Result<Self> {
        let (footer, footer_start) = read_footer(&stored)?;
        let lacks = |what| damaged(format_args!("its footer has no sound {what}"));
        let (fields, leaves) =
            schema::read(&footer.children(file::SCHEMA).ok_or_else(|| lacks("schema"))?)?;
        let groups = footer.children(file::ROW_GROUPS).and_then(|groups| {
            groups
                .into_iter()
                .map(|group| RowGroup::of(group, leaves.len()))
                .collect::<Option<Vec<_>>>()
        });
        let mut groups = groups.ok_or_else(|| lacks("row groups"))?;
        groups.retain(|group| group.rows > 0);
        let rows = groups.iter().fold(0, |rows: u64, group| rows.saturating_add(group.rows as u64));
        // Early versions of parquet-rs wrote 0.
        if footer.int(file::ROWS).is_none_or(|claimed: u64| claimed != rows && claimed != 0) {
            return Err(damaged("its row groups do not add up to its rows"));
        }
        let entries = footer.children(file::METADATA).unwrap_or_default();
        let metadata = entries
            .iter()
            .filter_map(|entry| entry.binary(entry::KEY).zip(entry.binary(entry::VALUE)))
            .collect();
        let mut file =
            Self { stored, footer, fields, leaves, groups, rows, metadata, arrow_schema: None };
        file.check_alone(footer_start)?;
        file.read_arrow_schema();
        Ok(file)
    }

    pub fn metadata(&self, key: &str) -> Option<&[u8]> {
        self.metadata.iter().find(|entry| entry.0 == key).map(|entry| &entry.1[..])
    }

    pub fn chunk(&self, group: usize, leaf: usize) -> io::Result<ColumnChunk> {
        ColumnChunk::read(&self.groups[group].chunks[leaf], &self.leaves[leaf], &self.stored)
    }

    /// The footer of the last of several files counts from that file's start, and leaves a gap as
    /// long as the others.
    fn check_alone(&self, footer_start: u64) -> io::Result<()> {
        let last = self.groups.len().checked_sub(1).zip(self.leaves.len().checked_sub(1));
        let end = last
            .and_then(|(group, leaf)| self.chunk(group, leaf).ok())
            .map_or(0, |chunk| chunk.range.end);
        if self.stored.has_before(&[MAGIC, MAGIC].concat(), footer_start.saturating_sub(end))? {
            return Err(joined("Parquet"));
        }
        Ok(())
    }

    /// Arrow's writers store what Parquet's types cannot say. Other programs may leave it stale.
    fn read_arrow_schema(&mut self) {
        let bytes = self.metadata(ARROW_SCHEMA).and_then(|text| BASE64_STANDARD.decode(text).ok());
        let schema = bytes.and_then(|bytes| arrow::Schema::of_message(bytes.into()).ok());
        let Some(schema) = schema.filter(|schema| schema.fields.len() == self.fields.len()) else {
            return;
        };
        for (own, declared) in self.fields.iter_mut().zip(&schema.fields) {
            own.is_transposed = declared.is_transposed;
        }
        for (leaf, is_categorical) in self.leaves.iter_mut().zip(schema.categorical_leaves()) {
            // Booleans cannot have a dictionary.
            leaf.is_categorical = is_categorical && leaf.kind.physical != Physical::Boolean;
        }
        self.arrow_schema = Some(schema);
    }
}

/// The footer, and where it starts.
fn read_footer(stored: &Stored) -> io::Result<(Struct, u64)> {
    let tail_range = stored.range(i128::from(stored.len()) - 8, 8)?;
    let tail = stored.read(tail_range.clone())?;
    let len = match tail.split_first_chunk() {
        Some((len, MAGIC)) => u32::from_le_bytes(*len),
        Some((_, ENCRYPTED_MAGIC)) => {
            return Err(refused(
                "found an encrypted Parquet file, which is not read; decrypt it first",
            ));
        }
        _ => return Err(damaged("it has no footer")),
    };
    let range = stored.range(i128::from(tail_range.start) - i128::from(len), len)?;
    let footer = Struct::of(&stored.read(range.clone())?)
        .ok_or_else(|| damaged("its footer cannot be decoded"))?;
    Ok((footer, range.start))
}
