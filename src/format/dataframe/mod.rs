//! Parquet and Arrow IPC, the files of data frames.
//!
//! The `parquet` and `arrow-*` crates decode and encode the formats. This module chooses the
//! columns, shares the work among threads, and makes sure that rows are written back with the same
//! values and types.

mod arrow;
mod error;
mod in_order;
mod metadata;
mod new_table;
mod parquet;
mod path;
mod read;
mod rewrite;
mod row_store;
mod shards;
mod table;
mod types;
mod writer;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use error::{Fallible, guarded, unreadable};
use new_table::NewTable;
use table::ColumnFile;

use super::contract::{GridWriter, Reader};
use super::{Opened, Options};
use crate::batch::{Container, Encoding, Frame, Ledger, Wording};
use crate::board::{Grid, Table};
use crate::error::Result;
use crate::source::{Source, Stored};

pub(super) const NPZ: Reader = super::npy::archive::READER;

pub(super) const PARQUET: Reader = Reader::Binary {
    magic: &[b"PAR1\x15", b"PAR1\x16", parquet::ENCRYPTED_MAGIC],
    open: |source, ledger, options| open(parquet::open, source, ledger, options),
};
pub(super) const ARROW: Reader = Reader::Binary {
    magic: &[arrow::FILE_MAGIC, &arrow::CONTINUATION],
    open: |source, ledger, options| open(arrow::open, source, ledger, options),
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

fn open(
    open_file: fn(Stored) -> Fallible<Arc<dyn ColumnFile>>,
    source: &mut Source<'_>,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Opened> {
    let mut stored = source.take_stored()?;
    stored.may_map = options.may_map;
    let file = guarded(|| open_file(stored)).map_err(|error| unreadable(source.name(), error))?;
    read::open(file, ledger, options)
}

pub(super) fn open_batches(
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Opened> {
    let file = guarded(|| arrow::in_memory(schema, batches))
        .map_err(|error| unreadable(&ledger.cursor.name, error))?;
    read::open(file, ledger, options)
}
