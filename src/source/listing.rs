//! Walks a folder, and sorts its files into those that are read, those that are plainly no data,
//! and those that stop the run.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::managed::is_table_log;
use super::names::{is_readme, may_hold_records};
use super::saved_dataset::SavedDataset;
use super::{Partition, Selection};
use crate::error::{Error, Hint, Place, Result};

/// The folder in which Hadoop and Spark keep the files of jobs that have not ended.
const UNFINISHED: &str = "_temporary";

pub(super) struct Found {
    /// The file's path inside the folder.
    pub inside: PathBuf,
    pub is_link: bool,
}

pub(super) struct Listing<'a> {
    folder: &'a Path,
    selection: &'a Selection,
    pub files: Vec<Found>,
    /// The files that are left out because they describe the data.
    pub readmes: Vec<PathBuf>,
    /// The first reason why reading `files` may not give all the folder's records.
    pub refusal: Option<Error>,
    datasets: HashMap<PathBuf, SavedDataset>,
}

impl<'a> Listing<'a> {
    pub fn of(folder: &'a Path, selection: &'a Selection) -> Result<Self> {
        let mut listing = Self {
            folder,
            selection,
            files: Vec::new(),
            readmes: Vec::new(),
            refusal: None,
            datasets: HashMap::new(),
        };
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
                Ok(entry) if entry.file_type().is_dir() => self.enter(entry.path()),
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
        let is_no_data = match name.as_encoded_bytes() {
            [b'.', ..] => true,
            _ if is_folder => name == UNFINISHED || is_table_log(path),
            [b'_', ..] => !may_hold_records(path),
            _ => self.dataset_around(path).is_some_and(|dataset| dataset.leaves_out(path)),
        };
        is_no_data || self.selection.excludes(inside)
    }

    fn dataset_around(&self, path: &Path) -> Option<&SavedDataset> {
        self.datasets.get(path.parent()?)
    }

    /// Whether an unreadable entry can be ignored, as a broken link can if it would be left out
    /// anyway.
    fn may_fail(&self, path: &Path) -> bool {
        let is_folder = path.is_dir();
        self.is_left_out(path, is_folder)
            || !is_folder && !self.selection.includes(self.inside(path))
    }

    fn refuse(&mut self, path: &Path, message: &str, hint: Hint) {
        let place = Place::whole(&path.display().to_string());
        self.refusal.get_or_insert_with(|| Error::invalid(message).hinting(hint).at(place));
    }

    fn enter(&mut self, folder: &Path) {
        let Some(dataset) = SavedDataset::at(folder, self.dataset_around(folder)) else { return };
        if dataset.is_mixed {
            let message = "found a saved Hugging Face dataset with both splits and files of its \
                           own, of which one is older; name the splits or the files to read";
            self.refuse(folder, message, Hint::LEAVE_OUT);
        }
        if let Some(lost) =
            dataset.listed.iter().find(|path| !path.exists() && !self.may_fail(path))
        {
            let message = "found nothing here, expected what the saved Hugging Face dataset lists";
            self.refuse(lost, message, Hint::SAVE_AGAIN);
        }
        self.datasets.insert(folder.to_owned(), dataset);
    }

    fn add(&mut self, entry: &DirEntry) {
        let inside = self.inside(entry.path());
        if !entry.file_type().is_file() || !self.selection.includes(inside) {
            return;
        }
        if has_underscore(inside) && !self.selection.asks_for_underscore(inside) {
            if may_hold_records(inside) {
                let message = "found a file that may hold records, under a name that starts with \
                               `_`, which other tools leave out";
                self.refuse(entry.path(), message, Hint::CHOOSE_UNDERSCORE);
            }
        } else if is_readme(&entry.file_name().to_string_lossy())
            && !self.selection.asks_for(inside)
        {
            self.readmes.push(inside.to_owned());
        } else {
            self.files.push(Found { inside: inside.to_owned(), is_link: entry.path_is_symlink() });
        }
    }
}

/// Whether the name of a file, or of a folder above it that is no partition, starts with `_`.
fn has_underscore(file: &Path) -> bool {
    let folders = file.iter().rev().skip(1).filter(|folder| Partition::named(folder).is_none());
    folders.chain(file.file_name()).any(|name| name.as_encoded_bytes().starts_with(b"_"))
}
