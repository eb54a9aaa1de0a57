//! Where the results go: standard output, or files that appear whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Context, Result};
use clap::ColorChoice;
use gridscan::OutputFile;

use crate::console::Console;
use crate::style::Paint;

pub struct Output {
    destination: Destination,
    /// The console, if results go to a terminal. The first write then removes the progress bar.
    console: Option<Console>,
    pub is_terminal: bool,
    pub paint: Paint,
    /// Whether the run must go on after a closed pipe, because it is writing other files too.
    pub outlives_reader: bool,
}

enum Destination {
    Stdout(BufWriter<File>),
    File(OutputFile),
    /// The reader has gone, and the results are thrown away.
    Gone,
}

impl Output {
    /// Writes to `file`, or to standard output if there is none.
    pub fn new(file: Option<OutputFile>, console: &Console, color: ColorChoice) -> Result<Self> {
        let (destination, is_terminal) = match file {
            Some(file) => (Destination::File(file), false),
            None => (
                Destination::Stdout(BufWriter::new(stdout().context(STDOUT)?)),
                io::stdout().is_terminal(),
            ),
        };
        let console = is_terminal.then(|| console.clone());
        Ok(Self {
            destination,
            console,
            outlives_reader: false,
            is_terminal,
            paint: Paint::new(color, is_terminal),
        })
    }

    pub fn finish(self) -> io::Result<()> {
        match self.destination {
            Destination::Stdout(mut stdout) => stdout.flush().map_err(on_stdout),
            Destination::File(file) => file.finish(),
            Destination::Gone => Ok(()),
        }
    }

    /// Turns a closed pipe into success with the value `discarded`, if the run must go on.
    fn outliving<T>(&mut self, outcome: io::Result<T>, discarded: T) -> io::Result<T> {
        match outcome {
            Err(error) if self.outlives_reader && error.kind() == io::ErrorKind::BrokenPipe => {
                self.destination = Destination::Gone;
                Ok(discarded)
            }
            outcome => outcome,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(console) = self.console.take() {
            console.end_bar();
        }
        let written = match &mut self.destination {
            // A Windows console needs UTF-16, and only `io::stdout` converts to that.
            Destination::Stdout(_) if self.is_terminal => {
                io::stdout().write(bytes).map_err(on_stdout)
            }
            Destination::Stdout(stdout) => stdout.write(bytes).map_err(on_stdout),
            Destination::File(file) => file.write(bytes),
            Destination::Gone => Ok(bytes.len()),
        };
        self.outliving(written, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = match &mut self.destination {
            Destination::Stdout(_) if self.is_terminal => io::stdout().flush().map_err(on_stdout),
            Destination::Stdout(stdout) => stdout.flush().map_err(on_stdout),
            Destination::File(file) => file.flush(),
            Destination::Gone => Ok(()),
        };
        self.outliving(flushed, ())
    }
}

/// A second output, such as that of `--rejects`. A closed pipe is an error here, whereas on the
/// main output it ends the run quietly.
pub struct SideFile(pub OutputFile);

impl SideFile {
    pub fn finish(self) -> io::Result<()> {
        self.0.finish().map_err(as_failure)
    }
}

impl Write for SideFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(as_failure)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(as_failure)
    }
}

fn as_failure(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::BrokenPipe {
        io::Error::other(error.to_string())
    } else {
        error
    }
}

const STDOUT: &str = "<stdout>";

fn on_stdout(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{STDOUT}: {error}"))
}

/// Standard output without the line buffering of [`io::stdout`].
fn stdout() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    handle.map(File::from)
}
