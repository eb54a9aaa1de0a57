//! Parquet and Arrow IPC: tables whose columns are Arrow arrays.

mod copy;
mod ipc;
mod keep;
mod memory;
mod parquet;
mod read;
mod write;

use std::fmt::{Debug, Display};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
pub(super) use memory::open_batches;

use super::registry::{GridWriter, Reader};
use super::{Opened, Options};
use crate::batch::{Encoding, Frame, Ledger};
use crate::board::Table;
use crate::error::{Error, Place, Result, printable};
use crate::source::{Source, Stored};

pub(super) const PARQUET: Reader = Reader::Binary {
    magic: &[b"PAR1\x15"],
    open: |source, ledger, options| open(parquet::open, source, ledger, options),
};
pub(super) const ARROW: Reader = Reader::Binary {
    magic: &[ipc::FILE_MAGIC, &ipc::CONTINUATION],
    open: |source, ledger, options| open(ipc::open, source, ledger, options),
};

pub(super) const PARQUET_GRIDS: GridWriter =
    GridWriter { record: write::record, frame: |_| write::grids(parquet::writer) };
pub(super) const ARROW_GRIDS: GridWriter =
    GridWriter { record: write::record, frame: |_| write::grids(ipc::file_writer) };
pub(super) const ARROW_STREAM_GRIDS: GridWriter =
    GridWriter { record: write::record, frame: |_| write::grids(ipc::stream_writer) };

pub(super) fn parquet_verdicts(table: &Table) -> Encoding {
    write::verdicts(table, parquet::writer)
}

pub(super) fn arrow_verdicts(table: &Table) -> Encoding {
    write::verdicts(table, ipc::file_writer)
}

pub(super) fn arrow_stream_verdicts(table: &Table) -> Encoding {
    write::verdicts(table, ipc::stream_writer)
}

type OpenFile = fn(Stored, bool) -> io::Result<Arc<dyn ColumnFile>>;

fn open(
    open_file: OpenFile,
    source: &mut Source<'_>,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Opened> {
    let stored = source.take_stored()?;
    let file = guarded(|| open_file(stored, options.may_map))
        .map_err(|error| unreadable(source.name(), error))?;
    read::open(file, ledger, options)
}

/// Items that are read as they are asked for. An error is the last.
type Lazy<T> = Box<dyn Iterator<Item = io::Result<T>> + Send>;

/// A row group or a record batch, and how far into the file it reaches.
type Piece = (Lazy<RecordBatch>, u64);

/// A column, or a field inside one.
#[derive(Clone, Debug, PartialEq)]
struct ColumnPath {
    root: usize,
    inside: Vec<String>,
}

/// What to read of a file. Batches have the roots of the paths, in the file's order.
#[derive(Clone, Default)]
struct Projection {
    paths: Vec<ColumnPath>,
    /// Strings may come as a dictionary, whatever the schema says.
    allows_dictionaries: bool,
}

impl Projection {
    fn all(schema: &SchemaRef) -> Self {
        let paths = (0..schema.fields().len()).map(|root| ColumnPath { root, inside: Vec::new() });
        Self { paths: paths.collect(), allows_dictionaries: false }
    }

    fn roots(&self) -> Vec<usize> {
        let mut roots: Vec<_> = self.paths.iter().map(|path| path.root).collect();
        roots.sort_unstable();
        roots.dedup();
        roots
    }
}

/// A table that has been opened.
trait ColumnFile: std::any::Any + Debug + Send + Sync {
    /// The name of its format.
    fn format(&self) -> &'static str;

    fn schema(&self) -> SchemaRef;

    fn pieces(self: Arc<Self>, projection: Projection) -> Lazy<Piece>;

    /// A writer of files like this one.
    fn writer(&self, schema: SchemaRef) -> io::Result<Box<dyn write::BatchWriter>>;

    /// A frame that adds a column without decoding the others, if the format allows that.
    fn annotated_in_place(self: Arc<Self>, _name: &str) -> Option<io::Result<Box<dyn Frame>>> {
        None
    }

    /// Whether the rows of both can be written to one file.
    fn matches(&self, other: &dyn ColumnFile) -> bool {
        self.format() == other.format() && self.schema().fields() == other.schema().fields()
    }
}

/// Runs code of the Arrow libraries, which may panic on a damaged file.
fn guarded<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(damaged(message.unwrap_or("it cannot be decoded")))
    })
}

fn next_guarded<T>(items: &mut Lazy<T>) -> io::Result<Option<T>> {
    guarded(|| items.next().transpose())
}

fn damaged(cause: impl Display) -> io::Error {
    let cause: String = cause.to_string().chars().take(300).collect();
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("the file is damaged or cut short: {}", printable(cause.as_bytes())),
    )
}

/// The error for a file that its library cannot read.
fn unreadable(name: &str, error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::InvalidData | io::ErrorKind::Unsupported => {
            Error::invalid(error.to_string()).at(Place::whole(name))
        }
        io::ErrorKind::UnexpectedEof => unreadable(name, damaged(error)),
        _ => Error::read(name, error),
    }
}

/// The most that one page or buffer may claim to hold when it is decompressed.
const MAX_BUFFER_LEN: u64 = 1 << 30;

fn too_large() -> io::Error {
    damaged("it claims a page or a buffer of more than 1 GiB, which is the limit")
}
