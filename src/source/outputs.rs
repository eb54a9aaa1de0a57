//! Where each input's own output goes in a folder of outputs, and what else may lie there.
//!
//! ```text
//! argument   file                 --out-dir    output
//! in         in/day=1/a.csv       out          out/day=1/a.csv
//! in/day=1   in/day=1/a.csv       out          out/day=1/a.csv
//! in/day=1   in/day=1/a.csv       out/day=1    out/day=1/a.csv
//! in/day=1   in/day=1/a.csv       out/day=2    refused
//! ```

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::listing::Listing;
use super::{Input, Partition};
use crate::error::{Error, FindingKind, Place, Policy, Result, quoted};

impl Input<'_> {
    /// The path of this input's output in `folder`.
    pub(crate) fn output_in(&self, folder: &Path) -> Result<PathBuf> {
        let name = self.output_name()?;
        let mut path = self.output_root(folder)?;
        for part in name.parent().into_iter().flatten() {
            if !self.is_partition_of(part, folder)? {
                path.push(part);
            }
        }
        Ok(path.join(name.file_name().unwrap_or_default()))
    }

    /// The path inside the folder that the input was found in, or else its file name.
    fn output_name(&self) -> Result<&Path> {
        let name = self.inside.as_deref().or_else(|| self.as_path()?.file_name().map(Path::new));
        name.ok_or_else(|| {
            Error::invalid("found an input without a file name, expected one for its output")
                .at(Place::whole(&self.name))
        })
    }

    /// The folder that the input's argument maps to: `folder` with the argument's partitions.
    fn output_root(&self, folder: &Path) -> Result<PathBuf> {
        let depth = self.output_name()?.iter().count();
        let argument = self.as_path().and_then(|path| path.ancestors().nth(depth));
        let mut root = folder.to_owned();
        for part in argument.into_iter().flatten() {
            if Partition::named(part).is_some() && !self.is_partition_of(part, folder)? {
                root.push(part);
            }
        }
        Ok(root)
    }

    /// Whether `part` of the input's path is a partition that `folder` has too. Fails if `folder`
    /// gives its key another value.
    fn is_partition_of(&self, part: &OsStr, folder: &Path) -> Result<bool> {
        let Some(own) = Partition::named(part) else { return Ok(false) };
        let mut given: Vec<_> = folder.iter().filter_map(Partition::named).collect();
        given.retain(|given| given.key == own.key);
        if given.is_empty() || given.contains(&own) {
            return Ok(!given.is_empty());
        }
        let message = format!(
            "found another {} than in the folder of outputs, expected the same; write to the folder \
             above that partition",
            quoted(&own.key)
        );
        Err(Error::invalid(message).at(Place::whole(&self.name)))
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
    let outputs = inputs.iter().filter_map(|input| input.output.as_ref());
    let written: HashSet<_> =
        outputs.chain(reserved).filter_map(|path| path.canonicalize().ok()).collect();
    let is_stale = |path: &PathBuf| !path.canonicalize().is_ok_and(|path| written.contains(&path));
    let Some(stale) = files_in_the_way(folder, inputs)?.into_iter().find(is_stale) else {
        return Ok(());
    };
    let message = "found a file that no input accounts for, expected only this run's outputs in \
                   the folder; delete it, or write to a new folder";
    let place = Place::whole(&stale.display().to_string());
    policy.check(FindingKind::StaleOutput, || Error::invalid(message).at(place))
}

/// The files under each folder that an argument maps to, and any that has an output's path without
/// the argument's partitions.
fn files_in_the_way(folder: &Path, inputs: &[Input<'_>]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut listed = HashSet::new();
    for input in inputs {
        let root = input.output_root(folder)?;
        let file_name = input.output.as_deref().and_then(Path::file_name).unwrap_or_default();
        let unpartitioned = folder.join(input.output_name()?).with_file_name(file_name);
        if root != folder && unpartitioned.is_file() {
            files.push(unpartitioned);
        }
        let is_new = listed.insert((root.clone(), Arc::as_ptr(&input.selection)));
        if input.is_found() && is_new && root.is_dir() {
            let found = Listing::of(&root, &input.selection)?.files;
            files.extend(found.iter().map(|found| root.join(&found.inside)));
        }
    }
    Ok(files)
}
