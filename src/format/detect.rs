//! Telling the format of a text from its first lines.

use super::filler::Headings;
use super::registry::{READERS, Reader};
use super::{Format, Options};
use super::{cases, lines};
use crate::batch::{Layout, Remark};
use crate::error::{Hint, ParseError, Parsed, quoted};
use crate::source::View;
use crate::stream::{Decoder, Driver, Parser};
use crate::text::{self, Filler, Line, spelling, titles};

const MAX_TITLES: usize = 20;
/// How far into prose the first case is looked for.
pub(super) const PROSE_SEARCHED: usize = 1 << 20;
/// And how far, when the text could also be another format.
const RECORDS_SEARCHED: usize = 16 << 10;
/// How many comments above a table may be its header or its rows.
const COMMENTS_TRIED: usize = 1 << 16;

/// How a text is to be read.
pub(super) struct Detected {
    pub decoder: Box<dyn Decoder>,
    pub layout: Layout,
    /// Where the titles and comments end: at the header, or else at `start`.
    pub heading: usize,
    /// Where the records start.
    pub start: usize,
    /// A line such as `+---+` is plain filler.
    pub has_rules: bool,
    pub remarks: Vec<Remark>,
    pub answer_field: Option<String>,
}

impl Detected {
    pub fn new(parser: impl Parser, layout: Layout, start: usize) -> Self {
        let decoder = Box::new(Driver::text(parser));
        Self {
            decoder,
            layout,
            heading: start,
            start,
            has_rules: false,
            remarks: Vec::new(),
            answer_field: None,
        }
    }

    /// For a format without a header, whose records start with an earlier line.
    pub fn starting_at(self, start: usize) -> Self {
        Self { heading: start, start, ..self }
    }
}

/// The start of a text, as each format looks at it.
pub(super) struct Detector<'a> {
    pub view: View<'a>,
    pub options: &'a Options,
    /// Those that have been passed so far.
    pub titles: Headings,
}

impl<'a> Detector<'a> {
    pub fn new(view: View<'a>, options: &'a Options) -> Self {
        Self { view, options, titles: Headings::default() }
    }

    /// Detects the format of a text whose first line of content is at `first`.
    pub fn detect(&mut self, first: usize) -> Parsed<Detected> {
        let mut next = Some(first);
        // The first line that cannot be a title, though it is no sound record either.
        let mut damaged = None;
        for _ in 0..=MAX_TITLES {
            let Some(at) = next else { break };
            if let Some(found) = self.recognize(at, damaged.unwrap_or(at))? {
                let starts_with_word = self.view.bytes[first].is_ascii_alphabetic()
                    && self.options.cells.first(&self.view.bytes[first..]).is_none();
                let may_be_prose = at > first || starts_with_word;
                return self.weigh(found, may_be_prose, damaged);
            }
            let line = Line::at(self.view, at)?;
            next = text::next_content(self.view, line.next, &self.options.cells)?;
            if damaged.is_none() && self.is_title(line, next)? {
                self.titles.0.push(text::trimmed(line.text(self.view)).to_vec());
            } else {
                damaged.get_or_insert(at);
            }
        }
        if let Some(cases) = cases::survey(self, PROSE_SEARCHED)?.any(self) {
            return Ok(cases);
        }
        self.titles.0.retain(|_| damaged.is_some());
        self.fallback(damaged.unwrap_or(first), damaged.is_some(), next)
    }

    /// Whether a record that was found is one, or only a board that problem text draws.
    fn weigh(
        &self,
        found: Detected,
        may_be_prose: bool,
        damaged: Option<usize>,
    ) -> Parsed<Detected> {
        let is_drawing = may_be_prose
            && !matches!(&found.layout, Layout::Table(header) if header.separator != Some(b' '));
        if is_drawing {
            let survey = cases::survey(self, RECORDS_SEARCHED)?;
            let is_in_doubt = damaged.is_some() || matches!(found.layout, Layout::Blocks);
            if let Some(cases) = if is_in_doubt { survey.any(self) } else { survey.labelled(self) }
            {
                return Ok(cases);
            }
        }
        match damaged {
            Some(damaged) if found.start > damaged => Err(self.diagnose(damaged)),
            _ => Ok(found),
        }
    }

    pub fn allows(&self, format: Format) -> bool {
        match self.options.format {
            Some(chosen) => chosen == format,
            None if self.options.choice.masks => {
                matches!(format, Format::Masks | Format::Json | Format::Csv)
            }
            None => format != Format::Masks,
        }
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
    pub fn line(&self, at: usize) -> Parsed<&'a [u8]> {
        Ok(text::trimmed(Line::at(self.view, at)?.text(self.view)))
    }

    /// The comments between the line at `at` and the content above it.
    pub fn comments_above(&self, end: usize) -> Parsed<Vec<Line>> {
        let mut comments = Vec::new();
        let mut at = 0;
        while at < end {
            let line = Line::at(self.view, at)?;
            match Filler::at(self.view, at, &self.options.cells)? {
                Some(Filler { comment: Some(_), .. }) if comments.len() < COMMENTS_TRIED => {
                    comments.push(line)
                }
                Some(_) => {}
                None => comments.clear(),
            }
            at = line.next;
        }
        Ok(comments)
    }

    /// Whether a line is a number above grids in letters, as when a file opens with their count.
    pub fn is_count(&self, at: usize) -> Parsed<bool> {
        let text = self.line(at)?;
        if text.len() >= 9 || !text.iter().all(u8::is_ascii_digit) {
            return Ok(false);
        }
        let Some(next) =
            text::next_content(self.view, Line::at(self.view, at)?.next, &self.options.cells)?
        else {
            return Ok(false);
        };
        let below = text::line_opening(self.view, next, 64);
        Ok(below.iter().any(|byte| !byte.is_ascii_digit() && !b" \t/|,;".contains(byte)))
    }

    fn is_title(&self, line: Line, next: Option<usize>) -> Parsed<bool> {
        let text = text::trimmed(line.text(self.view));
        let cells = &self.options.cells;
        if self.allows(Format::Masks) {
            let is_numeric =
                text.first().is_some_and(|byte| byte.is_ascii_digit() || b"+-".contains(byte));
            return Ok(!is_numeric && !titles::is_suspect(text, cells));
        }
        if text::is_number(text) && next.is_some() {
            return self.is_count(line.start);
        }
        let is_ruled = text.len() > 11 && titles::is_rule(text, cells);
        Ok(is_ruled || !text.contains(&0) && !titles::is_suspect(text, cells))
    }

    /// What to do with a text in which no record was found: mostly, say why.
    fn fallback(&self, start: usize, damaged: bool, unread: Option<usize>) -> Parsed<Detected> {
        let Options { format, tolerance, choice, cells, .. } = self.options;
        let has_bad_lines = damaged && tolerance.skip_invalid && !choice.masks;
        if let Some(format) = format.or(has_bad_lines.then_some(Format::Lines))
            && let Reader::Text { assume: Some(assume), .. } = format.entry().2
        {
            return assume(self, start);
        }
        let first = self.line(start)?;
        let (expected, hint) = match format {
            Some(Format::Cases) => ("a line with `Input:` and a grid".to_owned(), None),
            None if choice.masks => {
                ("masks, or a header that names their column".to_owned(), Some(Hint::NAME_COLUMN))
            }
            None if damaged || text::is_number(first) => return Err(self.diagnose(start)),
            None if unread.is_some() => {
                let expected = format!(
                    "a grid after at most {MAX_TITLES} title lines, or a case after at most 1 MiB of prose"
                );
                (expected, None)
            }
            None => ("a grid, or a header above grids".to_owned(), None),
            Some(_) => (
                format!("a table with a {} column", quoted(choice.grid().as_bytes())),
                Some(Hint::NAME_OTHER_COLUMN),
            ),
        };
        let second = text::next_content(self.view, Line::at(self.view, start)?.next, cells)?;
        let second = second.map(|at| self.line(at)).transpose()?.unwrap_or_default();
        let has_other_cells =
            [first, second].iter().any(|line| titles::holds_other_cells(line, cells));
        let hint = if has_other_cells { Some(Hint::NAME_CELLS) } else { hint };
        Err(ParseError::bad(
            start,
            format!("found {} and no grid, expected {expected}", quoted(first)),
        )
        .hinting(hint))
    }

    /// What is wrong with the line at `at` as a record.
    fn diagnose(&self, at: usize) -> ParseError {
        let text = match Line::at(self.view, at) {
            Ok(line) => line.text(self.view),
            Err(error) => return error,
        };
        if text.contains(&0) {
            return ParseError::bad(
                at,
                "found NUL bytes, expected UTF-8, or UTF-16 with a byte-order mark",
            );
        }
        let cells = &self.options.cells;
        let error = spelling::any(text, cells).err();
        let error = error.unwrap_or_else(|| {
            ParseError::bad(0, "found a grid above the header, expected only titles there")
        });
        let is_row =
            text.iter().any(|byte| b",;\t".contains(byte)) && titles::holds_grid(text, cells);
        let hint = if text::parse_mask(text).is_ok() {
            Some(Hint::READ_AS_MASKS)
        } else if titles::holds_other_cells(text, cells) {
            Some(Hint::NAME_CELLS)
        } else {
            is_row.then_some(Hint::NAME_COLUMN)
        };
        error.shifted(at).edit(|fault| fault.hint = hint.or(fault.hint))
    }

    /// The reading of a text without records.
    pub fn nothing(&self) -> Parsed<Detected> {
        Ok(Detected { layout: Layout::Empty, ..lines::assume(self, self.view.bytes.len())? })
    }
}
