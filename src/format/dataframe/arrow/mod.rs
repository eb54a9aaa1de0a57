//! Arrow IPC, as a file (which Feather is) or as a stream, and record batches in memory.
//!
//! The library gives the flatbuffers of the messages. Their buffers are read here, since only a few
//! are needed, no type matters beyond its layout, and no size that a file claims can be trusted.

mod array;
mod decode;
mod dictionaries;
mod file;
mod keep;
mod memory;
mod message;
mod new_file;
mod output;
mod parts;
mod schema;
mod table;
mod types;
mod views;
mod write;

pub(super) use message::{CONTINUATION, FILE_MAGIC};
pub(super) use new_file::grid_writer;
pub(super) use schema::Schema;
pub(super) use table::{in_memory, open};
