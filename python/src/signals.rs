//! Noticing Ctrl-C during long work.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use gridscan::Cancel;
use pyo3::prelude::*;

const INTERVAL: Duration = Duration::from_millis(50);
/// How many steps of a loop run before other Python threads get a turn. One of them may be about to
/// send the signal.
const STEPS_A_TURN: usize = 1 << 13;

/// Checks for signals inside a loop that holds the interpreter's lock.
#[derive(Default)]
pub struct Signals {
    steps: usize,
}

impl Signals {
    pub fn check(&mut self, py: Python<'_>) -> PyResult<()> {
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_A_TURN) {
            // Any call of Python code hands the lock over, if a thread has asked for it.
            py.run(c"pass", None, None)?;
        }
        py.check_signals()
    }
}

/// Runs `work` on a new thread, and cancels it if a signal's handler raises.
pub fn interruptible<T: Send>(work: impl FnOnce() -> T + Send, cancel: &Cancel) -> PyResult<T> {
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
            let _running = running;
            work()
        })?;
        while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            Python::attach(|py| py.check_signals()).inspect_err(|_| cancel.cancel())?;
        }
        Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
