//! What the records of an input look like, as far as a sink cares.

#[derive(Clone, Debug)]
pub(crate) enum Layout {
    /// There are no records, and nothing that tells a format.
    Empty,
    /// A grid on each line.
    Lines,
    /// A mask on each line.
    Masks,
    JsonLines,
    /// JSON in which a record need not have a line to itself.
    Json,
    Table(TableHeader),
    /// Other text, whose records span lines.
    Text,
    Binary {
        record_len: usize,
    },
}

impl Layout {
    /// The fewest bytes that a grid takes.
    pub fn shortest_record(&self) -> usize {
        match self {
            Self::Binary { record_len } => *record_len,
            Self::Masks => 2,
            _ => 10,
        }
    }
}

/// The header of a table. Without one, the line and the names are empty.
#[derive(Clone, Debug)]
pub(crate) struct TableHeader {
    pub line: Vec<u8>,
    pub names: Vec<Vec<u8>>,
    pub separator: Option<u8>,
}

impl TableHeader {
    /// Whether rows of both tables can stand below one header.
    pub fn matches(&self, other: &Self) -> bool {
        self.names == other.names && self.separator == other.separator
    }
}
