//! `csv`: a table with the grid in one column, in three, or in nine.

mod columns;
mod row;
mod table;

use super::detect::{Detected, Detector};
use super::registry::{GridWriter, Reader};
use columns::Columns;
use row::{Field, Separator};

use super::lines;
use crate::batch::{Encoding, Headed, Layout, Records, Wording};
use crate::board::{Grid, Table};
use crate::error::{ParseError, Parsed, counted};
use crate::source::View;
use crate::stream::Parser;
use crate::text::{self, Cells, Filler};

pub(super) const READER: Reader = Reader::Text { recognize, assume: None };
pub(super) const GRIDS: GridWriter =
    GridWriter { record: lines::record, frame: |_| Box::new(Headed(b"grid\n".to_vec())) };

fn recognize(text: &Detector<'_>, at: usize, start: usize) -> Parsed<Option<Detected>> {
    let Some(table) = table::recognize(text.view, at, text.options)? else { return Ok(None) };
    let start = if table.start == at { start } else { table.start };
    Ok(Some(Detected::new(table.parser, Layout::Table(table.header), start)))
}

pub(super) fn verdicts(table: &Table) -> Encoding {
    let rows = Grid::all().map(|grid| format!(",{grid},{}\n", table.get(grid)).into_bytes());
    let endings = rows.chain([b",,invalid\n".to_vec()]).collect();
    let frame = Box::new(Headed(b"index,grid,result\n".to_vec()));
    Encoding { wording: Wording::Numbered { opening: b"", endings }, frame }
}

#[derive(Clone, PartialEq)]
pub(super) struct Csv {
    cells: Cells,
    separator: Separator,
    /// How many fields each row has.
    width: usize,
    grid: Columns,
    answer: Option<usize>,
    has_header: bool,
}

impl Parser for Csv {
    type State = ();

    fn step(&self, view: View<'_>, at: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        if !self.has_header
            && let Some(filler) = Filler::at(view, at, &self.cells)?
        {
            return Ok(lines::pass(filler, view, out));
        }
        let checkpoint = out.checkpoint();
        let mut grid: [Field; 9] = Default::default();
        let mut answer = None;
        // The first field beyond the table that is not empty; spreadsheets add empty ones.
        let (mut count, mut spare, mut empty) = (0, None, true);
        let row = self.separator.split(view, at, |field| {
            let is_empty = || text::trim(&view.bytes[field.range.clone()]).is_empty();
            empty = empty && is_empty();
            if count >= self.width {
                spare = spare.or((!is_empty()).then_some(field.range.start));
            } else if self.grid.range().contains(&count) {
                grid[count - self.grid.first] = field.clone();
            } else {
                // Without a header, these could make the row a comment.
                let signs: &[u8] = if self.has_header { b"" } else { b"#/`" };
                let (allowed, escape) =
                    (|| self.separator.alphabet(&field, signs), field.quoted.then_some(b'"'));
                out.pass_over(view.bytes, field.range.clone(), 0, escape, allowed);
            }
            if self.answer == Some(count) {
                answer = Some(field);
            }
            count += 1;
        });
        let row = row.map_err(|stop| resume_after_line(stop, view, at))?;
        let is_fence = count == 1
            && row.text(view).starts_with(text::FENCE)
            && self.cells.first(b"`").is_none();
        if empty
            || is_fence
            || self.has_header
                && Filler::at(view, at, &self.cells)?.is_some_and(|filler| filler.comment.is_none())
        {
            out.undo(checkpoint);
            return Ok(row.next);
        }
        let mask = if count < self.width || spare.is_some() {
            let model = if self.has_header { "header" } else { "other rows" };
            let message = format!(
                "found {}, expected {} as in the {model}",
                counted(count, "field"),
                self.width
            );
            Err(ParseError::bad(spare.unwrap_or(row.end), message))
        } else {
            self.grid.mask(&grid, view, &self.cells)
        };
        out.push(mask.map_err(|stop| stop.resuming_at(row.next))?, at..row.next);
        if let Some(field) = answer.filter(|_| out.needs.answers) {
            out.answer(text::answer(&field.text(view), field.range.start)?);
        }
        Ok(row.next)
    }

    fn cells(&self) -> &Cells {
        &self.cells
    }
}

/// A row with broken quotes can be passed over only if the fault is on its first line. Otherwise
/// nothing tells which lines are rows.
fn resume_after_line(stop: ParseError, view: View<'_>, start: usize) -> ParseError {
    match (&stop, text::Line::at(view, start)) {
        (ParseError::Bad(fault), Ok(line))
            if fault.at > start && fault.at < line.end && view.bytes[fault.at] != b'"' =>
        {
            stop.resuming_at(line.next)
        }
        (ParseError::Bad(_), Err(ParseError::Incomplete)) => ParseError::Incomplete,
        _ => stop,
    }
}
