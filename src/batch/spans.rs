//! Where the records of a batch are.

use std::ops::Range;

/// The byte range of each record in the parser's view.
///
/// A span covers the record's whole line or row, with the line end. A record that shares its line
/// with others has an empty span at its grid. Most spans are never looked at, so a fast path stores
/// one entry for a whole series of records, and a span is computed on demand.
#[derive(Clone, Default)]
pub(crate) struct Spans {
    series: Vec<Series>,
    marked: Vec<MarkedSpans>,
    marks: Vec<u16>,
}

/// Describes the spans from record `index` up to the next series. Offsets fit in 32 bits, since a
/// view is far shorter than 4 GiB.
#[derive(Clone, Copy)]
struct Series {
    index: u32,
    kind: SeriesKind,
}

#[derive(Clone, Copy)]
enum SeriesKind {
    /// The records are adjacent and equally long.
    Even { start: u32, len: u32 },
    /// The spans are computed from marks. `description` indexes `Spans::marked`, and `first` is the
    /// index of the first record's mark.
    Marked { description: u32, first: u32 },
}

/// How to compute spans from the marks of the structural scan. A span starts at `start_offset` from
/// every `stride`-th mark, and ends at `end_offset` from a later mark.
#[derive(Clone, Copy)]
pub(crate) struct MarkedSpans {
    pub stride: usize,
    /// The number of marks from a span's first mark to its last.
    pub reach: usize,
    pub start_offset: isize,
    pub end_offset: isize,
}

impl Spans {
    pub const NONE: &Self = &Self { series: Vec::new(), marked: Vec::new(), marks: Vec::new() };

    /// The span of a record of the batch, if spans were asked for.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Range<usize>> {
        let series = match self.series.get(index) {
            Some(own) if own.index as usize == index => own,
            _ => self.series[..self.count_before(index + 1)].last()?,
        };
        let nth = index - series.index as usize;
        Some(match series.kind {
            SeriesKind::Even { start, len } => {
                let start = start as usize + nth * len as usize;
                start..start + len as usize
            }
            SeriesKind::Marked { description, first } => {
                let MarkedSpans { stride, reach, start_offset, end_offset } =
                    self.marked[description as usize];
                let marks = self.marks.get(first as usize + nth * stride..)?.get(..=reach)?;
                usize::from(marks[0]).wrapping_add_signed(start_offset)
                    ..usize::from(marks[reach]).wrapping_add_signed(end_offset)
            }
        })
    }

    /// How many series start before this record.
    #[inline]
    fn count_before(&self, index: usize) -> usize {
        self.series.partition_point(|series| (series.index as usize) < index)
    }

    /// Sets the span of record `index`. Until the next call, later records are taken to be adjacent
    /// to it and equally long.
    #[inline]
    pub fn push(&mut self, index: usize, span: Range<usize>) {
        let kind = SeriesKind::Even { start: span.start as u32, len: span.len() as u32 };
        self.series.push(Series { index: index as u32, kind });
    }

    /// Sets the spans of the records at `indices`. The first span is computed from `marks[0]`.
    pub fn push_marked(&mut self, indices: Range<usize>, marks: &[u16], spans: MarkedSpans) {
        let Some(last) = indices.len().checked_sub(1) else { return };
        let kind = SeriesKind::Marked {
            description: self.marked.len() as u32,
            first: self.marks.len() as u32,
        };
        self.series.push(Series { index: indices.start as u32, kind });
        self.marked.push(spans);
        self.marks.extend_from_slice(&marks[..=last * spans.stride + spans.reach]);
    }

    /// Forgets the records from `len` on.
    pub fn truncate(&mut self, len: usize) {
        self.series.truncate(self.count_before(len));
        if len == 0 {
            self.marked.clear();
            self.marks.clear();
        }
    }
}
