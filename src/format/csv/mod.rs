//! `csv`: a table with the grid in one column, in three, or in nine.

mod hazards;
mod header;
mod insert;
mod parser;
mod reading;
mod row;
mod scan;
mod table;
mod write;

use super::contract::{GridWriter, Reader};
use super::detector::{Detected, Detector};
use super::lines;

pub(super) use table::{among_comments, lacks_column};
pub(crate) use write::{TableWriter, frame, new_table};

use crate::batch::{Encoding, Headed, Wording};
use crate::board::{Grid, Table};
use crate::error::Parsed;

pub(super) const READER: Reader = Reader::Text { recognize, assume: None };
pub(super) const GRIDS: GridWriter =
    GridWriter { record: lines::record, frame: |_| Headed::boxed("grid\n") };

fn recognize(text: &Detector<'_>, at: usize, start: usize) -> Parsed<Option<Detected>> {
    let table = table::recognize(text, at)?;
    Ok(table.map(|table| {
        if table.start >= at && table.heading == table.start {
            table.starting_at(start)
        } else {
            table
        }
    }))
}

pub(super) fn verdicts(separator: &str, table: &Table) -> Encoding {
    let row = |text: String| text.replace(',', separator).into_bytes();
    let rows = Grid::all().map(|grid| format!(",{grid},{}\n", table.get(grid)));
    let endings = rows.chain([",,invalid\n".to_owned()]).map(row).collect();
    let frame = Headed::boxed(row("index,grid,result\n".to_owned()));
    Encoding { wording: Wording::Numbered { opening: b"", endings }, frame }
}
