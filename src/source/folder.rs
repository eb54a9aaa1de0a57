//! The files of a folder.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::managed::is_iceberg_log;
use super::readme::is_readme;
use super::{Input, Partition, Selection};
use crate::error::{Error, Finding, FindingKind, Note, Place, Policy, Result, quoted};

impl Input<'_> {
    /// Restricts a folder to the files that `selection` chooses. It has no effect on any other
    /// input.
    pub fn select(self, selection: Selection) -> Self {
        Self { selection: Arc::new(selection), ..self }
    }

    /// Expands a folder into its files, in the order of their paths. Any other input is returned as
    /// it is. A scan calls this by itself.
    ///
    /// Every regular file under the folder is listed, except:
    ///
    /// - names that start with `.` or `_`, unless they are partition folders such as `_day=1`;
    /// - a README or a licence, such as `README.md` or `LICENSE-MIT`, unless an included glob
    ///   matches it.
    ///
    /// Symbolic links are followed, unless they lead back into a folder that is being listed.
    ///
    /// # Errors
    ///
    /// If a folder cannot be listed, has a broken link, or has no file to read.
    pub fn files(self) -> Result<Vec<Self>, Error> {
        let Some(folder) = self.as_path().filter(|path| path.is_dir()) else {
            return Ok(vec![self]);
        };
        let Listing { files, readmes, .. } = Listing::of(folder, &self.selection)?;
        if files.is_empty() {
            let message = match self.selection.hint() {
                None if !readmes.is_empty() => {
                    "found a folder with only a README or LICENSE, expected a file of records"
                }
                Some(_) => "found a folder in which the globs select no file, expected one to read",
                None => {
                    "found a folder without files, expected one whose name does not start with `.` or `_`"
                }
            };
            return Err(Error::invalid(message)
                .hinting(self.selection.hint())
                .at(Place::whole(&self.name)));
        }
        let found = |inside: PathBuf| {
            let file = Input::path(folder.join(&inside));
            Self { inside: Some(inside), selection: self.selection.clone(), ..file }
        };
        let mut files: Vec<_> = files.into_iter().map(found).collect();
        files[0].folder_note = readmes.first().map(|first| {
            let detail = quoted(first.as_os_str().as_encoded_bytes());
            let finding = Finding {
                count: readmes.len() as u64,
                ..Finding::new(FindingKind::Readme, 0, detail)
            };
            Note { place: Place::whole(&self.name), finding }
        });
        Ok(files)
    }

    /// Whether this is a file that was found in a folder, and not named by the user.
    pub(crate) fn is_found(&self) -> bool {
        self.inside.is_some()
    }

    /// The path of this input's output, relative to the folder of outputs.
    pub(crate) fn output_name(&self) -> Result<&Path> {
        let name = self.inside.as_deref().or_else(|| self.as_path()?.file_name().map(Path::new));
        name.ok_or_else(|| {
            Error::invalid("found an input without a file name, expected one for its output")
                .at(Place::whole(&self.name))
        })
    }
}

/// Refuses a file in the folder of outputs that this run neither writes nor has `reserved`. Whoever
/// reads that folder next would count it along with the new outputs.
pub(crate) fn check_for_stale_outputs(
    folder: &Path,
    inputs: &[Input<'_>],
    reserved: &[PathBuf],
    policy: Policy,
) -> Result<()> {
    let mut selections: Vec<_> =
        inputs.iter().filter(|input| input.is_found()).map(|input| &input.selection).collect();
    selections.dedup_by(|one, other| Arc::ptr_eq(one, other));
    if selections.is_empty() || !folder.is_dir() {
        return Ok(());
    }
    let outputs = inputs.iter().filter_map(|input| input.output.as_ref());
    let written: HashSet<_> =
        outputs.chain(reserved).filter_map(|path| path.canonicalize().ok()).collect();
    for selection in selections {
        let present = Listing::of(folder, selection)?.files;
        let mut paths = present.iter().map(|inside| folder.join(inside));
        if let Some(stale) =
            paths.find(|path| !path.canonicalize().is_ok_and(|path| written.contains(&path)))
        {
            let message = "found a file that no input accounts for, expected only this run's \
                           outputs in the folder; delete it, or write to a new folder";
            let place = Place::whole(&stale.display().to_string());
            return policy.check(FindingKind::StaleOutput, || Error::invalid(message).at(place));
        }
    }
    Ok(())
}

/// The files under a folder, by their paths inside it.
struct Listing<'a> {
    folder: &'a Path,
    selection: &'a Selection,
    files: Vec<PathBuf>,
    /// The files that are left out because they describe the data.
    readmes: Vec<PathBuf>,
}

impl<'a> Listing<'a> {
    fn of(folder: &'a Path, selection: &'a Selection) -> Result<Self> {
        let mut listing = Self { folder, selection, files: Vec::new(), readmes: Vec::new() };
        listing.walk()?;
        Ok(listing)
    }

    fn walk(&mut self) -> Result<()> {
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
        is_hidden || is_folder && is_iceberg_log(path) || self.selection.excludes(inside)
    }

    /// Whether an unreadable entry can be ignored, as a broken link can if it would be left out
    /// anyway.
    fn may_fail(&self, path: &Path) -> bool {
        let is_folder = path.is_dir();
        self.is_left_out(path, is_folder)
            || !is_folder && !self.selection.includes(self.inside(path))
    }

    fn add(&mut self, entry: &DirEntry) {
        let inside = self.inside(entry.path());
        if !entry.file_type().is_file() || !self.selection.includes(inside) {
            return;
        }
        if is_readme(&entry.file_name().to_string_lossy()) && !self.selection.asks_for(inside) {
            self.readmes.push(inside.to_owned());
        } else {
            self.files.push(inside.to_owned());
        }
    }
}

fn is_partition(folder: &Path) -> bool {
    folder.file_name().and_then(Partition::named).is_some()
}
