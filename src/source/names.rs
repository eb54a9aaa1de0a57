//! What the name of a file says about its content.

use std::path::Path;

use super::Compression;

/// The extensions of the formats that hold records. `txt` is absent, since it is also that of prose.
const RECORD_EXTENSIONS: [&str; 18] = [
    "arrow", "arrows", "blocks", "cases", "csv", "feather", "g9", "ipc", "json", "jsonl", "lines",
    "masks", "ndjson", "npy", "npz", "parquet", "pq", "tsv",
];

/// A file's extension in lower case, apart from a final `.gz` or `.zst`.
pub(crate) fn extension(path: &Path) -> Option<String> {
    let is_compressed = Compression::named_by(path).is_some();
    let name = if is_compressed { Path::new(path.file_stem()?) } else { path };
    Some(name.extension()?.to_str()?.to_ascii_lowercase())
}

/// Whether a file's extension is that of a format which may hold records, or of a compressor.
pub(super) fn may_hold_records(path: &Path) -> bool {
    match extension(path) {
        Some(extension) => extension == "txt" || RECORD_EXTENSIONS.contains(&&*extension),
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
    let holds_records = extensions.split('.').any(|part| RECORD_EXTENSIONS.contains(&part));
    (stem.starts_with("readme") || is_licence) && !holds_records
}
