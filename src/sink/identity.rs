//! Identifies regular files, so that two paths to the same file compare equal.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::source::{Input, stdin_as_file};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;
const STDOUT_NAMES: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    File {
        device: u64,
        number: u64,
    },
    /// A file that does not exist yet, by its resolved path.
    Planned(PathBuf),
}

/// Each constructor returns `None` for a device or a pipe.
impl Identity {
    pub fn of_output(path: &Path) -> Option<Self> {
        if is_stdout(path) {
            return Self::of_open(&stdout_as_file().ok()?);
        }
        Self::at(path).unwrap_or_else(|_| Self::planned(path))
    }

    pub fn of_input(input: &Input<'_>) -> Option<Self> {
        match input.as_path() {
            Some(path) => Self::at(path).ok()?,
            None if input.is_stdin() => Self::of_open(&stdin_as_file().ok()?),
            None => None,
        }
    }

    fn planned(path: &Path) -> Option<Self> {
        let path = std::path::absolute(links_from(path).last()?).ok()?;
        let mut resolved = path.ancestors().find_map(|folder| {
            Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?))
        })?;
        if cfg!(windows) {
            resolved.as_mut_os_str().make_ascii_lowercase();
        }
        Some(Self::Planned(resolved))
    }
}

#[cfg(unix)]
impl Identity {
    pub fn of_open(file: &File) -> Option<Self> {
        Self::described_by(&file.metadata().ok()?)
    }

    /// Identifies a path without opening it, since opening a pipe would wait for its other end.
    fn at(path: &Path) -> io::Result<Option<Self>> {
        Ok(Self::described_by(&fs::metadata(path)?))
    }

    fn described_by(metadata: &fs::Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        metadata.is_file().then(|| Self::File { device: metadata.dev(), number: metadata.ino() })
    }
}

#[cfg(windows)]
impl Identity {
    pub fn of_open(file: &File) -> Option<Self> {
        winapi_util::file::typ(file).ok().filter(winapi_util::file::Type::is_disk)?;
        let found = winapi_util::file::information(file).ok()?;
        Some(Self::File { device: found.volume_serial_number(), number: found.file_index() })
    }

    fn at(path: &Path) -> io::Result<Option<Self>> {
        Ok(Self::of_open(&File::open(path)?))
    }
}

/// Yields the path, and then each target that its symbolic links lead to. The last need not exist.
pub(super) fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

pub(super) fn is_stdout(path: &Path) -> bool {
    links_from(path).any(|link| STDOUT_NAMES.iter().any(|name| link == Path::new(name)))
}

/// Duplicates standard output. The copy shares its offset, which reopening the path would not.
pub(super) fn stdout_as_file() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    handle.map(File::from)
}
