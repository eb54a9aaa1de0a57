//! The sink of `annotate`: chooses how each layout's records take their verdict, and writes the new
//! header.

use std::io::{self, Write};

use super::Encoded;
use super::insert_verdicts::{Annotated, NULL, Writing};
use crate::batch::{Frame, Headed, InputInfo, Layout, Needs, Plan, RowStore, Sink, TableHeader};
use crate::board::{Grid, Table};
use crate::error::Result;
use crate::simd::Simd;
use crate::source::View;
use crate::text;

pub(crate) struct Annotate<'a> {
    pub table: Table,
    pub simd: Simd,
    pub name: &'a str,
    /// Whether to report answers and arrays that a table of bare grids would drop.
    pub finds_dropped: bool,
    pub annotation: &'a (dyn Fn(&InputInfo) -> Result<Annotation> + Sync),
}

/// How the records of an input take their verdict. The `u8` is the separator before it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Annotation {
    /// The records are bare grids, and become a table of two columns.
    Bare(u8),
    Row(u8),
    /// Each record is a row of one field, which needs quotes if it holds the separator.
    Field(u8),
    /// Each JSON object gains a key.
    Key,
    /// The table gains a column. Its frame copies the rows, and gets one byte for each.
    Column,
}

impl Annotation {
    fn separator(self) -> u8 {
        match self {
            Self::Bare(separator) | Self::Row(separator) | Self::Field(separator) => separator,
            Self::Key | Self::Column => b',',
        }
    }

    /// Returns the frame for a text with this layout, whose new field is called `name`.
    pub fn frame(self, layout: &Layout, name: &str) -> Box<dyn Frame> {
        let mut header = layout.byte_order_mark().to_vec();
        if self != Self::Key {
            header.extend(self::header(layout, name, self.separator()));
        }
        Box::new(LinesApart { header: Headed(header), is_mid_line: false, is_new_input: false })
    }
}

/// Returns the header with the new column added.
fn header(layout: &Layout, name: &str, separator: u8) -> Vec<u8> {
    let name = [&[separator], &table_field(name, separator)[..]].concat();
    let Layout::Table(TableHeader { lines, ends, .. }) = layout else {
        return [b"grid", &name[..], b"\n"].concat();
    };
    let mut header = lines.clone();
    let rule: &[u8] = if separator == b'|' { b"|---" } else { b"" };
    if let (&[_, _], false) = (&ends[..], matches!(separator, b'|' | b' ')) {
        // The rule below the header is dropped, since CSV readers would take it for a row.
        header.truncate(text::after_line_end(View::whole(lines), ends[0]).unwrap_or(lines.len()));
    }
    for (&end, added) in
        ends.iter().zip([&name[..], rule]).rev().filter(|(_, added)| !added.is_empty())
    {
        header.splice(end..end, added.iter().copied());
    }
    text::with_line_end(header)
}

/// Quotes a column's name, if it needs quotes.
fn table_field(name: &str, separator: u8) -> Vec<u8> {
    let is_plain = !name.is_empty()
        && name.trim() == name
        && !name.bytes().any(|byte| byte == separator || b"\"\r\n".contains(&byte));
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")).into() }
}

impl Sink for Annotate<'_> {
    type Chunk = Annotated;

    fn plan(&self, input: &InputInfo) -> Result<Plan<Annotated>> {
        let annotation = (self.annotation)(input)?;
        let separator = char::from(annotation.separator());
        let (opening, null) = match annotation {
            Annotation::Key => (format!(",{}:", serde_json::Value::from(self.name)), "null"),
            // A run of spaces cannot hold an empty field.
            _ if separator == ' ' => (separator.to_string(), "\"\""),
            _ => (separator.to_string(), ""),
        };
        let phrases = |phrase: &dyn Fn(Grid, bool) -> Vec<u8>, for_bad| {
            let phrases = Grid::all().map(|grid| phrase(grid, self.table.get(grid)));
            Writing::Phrases(Encoded::new(phrases.chain([for_bad]).collect()))
        };
        let writing = match annotation {
            Annotation::Bare(_) => phrases(
                &|grid, verdict| format!("{grid}{separator}{verdict}\n").into(),
                format!("{separator}\n").into(),
            ),
            Annotation::Column => phrases(&|_, verdict| vec![verdict.into()], vec![NULL]),
            Annotation::Row(_) => Writing::Rows,
            Annotation::Field(separator) => Writing::Fields(separator),
            Annotation::Key => Writing::Objects,
        };
        let needs = Needs {
            spans: annotation == Annotation::Key,
            originals: !matches!(writing, Writing::Phrases(_)),
            finds_dropped: self.finds_dropped && matches!(annotation, Annotation::Bare(_)),
            ..Needs::MASKS
        };
        let fields = ["false", "true", null].map(|value| format!("{opening}{value}").into_bytes());
        let bytes_per_grid = if annotation == Annotation::Column {
            1
        } else {
            Layout::Lines.shortest_record() + fields[0].len()
        };
        let blank = Annotated::new(self.table, self.simd, writing, fields, opening.len());
        Ok(Plan { needs, bytes_per_grid, blank })
    }
}

/// A frame that starts each input on a new line, even if the previous one had no final line end.
struct LinesApart {
    header: Headed,
    is_mid_line: bool,
    is_new_input: bool,
}

impl Frame for LinesApart {
    fn write(&mut self, records: &[u8], out: &mut (dyn Write + Send)) -> io::Result<()> {
        if std::mem::take(&mut self.is_new_input) && self.is_mid_line {
            out.write_all(b"\n")?;
        }
        self.is_mid_line = !matches!(records.last(), Some(b'\n' | b'\r'));
        self.header.write(records, out)
    }

    fn next_input(
        &mut self,
        _: Option<&dyn RowStore>,
        _: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        self.is_new_input = true;
        Ok(())
    }

    fn finish(&mut self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.header.finish(out)
    }
}
