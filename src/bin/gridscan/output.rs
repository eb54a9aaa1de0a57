//! Where the results go: standard output, a device, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use same_file::Handle;
use tempfile::TempPath;

use crate::App;
use crate::compress::{Compression, Compressor};
use crate::console::Console;
use crate::options::is_stdin;
use crate::signals::{self, Temporary};
use crate::style::Paint;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

pub struct Output {
    writer: BufWriter<Compressor>,
    name: String,
    /// The file being written, and the name that it gets when it is complete.
    pending: Option<(TempPath, PathBuf)>,
    /// Present if results go to a terminal, where the first one takes the place of the bar.
    console: Option<Console>,
    pub paint: Paint,
}

impl App {
    /// Runs a command that reads `inputs` and writes results. Without an error, they are complete.
    pub fn with_output<T, E: Into<anyhow::Error>>(
        &self,
        inputs: &[&Path],
        work: impl FnOnce(&mut Output) -> Result<T, E>,
    ) -> Result<T> {
        let mut out = Output::open(self, inputs)?;
        let is_typed = inputs.iter().copied().any(is_stdin) && io::stdin().is_terminal();
        if !inputs.is_empty() && !is_typed {
            self.console.start_bar(|| total_size(inputs));
        }
        let outcome = work(&mut out);
        self.console.end_bar();
        let outcome = outcome.map_err(Into::into)?;
        out.finish()?;
        Ok(outcome)
    }
}

fn total_size(inputs: &[&Path]) -> Option<u64> {
    let size = |path: &&Path| {
        let metadata = if is_stdin(path) {
            Handle::stdin().ok()?.as_file().metadata()
        } else {
            fs::metadata(path)
        };
        metadata.ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
    };
    inputs.iter().map(size).sum()
}

impl Output {
    fn open(app: &App, inputs: &[&Path]) -> Result<Self> {
        let path = app.global.output.as_deref().filter(|path| !is_stdin(path));
        let name = path.map_or("<stdout>".to_owned(), |path| path.display().to_string());
        let opened = match path {
            Some(path) => open_path(path, inputs),
            None => stdout(inputs).map(|file| (file, None)),
        };
        let (file, pending) = opened.with_context(|| name.clone())?;
        let is_terminal = file.is_terminal();
        let compressor = Compressor::new(file, path.and_then(Compression::of), app.global.threads)
            .with_context(|| name.clone())?;
        let paint = Paint::new(app.global.color, is_terminal);
        Ok(Self {
            writer: BufWriter::new(compressor),
            name,
            pending,
            console: is_terminal.then(|| app.console.clone()),
            paint,
        })
    }

    fn finish(self) -> io::Result<()> {
        let finished = self
            .writer
            .into_inner()
            .map_err(io::IntoInnerError::into_error)
            .and_then(Compressor::finish);
        let renamed = finished.and_then(|()| match self.pending {
            Some((temporary, path)) => Ok(temporary.persist(path)?),
            None => Ok(()),
        });
        renamed.map_err(|error| named(&self.name, &error))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(console) = self.console.take() {
            console.end_bar();
        }
        self.writer.write(bytes).map_err(|error| named(&self.name, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| named(&self.name, &error))
    }
}

fn named(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{name}: {error}"))
}

/// Standard output without the line buffering of [`io::stdout`].
fn stdout(inputs: &[&Path]) -> Result<File> {
    let handle = Handle::stdout()?;
    if handle.as_file().metadata()?.is_file() {
        refuse_input(&handle, inputs)?;
    }
    Ok(handle.as_file().try_clone()?)
}

fn refuse_input(output: &Handle, inputs: &[&Path]) -> Result<()> {
    // Opening a pipe just to look at it would disturb its writer.
    for input in inputs.iter().filter(|input| is_stdin(input) || input.is_file()) {
        let handle = if is_stdin(input) { Handle::stdin() } else { Handle::from_path(input) };
        if handle.is_ok_and(|handle| handle == *output) {
            bail!("the output is also an input; write to another file");
        }
    }
    Ok(())
}

fn open_path(path: &Path, inputs: &[&Path]) -> Result<(File, Option<(TempPath, PathBuf)>)> {
    let existing = match fs::metadata(path) {
        Ok(metadata) => Some(metadata),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error.into()),
    };
    if let Some(metadata) = &existing {
        // This also refuses a file that is read-only, which renaming would not.
        let file = File::options().write(true).open(path)?;
        if !metadata.is_file() {
            return Ok((file, None));
        }
        let handle = Handle::from_file(file)?;
        refuse_input(&handle, inputs)?;
        // As with `-o /dev/stdout >> log`.
        if Handle::stdout().is_ok_and(|stdout| stdout == handle) {
            return Ok((stdout(inputs)?, None));
        }
    }
    let target = follow_links(path);
    let folder =
        target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (file, temporary) = create_temporary(Temporary::Output, folder)?;
    if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    Ok((file, Some((temporary, target))))
}

/// A new file that is removed when its path is dropped, or a signal ends the run.
pub fn create_temporary(which: Temporary, folder: &Path) -> io::Result<(File, TempPath)> {
    let file = tempfile::Builder::new().prefix(".gridscan-").make_in(folder, |path| {
        signals::remove_on_signal(which, path);
        File::create_new(path)
    });
    Ok(file?.into_parts())
}

/// The file that a link leads to, which need not exist. It is replaced, and the link stays.
fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}
