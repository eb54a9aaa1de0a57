//! Reading records from the marks of the structural scan, a window of text at a time.
//!
//! ```text
//! marks      where fields or tokens start and end        simd::Marks
//! rows       so many marks for each record               a table, or the JSON format
//! records    masks, answers, groups, spans, originals    one column after another
//! ```
//!
//! What a value means is always asked of the format's plain code, and then remembered: a grid's
//! spelling as a template, and any other text in a memo. Where
//! whole lines come again and again, they are the values.

mod lines;
mod memo;
mod rows;
mod table;

pub(crate) use lines::{LineRecord, LineScan, LinesRead};
pub(crate) use memo::Memo;
pub(crate) use rows::{Anchor, Field, Fields, RowReader, Rows, ValueParser};
pub(crate) use table::{TableScan, TableShape};

use crate::simd::MAX_WINDOW_LEN;

const MIN_WINDOW_LEN: usize = 256;
/// The window stops growing at this many records, since its fixed cost is then negligible.
const ENOUGH_RECORDS: usize = 256;

/// How much text is scanned at once. Whatever lies past a record that is left to the parser was
/// scanned in vain, so the window shrinks where such records are frequent.
pub(crate) struct ScanWindow {
    len: usize,
}

impl Default for ScanWindow {
    fn default() -> Self {
        Self { len: MIN_WINDOW_LEN }
    }
}

impl ScanWindow {
    pub fn of<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[..text.len().min(self.len)]
    }

    /// Adapts the window's length to the number of `records` just taken, and returns whether
    /// another window could yield more.
    pub fn goes_on(&mut self, text: &[u8], records: usize, has_declined: bool) -> bool {
        let can_grow = self.len < text.len().min(MAX_WINDOW_LEN);
        if has_declined {
            self.len = MIN_WINDOW_LEN.max(self.len / 2);
        } else if records < ENOUGH_RECORDS && can_grow {
            self.len = MAX_WINDOW_LEN.min(self.len * 2);
        }
        !has_declined && (records > 0 || can_grow)
    }
}
