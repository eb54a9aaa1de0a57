//! `blocks`: a row on each line, three lines to a grid.

use crate::batch::{Layout, Records};
use crate::board::Grid;
use crate::error::{ParseError, Parsed, counted};
use crate::source::View;
use crate::stream::Parser;
use crate::text::{Cells, Filler, Line, spelling};

use super::contract::{GridWriter, Reader};
use super::detector::{Detected, Detector};
use super::{filler, headings};

pub(super) const READER: Reader = Reader::Text { recognize, assume: Some(assume) };
pub(super) const GRIDS: GridWriter = GridWriter::bare(record);

fn recognize(text: &Detector<'_>, at: usize, start: usize) -> Parsed<Option<Detected>> {
    let is_row =
        spelling::row(text.line(at)?, &text.options.cells).is_ok() && !text.is_count(at)?;
    match is_row {
        true => assume(text, start).map(Some),
        false => headings::recognize(text, at, Blocks(text.options.cells.clone()), Layout::Blocks),
    }
}

fn assume(text: &Detector<'_>, start: usize) -> Parsed<Detected> {
    Ok(headings::assume(Blocks(text.options.cells.clone()), Layout::Blocks, start))
}

fn record(grid: Grid) -> Vec<u8> {
    let letters = grid.letters();
    [&letters[..3], b"\n", &letters[3..6], b"\n", &letters[6..], b"\n\n"].concat()
}

#[derive(Clone, PartialEq)]
struct Blocks(Cells);

impl Parser for Blocks {
    type State = ();
    type Memory = ();

    fn step(&self, view: View<'_>, start: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        let (mut mask, mut rows, mut at) = (0, 0, start);
        while rows < 3 {
            match Filler::at(view, at, &self.0)? {
                Some(filler) if rows == 0 => return Ok(filler::pass(filler, view, &self.0, out)),
                Some(filler) if filler.comment.is_some() => {
                    at = filler::pass(filler, view, &self.0, out)
                }
                Some(_) => {
                    // The error points at the empty line, or at the grid's start if the text has
                    // ended.
                    let (at, found) = match view.get(at)? {
                        Some(_) => (at, "an empty line"),
                        None => (start, "the end of the text"),
                    };
                    let message = format!(
                        "found {found} after {} of a grid, expected 3 rows: grids are 3×3",
                        counted(rows, "row")
                    );
                    return Err(ParseError::bad(at, message));
                }
                None => {
                    let line = Line::at(view, at)?;
                    let row = spelling::row(line.text(view), &self.0);
                    mask |= row.map_err(|stop| stop.shifted(at))? << (3 * rows);
                    rows += 1;
                    at = line.next;
                }
            }
        }
        out.push(mask, start..start);
        Ok(at)
    }

    fn cells(&self) -> &Cells {
        &self.0
    }
}
