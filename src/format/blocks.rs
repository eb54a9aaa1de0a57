//! `blocks`: a row on each line, three lines to a grid.

use super::lines;
use crate::error::{ParseError, Parsed, counted};
use crate::source::View;
use crate::stream::{Parser, Records, State};
use crate::text::{Cells, Filler, Line, spelling};

pub(super) struct Blocks(pub Cells);

impl Parser for Blocks {
    fn step(
        &self,
        view: View<'_>,
        start: usize,
        _: &mut State,
        out: &mut Records,
    ) -> Parsed<usize> {
        let (mut mask, mut rows, mut at) = (0, 0, start);
        while rows < 3 {
            match Filler::at(view, at, &self.0)? {
                Some(filler) if rows == 0 => return Ok(lines::pass(filler, view, out)),
                Some(filler) if filler.comment.is_some() => at = lines::pass(filler, view, out),
                Some(_) => {
                    // An empty line is itself the fault. At the end, the grid is.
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
                    let row = spelling::plain(line.text(view), &self.0, 3);
                    mask |= row.map_err(|stop| stop.shifted(at))? << (3 * rows);
                    (rows, at) = (rows + 1, line.next);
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
