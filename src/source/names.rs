//! What the name of a file says about its content.

use std::path::Path;

use super::{Compression, Format, extension};

/// Whether a file's extension is that of a format which may hold records, or of a compressor.
pub(super) fn may_hold_records(path: &Path) -> bool {
    match extension(path) {
        Some(extension) => extension == "txt" || Format::for_extension(&extension).is_some(),
        None => Compression::named_by(path).is_some(),
    }
}

/// Whether a file of this name describes the data, as `README.md` and `LICENSE-MIT` do.
///
/// Only the name can decide, since a README may well show a grid. A doubtful name is taken for
/// records: prose then gets an error, whereas records that are left out would make a count short.
pub(super) fn is_readme(name: &str) -> bool {
    let lowercase = name.to_ascii_lowercase();
    let (stem, extensions) = lowercase.split_once('.').unwrap_or((&lowercase, ""));
    // "License" is an ordinary word, as in `license-plates.txt`, so a longer name needs capitals.
    let is_licence = stem == "license" || name.starts_with("LICENSE-");
    let holds_records = extensions.split('.').any(|part| Format::for_extension(part).is_some());
    (stem.starts_with("readme") || is_licence) && !holds_records
}
