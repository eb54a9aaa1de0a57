//! For tables and arrays: choosing columns, and from typed values to records.

#[cfg(feature = "columns")]
mod array;
mod choose;
#[cfg(feature = "columns")]
mod convert;
mod element;
#[cfg(feature = "columns")]
mod group_names;
mod kind;
#[cfg(feature = "columns")]
mod logical;
mod numbers;
#[cfg(feature = "columns")]
mod row_reader;
mod rules;

#[cfg(feature = "columns")]
pub(crate) use array::{Column, Dictionary, Extents, Values};
pub(crate) use choose::{Choice, Chosen, Names};
pub(crate) use element::{Element, ElementKind};
pub(crate) use kind::{Columns, Kind, Sample, Sampler};
#[cfg(feature = "columns")]
pub(crate) use logical::{Logical, TimeUnit, wide_integer};
pub(crate) use numbers::{ByteCells, first_bad_mask, join_parts};
#[cfg(feature = "columns")]
pub(crate) use row_reader::ColumnReader;
pub(crate) use rules::{Rules, Wanted};
