//! `lines`: a grid on each line.

use super::spelling;
use super::text::{Filler, Line};
use crate::Cells;
use crate::decode::{Parser, Records, State, Step, View};

pub(super) struct Lines(pub Cells);

impl Parser for Lines {
    fn step(&self, view: View<'_>, at: usize, _: &mut State, out: &mut Records) -> Step<usize> {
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
    parse: impl Fn(&[u8]) -> Step<u16>,
) -> Step<usize> {
    if let Some(filler) = Filler::at(view, at, cells)? {
        return Ok(filler.pass(view, out));
    }
    let line = Line::at(view, at)?;
    let mask = parse(line.text(view)).map_err(|stop| stop.shifted(at).resuming_at(line.next))?;
    out.push(mask, at..line.next);
    Ok(line.next)
}
