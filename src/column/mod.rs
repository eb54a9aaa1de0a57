//! For tables and arrays: choosing columns, and from values to masks.

#[cfg(feature = "columns")]
pub(crate) mod arrow;
#[cfg(feature = "columns")]
mod arrow_values;
mod choose;
mod kind;
mod values;

pub(crate) use choose::{Choice, Chosen, Names};
pub(crate) use kind::{Columns, Kind, Sample};
pub(crate) use values::{ByteCells, first_bad_mask, stored_cells, stored_masks};
