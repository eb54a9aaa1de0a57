//! Can changing at most one cell give a 3×3 grid a 2×2 square of one colour? This crate answers
//! that for one grid, or for files of billions.
//!
//! # One grid
//!
//! A [`Grid`] is parsed from text or built from rows, and a [`Table`] holds the verdict on each:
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
//! # Files
//!
//! A [`Scanner`] reads an [`Input`], which is a file, a folder, a reader or bytes in memory. It
//! detects the format: text, Parquet, Arrow, NumPy arrays or g9, compressed or not.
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
//! Files are mapped into memory by default. Read [`Scanner::mmap`] before you scan a file that may
//! change.
//!
//! # What to call
//!
//! | to | use |
//! | --- | --- |
//! | count the true and the false grids | [`Scanner::count`] |
//! | count for each file or group | [`Scanner::tally`], after [`Scanner::group_by`] |
//! | write each record back with its verdict | [`Scanner::annotate`] |
//! | keep the true or the false records | [`Scanner::filter`] |
//! | do either with an output for each file | [`Scanner::annotate_into`], [`Scanner::filter_into`] |
//! | check another program's answers | [`Scanner::grade`] |
//! | run your own code on every grid | [`Scanner::for_each`] |
//! | go on past bad records, and see each | [`Scanner::on_reject`] |
//! | show notes and progress | [`Scanner::on_event`] |
//! | classify grids that are in memory | [`Table::classify_masks`], [`Table::classify_cells`] |
//! | ask another question | [`Rule`] and [`Table::new`], then [`Scanner::table`] |
//! | say why a grid is true or false | [`Rule::explain`] |
//! | make test data | [`Generator`] |
//!
//! A method that returns `Ok` has read every record. Bad or ambiguous input gives an [`Error`] with
//! its place, and so does a job that could miscount or lose a field, unless you [`Allow`] that.
//!
//! # Features
//!
//! Both are on by default: `cli` builds the command line, and `columns` adds Parquet, Arrow and
//! npz.

// The lower layers keep the helpers that only Parquet, Arrow and npz use, so that the feature gates
// whole modules and not single items.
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
pub use format::{Format, OutputFormat, RawType, VerdictFormat};
pub use scanner::{Answers, Event, FilterFormat, Generator, Grading, Keep, Scanner};
pub use simd::Simd;
pub use sink::{Mismatch, Missing, OutputFile, Record, Score, Tally, Verification};
pub use source::{Input, Selection};
pub use text::Cells;
#[doc(hidden)]
pub use text::as_no_formula;

/// Runs the README's Rust example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
