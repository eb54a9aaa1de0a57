//! What each format's module is given to recognise a text, and what it returns.

use super::filler::LeadingLines;
use super::{Format, Options};
use crate::batch::Layout;
use crate::error::{Finding, Parsed};
use crate::source::View;
use crate::stream::{Decoder, Driver, Parser};
use crate::text::{self, Filler, Line};

/// How far into prose the first case is looked for.
pub(super) const PROSE_SEARCHED: usize = 1 << 20;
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
    /// Whether rules such as `+---+` are skipped without a note.
    pub has_rules: bool,
    pub findings: Vec<Finding>,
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
            findings: Vec::new(),
            answer_field: None,
        }
    }

    /// Moves the start of the records to an earlier line. Only for a format without a header.
    pub fn starting_at(self, start: usize) -> Self {
        Self { heading: start, start, ..self }
    }
}

/// The start of a text and the user's options, from which a format is detected.
pub(super) struct Detector<'a> {
    pub view: View<'a>,
    pub options: &'a Options,
    /// The title lines that detection has skipped so far.
    pub leading_lines: LeadingLines,
}

impl<'a> Detector<'a> {
    pub fn new(view: View<'a>, options: &'a Options) -> Self {
        Self { view, options, leading_lines: LeadingLines::default() }
    }

    pub fn allows(&self, format: Format) -> bool {
        match self.options.format {
            Some(chosen) => chosen == format,
            None if self.options.choice.masks => {
                matches!(format, Format::Masks | Format::Json | Format::Csv)
            }
            None => !matches!(format, Format::Masks | Format::Log),
        }
    }

    /// The line at `at`, without the spaces around it.
    pub fn line(&self, at: usize) -> Parsed<&'a [u8]> {
        Ok(text::trimmed(Line::at(self.view, at)?.text(self.view)))
    }

    /// The comments between the line at `end` and the nearest content above it.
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

    /// Whether a line is a count above grids in letters, as in the input of a programming contest.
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
}
