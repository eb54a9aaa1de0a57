//! Files that would make a run count the same records twice.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use super::Input;
use crate::error::{Error, FindingKind, Hint, Place, Policy, Result, printable};

/// What compressors, editors and patch tools add to the name of a file that they copy.
const SUFFIXES: [&str; 5] = [".gz", ".zst", ".bak", ".orig", "~"];

/// The files that a run has found in folders so far.
#[derive(Default)]
pub(crate) struct Copies {
    /// The path by which each file was first reached, by its resolved folder and its bare name.
    files: HashMap<(PathBuf, Vec<u8>), PathBuf>,
    resolved_folders: HashMap<OsString, PathBuf>,
}

impl Copies {
    /// Refuses a file that an earlier one is a link to, or a copy of.
    pub fn check(&mut self, input: &Input<'_>, policy: Policy) -> Result<()> {
        let Some(file) = input.as_path().filter(|_| input.is_found()) else { return Ok(()) };
        let target = input.is_link.then(|| file.canonicalize().ok()).flatten();
        for path in [Some(file), target.as_deref()].into_iter().flatten() {
            let key = (self.resolved(path.parent().unwrap_or(path)), bare_name(path));
            match self.files.entry(key) {
                Entry::Vacant(unseen) => _ = unseen.insert(file.to_owned()),
                // The user has named the same folder again.
                Entry::Occupied(seen) if is_same_path(seen.get(), file) => {}
                Entry::Occupied(seen) => {
                    return policy.check(FindingKind::Copy, || refusal(seen.get(), file));
                }
            }
        }
        Ok(())
    }

    fn resolved(&mut self, folder: &Path) -> PathBuf {
        let resolve = || folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        self.resolved_folders.entry(folder.into()).or_insert_with(resolve).clone()
    }
}

/// A file's name without the suffixes of a copy.
fn bare_name(file: &Path) -> Vec<u8> {
    let mut name = file.file_name().unwrap_or_default().as_encoded_bytes();
    let without = |name: &[u8], suffix: &str| {
        let len = name.len().checked_sub(suffix.len())?;
        name[len..].eq_ignore_ascii_case(suffix.as_bytes()).then_some(len)
    };
    while let Some(len) = SUFFIXES.iter().find_map(|suffix| without(name, suffix)) {
        name = &name[..len];
    }
    name.to_vec()
}

fn is_same_path(one: &Path, other: &Path) -> bool {
    path::absolute(one).ok() == path::absolute(other).ok()
}

fn refusal(first: &Path, second: &Path) -> Error {
    let first = printable(first.as_os_str().as_encoded_bytes());
    let message =
        format!("found the same file as {first}, or a copy of it; expected each record once");
    let place = Place::whole(&second.display().to_string());
    Error::invalid(message).hinting(Hint::LEAVE_ONE_OUT).at(place)
}
