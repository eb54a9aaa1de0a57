//! For tables and arrays: from values to masks.

mod values;

pub(crate) use values::{ByteCells, first_bad_mask};
