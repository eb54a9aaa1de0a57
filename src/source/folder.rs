//! The files of a folder.

use std::io;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::{Input, Partition, Selection, TableLog};
use crate::error::{Error, Place, Result};

impl Input<'_> {
    /// Has a folder stand only for some of its files. Any other input stays as it is.
    pub fn select(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// The inputs that this one stands for. For a folder, that is every regular file under it, in
    /// the order of their paths, leaving out names that start with `.` or `_`, unless they are of a
    /// folder `_key=value`. Links are followed, except back into a folder that is being listed. Any
    /// other input stands for itself.
    ///
    /// A scan does this by itself.
    ///
    /// # Errors
    ///
    /// If a folder cannot be listed, has a broken link, or has no such file; or if it is a Delta
    /// table whose log removes one of the files.
    pub fn files(self) -> Result<Vec<Self>, Error> {
        let Some(folder) = self.as_path().filter(|path| path.is_dir()) else {
            return Ok(vec![self]);
        };
        let mut listing =
            Listing { folder, selection: &self.selection, files: Vec::new(), logs: Vec::new() };
        listing.walk()?;
        let Listing { mut files, logs, .. } = listing;
        for log in logs {
            log.check(files.iter().filter_map(Input::as_path))?;
            let is_inside =
                |file: &&mut Self| file.as_path().is_some_and(|path| path.starts_with(&log.table));
            if let Some(first) = files.iter_mut().find(is_inside) {
                first.logs.push(log);
            }
        }
        if files.is_empty() {
            let message = match self.selection.hint() {
                Some(_) => "found a folder of which no file is left, expected one to read",
                None => {
                    "found a folder without files, expected one whose name does not start with `.` or `_`"
                }
            };
            return Err(Error::invalid(message)
                .hinting(self.selection.hint())
                .at(Place::whole(&self.name)));
        }
        Ok(files)
    }

    /// Whether it is a file that was found in a folder.
    pub(crate) fn is_found(&self) -> bool {
        self.inside.is_some()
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

struct Listing<'a, 'i> {
    folder: &'a Path,
    selection: &'a Selection,
    files: Vec<Input<'i>>,
    logs: Vec<TableLog>,
}

impl Listing<'_, '_> {
    fn walk(&mut self) -> Result<()> {
        // The folder may be a partition of a table.
        let partitions = self.folder.ancestors().take_while(|path| is_partition(path));
        self.logs.extend(partitions.filter_map(Path::parent).filter_map(TableLog::of));
        let mut entries =
            WalkDir::new(self.folder).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if self.is_left_out(entry.path(), entry.file_type().is_dir()) => {
                    if entry.file_type().is_dir() {
                        entries.skip_current_dir();
                    }
                }
                Ok(entry) => self.add(&entry),
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) if error.path().is_some_and(|path| self.may_fail(path)) => {}
                Err(error) => {
                    let name = error.path().unwrap_or(self.folder).display().to_string();
                    let cause =
                        error.into_io_error().unwrap_or_else(|| io::ErrorKind::Other.into());
                    return Err(Error::read(&name, cause));
                }
            }
        }
        Ok(())
    }

    fn inside<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.folder).unwrap_or(path)
    }

    fn is_left_out(&self, path: &Path, is_folder: bool) -> bool {
        let inside = self.inside(path);
        let Some(name) = inside.file_name() else { return false };
        let is_hidden = match name.as_encoded_bytes() {
            [b'.', ..] => true,
            [b'_', ..] => !(is_folder && is_partition(path)),
            _ => false,
        };
        let is_log = is_folder && self.logs.iter().any(|log| log.path() == path);
        is_hidden || is_log || self.selection.excludes(inside)
    }

    /// Whether nothing is lost if this cannot be looked at, as with a broken link that is not wanted.
    fn may_fail(&self, path: &Path) -> bool {
        let is_folder = path.is_dir();
        self.is_left_out(path, is_folder)
            || !is_folder && !self.selection.includes(self.inside(path))
    }

    fn add(&mut self, entry: &DirEntry) {
        let inside = self.inside(entry.path());
        if entry.file_type().is_dir() {
            self.logs.extend(TableLog::of(entry.path()));
        } else if entry.file_type().is_file() && self.selection.includes(inside) {
            self.files.push(Input { inside: Some(inside.to_owned()), ..Input::path(entry.path()) });
        }
    }
}

fn is_partition(folder: &Path) -> bool {
    folder.file_name().and_then(Partition::named).is_some()
}
