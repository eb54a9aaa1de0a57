//! Aligned tables of files or groups.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::style::{Paint, as_text};

/// The widest that a column of names gets. A longer name shifts only its own row to the right.
const MAX_NAME_WIDTH: usize = 60;

/// One row: names on the left, right-aligned numbers, and a bar that may be empty.
pub struct Row<'a> {
    pub names: Vec<&'a str>,
    /// Numbers beyond the table's columns are ignored.
    pub numbers: Vec<String>,
    pub bar: String,
}

/// Writes a table with a header. `rows` is called twice, to measure and to write, because there may
/// be too many rows to keep.
pub fn write<'a, I: Iterator<Item = Row<'a>>>(
    out: &mut impl Write,
    paint: Paint,
    titles: &[impl AsRef<str>],
    columns: &[&str],
    rows: impl Fn() -> I,
) -> io::Result<()> {
    let header = Row {
        names: titles.iter().map(AsRef::as_ref).collect(),
        numbers: columns.iter().map(|&column| column.to_owned()).collect(),
        bar: String::new(),
    };
    let mut name_widths: Vec<_> = header.names.iter().map(|title| as_text(title).width()).collect();
    let mut widths: Vec<_> = columns.iter().map(|column| column.len()).collect();
    for row in rows() {
        for (width, name) in name_widths.iter_mut().zip(&row.names) {
            *width = as_text(name).width().min(MAX_NAME_WIDTH).max(*width);
        }
        for (width, number) in widths.iter_mut().zip(&row.numbers) {
            *width = number.len().max(*width);
        }
    }
    let line = |row: &Row<'_>| {
        let names = name_widths.iter().enumerate().map(|(nth, width)| {
            let name = as_text(row.names.get(nth).unwrap_or(&""));
            let padding = " ".repeat(width.saturating_sub(name.width()));
            name + &padding
        });
        let numbers =
            row.numbers.iter().zip(&widths).map(|(number, &width)| format!("{number:>width$}"));
        names.chain(numbers).collect::<Vec<_>>().join("  ")
    };
    writeln!(out, "{}", paint.bold(line(&header)))?;
    rows()
        .try_for_each(|row| writeln!(out, "{}", format!("{}  {}", line(&row), row.bar).trim_end()))
}
