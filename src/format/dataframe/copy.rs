//! Writes the rows of Parquet or Arrow tables, in two steps.
//!
//! Only the grid's column passes through batches, so the other columns are not decoded for a job
//! that copies them. [`RowMarker`] gives each row a mark, on any thread. [`CopiedRows`] gets the
//! marks in order, and takes the rows from the input.

use std::io;
use std::sync::Arc;

use arrow_buffer::BooleanBufferBuilder;

use super::error::{Fallible, guarded, is_about_content, miscounted, unreadable};
use super::metadata::RangeIndex;
use super::rewrite::{Rewrite, RowVerdicts};
use super::shards::difference;
use super::table::ColumnFile;
use super::writer::RowWriter;
use crate::batch::{
    Added, Batch, ColumnTable, Container, Frame, Layout, Needs, Out, Picked, Piece, RecordWriter,
    Verdict,
};
use crate::error::{Error, Hint, Place, Result};
use crate::exec::Pool;

/// How many verdicts are collected before `annotate` writes. Writing is mostly copying, which is
/// best done early, while other threads go on reading.
const ROWS_ANNOTATED_AT_ONCE: usize = 1 << 16;
/// How many verdicts are collected before `filter` writes. Filtering runs on all threads, and needs
/// this many rows to keep them busy.
const ROWS_FILTERED_AT_ONCE: usize = 1 << 24;

/// Writes a byte for each row: its [`Verdict`], or for a filter whether it is kept.
pub(super) struct RowMarker(pub Added);

impl RecordWriter for RowMarker {
    fn needs(&self) -> Needs {
        Needs { copies_lines: true, ..Needs::MASKS }
    }

    fn bytes_per_grid(&self) -> usize {
        1
    }

    fn write(&self, batch: &Batch<'_>, picked: Picked<'_>, out: &mut Piece) {
        let marks = out.bytes.room(batch.masks.len());
        if let Picked::Only(indices) = picked {
            marks.fill(Verdict::False as u8);
            indices.iter().for_each(|&index| marks[index as usize] = Verdict::True as u8);
        } else {
            let verdicts = self.0.verdicts_on(batch);
            marks.iter_mut().zip(verdicts).for_each(|(mark, verdict)| *mark = verdict as u8);
        }
        out.bytes.advance(batch.masks.len());
    }
}

pub(super) struct CopiedRows<W: RowWriter> {
    /// The name of the current input.
    name: Arc<str>,
    first: Arc<W::Table>,
    copies_chunks: bool,
    /// The latest input that had rows. Each input is compared with this one too, since the first
    /// may be empty and so have no categories.
    last_with_rows: Arc<W::Table>,
    /// Whether the output has a column for `labels`, the pandas labels of the rows still to be
    /// written.
    stores_index: bool,
    labels: RangeIndex,
    /// The current input's value in each partition that its rows gain.
    partitions: Arc<[Option<String>]>,
    writer: W,
    pool: Arc<Pool>,
    /// The verdicts on the rows that have not been written.
    is_true: BooleanBufferBuilder,
    is_null: BooleanBufferBuilder,
    at_once: usize,
    /// The number of waiting verdicts at which rows are next written.
    due: usize,
}

impl<W: RowWriter> CopiedRows<W> {
    pub fn boxed(
        table: &ColumnTable,
        added: &Added,
        is_joined: bool,
        to: Container,
        pool: Arc<Pool>,
    ) -> Result<Box<dyn Frame>> {
        let at_once =
            if added.verdicts.is_some() { ROWS_ANNOTATED_AT_ONCE } else { ROWS_FILTERED_AT_ONCE };
        let unreadable = |error| unreadable(&table.name, error);
        let first = Arc::new(guarded(|| W::Table::open(&table.data)).map_err(unreadable)?);
        let rewrite = guarded(|| Rewrite::new(&*first, added, is_joined)).map_err(unreadable)?;
        if first.opaque_schema().is_some() && rewrite.adds_columns() && !added.may_drop {
            let message = "found a stored Arrow schema with a type that is not supported, such as \
                           Polars' Int128, to which no column can be added; without it, other \
                           programs see only Parquet's own types";
            let error = Error::invalid(message).hinting(Hint::ALLOW_DROPPED_FIELDS);
            return Err(error.at(Place::whole(&table.name)));
        }
        let frame = guarded(|| {
            Ok(Self {
                copies_chunks: !rewrite.is_filter(),
                name: table.name.clone(),
                last_with_rows: first.clone(),
                stores_index: rewrite.stored_index.is_some(),
                labels: RangeIndex::of(&*first)?.unwrap_or(RangeIndex::counting_from(0)),
                partitions: partitions_in(added),
                writer: W::new(first.clone(), rewrite, to)?,
                first,
                pool,
                is_true: BooleanBufferBuilder::new(0),
                is_null: BooleanBufferBuilder::new(0),
                at_once,
                due: at_once,
            })
        });
        Ok(Box::new(frame.map_err(unreadable)?))
    }

    fn write_waiting(&mut self, out: Out<'_>) -> Result<()> {
        let (is_true, is_null) = (self.is_true.finish(), self.is_null.finish());
        let (labels, partitions) = (self.labels.clone(), self.partitions.clone());
        let verdicts = RowVerdicts { is_true, is_null, labels, partitions };
        let written = guarded(|| self.writer.write(&verdicts, &self.pool, out));
        let left = verdicts.slice(written.map_err(|error| self.blame(error))?..verdicts.len());
        self.labels = left.labels.clone();
        self.is_true.append_buffer(&left.is_true);
        self.is_null.append_buffer(&left.is_null);
        // A row group is written only when all its verdicts are in. Raising the threshold by a
        // factor keeps the retries linear in its size.
        self.due = self.at_once.max(left.len() + left.len() / 4);
        Ok(())
    }

    fn end_input(&mut self, out: Out<'_>) -> Result<()> {
        self.write_waiting(out)?;
        if self.is_true.is_empty() { Ok(()) } else { Err(self.blame(miscounted())) }
    }

    /// Moves on to the next table. Returns the reason if its rows cannot be joined to the earlier
    /// ones.
    fn go_on_with(&mut self, table: &ColumnTable) -> Fallible<Option<String>> {
        let file = Arc::new(W::Table::open(&table.data)?);
        for earlier in [&self.first, &self.last_with_rows] {
            if let Some(difference) = difference(&*file, &**earlier)? {
                return Ok(Some(difference));
            }
        }
        if self.copies_chunks && file.peculiar_writer() != self.first.peculiar_writer() {
            return Ok(Some("another program's encodings than in the first file".to_owned()));
        }
        let labels = RangeIndex::of(&*file)?;
        if self.stores_index {
            let labels = labels.unwrap_or(RangeIndex::counting_from(0));
            if labels.name != self.labels.name {
                return Ok(Some("an index of another name than in the first file".to_owned()));
            }
            self.labels = labels;
        } else if labels.is_some_and(|labels| labels != self.labels) {
            return Ok(Some(
                "a pandas RangeIndex that does not go on from the rows before".to_owned(),
            ));
        }
        if file.rows()? > 0 {
            self.last_with_rows = file.clone();
        }
        self.writer.next_table(file);
        Ok(None)
    }

    /// Attributes an error to the input if it is about content. Damage in a column that is only
    /// copied first shows while writing.
    fn blame(&self, error: io::Error) -> Error {
        if is_about_content(&error) || error.kind() == io::ErrorKind::OutOfMemory {
            unreadable(&self.name, error)
        } else {
            Error::write(error)
        }
    }
}

impl<W: RowWriter> Frame for CopiedRows<W> {
    fn write(&mut self, verdicts: &[u8], out: Out<'_>) -> Result<()> {
        self.is_true.append_packed_range(0..verdicts.len(), &packed(verdicts, 0));
        self.is_null.append_packed_range(0..verdicts.len(), &packed(verdicts, 1));
        if self.is_true.len() < self.due { Ok(()) } else { self.write_waiting(out) }
    }

    fn next_input(&mut self, layout: &Layout, added: &Added, out: Out<'_>) -> Result<()> {
        self.end_input(out)?;
        self.partitions = partitions_in(added);
        let Layout::Columns(table) = layout else { return Ok(()) };
        self.name = table.name.clone();
        let difference = guarded(|| self.go_on_with(table));
        let Some(difference) = difference.map_err(|error| self.blame(error))? else {
            return Ok(());
        };
        let message = format!("found {difference}, expected one format and schema for all");
        Err(Error::invalid(message).hinting(Hint::WRITE_APART).at(Place::whole(&self.name)))
    }

    fn finish(&mut self, out: Out<'_>) -> Result<()> {
        self.end_input(out)?;
        guarded(|| self.writer.finish(out)).map_err(|error| self.blame(error))
    }
}

fn partitions_in(added: &Added) -> Arc<[Option<String>]> {
    added.context.iter().map(|field| field.value.clone()).collect()
}

/// Packs bit number `bit` of each byte into a bitmap.
fn packed(bytes: &[u8], bit: u32) -> Vec<u8> {
    // The multiplication gathers the lowest bit of all eight bytes into the highest byte.
    let pack = |eight: [u8; 8]| {
        let lowest = u64::from_le_bytes(eight) >> bit & 0x0101_0101_0101_0101;
        (lowest.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    let (eights, rest) = bytes.as_chunks();
    let last =
        (!rest.is_empty()).then(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
    eights.iter().copied().chain(last).map(pack).collect()
}
