//! Detects damage in a table that must stop the run. Treating it as one bad record would lose rows
//! or mix up columns.

use hashbrown::HashSet;

use super::header::SplitRow;
use super::parser::Csv;
use crate::error::{ParseError, Parsed};
use crate::simd::Separator;
use crate::source::View;
use crate::text::{self, Line, titles};

impl Csv {
    /// Whether the quotes of a row that spans several lines have probably swallowed other rows.
    ///
    /// Programs that separate fields with tabs, bars or spaces often never quote, so a `"` may be
    /// an inch sign or a ditto mark. The lines are therefore split again with the quotes ignored.
    /// They count as separate rows if two of them then have a grid in the grid's column, or if all
    /// have the table's width and a first field.
    pub fn joins_rows(&self, row: &[u8]) -> bool {
        if self.separator.always_quotes() {
            return false;
        }
        let lines = row.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
        let rows: Vec<_> = lines.map(|line| self.fields_without_quotes(line)).collect();
        let is_full_row = |fields: &Vec<&[u8]>| {
            let grid = fields.get(self.columns.grid.range()).unwrap_or_default().concat();
            fields.len() == self.width
                && !fields[0].is_empty()
                && (titles::is_null(&grid) || self.has_grid(fields))
        };
        rows.iter().filter(|fields| self.has_grid(fields)).count() > 1
            || rows.len() > 1 && rows.iter().all(is_full_row)
    }

    fn fields_without_quotes<'a>(&self, line: &'a [u8]) -> Vec<&'a [u8]> {
        match self.separator {
            Separator::Spaces => {
                line.split(|byte| b" \t".contains(byte)).filter(|field| !field.is_empty()).collect()
            }
            Separator::Bars => {
                line.split(|&byte| byte == b'|').skip(1).map(text::trimmed).collect()
            }
            separator => {
                line.split(|&byte| Some(byte) == separator.byte()).map(text::trimmed).collect()
            }
        }
    }

    /// Whether these fields make a full row, with a valid or a damaged grid in the grid's column.
    fn has_grid(&self, fields: &[&[u8]]) -> bool {
        if fields.len() < self.width {
            return false;
        }
        let parts = &fields[self.columns.grid.range()];
        let grid = parts.concat();
        if self.masks {
            return text::parse_field_mask(&grid).is_ok();
        }
        titles::holds_grid(&grid, &self.cells)
            || grid.len() >= 7 && titles::is_like_grid(&grid, &self.cells)
            || parts.len() == 9 && parts.iter().all(|cell| self.cells.word(cell).is_some())
    }

    /// The error for a row that [`Self::joins_rows`], at the quote that opens the joining field.
    #[cold]
    pub fn stray_quote(&self, view: View<'_>, line: Line) -> ParseError {
        let mut quote = None;
        let split = self.separator.split(view, line.start, |field| {
            if view.bytes[field.range.clone()].iter().any(|byte| b"\r\n".contains(byte)) {
                quote.get_or_insert(field.range.start - 1);
            }
        });
        let message = "found a quote that joins lines which could each be a row, expected one row \
                       on each; put a field that holds a quote in quotes, and double its own";
        split.err().unwrap_or_else(|| ParseError::bad(quote.unwrap_or(line.start), message))
    }

    /// Whether a line without a valid grid repeats the header, perhaps with other quotes or
    /// padding.
    ///
    /// It is an error if the line is another header, since the rows below it have other columns.
    #[cold]
    pub fn repeats_header(&self, view: View<'_>, line: Line) -> Parsed<bool> {
        let Some(row) = SplitRow::at(view, line.start, self.separator)? else { return Ok(false) };
        let is_same = |(own, name): (&Vec<u8>, &Vec<u8>)| own.eq_ignore_ascii_case(name);
        let grid_name = self.names.get(self.columns.grid.first).filter(|name| !name.is_empty());
        if !grid_name.is_some_and(|name| row.fields.iter().any(|own| is_same((own, name)))) {
            return Ok(false);
        }
        let fields: HashSet<_> = row.fields.iter().map(|own| own.to_ascii_lowercase()).collect();
        let shared = self.names.iter().filter(|name| fields.contains(&name.to_ascii_lowercase()));
        if shared.count() < self.width.min(2) {
            return Ok(false);
        }
        if row.fields.len() == self.width && row.fields.iter().zip(&self.names).all(is_same) {
            return Ok(true);
        }
        let message = "found a header whose columns or their order differ from the first, \
                       expected one header for all rows; give each part as a file of its own";
        Err(ParseError::bad(line.start, message))
    }
}
