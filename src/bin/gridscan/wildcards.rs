//! `*` and `?` in the names of inputs, which no shell on Windows expands for a program.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glob::MatchOptions;

use crate::style::as_text;

/// The paths that an argument stands for, in order. No name on Windows can hold a wildcard, so
/// nothing is ambiguous. Other arguments, such as `--cells '*?'`, never come here.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(pattern) = path.to_str().filter(|_| cfg!(windows) && has_wildcard(path)) else {
        return Ok(vec![path.to_owned()]);
    };
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    // A bracket is an ordinary part of a name there.
    let matches = glob::glob_with(&pattern.replace('[', "[[]"), options)
        .with_context(|| as_text(pattern).to_string())?;
    let paths: Vec<_> = matches.collect::<Result<_, _>>()?;
    ensure!(!paths.is_empty(), "{}: no file has such a name", as_text(pattern));
    Ok(paths)
}

/// A prefix such as `\\?\` is no part of a name.
fn has_wildcard(path: &Path) -> bool {
    path.components().any(|component| match component {
        Component::Normal(name) => name.as_encoded_bytes().iter().any(|byte| b"*?".contains(byte)),
        _ => false,
    })
}
