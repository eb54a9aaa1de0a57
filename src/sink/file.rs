//! A file that appears whole or not at all.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::compress::Compressor;
use super::draft::Draft;
use super::identity::{Identity, is_stdout, links_from, stdout_as_file};
use crate::error::{Error, Place, printable};
use crate::exec::Pool;
use crate::source::{Compression, Input};

/// A file being written, which gets its name when it is [finished](Self::finish). If it is dropped
/// before that, an existing file stays as it was. A name that ends in `.gz` or `.zst` compresses.
///
/// A link keeps pointing at the file, and a file that is replaced keeps its permissions and its
/// owner. A device, a pipe or an open descriptor such as `/dev/fd/3` is written to as it is.
/// `/dev/stdout` is standard output on every system.
///
/// ```
/// use gridscan::{Generator, OutputFile, OutputFormat};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("all.txt.gz");
/// let mut file = OutputFile::create(&path, 0)?;
/// Generator::all().write(OutputFormat::Lines, &mut file)?;
/// assert!(!path.exists());
/// file.finish()?;
/// assert!(path.exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct OutputFile {
    writer: BufWriter<Compressor>,
    name: String,
    draft: Option<Draft>,
}

impl OutputFile {
    /// Starts writing the file. Compression uses at most `threads` threads, or all cores for 0.
    ///
    /// # Errors
    ///
    /// If the file cannot be created. Every error from an `OutputFile` starts with the file's name.
    pub fn create(path: impl AsRef<Path>, threads: usize) -> io::Result<Self> {
        Self::compressed(path.as_ref(), Compression::named_by(path.as_ref()), threads)
    }

    pub(crate) fn compressed(
        path: &Path,
        compression: Option<Compression>,
        threads: usize,
    ) -> io::Result<Self> {
        let name = printable(path.display().to_string().as_bytes());
        let threads = if compression.is_some() { Pool::new(threads).threads_to_start() } else { 0 };
        let open = || {
            let (file, draft) = open(path)?;
            Ok((Compressor::new(file, compression, threads)?, draft))
        };
        let (compressor, draft) = open().map_err(|error| named(&name, &error))?;
        Ok(Self { writer: BufWriter::new(compressor), name, draft })
    }

    /// The file's temporary name, on systems where it needs one. A signal handler may want to
    /// remove it.
    #[doc(hidden)]
    pub fn temporary_path(&self) -> Option<&Path> {
        self.draft.as_ref()?.temporary_path()
    }

    /// Writes any buffered data, and gives the file its name.
    ///
    /// # Errors
    ///
    /// If writing or renaming fails.
    pub fn finish(self) -> io::Result<()> {
        let file = self
            .writer
            .into_inner()
            .map_err(io::IntoInnerError::into_error)
            .and_then(Compressor::finish);
        let published =
            file.and_then(|file| self.draft.map_or(Ok(()), |draft| draft.publish(&file)));
        published.map_err(|error| named(&self.name, &error))
    }

    /// Checks that these outputs are different files, and that none is one of the inputs.
    ///
    /// # Errors
    ///
    /// If an output is an input or another output. The error names the first such output.
    #[doc(hidden)]
    pub fn check_apart(outputs: &[impl AsRef<Path>], inputs: &[Input<'_>]) -> Result<(), Error> {
        let outputs: Vec<_> = outputs
            .iter()
            .map(|path| (path.as_ref(), Identity::of_output(path.as_ref())))
            .collect();
        let any_exists =
            outputs.iter().any(|(_, identity)| matches!(identity, Some(Identity::File { .. })));
        let read: HashSet<_> = if any_exists {
            inputs.iter().filter_map(Identity::of_input).collect()
        } else {
            HashSet::new()
        };
        let mut written = HashSet::new();
        for (path, identity) in outputs {
            let message = match identity {
                Some(identity) if read.contains(&identity) => {
                    "the output is also an input; write to another file"
                }
                Some(identity) if !written.insert(identity.clone()) => {
                    "two outputs would have this name"
                }
                _ => continue,
            };
            return Err(Error::invalid(message).at(Place::whole(&path.display().to_string())));
        }
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| named(&self.name, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| named(&self.name, &error))
    }
}

pub(super) fn named(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{name}: {error}"))
}

fn open(path: &Path) -> io::Result<(File, Option<Draft>)> {
    if is_stdout(path) {
        return Ok((stdout_as_file()?, None));
    }
    let is_descriptor = links_from(path).any(|link| is_descriptor(&link));
    // Opening the target also refuses a read-only file, which a rename would silently replace.
    let replaced = match File::options().write(true).append(is_descriptor).open(path) {
        Ok(file) if is_descriptor || Identity::of_open(&file).is_none() => return Ok((file, None)),
        Ok(file) => Some(file),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = links_from(path).last().unwrap_or_default();
    let (file, draft) = Draft::create(target, replaced.as_ref())?;
    Ok((file, Some(draft)))
}

/// Whether a path names an open descriptor. Its file may have been renamed or removed, so it is
/// written in place.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || path.starts_with("/proc") && path.parent().is_some_and(|folder| folder.ends_with("fd"))
}
