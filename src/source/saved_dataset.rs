//! Hugging Face datasets that were written with `save_to_disk`.
//!
//! Such a folder lists its splits and its files. It may also hold caches, and the shards of a
//! dataset that was saved there before, so only what is listed is data.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub(super) const INFO: &str = "dataset_info.json";
pub(super) const STATE: &str = "state.json";
const SPLITS: &str = "dataset_dict.json";

/// A folder of a saved dataset: a split, or the folder around the splits.
pub(super) struct SavedDataset {
    /// The files or the splits that the folder lists.
    pub listed: Vec<PathBuf>,
    /// Whether the folder lists both, because one kind of dataset was saved over the other.
    pub is_mixed: bool,
}

impl SavedDataset {
    /// Reads the lists in `folder`, if it has any. `parent` is the dataset of the folder above.
    pub fn at(folder: &Path, parent: Option<&Self>) -> Option<Self> {
        let files = listed_in(folder, STATE, "_data_files");
        let splits = listed_in(folder, SPLITS, "splits");
        let is_mixed = files.is_some() && splits.is_some();
        let mut listed = files.or(splits)?;
        if parent.is_some_and(|parent| !parent.lists(folder)) {
            listed.clear();
        }
        Some(Self { listed, is_mixed })
    }

    fn lists(&self, path: &Path) -> bool {
        self.listed.iter().any(|listed| listed == path)
    }

    /// Whether a file of the folder belongs to the library, and is not part of the data.
    pub fn leaves_out(&self, file: &Path) -> bool {
        let is_arrow = file.extension().is_some_and(|extension| extension == "arrow");
        is_arrow && !self.lists(file) || [INFO, STATE, SPLITS].iter().any(|own| file.ends_with(own))
    }
}

/// The paths that one of the library's JSON files lists under `key`.
fn listed_in(folder: &Path, file: &str, key: &str) -> Option<Vec<PathBuf>> {
    let text = fs::read(Some(folder.join(file)).filter(|path| path.is_file())?).ok()?;
    let json: Value = serde_json::from_slice(&text).ok()?;
    let path = |item: &Value| Some(folder.join(item.get("filename").unwrap_or(item).as_str()?));
    json[key].as_array()?.iter().map(path).collect()
}
