//! Aligned tables of files or groups.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::style::{Paint, as_text};

/// A longer name pushes its own row to the right, and not all the others.
const MAX_NAME_WIDTH: usize = 60;

/// Users' text, numbers that are set to the right, and a bar that may be empty.
pub struct Row {
    pub name: String,
    pub numbers: Vec<String>,
    pub bar: String,
}

/// Writes the rows below a header. There may be a million, so they are made twice and not kept.
pub fn write<I: Iterator<Item = Row>>(
    out: &mut impl Write,
    paint: Paint,
    title: &str,
    columns: &[&str],
    rows: impl Fn() -> I,
) -> io::Result<()> {
    let mut name_width = as_text(title).width();
    let mut widths: Vec<_> = columns.iter().map(|column| column.len()).collect();
    for row in rows() {
        name_width = name_width.max(as_text(&row.name).width().min(MAX_NAME_WIDTH));
        widths
            .iter_mut()
            .zip(&row.numbers)
            .for_each(|(width, number)| *width = number.len().max(*width));
    }
    let line = |name: &str, numbers: &mut dyn Iterator<Item = &str>| {
        let name = as_text(name);
        let padding = " ".repeat(name_width.saturating_sub(name.width()));
        let numbers: String =
            numbers.zip(&widths).map(|(number, &width)| format!("  {number:>width$}")).collect();
        name + &padding + &numbers
    };
    writeln!(out, "{}", paint.bold(line(title, &mut columns.iter().copied())))?;
    for row in rows() {
        let text = format!(
            "{}  {}",
            line(&row.name, &mut row.numbers.iter().map(String::as_str)),
            row.bar
        );
        writeln!(out, "{}", text.trim_end())?;
    }
    Ok(())
}

/// Writes a JSON report on one line. Its `groups` come last, one at a time.
pub fn write_json<'a>(
    out: &mut impl Write,
    report: &serde_json::Value,
    groups: Option<impl Iterator<Item = (&'a str, serde_json::Value)>>,
) -> io::Result<()> {
    let Some(groups) = groups else { return writeln!(out, "{report}") };
    let report = report.to_string();
    write!(out, "{},\"groups\":{{", report.strip_suffix('}').unwrap_or(&report))?;
    for (index, (name, totals)) in groups.enumerate() {
        write!(
            out,
            "{}{}:{totals}",
            if index == 0 { "" } else { "," },
            serde_json::Value::from(name)
        )?;
    }
    writeln!(out, "}}}}")
}
