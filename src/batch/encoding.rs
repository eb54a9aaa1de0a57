//! An output format, in the terms that sinks write in.

use super::Frame;

pub(crate) struct Encoding {
    pub wording: Wording,
    pub frame: Box<dyn Frame>,
}

/// The bytes of each record. In each list, the last entry is for a bad record.
pub(crate) enum Wording {
    /// A phrase for each mask.
    ByGrid(Vec<Vec<u8>>),
    /// A word for false, and one for true.
    ByVerdict([&'static [u8]; 3]),
    /// The opening, the record's index, and an ending for each mask.
    Numbered { opening: &'static [u8], endings: Vec<Vec<u8>> },
}
