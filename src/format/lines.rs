//! `lines`: a grid on each line.

use crate::batch::{Encoding, Headed, Layout, Records, Wording};
use crate::board::{Grid, Table};
use crate::error::Parsed;
use crate::simd::ByteSet;
use crate::source::View;
use crate::stream::Parser;
use crate::text::{Cells, Filler, Line, spelling};

use super::detect::{Detected, Detector};
use super::registry::{GridWriter, Reader};

pub(super) const READER: Reader = Reader::Text { recognize, assume: Some(assume) };
pub(super) const GRIDS: GridWriter = GridWriter::bare(record);

fn recognize(text: &Detector<'_>, at: usize, start: usize) -> Parsed<Option<Detected>> {
    let is_grid = spelling::plain(text.line(at)?, &text.options.cells, 9).is_ok();
    is_grid.then(|| assume(text, start)).transpose()
}

pub(super) fn assume(text: &Detector<'_>, start: usize) -> Parsed<Detected> {
    Ok(Detected::new(Lines(text.options.cells.clone()), Layout::Lines, start))
}

pub(super) fn record(grid: Grid) -> Vec<u8> {
    [&grid.letters()[..], b"\n"].concat()
}

pub(super) fn verdicts(_: &Table) -> Encoding {
    let wording = Wording::ByVerdict([b"false\n", b"true\n", b"invalid\n"]);
    Encoding { wording, frame: Box::new(Headed(Vec::new())) }
}

#[derive(Clone, PartialEq)]
struct Lines(Cells);

impl Parser for Lines {
    type State = ();

    fn step(&self, view: View<'_>, at: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        one_record(view, at, &self.0, out, |text| spelling::plain(text, &self.0, 9))
    }

    fn cells(&self) -> &Cells {
        &self.0
    }
}

/// The step of any format whose records are single lines.
#[inline]
pub(super) fn one_record(
    view: View<'_>,
    at: usize,
    cells: &Cells,
    out: &mut Records,
    parse: impl Fn(&[u8]) -> Parsed<u16>,
) -> Parsed<usize> {
    if let Some(filler) = Filler::at(view, at, cells)? {
        return Ok(pass(filler, view, out));
    }
    let line = Line::at(view, at)?;
    let mask = parse(line.text(view)).map_err(|stop| stop.shifted(at).resuming_at(line.next))?;
    out.push(mask, at..line.next);
    Ok(line.next)
}

/// Passes over filler, and returns where the next line starts.
pub(super) fn pass(filler: Filler, view: View<'_>, out: &mut Records) -> usize {
    if let Some(text) = filler.comment {
        out.pass_over(view.bytes, text..filler.line.end, 0, None, || ByteSet::all_but(*b"\r\n"));
    }
    filler.line.next
}
