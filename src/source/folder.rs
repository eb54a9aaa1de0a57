//! The files of a folder.

use std::sync::Arc;

use super::listing::{Found, Listing};
use super::{Input, Selection};
use crate::error::{Error, Finding, FindingKind, Note, Place, Result, quoted};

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
    /// - names that start with `.`, tables' logs, `_temporary`, and markers such as `_SUCCESS`;
    /// - what a saved Hugging Face dataset does not list as its data;
    /// - a README or a licence, such as `README.md` or `LICENSE-MIT`, unless an included glob
    ///   matches it.
    ///
    /// Symbolic links are followed, unless they lead back into a folder that is being listed.
    ///
    /// # Errors
    ///
    /// If a folder cannot be listed, has a broken link, lacks a file that its dataset lists, or has
    /// no file to read. Also if a file with a format's extension has a name or a folder that starts
    /// with `_`, and no included glob with such a part matches it.
    pub fn files(self) -> Result<Vec<Self>, Error> {
        Ok(self.listed()?.unwrap_or_else(|| vec![self]))
    }

    /// The [files](Self::files) of a folder, or `None` for any other input.
    pub(crate) fn listed(&self) -> Result<Option<Vec<Self>>> {
        let Some(folder) = self.as_path().filter(|path| path.is_dir()) else { return Ok(None) };
        let Listing { files, readmes, refusal, .. } = Listing::of(folder, &self.selection)?;
        if let Some(refusal) = refusal {
            return Err(refusal);
        }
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
        let found = |Found { inside, is_link }| {
            let file = Input::path(folder.join(&inside));
            Self { inside: Some(inside), is_link, selection: self.selection.clone(), ..file }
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
        Ok(Some(files))
    }

    /// Whether this is a file that was found in a folder, and not named by the user.
    pub(crate) fn is_found(&self) -> bool {
        self.inside.is_some()
    }
}
