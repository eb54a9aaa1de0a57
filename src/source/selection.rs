//! Which files of a folder are read.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use crate::error::{Error, Hint, quoted};

/// Globs that choose among the files of a folder. The default chooses all.
///
/// A glob without a slash matches a name at any depth, and one with a slash matches the path inside
/// the folder. A glob that matches a folder stands for all that is in it.
///
/// ```
/// use gridscan::{Input, Scanner, Selection};
///
/// # let folder = tempfile::tempdir()?;
/// # let lake = folder.path();
/// std::fs::write(lake.join("a.txt"), "BWBWBWBWB")?;
/// std::fs::write(lake.join("README.md"), "Boards from the spring run.")?;
/// let shards = Input::path(lake).select(Selection::new().exclude("*.md")?);
/// assert_eq!(Scanner::new().count(shards)?.grids(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Selection {
    included: Vec<GlobMatcher>,
    excluded: Vec<GlobMatcher>,
}

impl Selection {
    /// Returns a selection that chooses every file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses only files that match this glob, or another that is included.
    ///
    /// # Errors
    ///
    /// If `glob` is malformed.
    pub fn include(mut self, glob: &str) -> Result<Self, Error> {
        self.included.push(matcher(glob)?);
        Ok(self)
    }

    /// Leaves out what matches this glob, even if it is included. A matching folder is not entered.
    ///
    /// # Errors
    ///
    /// If `glob` is malformed.
    pub fn exclude(mut self, glob: &str) -> Result<Self, Error> {
        self.excluded.push(matcher(glob)?);
        Ok(self)
    }

    pub(super) fn excludes(&self, inside: &Path) -> bool {
        self.excluded.iter().any(|glob| glob.is_match(inside))
    }

    pub(super) fn includes(&self, inside: &Path) -> bool {
        self.included.is_empty() || self.included.iter().any(|glob| covers(glob, inside))
    }

    /// Whether an included glob that has a part with `_` in front matches this file.
    pub(super) fn asks_for_underscore(&self, inside: &Path) -> bool {
        let has_underscore =
            |glob: &&GlobMatcher| glob.glob().glob().split('/').any(|part| part.starts_with('_'));
        self.included.iter().filter(has_underscore).any(|glob| covers(glob, inside))
    }

    /// Whether an included glob matches this very file, and not only a folder above it.
    pub(super) fn asks_for(&self, inside: &Path) -> bool {
        self.included.iter().any(|glob| glob.is_match(inside))
    }

    /// The hint for a folder of which the globs leave no file.
    pub(super) fn hint(&self) -> Option<Hint> {
        match (self.included.is_empty(), self.excluded.is_empty()) {
            (true, true) => None,
            (false, true) => Some(Hint::CHECK_INCLUDE),
            (true, false) => Some(Hint::CHECK_EXCLUDE),
            (false, false) => Some(Hint::CHECK_GLOBS),
        }
    }
}

/// Whether a glob matches a file, or a folder above it.
fn covers(glob: &GlobMatcher, inside: &Path) -> bool {
    inside.ancestors().any(|path| !path.as_os_str().is_empty() && glob.is_match(path))
}

fn matcher(glob: &str) -> Result<GlobMatcher, Error> {
    // A shell completes the name of a folder with a slash.
    let trimmed = glob.trim_end_matches('/');
    let pattern = match trimmed.strip_prefix("./").or(trimmed.strip_prefix('/')) {
        Some(from_top) => from_top.to_owned(),
        None if trimmed.contains('/') => trimmed.to_owned(),
        None => format!("**/{trimmed}"),
    };
    let built = GlobBuilder::new(&pattern).literal_separator(true).build().map_err(|error| {
        Error::invalid(format!(
            "found {}, expected a glob: {}",
            quoted(glob.as_bytes()),
            error.kind()
        ))
    })?;
    Ok(built.compile_matcher())
}
