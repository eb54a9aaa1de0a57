//! Stopping a scan from outside.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

/// Stops the scans that were given a copy of it. They end after the chunks that are under way,
/// with [`ErrorKind::Cancelled`](crate::error::ErrorKind::Cancelled).
///
/// ```
/// use gridscan::{Cancel, ErrorKind, Input, Scanner};
///
/// let cancel = Cancel::new();
/// let scanner = Scanner::new().cancel_on(cancel.clone());
/// let endless = Input::reader("endless", std::io::repeat(b'\n'));
/// let scan = std::thread::spawn(move || scanner.count(endless));
/// cancel.cancel();
/// assert_eq!(scan.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Returns a handle that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the scans to stop. It cannot be undone.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }
}
