//! Writing every record back with its verdict.

use std::io::{self, Write};
use std::ops::Range;

use super::phrases::Phrases;
use super::{Encoded, Written};
use crate::batch::{
    Batch, Buffer, ChunkResult, Frame, Framing, Headed, Layout, Needs, Plan, Sink, Slot,
    TableHeader,
};
use crate::board::{Grid, Table};
use crate::error::{Error, Hint, Result};
use crate::source::{Locator, View};
use crate::text;

/// Most rows are shorter than this, and are copied as one vector.
const SHORT_COPY: usize = 32;

pub(crate) struct Annotate<'a> {
    pub table: Table,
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
        let blank = Annotated {
            table: self.table,
            shape,
            bare,
            fields: std::sync::Arc::new(Phrases::new(fields.into_iter())),
            opening: opening.into_bytes(),
            bytes: Buffer::default(),
            outside: None,
        };
        let needs = Needs {
            spans: shape == Shape::Objects,
            originals: blank.bare.is_none(),
            tell_dropped: shape == Shape::Bare,
            ..Needs::MASKS
        };
        Plan {
            needs,
            bytes_per_grid: Layout::Lines.shortest_record() + blank.fields.longest(),
            blank,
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

#[derive(Clone)]
pub(crate) struct Annotated {
    table: Table,
    shape: Shape,
    /// For records of which no text is copied.
    bare: Option<Encoded>,
    /// What is inserted for false, for true, and for a bad record.
    fields: std::sync::Arc<Phrases>,
    /// How each of those starts.
    opening: Vec<u8>,
    bytes: Buffer<u8>,
    /// The first grid that stands among objects and is in none, and the length of the output there.
    outside: Option<(usize, usize)>,
}

/// The index in `fields` for a bad record.
const NULL: u8 = 2;

impl Annotated {
    #[inline]
    fn verdict(&self, mask: u16) -> u8 {
        self.table.get(Grid::from_low_bits(mask)).into()
    }

    #[inline(always)]
    fn copy(&mut self, bytes: &[u8], range: Range<usize>) {
        let len = copy(bytes, range.clone(), self.bytes.room(range.len() + SHORT_COPY));
        self.bytes.advance(len);
    }

    /// Copies each row with one more field. What stands between rows is left out.
    fn take_rows(&mut self, batch: &Batch<'_>) {
        let (table, fields) = (self.table, &*self.fields);
        let room = self.bytes.room(
            batch.covered.len()
                + batch.masks.len() * fields.longest()
                + SHORT_COPY
                + fields.width(),
        );
        let mut len = 0;
        // The end of one row and the start of the next are copied together if they touch.
        let mut uncopied = 0..0;
        let mut bad = batch.invalid;
        for (index, (original, &mask)) in (0..).zip(batch.originals.iter().zip(batch.masks)) {
            let mut field = u8::from(table.get(Grid::from_low_bits(mask)));
            if bad.first() == Some(&index) {
                bad = &bad[1..];
                field = NULL;
                if original.slot == Slot::None {
                    continue;
                }
            }
            let row = original.text();
            if row.start != uncopied.end {
                len += copy(batch.bytes, uncopied, &mut room[len..]);
                uncopied = row.start..row.start;
            }
            len += copy(batch.bytes, uncopied.start..original.insert(), &mut room[len..]);
            len += fields.write(&[field], &mut room[len..]);
            uncopied = original.insert()..row.end;
        }
        len += copy(batch.bytes, uncopied, &mut room[len..]);
        self.bytes.advance(len);
    }

    /// Copies all the text but that of broken records, with a key added to each object of grids.
    fn take_objects(&mut self, batch: &Batch<'_>) {
        let mut copied = batch.covered.start;
        let mut bad = batch.invalid.iter().map(|&index| index as usize).peekable();
        for (index, original) in batch.originals.iter().enumerate() {
            let field = if bad.next_if_eq(&index).is_some() {
                NULL
            } else {
                self.verdict(batch.masks[index])
            };
            if original.slot == Slot::None {
                let span = batch.spans.get(index).unwrap_or_default();
                self.copy(batch.bytes, copied..span.start);
                copied = span.end;
                if field != NULL {
                    self.outside.get_or_insert((span.start, self.bytes.len()));
                }
                continue;
            }
            let insert = original.insert();
            self.copy(batch.bytes, copied..insert);
            copied = insert;
            // An empty object has no value for a comma to follow.
            let is_empty_object = field == NULL && batch.bytes[insert - 1] == b'{';
            match original.slot {
                Slot::Value if is_empty_object => self.bytes.extend(&self.fields.get(field)[1..]),
                Slot::Value => self.fields.push(field, &mut self.bytes),
                _ => self.push_item(batch, index, field),
            }
        }
        self.copy(batch.bytes, copied..batch.covered.end);
    }

    /// Adds a verdict to the array, or the object by row number, for an object with several grids.
    fn push_item(&mut self, batch: &Batch<'_>, index: usize, field: u8) {
        let original = batch.originals[index];
        let is_sibling = |other: Option<usize>| {
            other
                .and_then(|other| batch.originals.get(other))
                .is_some_and(|other| other.insert() == original.insert())
        };
        let (open, close) = if original.slot == Slot::Row { (b"{", b"}") } else { (b"[", b"]") };
        if is_sibling(index.checked_sub(1)) {
            self.bytes.extend(b",");
        } else {
            self.bytes.extend(&self.opening);
            self.bytes.extend(open);
        }
        if original.slot == Slot::Row {
            [b"\"", &batch.bytes[original.text()], b"\":"]
                .into_iter()
                .for_each(|part| self.bytes.extend(part));
        }
        self.bytes.extend(&self.fields.get(field)[self.opening.len()..]);
        if !is_sibling(Some(index + 1)) {
            self.bytes.extend(close);
        }
    }
}

/// Copies `bytes[range]` to the start of `room`, which may get more, and returns its length.
#[inline(always)]
fn copy(bytes: &[u8], range: Range<usize>, room: &mut [u8]) -> usize {
    let len = range.end - range.start;
    match bytes[range.start..].first_chunk::<SHORT_COPY>() {
        Some(short) if len <= SHORT_COPY => room[..SHORT_COPY].copy_from_slice(short),
        _ => room[..len].copy_from_slice(&bytes[range]),
    }
    len
}

impl ChunkResult for Annotated {
    fn clear(&mut self) {
        self.bare.iter_mut().for_each(Encoded::clear);
        self.bytes.truncate(0);
        self.outside = None;
    }

    fn take(&mut self, batch: &Batch<'_>) {
        match (&mut self.bare, self.shape) {
            (Some(bare), _) => bare.take(batch),
            (None, Shape::Rows) => self.take_rows(batch),
            (None, _) => self.take_objects(batch),
        }
    }

    fn settle(&mut self, locator: &mut Locator<'_>) -> Result<()> {
        let Some((at, len)) = self.outside else { return Ok(()) };
        self.bytes.truncate(len);
        Err(Error::invalid(
            "found a bare grid among objects, expected an object to take its verdict",
        )
        .at(locator.place(at)))
    }

    fn size(&self) -> usize {
        self.bytes().len()
    }
}

impl Written for Annotated {
    fn bytes(&self) -> &[u8] {
        self.bare.as_ref().map_or(&self.bytes, Encoded::bytes)
    }
}
