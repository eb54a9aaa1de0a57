//! The [`RowStore`] of a Parquet or Arrow table, and the frame that copies its rows as their
//! verdicts arrive.

use std::any::Any;
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use arrow_buffer::BooleanBufferBuilder;

use super::error::{Fallible, guarded, is_about_content, miscounted, refused, unreadable};
use super::metadata::RangeIndex;
use super::rewrite::{Rewrite, RowVerdicts};
use super::shards::difference;
use super::table::ColumnFile;
use super::writer::RowWriter;
use super::{arrow, parquet};
use crate::batch::{Change, Container, Frame, RowStore};
use crate::error::{Hint, Result};
use crate::exec::Pool;
use crate::text;

/// How many verdicts are collected before `annotate` writes. Writing is mostly copying, which is
/// best done early, while other threads go on reading.
const ROWS_ANNOTATED_AT_ONCE: usize = 1 << 16;
/// How many verdicts are collected before `filter` writes. Filtering runs on all threads, and needs
/// this many rows to keep them busy.
const ROWS_FILTERED_AT_ONCE: usize = 1 << 24;

pub(super) struct Store {
    pub name: Arc<str>,
    pub file: Arc<dyn ColumnFile>,
    pub has_other_columns: bool,
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(&self.name).finish()
    }
}

impl RowStore for Store {
    fn container(&self) -> Container {
        self.file.container()
    }

    fn has_other_columns(&self) -> bool {
        self.has_other_columns
    }

    fn has_column(&self, name: &str) -> bool {
        self.file
            .schema()
            .fields()
            .iter()
            .any(|field| text::same_name(field.name().as_bytes(), name))
    }

    fn difference(&self, first: &dyn RowStore) -> Result<Option<String>> {
        let Some(first) = (first as &dyn Any).downcast_ref::<Self>() else { return Ok(None) };
        guarded(|| difference(&*self.file, &*first.file))
            .map_err(|error| unreadable(&self.name, error))
    }

    fn frame(
        self: Arc<Self>,
        change: Change,
        is_joined: bool,
        to: Container,
        pool: Arc<Pool>,
    ) -> Result<Box<dyn Frame>> {
        let at_once = match change {
            Change::Annotate(_) => ROWS_ANNOTATED_AT_ONCE,
            Change::Filter => ROWS_FILTERED_AT_ONCE,
        };
        let frame = guarded(|| {
            let rewrite = Rewrite::new(&*self.file, change, is_joined)?;
            Ok(CopiedRows {
                name: self.name.clone(),
                last_with_rows: self.file.clone(),
                stores_index: rewrite.stored_index.is_some(),
                labels: RangeIndex::of(&*self.file)?.unwrap_or(RangeIndex::counting_from(0)),
                writer: match to {
                    Container::Parquet => parquet::row_writer(self.file.clone(), rewrite)?,
                    _ => arrow::row_writer(&*self.file, rewrite, to)?,
                },
                pool,
                is_true: BooleanBufferBuilder::new(0),
                is_null: BooleanBufferBuilder::new(0),
                at_once,
                due: at_once,
            })
        });
        Ok(Box::new(frame.map_err(|error| unreadable(&self.name, error))?))
    }
}

struct CopiedRows {
    /// The name of the current input.
    name: Arc<str>,
    /// The latest input that had rows. Each input is compared with this one too, since the first
    /// may be empty and so have no categories.
    last_with_rows: Arc<dyn ColumnFile>,
    /// Whether the output has a column for `labels`, the pandas labels of the rows still to be
    /// written.
    stores_index: bool,
    labels: RangeIndex,
    writer: Box<dyn RowWriter>,
    pool: Arc<Pool>,
    /// The verdicts on the rows that have not been written.
    is_true: BooleanBufferBuilder,
    is_null: BooleanBufferBuilder,
    at_once: usize,
    /// The number of waiting verdicts at which rows are next written.
    due: usize,
}

impl CopiedRows {
    fn write_waiting(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        let (is_true, is_null) = (self.is_true.finish(), self.is_null.finish());
        let verdicts = RowVerdicts { is_true, is_null, labels: self.labels.clone() };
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

    fn end_input(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.write_waiting(out)?;
        if self.is_true.is_empty() { Ok(()) } else { Err(self.blame(miscounted())) }
    }

    /// Moves on to the next table. Returns the reason if its rows cannot be joined to the earlier
    /// ones.
    fn go_on_with(&mut self, file: &Arc<dyn ColumnFile>) -> Fallible<Option<String>> {
        let labels = RangeIndex::of(&**file)?;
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
        let difference = difference(&**file, &*self.last_with_rows)?;
        if file.rows()? > 0 {
            self.last_with_rows = file.clone();
        }
        self.writer.next_table(file.clone())?;
        Ok(difference)
    }

    /// Attributes an error to the input if it is about content. Damage in a column that is only
    /// copied first shows while writing.
    fn blame(&self, error: io::Error) -> io::Error {
        if is_about_content(&error) || error.kind() == io::ErrorKind::OutOfMemory {
            io::Error::other(unreadable(&self.name, error))
        } else {
            error
        }
    }
}

impl Frame for CopiedRows {
    fn write(&mut self, verdicts: &[u8], out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.is_true.append_packed_range(0..verdicts.len(), &packed(verdicts, 0));
        self.is_null.append_packed_range(0..verdicts.len(), &packed(verdicts, 1));
        if self.is_true.len() < self.due { Ok(()) } else { self.write_waiting(out) }
    }

    fn next_input(
        &mut self,
        store: Option<&dyn RowStore>,
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        self.end_input(out)?;
        let Some(store) = store.and_then(|store| (store as &dyn Any).downcast_ref::<Store>())
        else {
            return Ok(());
        };
        self.name = store.name.clone();
        let difference = guarded(|| self.go_on_with(&store.file));
        let Some(difference) = difference.map_err(|error| self.blame(error))? else {
            return Ok(());
        };
        let refusal = refused(format!("found {difference}, expected one schema for all"));
        Err(io::Error::other(unreadable(&self.name, refusal).hinting(Hint::WRITE_APART)))
    }

    fn finish(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.end_input(out)?;
        guarded(|| self.writer.finish(out)).map_err(|error| self.blame(error))
    }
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
