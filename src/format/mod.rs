//! The formats: a module for each with its reader and its writers, their registry, and detection.

mod answers;
mod blocks;
mod cases;
mod contract;
pub(crate) mod csv;
#[cfg_attr(not(feature = "columns"), path = "without_dataframe.rs")]
pub(crate) mod dataframe;
mod detect;
mod detector;
mod filler;
mod g9;
mod headings;
mod json;
mod lines;
mod log;
mod masks;
mod npy;
mod preamble;
mod registry;
mod whole_lines;

pub use crate::source::{Format, OutputFormat, VerdictFormat};
pub(crate) use answers::open_answers;
use contract::Reader;
pub(crate) use json::ObjectWriter;
pub use npy::raw::RawType;
use registry::READERS;
pub(crate) use whole_lines::LineWriter;

use crate::batch::{Layout, Ledger, Segments};
use crate::column::Choice;
use crate::error::{Excerpt, ParseError, Policy, Result};
use crate::source::{Cursor, MAX_STEP_LEN, Source, Typed, View};
use crate::stream::Decoder;
use crate::text::Cells;

const MAX_MAGIC_LEN: usize = 8;
/// The most that detection looks at: a record, and the comments above it.
const MAX_PREAMBLE_LEN: usize = MAX_STEP_LEN + detector::PROSE_SEARCHED;

/// What the user has said about the input.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub format: Option<Format>,
    pub raw: Option<RawType>,
    pub choice: Choice,
    pub cells: Cells,
    pub no_header: bool,
    pub may_map: bool,
    /// Whether the input's name says that it is JSON Lines.
    pub is_named_lines: bool,
    /// Whether to take the plain path for every record.
    pub is_plain: bool,
    pub policy: Policy,
}

/// An input whose format is known.
pub(crate) struct Opened {
    pub body: Body,
    pub layout: Layout,
}

pub(crate) enum Body {
    /// A stream of bytes, which is cut into chunks and read with this decoder.
    Stream(Box<dyn Decoder>),
    Segments(Segments),
}

/// Detects the format, and moves the source and the ledger to the first record. A text without
/// records has no format.
pub(crate) fn open(
    source: &mut Source<'_>,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<(Opened, Option<Format>)> {
    match source.typed.take() {
        Some(Typed::Array { bytes, dtype, shape, strides }) => {
            let array = npy::InMemory { bytes, dtype: &dtype, shape: &shape, strides: &strides };
            return Ok((array.open(source, ledger, options)?, Some(Format::Npy)));
        }
        #[cfg(feature = "columns")]
        Some(Typed::Table(data)) => {
            return Ok((dataframe::open_batches(data, ledger, options)?, Some(Format::Arrow)));
        }
        None => {}
    }
    if let Some(raw) = options.raw {
        return Ok((npy::raw::open(raw, source, ledger, options)?, Some(Format::Npy)));
    }
    for (format, reader) in READERS {
        let Reader::Binary { magic, open } = reader else { continue };
        let is_this = match options.format {
            Some(chosen) => chosen == *format,
            None => {
                let head = source.peek_head(MAX_MAGIC_LEN)?;
                magic.iter().any(|magic| head.starts_with(magic))
            }
        };
        if is_this {
            return Ok((open(source, ledger, options)?, Some(*format)));
        }
    }
    let has_byte_order_mark = source.expect_text()?;
    let mut opened = preamble::open(source, ledger, options)?;
    if let Layout::Table(header) = &mut opened.layout {
        header.has_byte_order_mark = has_byte_order_mark;
    }
    let format = match opened.layout {
        Layout::Lines => Some(Format::Lines),
        Layout::Masks => Some(Format::Masks),
        Layout::Json { .. } => Some(Format::Json),
        Layout::Table(_) => Some(Format::Csv),
        Layout::Blocks => Some(Format::Blocks),
        Layout::Log => Some(Format::Log),
        Layout::Cases => Some(Format::Cases),
        _ => None,
    };
    Ok((opened, format))
}

/// Runs `parse` on the start of the source without consuming it, and retries with more bytes while
/// it is incomplete.
fn look_ahead<T>(
    source: &mut Source<'_>,
    cursor: &Cursor,
    mut parse: impl FnMut(View<'_>) -> Result<T, ParseError>,
) -> Result<T> {
    let mut seen = 0;
    loop {
        // Growing by a factor keeps the time linear.
        let wanted = (4 * seen).min(MAX_PREAMBLE_LEN).max(seen) + 1;
        let view = source.peek_for(seen + 1, wanted)?;
        let stop = match parse(view) {
            Ok(parsed) => return Ok(parsed),
            Err(ParseError::Incomplete) if view.bytes.len() > MAX_PREAMBLE_LEN => {
                ParseError::too_long(0, "preamble before the first record")
            }
            Err(stop) => stop,
        };
        match stop {
            ParseError::Bad(mut error) if view.last || Excerpt::is_whole(view.bytes, error.at) => {
                error.excerpt = cursor.in_text().then(|| Excerpt::new(view.bytes, error.at));
                return Err(cursor.locator(view.bytes, 0).error(*error));
            }
            _ => seen = view.bytes.len(),
        }
    }
}
