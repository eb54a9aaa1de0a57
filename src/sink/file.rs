//! A file that appears whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::compress::Compressor;
use super::draft::Draft;
use crate::error::{Error, Place, printable};
use crate::exec::Pool;
use crate::source::{Compression, Input, stdin_as_file};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// A file being written, which gets its name when it is [finished](Self::finish). If it is dropped
/// before that, an existing file stays as it was. A name that ends in `.gz` or `.zst` compresses.
///
/// A link keeps pointing at the file, and a file that is replaced keeps its permissions and its
/// owner. A device, a pipe or an open descriptor such as `/dev/fd/3` is written to as it is.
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
    /// Starts the file, to be compressed on at most so many threads, or on all cores for 0.
    ///
    /// # Errors
    ///
    /// If it cannot be created. Each error of this type starts with the file's name.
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

    /// The name that it has until it is finished, where the system cannot do without one. A signal
    /// handler may want to remove that.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.draft.as_ref()?.temporary_path()
    }

    /// Writes what is left, and gives the file its name.
    ///
    /// # Errors
    ///
    /// If either fails.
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
    /// With the name of the first that is.
    pub fn check_apart(outputs: &[impl AsRef<Path>], inputs: &[Input<'_>]) -> Result<(), Error> {
        let outputs: Vec<_> =
            outputs.iter().map(|path| (path.as_ref(), Identity::of(path.as_ref()))).collect();
        let any_exists =
            outputs.iter().any(|(_, identity)| matches!(identity, Some(Identity::File(_))));
        let read: HashSet<_> =
            inputs.iter().filter(|_| any_exists).filter_map(Identity::of_input).collect();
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
    let existing = match fs::metadata(path) {
        Ok(metadata) => Some(metadata),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if let Some(metadata) = &existing {
        let is_descriptor = links_from(path).any(|link| is_descriptor(&link));
        // This also refuses a file that is read-only, which renaming would not.
        let file =
            File::options().write(true).append(is_descriptor && metadata.is_file()).open(path)?;
        if is_descriptor || !metadata.is_file() {
            return Ok((file, None));
        }
    }
    let (file, draft) =
        Draft::create(links_from(path).last().unwrap_or_default(), existing.as_ref())?;
    Ok((file, Some(draft)))
}

/// The path, and each that it leads to as a link. The last need not exist.
fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

/// Such a file may have been renamed or removed since it was opened, so its name means nothing.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || path.starts_with("/proc") && path.parent().is_some_and(|folder| folder.ends_with("fd"))
}

/// What tells one regular file from another.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    File(FileId),
    /// It does not exist yet.
    Planned(PathBuf),
}

#[cfg(unix)]
type FileId = (u64, u64);
#[cfg(not(unix))]
type FileId = PathBuf;

impl Identity {
    fn of(path: &Path) -> Option<Self> {
        if let Ok(metadata) = fs::metadata(path) {
            return Self::of_existing(&metadata, path);
        }
        let path = std::path::absolute(links_from(path).last()?).ok()?;
        let resolved = path.ancestors().find_map(|folder| {
            Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?))
        });
        resolved.map(Self::Planned)
    }

    fn of_input(input: &Input<'_>) -> Option<Self> {
        match input.as_path() {
            Some(path) => Self::of_existing(&fs::metadata(path).ok()?, path),
            None if input.is_stdin() => {
                Self::of_existing(&stdin_as_file().ok()?.metadata().ok()?, Path::new(""))
            }
            None => None,
        }
    }

    #[cfg(unix)]
    fn of_existing(metadata: &Metadata, _: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        metadata.is_file().then(|| Self::File((metadata.dev(), metadata.ino())))
    }

    #[cfg(not(unix))]
    fn of_existing(metadata: &Metadata, path: &Path) -> Option<Self> {
        path.canonicalize().ok().filter(|_| metadata.is_file()).map(Self::File)
    }
}
