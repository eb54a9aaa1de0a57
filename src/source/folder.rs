//! The files of a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::listing::{Found, Listing};
use super::{Input, Selection};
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
        let Some(folder) = self.as_path().filter(|path| path.is_dir()) else {
            return Ok(vec![self]);
        };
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
        let mut paths = present.iter().map(|found| folder.join(&found.inside));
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
