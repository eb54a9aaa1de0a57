//! Writes records that are whole lines, as they are.

use std::sync::Arc;

use crate::batch::{Batch, Layout, Needs, Picked, Piece, RecordWriter};
use crate::sink::Phrases;

const SHARES_LINE: &str = "found a bad record that shares its line, and cannot be copied alone";

pub(crate) struct LineWriter {
    /// The text for a grid that shares its line with others.
    pub bare: Arc<Phrases>,
}

impl RecordWriter for LineWriter {
    fn needs(&self) -> Needs {
        Needs { spans: true, copies_lines: true, ..Needs::MASKS }
    }

    fn bytes_per_grid(&self) -> usize {
        Layout::Lines.shortest_record()
    }

    fn write(&self, batch: &Batch<'_>, picked: Picked<'_>, out: &mut Piece) {
        picked.for_each(batch, |index| match batch.line(index) {
            line @ [b'{', ..] if line.contains(&b':') && !batch.is_bad(index) => {
                out.refuse(batch.start_of(index), Piece::MIXED_KINDS)
            }
            [] if batch.is_bad(index) => out.refuse(batch.start_of(index), SHARES_LINE),
            [] => self.bare.append(&[batch.masks[index]], &mut out.bytes),
            line => out.bytes.extend(line),
        });
        out.end_line();
    }
}
