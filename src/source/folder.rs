//! The files of a folder.

use std::io;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::Input;
use crate::error::{Error, Place, Result};

impl Input<'_> {
    /// The inputs that this one stands for. For a folder, that is every regular file under it, in
    /// the order of their paths, leaving out names that start with `.` or `_`. Links are followed,
    /// except back into a folder that is being listed. Any other input stands for itself.
    ///
    /// A scan does this by itself.
    ///
    /// # Errors
    ///
    /// If a folder cannot be listed, has a broken link, or has no such file.
    pub fn files(self) -> Result<Vec<Self>, Error> {
        let Some(folder) = self.as_path().filter(|path| path.is_dir()) else {
            return Ok(vec![self]);
        };
        let is_shown = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
        let mut files = Vec::new();
        for entry in WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_shown)
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let inside = entry.path().strip_prefix(folder).ok().map(Path::to_owned);
                    files.push(Self { inside, ..Self::path(entry.path()) });
                }
                Ok(_) => {}
                Err(error)
                    if error.loop_ancestor().is_some()
                        || error.depth() > 0 && error.path().is_some_and(is_hidden) => {}
                Err(error) => {
                    let name = error.path().unwrap_or(folder).display().to_string();
                    let cause =
                        error.into_io_error().unwrap_or_else(|| io::ErrorKind::Other.into());
                    return Err(Error::read(&name, cause));
                }
            }
        }
        if files.is_empty() {
            let message = "found a folder without files, expected one whose name does not start with `.` or `_`";
            return Err(Error::invalid(message).at(Place::whole(&self.name)));
        }
        Ok(files)
    }

    /// The path of its output inside a folder of outputs.
    pub(crate) fn output_name(&self) -> Result<&Path> {
        let name = self.inside.as_deref().or_else(|| self.as_path()?.file_name().map(Path::new));
        name.ok_or_else(|| {
            Error::invalid("found an input without a file name, expected one for its output")
                .at(Place::whole(&self.name))
        })
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'.' | b'_', ..]))
}
