//! Parquet, page by page: levels and physical values, whatever they stand for.
//!
//! ```text
//! footer      the schema's leaves, and a chunk of each in every row group
//! pages       a chunk's dictionary and data pages, decompressed
//! rows        so many rows of one leaf: levels, and keys or plain values
//! assemble    those as a column, for reading       chunk_writer    some of them as new pages
//! ```
//!
//! A footer is edited and not made anew, so what is not understood here is still written back.

mod assemble;
mod bounds;
mod categories;
mod chunk;
mod chunk_writer;
mod encodings;
mod footer;
mod hybrid;
mod new_file;
mod output;
mod pages;
mod plain;
mod rows;
mod schema;
mod slices;
mod table;
mod thrift;
mod types;
mod write;

pub(super) use footer::ENCRYPTED_MAGIC;
pub(super) use new_file::grid_writer;
pub(super) use table::open;
