//! Detects the format of a text from its first lines.
//!
//! # How it works
//!
//! Detection goes down the lines, past empty ones and comments. It offers each line to the text
//! formats in the registry's order, and the first format that finds a record or a header there
//! wins. A line that no format takes is one of two things:
//!
//! - a *title*, if nothing in it resembles a grid. It is skipped, and reported in a note.
//! - a *damaged* record, if it does resemble one. Detection goes on only to learn the format.
//!   Reading then starts at the damaged line, so that it gets its error or is counted as bad.
//!
//! After [`MAX_TITLES`] lines without a record, the text is searched for pasted cases, and
//! otherwise refused.
//!
//! # Example
//!
//! ```text
//! Run 12 of the solver     no format; unlike a grid, so a title
//! BWBBWWBW                 no format; eight cells, so damaged
//! BWBWBWBWB                `lines` takes it
//! ```
//!
//! The format is `lines`, and reading starts at line 2, where it fails with the count of cells.
//!
//! # Why it is right
//!
//! Detection only chooses a parser and a start. The parser then checks every byte from there, so a
//! grid could go missing only in a line that was skipped. [`titles::is_suspect`] keeps a line that
//! resembles a grid from being skipped as a title, and a comment that holds one is reported.
//! Detection asks for more bytes wherever it cannot decide yet, so a pipe gives the same result as
//! a file.

use super::contract::Reader;
use super::detector::{Detected, Detector, PROSE_SEARCHED};
use super::registry::READERS;
use super::{Format, Options, cases, csv, lines, log};
use crate::batch::Layout;
use crate::error::{Hint, ParseError, Parsed, quoted};
use crate::text::{self, Line, spelling, titles};

const MAX_TITLES: usize = 20;
/// How far a text is searched for pasted cases when another format has already found a record.
const RECORDS_SEARCHED: usize = 16 << 10;

impl Detector<'_> {
    /// Detects the format of a text whose first line of content is at `first`.
    pub fn detect(&mut self, first: usize) -> Parsed<Detected> {
        match self.search(first) {
            Err(ParseError::Bad(mut error)) if self.options.format.is_none() => {
                if matches!(
                    error.hint,
                    None | Some(Hint::NAME_COLUMN | Hint::NAME_CELLS | Hint::READ_AS_MASKS)
                ) {
                    error.hint = self.undetected_format(first)?.or(error.hint);
                }
                Err(ParseError::Bad(error))
            }
            found => found,
        }
    }

    /// The hint for a text that looks like one of the formats that are never detected.
    fn undetected_format(&self, first: usize) -> Parsed<Option<Hint>> {
        let opening = text::line_opening(self.view, first, 2 * 9);
        Ok(if opening.iter().any(|&byte| byte < b'\t') {
            Some(Hint::READ_RAW)
        } else if self.options.cells.count_in(opening) == 2 * 9 {
            Some(Hint::READ_CHARACTERS)
        } else {
            log::is_likely(self.view, first, &self.options.cells)?.then_some(Hint::READ_AS_LOG)
        })
    }

    fn search(&mut self, first: usize) -> Parsed<Detected> {
        let mut next = Some(first);
        // The first line that is neither a title nor a valid record.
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
                self.leading_lines.titles.push(text::trimmed(line.text(self.view)).to_vec());
            } else {
                damaged.get_or_insert(at);
            }
        }
        if let Some(cases) = cases::survey(self, PROSE_SEARCHED)?.any(self) {
            return Ok(cases);
        }
        if self.options.choice.grid.is_some()
            && let Some(error) = csv::lacks_column(self, first)?
        {
            return Err(error);
        }
        if damaged.is_none() {
            self.leading_lines.titles.clear();
        }
        self.fallback(damaged.unwrap_or(first), damaged.is_some(), next)
    }

    /// Decides whether to accept the format that was `found`. After prose, its first record may be
    /// only a board that a problem's text draws, and the text is then read as cases.
    fn weigh(
        &self,
        found: Detected,
        may_be_prose: bool,
        damaged: Option<usize>,
    ) -> Parsed<Detected> {
        let is_drawing = may_be_prose
            && self.allows(Format::Cases)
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

    /// Finds the first format that takes the line at `at` for a record or a header. Reading will
    /// begin at `start`.
    fn recognize(&self, at: usize, start: usize) -> Parsed<Option<Detected>> {
        for (format, reader) in READERS {
            if let Reader::Text { recognize, .. } = reader
                && self.allows(*format)
                && let Some(found) = recognize(self, at, start)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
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

    /// Handles a text in which no record was found. It is read anyway if the user named a format or
    /// skips bad records, and otherwise refused with the likeliest cause.
    fn fallback(&self, start: usize, damaged: bool, unread: Option<usize>) -> Parsed<Detected> {
        let Options { format, policy, choice, cells, .. } = self.options;
        let has_bad_lines = damaged && policy.skip_invalid && !choice.masks;
        if let Some(format) = format.or(has_bad_lines.then_some(Format::Lines))
            && let Reader::Text { assume: Some(assume), .. } = format.reader()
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
        .hinting(hint)
        .for_lack_of_grids())
    }

    /// Explains why the line at `at` is not a record.
    fn diagnose(&self, at: usize) -> ParseError {
        let text = match Line::at(self.view, at) {
            Ok(line) => line.text(self.view),
            Err(error) => return error,
        };
        if text.contains(&0) {
            return ParseError::bad(
                at,
                "found NUL bytes, expected UTF-8, or UTF-16 with a byte-order mark",
            )
            .hinting(Hint::READ_RAW)
            .for_lack_of_grids();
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
        error.shifted(at).edit(|error| error.hint = hint.or(error.hint))
    }

    /// The reading of a text without records.
    pub fn nothing(&self) -> Parsed<Detected> {
        Ok(Detected { layout: Layout::Empty, ..lines::assume(self, self.view.bytes.len())? })
    }
}
