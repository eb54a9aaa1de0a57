//! Writing chunks into row groups, and the footer after them.

use std::io::{self, Write};

use super::chunk::ColumnChunk;
use super::chunk_writer::{ChunkWriter, NewChunk};
use super::footer::{MAGIC, file, group};
use super::schema::Leaf;
use super::thrift::Struct;
use crate::source::Stored;

/// The order of a column's own type. Readers of a few years ago know no other.
pub(super) fn type_order() -> Struct {
    Struct::default().with_child(1, &Struct::default())
}

#[derive(Default)]
pub(super) struct ParquetOutput {
    len: u64,
    pub rows: u64,
    /// Their entries for the footer.
    groups: Vec<Vec<u8>>,
    current: OpenGroup,
}

#[derive(Default)]
struct OpenGroup {
    chunks: Vec<Vec<u8>>,
    len: u64,
    unpacked_len: u64,
}

impl ParquetOutput {
    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.len == 0 {
            out.write_all(MAGIC)?;
            self.len = MAGIC.len() as u64;
        }
        Ok(())
    }

    /// Enters a chunk whose pages are written next.
    fn enter(&mut self, chunk: &ColumnChunk, out: &mut dyn Write) -> io::Result<()> {
        self.begin(out)?;
        self.current.chunks.push(chunk.moved_to(self.len));
        self.current.len += chunk.len();
        self.current.unpacked_len = self.current.unpacked_len.saturating_add(chunk.unpacked_len());
        self.len += chunk.len();
        Ok(())
    }

    pub fn copy(
        &mut self,
        chunk: &ColumnChunk,
        from: &Stored,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.enter(chunk, out)?;
        from.copy(chunk.range.clone(), out)
    }

    pub fn write(&mut self, chunk: NewChunk, out: &mut dyn Write) -> io::Result<()> {
        self.enter(&chunk.chunk, out)?;
        chunk.write_to(out)
    }

    /// Ends a row group, which keeps what else `model` says, such as its sort order.
    pub fn end_group(&mut self, model: &Struct, rows: usize) {
        let OpenGroup { chunks, len, unpacked_len } = std::mem::take(&mut self.current);
        let group = model
            .clone()
            .without(&[group::ORDINAL])
            .with_items(group::CHUNKS, &chunks)
            .with_u64(group::UNPACKED_LEN, unpacked_len)
            .with_u64(group::ROWS, rows as u64)
            .with_u64(group::OFFSET, self.len - len)
            .with_u64(group::STORED_LEN, len);
        self.groups.push(group.encoded());
        self.rows += rows as u64;
    }

    /// Writes this footer, with the row groups that have been written.
    pub fn finish(
        &mut self,
        footer: Struct,
        leaves: &[Leaf],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        // Older pyarrow fails on a file without row groups, and itself writes an empty one.
        if self.groups.is_empty() {
            for leaf in leaves {
                self.write(ChunkWriter::new(leaf, None).finish()?, out)?;
            }
            self.end_group(&Struct::default(), 0);
        }
        self.begin(out)?;
        let groups = std::mem::take(&mut self.groups);
        let footer =
            footer.with_u64(file::ROWS, self.rows).with_items(file::ROW_GROUPS, &groups).encoded();
        let len = u32::try_from(footer.len()).map_err(io::Error::other)?;
        out.write_all(&footer)?;
        out.write_all(&[&len.to_le_bytes(), MAGIC].concat())
    }
}
