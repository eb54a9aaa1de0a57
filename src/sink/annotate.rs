//! How the records of each layout take their verdict, and what stands around them.

use std::io::{self, Write};

use super::Encoded;
use super::annotated::{Annotated, NULL, Writing};
use crate::batch::{Frame, Framing, Headed, Layout, Needs, Plan, Sink, TableHeader};
use crate::board::{Grid, Table};
use crate::error::{Error, Hint, Result};
use crate::simd::Simd;
use crate::source::View;
use crate::text;

pub(crate) struct Annotate<'a> {
    pub table: Table,
    pub simd: Simd,
    pub name: &'a str,
    /// That of the table which bare grids become.
    pub separator: u8,
}

/// How the records of an input take their verdict.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// They have no other fields, and become a table.
    Bare,
    Rows,
    Objects,
    /// The frame has the rows, and takes a byte for each.
    Columns,
}

impl Shape {
    fn of(layout: &Layout) -> Self {
        match layout {
            Layout::Table(_) => Self::Rows,
            Layout::Json { has_objects: true, .. } => Self::Objects,
            Layout::Columns(_) => Self::Columns,
            _ => Self::Bare,
        }
    }
}

impl Annotate<'_> {
    /// What stands between a row and its new field.
    fn separator(&self, layout: &Layout) -> u8 {
        match layout {
            Layout::Table(TableHeader { separator: Some(own), .. }) => *own,
            _ => self.separator,
        }
    }

    /// The header with one more column.
    fn header(&self, layout: &Layout) -> Vec<u8> {
        let separator = self.separator(layout);
        let name = [&[separator], &table_field(self.name, separator)[..]].concat();
        let Layout::Table(TableHeader { lines, ends, .. }) = layout else {
            return [b"grid", &name[..], b"\n"].concat();
        };
        let mut header = lines.clone();
        let rule: &[u8] = if separator == b'|' { b"|---" } else { b"" };
        if let (&[_, _], false) = (&ends[..], matches!(separator, b'|' | b' ')) {
            // A rule would be a row among commas.
            header
                .truncate(text::after_line_end(View::whole(lines), ends[0]).unwrap_or(lines.len()));
        }
        for (&end, added) in
            ends.iter().zip([&name[..], rule]).rev().filter(|(_, added)| !added.is_empty())
        {
            header.splice(end..end, added.iter().copied());
        }
        text::with_line_end(header)
    }
}

/// A name as a field of a table.
fn table_field(name: &str, separator: u8) -> Vec<u8> {
    let is_plain = !name.is_empty()
        && name.trim() == name
        && !name.bytes().any(|byte| byte == separator || b"\"\r\n".contains(&byte));
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")).into() }
}

impl Sink for Annotate<'_> {
    type Chunk = Annotated;

    fn plan(&self, layout: &Layout) -> Plan<Annotated> {
        let shape = Shape::of(layout);
        let separator = char::from(self.separator(layout));
        let (opening, null) = match shape {
            Shape::Objects => (format!(",{}:", serde_json::Value::from(self.name)), "null"),
            // A run of spaces cannot hold an empty field.
            _ if separator == ' ' => (separator.to_string(), "\"\""),
            _ => (separator.to_string(), ""),
        };
        let verdicts = || Grid::all().map(|grid| (grid, self.table.get(grid)));
        let bare = match shape {
            Shape::Bare => {
                let rows =
                    verdicts().map(|(grid, verdict)| format!("{grid}{separator}{verdict}\n"));
                Some(Encoded::new(
                    rows.chain([format!("{separator}\n")]).map(String::into_bytes).collect(),
                ))
            }
            Shape::Columns => Some(Encoded::new(
                verdicts().map(|(_, verdict)| vec![verdict.into()]).chain([vec![NULL]]).collect(),
            )),
            Shape::Rows | Shape::Objects => None,
        };
        let fields = ["false", "true", null].map(|value| format!("{opening}{value}").into_bytes());
        let needs = Needs {
            spans: shape == Shape::Objects,
            originals: bare.is_none(),
            tell_dropped: shape == Shape::Bare,
            ..Needs::MASKS
        };
        let bytes_per_grid = Layout::Lines.shortest_record() + fields[0].len();
        let writing = match bare {
            Some(encoded) => Writing::Phrases(encoded),
            None if shape == Shape::Rows => Writing::Rows,
            None => Writing::Objects,
        };
        Plan {
            needs,
            bytes_per_grid,
            blank: Annotated::new(self.table, self.simd, writing, fields, opening.len()),
        }
    }
}

impl Framing for Annotate<'_> {
    fn frame(&self, layout: &Layout) -> Result<Box<dyn Frame>> {
        if let Layout::Columns(store) = layout {
            return store.clone().annotated(self.name);
        }
        let has_header = Shape::of(layout) != Shape::Objects && !matches!(layout, Layout::Empty);
        if Shape::of(layout) == Shape::Bare && text::same_name(b"grid", self.name) {
            return Err(Error::invalid("found `grid`, expected a new name for the verdicts")
                .hinting(Hint::CHOOSE_NAME));
        }
        let header = Headed(if has_header { self.header(layout) } else { Vec::new() });
        Ok(Box::new(LinesApart { header, is_mid_line: false, is_new_input: false }))
    }

    fn check_next(&self, first: &Layout, next: &Layout) -> Result<()> {
        match (first, next) {
            (Layout::Table(first), Layout::Table(next)) if first.matches(next) => Ok(()),
            (Layout::Columns(first), Layout::Columns(next)) if first.matches(&**next) => Ok(()),
_ if Shape::of(first) == Shape::of(next) && matches!(Shape::of(first), Shape::Bare | Shape::Objects) => Ok(()),
            _ => Err(Error::invalid("found other columns or another format than in the first file, expected one for all").hinting(Hint::WRITE_APART)),
        }
    }
}

/// Each input starts on a new line, even if the one before did not end its last.
struct LinesApart {
    header: Headed,
    is_mid_line: bool,
    is_new_input: bool,
}

impl Frame for LinesApart {
    fn write(&mut self, records: &[u8], out: &mut dyn Write) -> io::Result<()> {
        if std::mem::take(&mut self.is_new_input) && self.is_mid_line {
            out.write_all(b"\n")?;
        }
        self.is_mid_line = !matches!(records.last(), Some(b'\n' | b'\r'));
        self.header.write(records, out)
    }

    fn next_input(&mut self, _: &Layout) {
        self.is_new_input = true;
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.header.finish(out)
    }
}
