//! Telling the format of a text from its first lines.

use super::cases;
use super::registry::{READERS, Reader};
use super::{Format, Options, lines};
use crate::batch::Layout;
use crate::error::{Hint, ParseError, Parsed, quoted};
use crate::source::View;
use crate::stream::{Decoder, Driver, Parser};
use crate::text::{self, Line, spelling, titles};

const MAX_TITLES: usize = 20;
/// How far into prose the first `Input:` is looked for.
const PROSE_SEARCHED: usize = 1 << 20;
/// And how far, when the text could also be another format.
const RECORDS_SEARCHED: usize = 16 << 10;

/// How a text is to be read.
pub(super) struct Detected {
    pub decoder: Box<dyn Decoder>,
    pub layout: Layout,
    /// Where the records start.
    pub start: usize,
    pub titles: usize,
}

impl Detected {
    pub fn new(parser: impl Parser, layout: Layout, start: usize) -> Self {
        Self { decoder: Box::new(Driver::text(parser)), layout, start, titles: 0 }
    }
}

/// Detects the format of a text that starts with a line of content, or is empty.
pub(super) fn detect(view: View<'_>, options: &Options) -> Parsed<Detected> {
    let text = Detector { view, options };
    if view.bytes.is_empty() {
        return Ok(Detected { layout: Layout::Empty, ..lines::assume(&text, 0)? });
    }
    let mut next = Some(0);
    let mut titles = 0;
    // The first line that cannot be a title, though it is no sound record either.
    let mut damaged = None;
    for _ in 0..=MAX_TITLES {
        let Some(at) = next else { break };
        if let Some(found) = text.recognize(at, damaged.unwrap_or(at))? {
            // Problem text may draw a board before its first case, or open with `Take grid = …`.
            let in_prose = at > 0
                || options.cells.first(view.bytes).is_none() && view.bytes[0].is_ascii_alphabetic();
            let is_drawing = in_prose && !matches!(found.layout, Layout::Table(_));
            return match damaged {
                _ if is_drawing && text.has_case(RECORDS_SEARCHED)? => Ok(text.cases()),
                Some(damaged) if found.start > damaged => Err(text.diagnose(damaged)),
                _ => Ok(Detected { titles, ..found }),
            };
        }
        let line = Line::at(view, at)?;
        next = text::next_content(view, line.next, &options.cells)?;
        if damaged.is_none() && text.is_title(line, next)? {
            titles += 1;
        } else {
            damaged.get_or_insert(at);
        }
    }
    if text.has_case(PROSE_SEARCHED)? {
        return Ok(text.cases());
    }
    let start = damaged.unwrap_or(0);
    let titles = if damaged.is_some() { titles } else { 0 };
    Ok(Detected { titles, ..text.fallback(start, damaged.is_some(), next)? })
}

/// The start of a text, as each format looks at it.
pub(super) struct Detector<'a> {
    pub view: View<'a>,
    pub options: &'a Options,
}

impl Detector<'_> {
    fn allows(&self, format: Format) -> bool {
        self.options.format.map_or(format != Format::Masks, |chosen| chosen == format)
    }

    /// The format whose first record or header is the line at `at`, to be read from `start`.
    fn recognize(&self, at: usize, start: usize) -> Parsed<Option<Detected>> {
        for (format, _, reader) in READERS {
            if let Reader::Text { recognize, .. } = reader
                && self.allows(*format)
                && let Some(found) = recognize(self, at, start)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The line at `at`, without the spaces around it.
    pub fn line(&self, at: usize) -> Parsed<&[u8]> {
        Ok(text::trimmed(Line::at(self.view, at)?.text(self.view)))
    }

    fn cases(&self) -> Detected {
        cases::from_the_start(self)
    }

    /// Whether a case starts in the first `reach` bytes, or anywhere if the user has said so.
    fn has_case(&self, reach: usize) -> Parsed<bool> {
        let reach = if self.options.format == Some(Format::Cases) { usize::MAX } else { reach };
        let mut next = Some(0).filter(|_| self.allows(Format::Cases));
        while let Some(at) = next.filter(|&at| at < reach) {
            let line = match Line::at(self.view, at) {
                Err(ParseError::Incomplete) if self.view.bytes.len() > reach => break,
                Err(ParseError::Bad(_)) => break,
                line => line?,
            };
            if cases::starts_case(self.view, at, &self.options.cells)? {
                return Ok(true);
            }
            next = text::next_content(self.view, line.next, &self.options.cells)?;
        }
        Ok(false)
    }

    /// Whether a line is a number above grids in letters, as when a file opens with their count.
    pub fn is_count(&self, at: usize) -> Parsed<bool> {
        let line = Line::at(self.view, at)?;
        let text = text::trimmed(line.text(self.view));
        if text.len() >= 9 || !text.iter().all(u8::is_ascii_digit) {
            return Ok(false);
        }
        let Some(next) = text::next_content(self.view, line.next, &self.options.cells)? else {
            return Ok(false);
        };
        let below = text::line_opening(self.view, next, 64);
        Ok(below.iter().any(|byte| !byte.is_ascii_digit() && !b" \t/|,;".contains(byte)))
    }

    fn is_title(&self, line: Line, next: Option<usize>) -> Parsed<bool> {
        let text = text::trimmed(line.text(self.view));
        if self.allows(Format::Masks) {
            let is_numeric =
                text.first().is_some_and(|byte| byte.is_ascii_digit() || b"+-".contains(byte));
            return Ok(!is_numeric && !titles::is_suspect(text, &self.options.cells));
        }
        if text::is_number(text) && next.is_some() {
            return self.is_count(line.start);
        }
        Ok(!text.contains(&0) && !titles::is_suspect(text, &self.options.cells))
    }

    /// What to do with a text in which no record was found: mostly, say why.
    fn fallback(&self, start: usize, damaged: bool, unread: Option<usize>) -> Parsed<Detected> {
        let format = self
            .options
            .format
            .or(Some(Format::Lines).filter(|_| damaged && self.options.skip_invalid));
        if let Some(format) = format
            && let Reader::Text { assume: Some(assume), .. } = format.entry().2
        {
            return assume(self, start);
        }
        let first = text::trimmed(Line::at(self.view, start)?.text(self.view));
        let expected = match self.options.format {
            Some(Format::Cases) => "a line with `Input:` and a grid".to_owned(),
            None if damaged || text::is_number(first) => return Err(self.diagnose(start)),
            None if unread.is_some() => format!("a grid after at most {MAX_TITLES} title lines"),
            None => "a grid, or a header above grids".to_owned(),
            Some(_) => format!("a table with a `{}` column", self.options.field()),
        };
        let hint = (self.options.format == Some(Format::Csv)).then_some(Hint::NAME_OTHER_COLUMN);
        let message = format!("found {} and no grid, expected {expected}", quoted(first));
        Err(ParseError::bad(start, message).hinting(hint))
    }

    /// What is wrong with the line at `at` as a record.
    fn diagnose(&self, at: usize) -> ParseError {
        let text = match Line::at(self.view, at) {
            Ok(line) => line.text(self.view),
            Err(stop) => return stop,
        };
        if text.contains(&0) {
            let message = "found NUL bytes, expected UTF-8, or UTF-16 with a byte-order mark";
            return ParseError::bad(at, message);
        }
        let stop = spelling::any(text, &self.options.cells).err();
        let stop = stop.unwrap_or_else(|| {
            ParseError::bad(0, "found a grid above the header, expected only titles there")
        });
        let is_mask = text::is_number(text::trimmed(text));
        let is_row = text.iter().any(|byte| b",;\t".contains(byte));
        stop.shifted(at).edit(|fault| {
            if is_mask {
                fault.hint = Some(Hint::READ_AS_MASKS);
            } else if is_row && fault.hint.is_none() {
                fault.hint = Some(Hint::NAME_COLUMN);
            }
        })
    }
}
