//! The question: a grid, a rule, its table of verdicts, and totals. Nothing here reads a file.

mod counts;
mod drawing;
mod explain;
mod grid;
mod histogram;
mod naive;
mod rule;
mod table;

pub use counts::Counts;
pub use drawing::Ink;
pub use explain::{Explanation, Window};
pub use grid::{Color, Grid};
pub use histogram::Histogram;
pub use naive::can_make_square;
pub use rule::Rule;
pub use table::Table;
