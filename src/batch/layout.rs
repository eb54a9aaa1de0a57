//! What the records of an input look like, as far as a sink cares.

use super::RowStore;

#[derive(Clone, Debug)]
pub(crate) enum Layout {
    /// There are no records, and nothing that tells a format.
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
    Columns(std::sync::Arc<dyn RowStore>),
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
