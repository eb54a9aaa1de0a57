//! How a run ends: its exit status, and the message for an error.

use std::io;

/// The exit status after any error. Status 1 is kept for a wrong answer in `verify`.
pub const ERROR_STATUS: u8 = 2;

/// Formats an error with its causes. The chain stops at a library error, whose message already
/// includes its cause.
pub fn describe(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        parts.push(cause.to_string());
        if cause.is::<gridscan::Error>() {
            break;
        }
    }
    parts.join(": ")
}

/// Whether the reader of the results has gone, as `head` does when it has enough.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref::<gridscan::Error>() {
        Some(error) if error.kind() == gridscan::ErrorKind::Write => error.io_error(),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
