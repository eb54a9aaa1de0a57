//! Folders named `key=value`, which give a field to all the records under them.

use std::ffi::OsStr;
use std::path::Path;

use percent_encoding::percent_decode;

/// What Hive and its followers call the folder for nulls.
const NULL: &[u8] = b"__HIVE_DEFAULT_PARTITION__";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Partition {
    pub key: Vec<u8>,
    pub value: Option<Vec<u8>>,
}

impl Partition {
    pub(super) fn named(folder: &OsStr) -> Option<Self> {
        let name = folder.as_encoded_bytes();
        let sign = memchr::memchr(b'=', name).filter(|&at| at > 0)?;
        let (key, value) = (&name[..sign], &name[sign + 1..]);
        let value = (value != NULL).then(|| percent_decode(value).collect());
        Some(Self { key: percent_decode(key).collect(), value })
    }

    /// The partitions in a file's path, innermost first.
    pub fn all_of(file: &Path) -> Vec<Self> {
        file.iter().rev().skip(1).filter_map(Self::named).collect()
    }
}
