//! What the records of an input look like, as far as a sink cares.

use std::path::PathBuf;
use std::sync::Arc;

use super::{NULL_GROUP, RowStore};
use crate::source::{Compression, Partition};
use crate::text;

/// What is known of an input when it has been opened.
#[derive(Clone, Debug, Default)]
pub(crate) struct InputInfo {
    pub layout: Layout,
    pub compression: Option<Compression>,
    /// The innermost first.
    pub partitions: Vec<Partition>,
    /// Where its records go, if it has an output to itself.
    pub output: Option<PathBuf>,
}

impl InputInfo {
    /// The group that its path gives its records in this field.
    pub fn partition(&self, field: &str) -> Option<&[u8]> {
        let found =
            self.partitions.iter().find(|partition| text::same_name(&partition.key, field))?;
        Some(found.value.as_deref().unwrap_or(NULL_GROUP))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Layout {
    /// There are no records, and nothing that tells a format.
    #[default]
    Empty,
    /// A grid on each line.
    Lines,
    /// A mask on each line.
    Masks,
    Json {
        /// Each record has a line to itself.
        by_line: bool,
        /// The first grid is in an object.
        has_objects: bool,
    },
    Table(TableHeader),
    Blocks,
    Cases,
    Array {
        record_len: usize,
    },
    Packed,
    #[cfg_attr(not(feature = "columns"), expect(dead_code))]
    Columns(Arc<dyn RowStore>),
}

impl Layout {
    pub fn has_other_columns(&self) -> bool {
        match self {
            Self::Table(header) => header.has_other_columns,
            Self::Columns(store) => store.has_other_columns(),
            _ => false,
        }
    }

    /// The fewest bytes that a grid takes.
    pub fn shortest_record(&self) -> usize {
        match self {
            Self::Array { record_len } => *record_len,
            Self::Packed => 1,
            Self::Masks => 2,
            _ => 10,
        }
    }
}

/// The header of a table. Without one, the lines and the names are empty.
#[derive(Clone, Debug)]
pub(crate) struct TableHeader {
    /// The row of names, and any Markdown rule below it.
    pub lines: Vec<u8>,
    /// Where the last column ends in each of those lines.
    pub ends: Vec<usize>,
    pub names: Vec<Vec<u8>>,
    pub separator: Option<u8>,
    /// There are more columns than those of the grid.
    pub has_other_columns: bool,
}

impl TableHeader {
    /// Whether rows of both tables can stand below one header.
    pub fn matches(&self, other: &Self) -> bool {
        self.names == other.names && self.separator == other.separator
    }
}
