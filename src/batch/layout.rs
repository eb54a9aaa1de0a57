//! What the records of an input look like, as far as a sink cares.

use std::path::PathBuf;
use std::sync::Arc;

use super::NULL_GROUP;
use crate::error::quoted;
use crate::source::{BYTE_ORDER_MARK, Compression, OutputFormat, Partition, TableData};
use crate::text;

/// What is known of an input when it has been opened.
#[derive(Clone, Debug, Default)]
pub(crate) struct InputInfo {
    pub layout: Layout,
    pub compression: Option<Compression>,
    /// The `key=value` folders in the input's path, innermost first.
    pub partitions: Vec<Partition>,
    /// The format that the input's extension names.
    pub named: Option<OutputFormat>,
    /// The input's own output file, when each input has one.
    pub output: Option<PathBuf>,
}

impl InputInfo {
    /// Returns the value that the input's path gives to `field`, if a partition folder has that
    /// key.
    pub fn partition(&self, field: &str) -> Option<&[u8]> {
        Some(self.partition_named(field)?.value.as_deref().unwrap_or(NULL_GROUP))
    }

    pub fn partition_named(&self, field: &str) -> Option<&Partition> {
        self.partitions.iter().find(|partition| text::same_name(&partition.key, field))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Layout {
    /// The input has no records, and nothing that reveals a format.
    #[default]
    Empty,
    /// A grid on each line.
    Lines,
    /// A mask on each line.
    Masks,
    Json {
        /// Whether each record has a line to itself.
        by_line: bool,
        /// Whether the first grid is inside an object.
        has_objects: bool,
        /// Whether the text starts with an array.
        is_array: bool,
    },
    Table(TableHeader),
    Blocks,
    Cases,
    /// A grid somewhere in each line.
    Log,
    Array {
        record_len: usize,
        /// Whether the array is one of several in an archive.
        has_other_arrays: bool,
    },
    Packed,
    Columns(Arc<ColumnTable>),
}

impl Layout {
    pub fn has_other_columns(&self) -> bool {
        match self {
            Self::Log => true,
            Self::Table(header) => header.has_other_columns,
            Self::Array { has_other_arrays, .. } => *has_other_arrays,
            Self::Columns(table) => table.has_other_columns,
            _ => false,
        }
    }

    /// Returns the byte order mark that a copy of the records must start with, if any. Excel needs
    /// the mark to read a table as UTF-8.
    pub fn byte_order_mark(&self) -> &'static [u8] {
        match self {
            Self::Table(TableHeader { has_byte_order_mark: true, .. }) => BYTE_ORDER_MARK,
            _ => b"",
        }
    }

    pub fn has_column(&self, name: &[u8]) -> bool {
        let names = match self {
            Self::Table(header) => &header.names,
            Self::Columns(table) => &table.names,
            _ => return false,
        };
        let name = String::from_utf8_lossy(name);
        names.iter().any(|own| text::same_name(own, &name))
    }

    /// The fewest bytes that a grid takes.
    pub fn shortest_record(&self) -> usize {
        match self {
            Self::Array { record_len, .. } => *record_len,
            Self::Packed => 1,
            Self::Masks => 2,
            _ => 10,
        }
    }
}

/// A Parquet or Arrow table. Only the grid's column passes through batches, so a frame that writes
/// whole rows opens `data` itself.
#[derive(Debug)]
pub(crate) struct ColumnTable {
    pub name: Arc<str>,
    pub container: Container,
    pub names: Vec<Vec<u8>>,
    pub has_other_columns: bool,
    pub data: TableData,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Container {
    Parquet,
    ArrowFile,
    ArrowStream,
}

/// The header of a text table. `lines` and `names` are empty if the table has no header.
#[derive(Clone, Debug)]
pub(crate) struct TableHeader {
    /// The row of names, and any Markdown rule below it.
    pub lines: Vec<u8>,
    /// The offset in `lines` at which the last column ends, for each line.
    pub ends: Vec<usize>,
    pub names: Vec<Vec<u8>>,
    pub separator: Option<u8>,
    /// Whether the table has columns besides those of the grid.
    pub has_other_columns: bool,
    pub has_byte_order_mark: bool,
}

impl TableHeader {
    pub fn is_markdown(&self) -> bool {
        self.separator == Some(b'|') && self.ends.len() == 2
    }

    /// Returns why this table's rows cannot go below the header `first`, if they cannot. The text
    /// completes a sentence that starts with "found".
    pub fn difference(&self, first: &Self) -> Option<String> {
        let separators = (self.separator != first.separator)
            .then(|| "another separator than in the first file".to_owned());
        difference_in_names(&self.names, &first.names).or(separators)
    }
}

/// Describes the first difference between a file's column names and those of the `first` file. The
/// text completes a sentence that starts with "found".
pub(crate) fn difference_in_names(own: &[Vec<u8>], first: &[Vec<u8>]) -> Option<String> {
    let is_headless = |names: &[Vec<u8>]| names.iter().all(Vec::is_empty);
    match (is_headless(own), is_headless(first)) {
        (true, false) => return Some("no header, where the first file has one".to_owned()),
        (false, true) => return Some("a header, where the first file has none".to_owned()),
        _ => {}
    }
    let at = own.iter().zip(first).take_while(|(own, first)| own == first).count();
    Some(match (own.get(at), first.get(at)) {
        (Some(name), Some(expected)) if first.contains(name) && own.contains(expected) => {
            format!("the column {} where the first file has {}", quoted(name), quoted(expected))
        }
        (Some(name), expected) if expected.is_none() || !first.contains(name) => {
            format!("the column {}, which the first file lacks", quoted(name))
        }
        (_, expected) => format!("no column {}, which the first file has", quoted(expected?)),
    })
}
