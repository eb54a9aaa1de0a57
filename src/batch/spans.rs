//! Where the records of a batch are.

use std::ops::Range;

/// Each record's place in the view. A span covers the record's whole line or row, with the line
/// end. For a record that has no line to itself it is empty, and marks the grid.
///
/// Equally long records that follow each other share one entry, so they cost nothing.
#[derive(Clone, Default)]
pub(crate) struct Spans(Vec<Series>);

/// The records from `index` up to the next series. A view is far shorter than 4 GiB.
#[derive(Clone, Copy)]
struct Series {
    index: u32,
    start: u32,
    len: u32,
}

impl Spans {
    pub const NONE: &Self = &Self(Vec::new());

    /// The span of a record of the batch, if spans were asked for.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Range<usize>> {
        let series = match self.0.get(index) {
            Some(own) if own.index as usize == index => own,
            _ => {
                self.0[..self.0.partition_point(|series| series.index as usize <= index)].last()?
            }
        };
        let start = series.start as usize + (index - series.index as usize) * series.len as usize;
        Some(start..start + series.len as usize)
    }

    /// Sets the span of record `index`, which any records after it repeat until the next call.
    #[inline]
    pub fn push(&mut self, index: usize, span: Range<usize>) {
        self.0.push(Series {
            index: index as u32,
            start: span.start as u32,
            len: span.len() as u32,
        });
    }

    /// Forgets the records from `len` on.
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(self.0.partition_point(|series| (series.index as usize) < len));
    }
}
