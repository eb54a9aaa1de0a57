//! From Arrow's arrays to records.

mod convert;
mod form;
mod group_names;
mod row_reader;

pub(crate) use form::{Column, Value};
pub(crate) use row_reader::ColumnReader;
