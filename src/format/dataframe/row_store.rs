//! Giving rows back: they are taken from the input again, as their verdicts arrive.

use std::any::Any;
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use arrow_buffer::BooleanBufferBuilder;

use super::bits::{RowVerdicts, packed};
use super::fault::{damaged, is_about_content, unreadable};
use super::metadata;
use super::table::{ColumnFile, RowWriter, difference};
use crate::batch::{Change, Container, Frame, RowStore};
use crate::error::Result;
use crate::exec::Pool;
use crate::text;

/// Annotating is mostly copying, which is best done while other threads go on reading.
const ROWS_ANNOTATED_AT_ONCE: usize = 1 << 16;
/// Filtering takes all threads, and so many rows keep them busy.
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
        self.file.fields().iter().any(|field| text::same_name(field.name.as_bytes(), name))
    }

    fn has_own_row_numbers(&self) -> bool {
        metadata::has_own_row_numbers(&*self.file)
    }

    fn difference(&self, first: &dyn RowStore) -> Option<String> {
        let (own, first) = (&self.file, &(first as &dyn Any).downcast_ref::<Self>()?.file);
        let declared = || difference(own.declared_fields()?, first.declared_fields()?);
        difference(own.fields(), first.fields()).or_else(declared)
    }

    fn frame(
        self: Arc<Self>,
        change: Change,
        to: Container,
        pool: Arc<Pool>,
    ) -> Result<Box<dyn Frame>> {
        let at_once = match change {
            Change::Annotate(_) => ROWS_ANNOTATED_AT_ONCE,
            Change::Filter => ROWS_FILTERED_AT_ONCE,
        };
        Ok(Box::new(CopiedRows {
            name: self.name.clone(),
            writer: self
                .file
                .clone()
                .writer(change, to)
                .map_err(|error| unreadable(&self.name, error))?,
            pool,
            is_true: BooleanBufferBuilder::new(0),
            is_null: BooleanBufferBuilder::new(0),
            at_once,
            due: at_once,
        }))
    }
}

struct CopiedRows {
    /// That of the current input.
    name: Arc<str>,
    writer: Box<dyn RowWriter>,
    pool: Arc<Pool>,
    /// The verdicts on the rows that have not been written.
    is_true: BooleanBufferBuilder,
    is_null: BooleanBufferBuilder,
    at_once: usize,
    /// With so many verdicts, rows are written.
    due: usize,
}

impl CopiedRows {
    fn write_waiting(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        let verdicts =
            RowVerdicts { is_true: self.is_true.finish(), is_null: self.is_null.finish() };
        let written =
            self.writer.write(&verdicts, &self.pool, out).map_err(|error| self.blame(error))?;
        let left = verdicts.slice(written..verdicts.len());
        self.is_true.append_buffer(&left.is_true);
        self.is_null.append_buffer(&left.is_null);
        // Growing by a factor keeps the time linear, however large a row group is.
        self.due = self.at_once.max(left.len() + left.len() / 4);
        Ok(())
    }

    fn end_input(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.write_waiting(out)?;
        if self.is_true.is_empty() {
            Ok(())
        } else {
            Err(self.blame(damaged("its columns differ in length")))
        }
    }

    /// A column that is only copied may be the first to show that the input is damaged.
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
        self.writer.next_table(store.file.clone()).map_err(|error| self.blame(error))
    }

    fn finish(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.end_input(out)?;
        self.writer.finish(out).map_err(|error| self.blame(error))
    }
}
