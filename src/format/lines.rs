//! `lines`: a grid on each line.

use crate::error::Parsed;
use crate::simd::ByteSet;
use crate::source::View;
use crate::stream::{Parser, Records, State};
use crate::text::{Cells, Filler, Line, spelling};

pub(super) struct Lines(pub Cells);

impl Parser for Lines {
    fn step(&self, view: View<'_>, at: usize, _: &mut State, out: &mut Records) -> Parsed<usize> {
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
