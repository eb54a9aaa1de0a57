//! Arrow IPC, as a file (which Feather is) or as a stream, and record batches in memory.
//!
//! The crates decode, validate and encode each message. Their readers and writers of whole files are
//! not used, since those work on one thread, and have no place for a batch's own metadata.

mod batch_ranges;
mod dictionaries;
mod file;
mod keep;
mod message;
mod output;
mod slice;
mod table;
mod write;

pub(super) use message::{CONTINUATION, FILE_MAGIC};
pub(super) use output::batch_writer;
pub(super) use table::ArrowTable;
pub(super) use write::IpcWriter;
