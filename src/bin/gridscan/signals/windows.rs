//! Removes temporary files on Ctrl-C. Windows runs the handler on its own thread, so it may lock.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// The status of a process that Ctrl-C has ended.
const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32.cast_signed();

static TEMPORARY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Registers a file for removal if Ctrl-C ends the run.
pub fn remove_on_signal(path: &Path) {
    TEMPORARY.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
}

/// Windows does not let a mapped file shrink, so no input needs naming.
pub fn now_reading(_name: &str) {}

pub fn install() {
    // Without a handler the run still ends, and may leave a temporary file.
    let _ = ctrlc::set_handler(|| {
        for path in TEMPORARY.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            let _ = std::fs::remove_file(path);
        }
        std::process::exit(STATUS_CONTROL_C_EXIT);
    });
}
