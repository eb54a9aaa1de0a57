//! Parquet, on the `parquet` crate.
//!
//! ```text
//! file       the footer, and row groups as ranges for the threads
//! pages      the crate's page readers, on a stored input
//! batches    a range as record batches
//! encode     record batches as chunks             physical    some rows of a leaf as a chunk
//! write      annotating and filtering             output      chunks, and the footer after them
//! ```

mod batches;
mod chunk;
mod constant;
mod encode;
mod file;
mod footer;
mod keyed;
mod output;
mod pages;
mod physical;
mod schema;
mod table;
mod write;

pub(super) use encode::batch_writer;
pub(super) use file::{ENCRYPTED_MAGIC, ParquetFile};
pub(super) use write::ParquetWriter;
