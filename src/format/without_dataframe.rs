//! Stands in for the module `dataframe` in a build without the feature `columns`. No name leads to
//! its formats then, and a caller who chooses one by its variant gets an error.

use std::sync::Arc;

use super::contract::{GridWriter, Reader};
use crate::batch::{Added, ColumnTable, Container, Encoding, Frame, Out, RecordWriter, Wording};
use crate::board::Table;
use crate::error::{Error, Result};
use crate::exec::Pool;

const MESSAGE: &str = "this format needs gridscan's feature `columns`";

pub(super) const PARQUET: Reader =
    Reader::Binary { magic: &[], open: |_, _, _| Err(Error::invalid(MESSAGE)) };
pub(super) const PARQUET_GRIDS: GridWriter =
    GridWriter { record: |_| Vec::new(), frame: |_| Box::new(Refusal) };
pub(super) use {
    PARQUET as ARROW, PARQUET as NPZ, PARQUET_GRIDS as ARROW_GRIDS,
    PARQUET_GRIDS as ARROW_STREAM_GRIDS,
};

pub(super) fn verdicts(_: Container, _: &Table) -> Encoding {
    Encoding { wording: Wording::ByVerdict([b""; 3]), frame: Box::new(Refusal) }
}

pub(crate) fn row_marker(table: &ColumnTable, _: Added) -> Arc<dyn RecordWriter> {
    match table.data {}
}

pub(crate) fn row_copier(
    table: &ColumnTable,
    _: &Added,
    _: bool,
    _: Container,
    _: Arc<Pool>,
) -> Result<Box<dyn Frame>> {
    match table.data {}
}

struct Refusal;

impl Frame for Refusal {
    fn write(&mut self, _: &[u8], out: Out<'_>) -> Result<()> {
        self.finish(out)
    }

    fn finish(&mut self, _: Out<'_>) -> Result<()> {
        Err(Error::write(std::io::Error::other(MESSAGE)))
    }
}
