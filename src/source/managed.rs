//! Folders in which a library keeps files that are no longer, or never were, part of the data.
//!
//! A Delta, Iceberg or Hudi table keeps replaced files, and marks deleted rows elsewhere. The output
//! of a Spark stream keeps the files of batches that failed. Only the table's own library can tell
//! which rows are live, so these files are recognised and refused.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Input, saved_dataset};
use crate::error::{Error, FindingKind, Place, Policy, Result, printable};

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Delta,
    Hudi,
    Iceberg,
    SparkStream,
    /// A saved or a cached dataset.
    HuggingFace,
}

#[derive(Clone)]
struct ManagedFolder {
    manager: Manager,
    root: PathBuf,
}

impl ManagedFolder {
    /// The table or the dataset that the files of this folder belong to.
    fn around(folder: &Path) -> Option<Self> {
        let folder = Path::new(".").join(folder).canonicalize().ok()?;
        let table = |root: &Path| Some(Self { manager: table_at(root)?, root: root.to_owned() });
        folder.ancestors().find_map(table).or_else(|| {
            let is_dataset = [saved_dataset::STATE, saved_dataset::INFO]
                .iter()
                .any(|name| folder.join(name).is_file());
            is_dataset.then(|| Self { manager: Manager::HuggingFace, root: folder.clone() })
        })
    }

    /// Whether reading this file along with the others can count rows that are not in the data.
    fn may_miscount(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().as_encoded_bytes();
        self.manager != Manager::HuggingFace
            || name.starts_with(b"cache-") && name.ends_with(b".arrow")
    }

    fn refusal(&self, file: &Path) -> Error {
        let place = Place::whole(&file.display().to_string());
        let (table, export) = match self.manager {
            Manager::Delta => ("a Delta", "`QueryBuilder` of the package `deltalake`"),
            Manager::Hudi => ("a Hudi", "Spark or the package `hudi`"),
            Manager::Iceberg => {
                ("an Iceberg", "`table.scan().to_arrow()` of the package `pyiceberg`")
            }
            Manager::SparkStream => ("a streamed Spark", "`spark.read`"),
            Manager::HuggingFace => {
                let message = "found a cache of a Hugging Face dataset, which repeats its rows; \
                               name only the dataset's own files, or the folder that \
                               `save_to_disk` writes";
                return Error::invalid(message).at(place);
            }
        };
        let root = printable(self.root.as_os_str().as_encoded_bytes());
        let message = format!(
            "found a file of {table} table, {root}, whose files may hold replaced or deleted rows; \
             export the rows to a file outside it with the table's own library, such as {export}"
        );
        Error::invalid(message).at(place)
    }
}

/// The kind of table whose root this folder is.
fn table_at(folder: &Path) -> Option<Manager> {
    if folder.join("_delta_log").is_dir() {
        Some(Manager::Delta)
    } else if folder.join(".hoodie").is_dir() {
        Some(Manager::Hudi)
    } else if folder.join("_spark_metadata").is_dir() {
        Some(Manager::SparkStream)
    } else if is_iceberg_log(&folder.join("metadata")) {
        Some(Manager::Iceberg)
    } else {
        None
    }
}

/// Whether this folder holds a table's history, and none of its rows.
pub(super) fn is_table_log(folder: &Path) -> bool {
    ["_delta_log", "_change_data", "_spark_metadata"].iter().any(|log| folder.ends_with(log))
        || is_iceberg_log(folder)
}

/// Whether this is the `metadata` folder of an Iceberg table. Its specification names each version
/// `v<number>.metadata.json` or `<number>-<uuid>.metadata.json`.
fn is_iceberg_log(folder: &Path) -> bool {
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    let is_uuid = |text: &str| {
        text.len() == 36 && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
    };
    let is_snapshot = |entry: fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().replace(".gz", "");
        let version = name.strip_suffix(".metadata.json").unwrap_or_default();
        version.strip_prefix('v').is_some_and(is_number)
            || version.split_once('-').is_some_and(|(nth, id)| is_number(nth) && is_uuid(id))
    };
    folder.ends_with("metadata")
        && fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_snapshot))
}

/// Checks the files of a run, one after another, for any that belong to a managed table or dataset.
#[derive(Default)]
pub(crate) struct ManagedFiles {
    /// The table or dataset that each folder seen so far belongs to.
    folders: HashMap<PathBuf, Option<ManagedFolder>>,
    /// For the root of each table, the first of its files in the run.
    first_files: HashMap<PathBuf, PathBuf>,
}

impl ManagedFiles {
    /// Refuses a table's file that was found in a folder, or is the second to be named. A single
    /// named file is read, since the user then asks about that file and not about the table.
    pub fn check(&mut self, input: &Input<'_>, policy: Policy) -> Result<()> {
        let Some((file, folder)) = input.as_path().and_then(|file| Some((file, file.parent()?)))
        else {
            return Ok(());
        };
        let managed =
            self.folders.entry(folder.to_owned()).or_insert_with(|| ManagedFolder::around(folder));
        let Some(managed) = managed else { return Ok(()) };
        let first = self.first_files.entry(managed.root.clone()).or_insert_with(|| file.to_owned());
        let is_alone = first == file && !input.is_found();
        match [file, first].into_iter().find(|file| managed.may_miscount(file)) {
            Some(file) if !is_alone => {
                policy.check(FindingKind::TableFile, || managed.refusal(file))
            }
            _ => Ok(()),
        }
    }
}
