//! Removes temporary files when a signal ends the run, and reports a mapped file that shrank.
//!
//! A signal handler may not lock or allocate, so all that it needs is prepared as C strings.

use std::ffi::{CString, c_char};
use std::path::Path;
use std::sync::atomic::{AtomicPtr, Ordering};

/// The temporary files to remove: those of the results, the rejects and the wrong records.
static TEMPORARY: [AtomicPtr<c_char>; 3] = [const { AtomicPtr::new(std::ptr::null_mut()) }; 3];
/// The message to print on `SIGBUS`, which means that a page of a mapped file is gone.
static LOST_PAGE: AtomicPtr<c_char> = AtomicPtr::new(std::ptr::null_mut());

/// Registers a file for removal if a signal ends the run.
pub fn remove_on_signal(path: &Path) {
    if let Some(free) = TEMPORARY.iter().find(|slot| slot.load(Ordering::SeqCst).is_null()) {
        publish(free, path.as_os_str().as_encoded_bytes().to_vec());
    }
}

/// Sets the input's name for the message on `SIGBUS`.
pub fn now_reading(name: &str) {
    let message =
        format!("gridscan: {name}: the file shrank, or its disk failed, while it was being read\n");
    publish(&LOST_PAGE, message.into_bytes());
}

/// Stores a C string for the handler. The string is leaked, since a handler may be reading it at
/// any time.
fn publish(slot: &AtomicPtr<c_char>, text: Vec<u8>) {
    if let Ok(text) = CString::new(text) {
        slot.store(text.into_raw(), Ordering::SeqCst);
    }
}

#[expect(unsafe_code, reason = "no safe interface can handle SIGBUS")]
pub fn install() {
    extern "C" fn handle(signal: libc::c_int) {
        // SAFETY: all these calls are async-signal-safe, and each pointer is null or comes from
        // `publish`, so it is a C string that lives for ever.
        unsafe {
            for path in TEMPORARY.iter().map(|path| path.load(Ordering::SeqCst)) {
                if !path.is_null() {
                    libc::unlink(path);
                }
            }
            if signal != libc::SIGBUS {
                // Dying of the signal tells a shell to stop its loop too.
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
                return;
            }
            // Several threads may get `SIGBUS` at once. The first prints the message and exits,
            // while the others sleep.
            let message = LOST_PAGE.swap(std::ptr::null_mut(), Ordering::SeqCst);
            if message.is_null() {
                libc::sleep(1);
            } else {
                libc::write(libc::STDERR_FILENO, message.cast(), libc::strlen(message));
            }
            libc::_exit(crate::exit::ERROR_STATUS.into());
        }
    }

    // SAFETY: `handle` has the signature of a signal handler, and is async-signal-safe.
    unsafe {
        // Exceeding a file size limit then fails the write, as a full disk does.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        for signal in [libc::SIGBUS, libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
            let before = libc::signal(signal, handle as *const () as libc::sighandler_t);
            // A signal that the parent ignores, as `nohup` does, stays ignored.
            if before == libc::SIG_IGN && signal != libc::SIGBUS {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}
