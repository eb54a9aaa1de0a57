//! Describes an output format to the sinks, which know no format by name.

use super::Frame;

pub(crate) struct Encoding {
    pub wording: Wording,
    pub frame: Box<dyn Frame>,
}

/// The bytes that are written for each record. The last entry of each list is for a bad record.
pub(crate) enum Wording {
    /// The text for each of the 512 masks.
    ByGrid(Vec<Vec<u8>>),
    /// The text for a false grid and for a true one.
    ByVerdict([&'static [u8]; 3]),
    /// `opening`, then the record's index, then the entry of `endings` for its mask.
    Numbered { opening: &'static [u8], endings: Vec<Vec<u8>> },
}
