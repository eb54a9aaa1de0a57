//! Threads, order and cancellation.

mod cancel;
pub(crate) mod pipeline;
mod pool;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cancel::Cancel;
pub(crate) use pool::Pool;

/// Locks a mutex and ignores poisoning, which only means that a panic is already on its way to the
/// caller.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
