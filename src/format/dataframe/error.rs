//! The errors of reading Parquet and Arrow, and how the crates' errors and panics become ours.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, Place, printable};

/// An error from the operating system, from one of the crates, or from this module.
pub(super) type AnyError = Box<dyn std::error::Error + Send + Sync>;
pub(super) type Fallible<T> = Result<T, AnyError>;

/// Runs code that calls the crates. Their errors and panics are reported as a damaged file, unless
/// the operating system caused them.
pub(super) fn guarded<T>(work: impl FnOnce() -> Fallible<T>) -> io::Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        damaged(message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason was given"))
    })?;
    outcome.map_err(|error| match error.downcast::<io::Error>() {
        Ok(error) => *error,
        Err(error) => system_cause(&*error).unwrap_or_else(|| damaged(error)),
    })
}

/// Finds an operating system's error among the causes. The kind is checked, because the crates also
/// wrap a decompressor's complaint in an [`io::Error`].
fn system_cause(error: &(dyn std::error::Error + 'static)) -> Option<io::Error> {
    use io::ErrorKind::{NotFound, OutOfMemory, PermissionDenied, StorageFull};
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    let cause = causes.find_map(|cause| cause.downcast_ref::<io::Error>())?;
    let is_system = cause.raw_os_error().is_some()
        || matches!(cause.kind(), NotFound | OutOfMemory | PermissionDenied | StorageFull);
    is_system.then(|| io::Error::new(cause.kind(), cause.to_string()))
}

pub(super) fn damaged(cause: impl Display) -> io::Error {
    let cause: String = cause.to_string().chars().take(300).collect();
    let message = format!(
        "the file is damaged, or uses something that is not supported: {}; write it again",
        printable(cause.as_bytes())
    );
    io::Error::new(io::ErrorKind::InvalidData, message)
}

/// The error for a file that may be valid, but uses something that gridscan does not support.
pub(super) fn refused(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, message.into())
}

pub(super) fn joined(format: &str) -> io::Error {
    refused(format!(
        "found several {format} files joined into one, expected one; pass them as separate files"
    ))
}

/// Whether an error is about a file's content, and not about the operating system.
pub(super) fn is_about_content(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidData, UnexpectedEof, Unsupported};
    error.raw_os_error().is_none()
        && matches!(error.kind(), InvalidData | UnexpectedEof | Unsupported)
}

pub(super) fn unreadable(name: &str, error: io::Error) -> Error {
    match error.kind() {
        _ if !is_about_content(&error) => Error::read(name, error),
        io::ErrorKind::UnexpectedEof => unreadable(name, damaged(error)),
        _ => Error::invalid(error.to_string()).at(Place::whole(name)),
    }
}

pub(super) fn miscounted() -> io::Error {
    damaged("its columns differ in length")
}
