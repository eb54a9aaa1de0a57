//! Parquet and Arrow IPC, the files of data frames.
//!
//! The `parquet` and `arrow-*` crates decode and encode the formats. This module chooses the
//! columns, shares the work among threads, and makes sure that rows are written back with the same
//! values and types.

mod arrow;
mod copy;
mod error;
mod in_order;
mod loose_json;
mod metadata;
mod new_table;
mod parquet;
mod path;
mod read;
mod rewrite;
mod shards;
mod table;
mod types;
mod writer;

use std::sync::Arc;

use arrow::{ArrowTable, IpcWriter};
use copy::{CopiedRows, RowMarker};
use error::{guarded, unreadable};
use new_table::NewTable;
use parquet::{ParquetFile, ParquetWriter};
use table::ColumnFile;

use super::contract::{GridWriter, Reader};
use super::{Opened, Options};
use crate::batch::{Added, ColumnTable, Container, Encoding, Frame, Ledger, RecordWriter, Wording};
use crate::board::{Grid, Table};
use crate::error::Result;
use crate::exec::Pool;
use crate::source::{Source, TableData};

pub(super) const NPZ: Reader = super::npy::archive::READER;

pub(super) const PARQUET: Reader = Reader::Binary {
    magic: &[b"PAR1\x15", b"PAR1\x16", parquet::ENCRYPTED_MAGIC],
    open: open_stored::<ParquetFile>,
};
pub(super) const ARROW: Reader = Reader::Binary {
    magic: &[arrow::FILE_MAGIC, &arrow::CONTINUATION],
    open: open_stored::<ArrowTable>,
};

pub(super) const PARQUET_GRIDS: GridWriter =
    GridWriter { record, frame: |_| new_table(Container::Parquet, None) };
pub(super) const ARROW_GRIDS: GridWriter =
    GridWriter { record, frame: |_| new_table(Container::ArrowFile, None) };
pub(super) const ARROW_STREAM_GRIDS: GridWriter =
    GridWriter { record, frame: |_| new_table(Container::ArrowStream, None) };

/// Encodes a grid for [`NewTable`], as its mask in two bytes.
fn record(grid: Grid) -> Vec<u8> {
    grid.mask().to_le_bytes().to_vec()
}

pub(super) fn verdicts(to: Container, table: &Table) -> Encoding {
    let phrases = (0..=Grid::COUNT as u16).map(|mask| mask.to_le_bytes().to_vec()).collect();
    Encoding { wording: Wording::ByGrid(phrases), frame: new_table(to, Some(*table)) }
}

/// Returns the frame of a new table of grids. With `table`, each row also has an index and a
/// verdict.
fn new_table(to: Container, table: Option<Table>) -> Box<dyn Frame> {
    Box::new(NewTable::new(to, table))
}

/// Returns the writer of a table's rows, which only marks them for [`row_copier`].
pub(crate) fn row_marker(_: &ColumnTable, added: Added) -> Arc<dyn RecordWriter> {
    Arc::new(RowMarker(added))
}

/// Returns the frame that copies the marked rows of a table to the container `to`. If `is_joined`,
/// the rows of other tables may follow.
pub(crate) fn row_copier(
    table: &ColumnTable,
    added: &Added,
    is_joined: bool,
    to: Container,
    pool: Arc<Pool>,
) -> Result<Box<dyn Frame>> {
    match to {
        Container::Parquet => CopiedRows::<ParquetWriter>::boxed(table, added, is_joined, to, pool),
        _ => CopiedRows::<IpcWriter>::boxed(table, added, is_joined, to, pool),
    }
}

fn open_stored<F: ColumnFile>(
    source: &mut Source<'_>,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Opened> {
    let mut stored = source.take_stored()?;
    stored.may_map = options.may_map;
    open::<F>(TableData::Stored(stored), ledger, options)
}

pub(super) fn open_batches(
    batches: TableData,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Opened> {
    open::<ArrowTable>(batches, ledger, options)
}

fn open<F: ColumnFile>(data: TableData, ledger: &mut Ledger, options: &Options) -> Result<Opened> {
    let file =
        guarded(|| F::open(&data)).map_err(|error| unreadable(&ledger.cursor.name, error))?;
    read::open(Arc::new(file), data, ledger, options)
}
