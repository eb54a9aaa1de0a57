//! Why a file of columns cannot be read.

use std::fmt::Display;
use std::io;

use crate::error::{Error, Place, printable};

pub(super) fn damaged(cause: impl Display) -> io::Error {
    let cause: String = cause.to_string().chars().take(300).collect();
    let message = format!("the file is damaged or cut short: {}", printable(cause.as_bytes()));
    io::Error::new(io::ErrorKind::InvalidData, message)
}

/// For a file that may be sound, but has something that is not read.
pub(super) fn refused(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, message.into())
}

pub(super) fn joined(format: &str) -> io::Error {
    refused(format!("found several {format} files joined into one, expected one: give them apart"))
}

/// Whether an error is about what a file holds, and not about the system.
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

pub(super) fn unsound_page() -> io::Error {
    damaged("a page cannot be decoded")
}
