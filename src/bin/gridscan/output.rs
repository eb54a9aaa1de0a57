//! Where the results go: standard output, or files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use gridscan::{Input, OutputFile};

use crate::console::Console;
use crate::options::is_stdin;
use crate::style::Paint;
use crate::{App, signals};

pub struct Output {
    destination: Destination,
    /// Present if results go to a terminal, where the first one takes the place of the bar.
    console: Option<Console>,
    pub is_terminal: bool,
    pub paint: Paint,
    /// Other files are being written, so the run goes on if the reader of the results goes away.
    pub outlives_reader: bool,
}

enum Destination {
    Stdout(BufWriter<File>),
    File(OutputFile),
    /// The reader has gone, and the results are thrown away.
    Gone,
}

impl App {
    /// Runs a command that reads nothing and writes results. Without an error, they are complete.
    pub fn with_output<T, E: Into<anyhow::Error>>(
        &self,
        work: impl FnOnce(&mut Output) -> Result<T, E>,
    ) -> Result<T> {
        let mut out = Output::open(self)?;
        let outcome = work(&mut out);
        self.console.end_bar();
        let outcome = outcome.map_err(Into::into)?;
        out.finish()?;
        Ok(outcome)
    }

    /// Checks that the results and the `others` that are written go to files of their own.
    pub fn check_outputs(&self, others: &[&Path], inputs: &[Input<'_>]) -> Result<()> {
        let mut outputs: Vec<_> = others.iter().copied().filter(|path| !is_stdin(path)).collect();
        let results = self.global.output_path();
        // All that is named `-` shares standard output.
        if results.is_none() || outputs.len() < others.len() {
            outputs.push(Path::new(STDOUT_PATH));
        }
        outputs.extend(results);
        Ok(OutputFile::check_apart(&outputs, inputs)?)
    }

    /// Shows a bar over all the inputs, unless one is being typed.
    pub fn start_bar(&self, inputs: &[Input<'_>]) {
        let size = |input: &Input<'_>| {
            let metadata = fs::metadata(input.as_path().unwrap_or(Path::new("/dev/stdin")));
            metadata.ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
        };
        if !(inputs.iter().any(Input::is_stdin) && io::stdin().is_terminal()) {
            self.console.start_bar(|| inputs.iter().map(size).sum());
        }
    }

    pub fn create_side_file(&self, path: &Path) -> Result<SideFile> {
        self.create_file(path).map(SideFile)
    }

    fn create_file(&self, path: &Path) -> Result<OutputFile> {
        let path = if is_stdin(path) { Path::new(STDOUT_PATH) } else { path };
        let file = OutputFile::create(path, self.global.threads())?;
        file.temporary_path().into_iter().for_each(signals::remove_on_signal);
        Ok(file)
    }
}

impl Output {
    fn open(app: &App) -> Result<Self> {
        let (destination, is_terminal) = match app.global.output_path() {
            Some(path) => (Destination::File(app.create_file(path)?), false),
            None => (
                Destination::Stdout(BufWriter::new(stdout().context(STDOUT)?)),
                io::stdout().is_terminal(),
            ),
        };
        let console = is_terminal.then(|| app.console.clone());
        Ok(Self {
            destination,
            console,
            outlives_reader: false,
            is_terminal,
            paint: Paint::new(app.global.color, is_terminal),
        })
    }

    fn finish(self) -> io::Result<()> {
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
            // A Windows console takes only what `io::stdout` has converted.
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

/// An output beside the results. Unlike those, it is not done when its reader goes away.
pub struct SideFile(OutputFile);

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
/// The library takes this for standard output on every system.
const STDOUT_PATH: &str = "/dev/stdout";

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
