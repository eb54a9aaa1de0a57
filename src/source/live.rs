//! Pipes and terminals, whose bytes may arrive slowly.
//!
//! Before a read blocks, it returns a special error that means "quiet". That passes up through any
//! decompressor, and makes the scan deliver all complete records. The next read then waits.

use std::io::{self, Read};
use std::{error, fmt};

#[derive(Debug)]
struct Quiet;

impl fmt::Display for Quiet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the input is quiet")
    }
}

impl error::Error for Quiet {}

/// The error that says "quiet". It has the kind `WouldBlock`, after which decompressors can resume.
#[cfg(any(unix, test))]
pub(crate) fn quiet() -> io::Error {
    io::Error::new(io::ErrorKind::WouldBlock, Quiet)
}

pub(super) fn is_quiet(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<Quiet>())
}

/// A reader that yields a deferred error once, if there is one, and then the end.
pub(super) struct PutOff(pub Option<io::Error>);

impl Read for PutOff {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

#[cfg(unix)]
pub(super) use pipe::Pipe;

#[cfg(unix)]
mod pipe {
    use std::fs::File;
    use std::io::{self, Read};
    use std::sync::Arc;
    use std::time::{Duration, Instant};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    /// How long bytes that have arrived wait for more. A fast pipe is reported as quiet at most
    /// this often.
    const MAX_DELAY: Duration = Duration::from_millis(5);
    /// The longest single wait, after which the scan checks for cancellation.
    const MAX_WAIT: Duration = Duration::from_millis(100);

    pub struct Pipe {
        file: Arc<File>,
        /// When to report the pipe as quiet. It is set by the first bytes after the previous
        /// report.
        deadline: Option<Instant>,
    }

    impl Pipe {
        pub fn new(file: Arc<File>) -> Self {
            // A larger pipe lets the writer run ahead. The call fails harmlessly on anything but a
            // pipe.
            #[cfg(target_os = "linux")]
            let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
            Self { file, deadline: None }
        }
    }

    impl Read for Pipe {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let wait = self
                .deadline
                .map_or(MAX_WAIT, |deadline| deadline.saturating_duration_since(Instant::now()));
            let wait = Timespec::try_from(wait).map_err(io::Error::other)?;
            if poll(&mut [PollFd::new(&self.file, PollFlags::IN)], Some(&wait))? == 0 {
                return Err(self
                    .deadline
                    .take()
                    .map_or(io::ErrorKind::Interrupted.into(), |_| super::quiet()));
            }
            self.deadline.get_or_insert_with(|| Instant::now() + MAX_DELAY);
            self.file.read(buffer)
        }
    }
}
