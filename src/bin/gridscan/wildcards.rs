//! `*` and `?` in the names of inputs, which no shell on Windows expands for a program.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glob::MatchOptions;

use crate::style::as_text;

/// Expands a path's wildcards on Windows, in sorted order, and returns any other path unchanged. No
/// Windows file name can hold a wildcard, so this is never ambiguous.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(pattern) = path.to_str().filter(|_| cfg!(windows) && has_wildcard(path)) else {
        return Ok(vec![path.to_owned()]);
    };
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    // Brackets are ordinary characters in Windows names, and not a character class.
    let matches = glob::glob_with(&pattern.replace('[', "[[]"), options)
        .with_context(|| as_text(pattern).to_string())?;
    let paths: Vec<_> = matches.collect::<Result<_, _>>()?;
    ensure!(!paths.is_empty(), "{}: no file has such a name", as_text(pattern));
    Ok(paths)
}

/// Whether a name in the path has a wildcard. The `?` in a prefix such as `\\?\` is none.
fn has_wildcard(path: &Path) -> bool {
    path.components().any(|component| match component {
        Component::Normal(name) => name.as_encoded_bytes().iter().any(|byte| b"*?".contains(byte)),
        _ => false,
    })
}
