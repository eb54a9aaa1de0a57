//! For tables and arrays: choosing columns, and from typed values to records.

#[cfg(feature = "columns")]
pub(crate) mod arrays;
mod choose;
mod element;
mod kind;
#[cfg(feature = "columns")]
pub(crate) mod logical;
mod numbers;
mod rules;

pub(crate) use choose::{Choice, Chosen, Names};
pub(crate) use element::{Element, ElementKind};
pub(crate) use kind::{Columns, Kind, Sample, Sampler};
pub(crate) use numbers::{ByteCells, first_bad_mask, join_parts};
pub(crate) use rules::{Rules, Wanted};
