//! The formats: detection, and a module for each.

mod answers;
mod blocks;
mod cases;
mod csv;
mod detect;
pub(crate) mod g9;
mod json;
pub(crate) mod lines;
mod masks;
pub(crate) mod npy;
mod output;

pub(crate) use answers::AnswerFile;
pub(crate) use g9::Packer;
pub(crate) use json::Nesting;
pub use output::OutputFormat;

use crate::error::{Excerpt, ParseError, Result};
use crate::source::{Cursor, MAX_STEP_LEN, Source, View};
use crate::stream::Decoder;
use crate::text::{self, Cells};

/// The format of an input. `docs/formats.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A grid on each line.
    Lines,
    /// A row on each line.
    Blocks,
    /// JSON, JSON Lines, and the arrays that programs print.
    Json,
    /// Problem text with `Input:` and `Output:`.
    Cases,
    /// A table, separated by commas, semicolons or tabs.
    Csv,
    /// A number from 0 to 511 on each line. It is never detected.
    Masks,
    /// A NumPy array.
    Npy,
    /// The packed format of this project.
    G9,
}

/// What the user has said about the input.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub format: Option<Format>,
    pub field: Option<String>,
    pub expected: Option<String>,
    pub cells: Cells,
    pub skip_invalid: bool,
}

impl Options {
    const DEFAULT_FIELD: &str = "grid";

    fn field(&self) -> &str {
        self.field.as_deref().unwrap_or(Self::DEFAULT_FIELD)
    }
}

/// What the records of an input are, as far as a sink cares.
#[derive(Clone, Debug)]
pub(crate) enum Layout {
    Empty,
    /// Whole lines of this format.
    Lines(Format),
    Table(TableHeader),
    /// Text in which a record need not have a line to itself.
    Other,
    /// Records of at least this many bytes.
    Binary(usize),
}

impl Layout {
    /// The fewest bytes that a grid takes.
    pub fn shortest_record(&self) -> usize {
        match self {
            Self::Binary(len) => *len,
            Self::Lines(Format::Masks) => 2,
            _ => 10,
        }
    }
}

/// The header of a table. Without one, the line and the names are empty.
#[derive(Clone, Debug)]
pub(crate) struct TableHeader {
    pub line: Vec<u8>,
    pub names: Vec<Vec<u8>>,
    pub separator: Option<u8>,
}

/// An input whose format is known.
pub(crate) struct Opened {
    pub decoder: Box<dyn Decoder>,
    pub layout: Layout,
    pub titles: usize,
}

/// Detects the format, and moves the source and the cursor to the first record.
pub(crate) fn open(
    source: &mut Source<'_>,
    cursor: &mut Cursor,
    options: &Options,
) -> Result<Opened> {
    let head = source.peek(g9::MAGIC.len())?.bytes;
    let magic = |magic: &[u8], format| head.starts_with(magic).then_some(format);
    match options.format.or(magic(g9::MAGIC, Format::G9)).or(magic(npy::MAGIC, Format::Npy)) {
        Some(Format::G9) => return g9::open(source, cursor),
        Some(Format::Npy) => return npy::open(source, cursor, options),
        _ => source.expect_text()?,
    }
    skip_filler(source, cursor, &options.cells)?;
    let found = look_ahead(source, cursor, |view| detect::detect(view, options))?;
    source.consume(found.start, cursor);
    Ok(Opened { decoder: found.decoder, layout: found.layout, titles: found.titles })
}

/// Passes over empty lines and comments, of which there may be any number.
fn skip_filler(source: &mut Source<'_>, cursor: &mut Cursor, cells: &Cells) -> Result<()> {
    loop {
        let len = look_ahead(source, cursor, |view| match text::Filler::at(view, 0, cells)? {
            Some(filler) => Ok(filler.line.next),
            None => Ok(0),
        })?;
        if len == 0 {
            return Ok(());
        }
        source.consume(len, cursor);
    }
}

/// Runs `parse` on what lies ahead, with more of it until that is enough.
fn look_ahead<T>(
    source: &mut Source<'_>,
    cursor: &Cursor,
    mut parse: impl FnMut(View<'_>) -> Result<T, ParseError>,
) -> Result<T> {
    let mut wanted = 1;
    loop {
        let view = source.peek(wanted)?;
        let stop = match parse(view) {
            Ok(parsed) => return Ok(parsed),
            Err(ParseError::Incomplete) if view.bytes.len() > MAX_STEP_LEN => {
                ParseError::too_long(0, "stretch before the first record")
            }
            Err(stop) => stop,
        };
        match stop {
            ParseError::Bad(mut fault)
                if view.last || view.bytes.len() > fault.at + Excerpt::REACH =>
            {
                fault.excerpt = cursor.in_text().then(|| Excerpt::new(view.bytes, fault.at));
                return Err(cursor.locator(view.bytes, 0).error(*fault));
            }
            _ => wanted = (view.bytes.len() * 4).min(MAX_STEP_LEN).max(view.bytes.len()) + 1,
        }
    }
}
