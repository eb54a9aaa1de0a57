//! The formats: a module for each with its reader and its writers, their registry, and detection.

mod answers;
mod blocks;
mod cases;
mod csv;
mod detect;
mod g9;
mod json;
pub(crate) mod lines;
mod masks;
mod npy;
mod registry;

pub(crate) use answers::AnswerFile;
pub use registry::{Format, OutputFormat, VerdictFormat};
use registry::{READERS, Reader};

use crate::batch::Layout;
use crate::error::{Excerpt, ParseError, Result};
use crate::source::{Cursor, MAX_STEP_LEN, Source, View};
use crate::stream::Decoder;
use crate::text::{self, Cells};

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
    for (format, _, reader) in READERS {
        let Reader::Binary { magic, open } = reader else { continue };
        let is_this = match options.format {
            Some(chosen) => chosen == *format,
            None => source.peek(magic.len())?.bytes.starts_with(magic),
        };
        if is_this {
            return open(source, cursor, options);
        }
    }
    source.expect_text()?;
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
