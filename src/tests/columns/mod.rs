//! Parquet and Arrow. The crates' own writers and readers of whole files are the reference.

mod copying;
mod damage;
mod legacy;
mod reading;
mod tables;

use arrow_array::{ArrayRef, RecordBatch};

use crate::batch::Container;

const CONTAINERS: [Container; 3] =
    [Container::Parquet, Container::ArrowFile, Container::ArrowStream];

fn table_of<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(
        columns.into_iter().map(|(name, column)| (name, column, true)),
    )
    .unwrap()
}
