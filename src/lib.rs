//! Can changing at most one cell give a 3×3 grid a 2×2 square of one colour? This crate answers
//! that for one grid, or for a file of billions at the speed of memory.
//!
//! One grid is a [`Grid`], and a [`Table`] holds the verdict on each:
//!
//! ```
//! use gridscan::{Grid, Table};
//!
//! let table = Table::default();
//! let grid: Grid = "BWB/BWW/BWB".parse()?;
//! assert!(table.get(grid));
//!
//! let chequered: Grid = "BWB/WBW/BWB".parse()?;
//! assert_eq!(table.count(&[grid, chequered]).falses(), 1);
//! # Ok::<(), gridscan::Error>(())
//! ```
//!
//! A [`Scanner`] reads files, folders and readers: text, Parquet, Arrow, NumPy arrays or the packed
//! format, compressed or not.
//!
//! ```
//! use gridscan::{Input, Scanner};
//!
//! let counts = Scanner::new().count(Input::path("data/grids.txt"))?;
//! assert_eq!((counts.trues(), counts.falses()), (3, 2));
//!
//! let reader = std::fs::File::open("data/cases.jsonl")?;
//! assert_eq!(Scanner::new().count(Input::reader("cases", reader))?.grids(), 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Files are mapped into memory unless you say otherwise; read [`Scanner::mmap`] before you scan
//! a file that may change. The default features are `cli`, which is the command line, and `columns`,
//! which is Parquet, Arrow and npz.

// What only Parquet, Arrow and npz use is left in the lower layers, so that the feature gates whole modules.
#![cfg_attr(not(feature = "columns"), allow(dead_code, unused_imports))]

mod batch;
mod board;
mod column;
#[cfg(any(test, fuzzing))]
pub mod crosscheck;
mod error;
mod exec;
mod format;
mod scanner;
mod simd;
mod sink;
mod source;
mod stream;
#[cfg(test)]
mod tests;
mod text;

pub use batch::Reject;
pub use board::{
    Color, Counts, Explanation, Grid, Histogram, Ink, Rule, Table, Window, can_make_square,
};
pub use error::{Allow, Error, ErrorKind, Hint, Note, Place, Setting};
pub use exec::Cancel;
pub use format::{Format, OutputFormat, VerdictFormat};
pub use scanner::{Answers, Event, FilterFormat, Generator, Grading, Scanner};
pub use simd::Simd;
pub use sink::{Mismatch, Missing, OutputFile, Record, Score, Tally, Verification};
pub use source::{Input, Selection};
pub use text::Cells;

/// Runs the README's Rust example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
