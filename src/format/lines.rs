//! `lines`: a grid on each line, and perhaps its answer.

use super::Options;
use super::contract::{GridWriter, Reader};
use super::detector::{Detected, Detector};
use super::filler::{self, LeadingLines};
use super::headings;
use crate::batch::{Encoding, Headed, Layout, Records, Wording};
use crate::board::Grid;
use crate::error::Parsed;
use crate::source::View;
use crate::stream::Parser;
use crate::text::{self, Cells, Filler, Line, spelling};

pub(super) const READER: Reader = Reader::Text { recognize, assume: Some(assume) };
pub(super) const GRIDS: GridWriter = GridWriter::bare(record);

fn recognize(text: &Detector<'_>, at: usize, start: usize) -> Parsed<Option<Detected>> {
    let Options { cells, choice, .. } = text.options;
    let line = text.line(at)?;
    // If a separator precedes the answer, or the user chose columns, the line is a table's row.
    let has_groups = choice.groups.len() > choice.partitioned.len();
    let is_chosen = choice.grid.is_some() || choice.answer.is_some() || has_groups;
    let has_answer = |(grid, _): (&[u8], _)| {
        grid.ends_with(b" ") && !is_chosen && spelling::line(grid, cells).is_ok()
    };
    let is_record =
        spelling::line(line, cells).is_ok() || split_answer(line).is_some_and(has_answer);
    match is_record {
        true => assume(text, start).map(Some),
        false if is_chosen => Ok(None),
        false => headings::recognize(text, at, Lines(OnePerLine::new(text)), Layout::Lines),
    }
}

pub(super) fn assume(text: &Detector<'_>, start: usize) -> Parsed<Detected> {
    Ok(headings::assume(Lines(OnePerLine::new(text)), Layout::Lines, start))
}

pub(super) fn record(grid: Grid) -> Vec<u8> {
    [&grid.letters()[..], b"\n"].concat()
}

pub(super) fn verdicts() -> Encoding {
    let wording = Wording::ByVerdict([b"false\n", b"true\n", b"invalid\n"]);
    Encoding { wording, frame: Headed::boxed("") }
}

/// Splits a line before its last word, if that word is an answer.
fn split_answer(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let line = line.trim_ascii_end();
    let (grid, word) = line.split_at(line.iter().rposition(|byte| b" \t,;|".contains(byte))? + 1);
    text::answer_word(word).map(|_| (grid, word))
}

#[derive(Clone, PartialEq)]
struct Lines(OnePerLine);

impl Parser for Lines {
    type State = ();
    type Memory = ();

    fn step(&self, view: View<'_>, at: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        let cells = self.cells();
        let mut answer = None;
        let next = self.0.step(view, at, out, |line| {
            if let Some(mask) = spelling::if_plain(line, cells, 9) {
                return Ok(mask);
            }
            let Some((grid, word)) = split_answer(line) else {
                return spelling::line(line, cells);
            };
            let mask = spelling::line(grid, cells)?;
            answer = Some(word);
            Ok(mask)
        })?;
        if let Some(word) = answer {
            out.read_answer(out.len() - 1, word, at)?;
            out.drop_answer(at);
        }
        Ok(next)
    }

    fn cells(&self) -> &Cells {
        &self.0.cells
    }
}

/// The common part of the formats whose records are single lines.
#[derive(Clone, PartialEq)]
pub(super) struct OnePerLine {
    pub cells: Cells,
    leading_lines: LeadingLines,
}

impl OnePerLine {
    pub fn new(text: &Detector<'_>) -> Self {
        Self { cells: text.options.cells.clone(), leading_lines: text.leading_lines.clone() }
    }

    #[inline]
    pub fn step<'a>(
        &self,
        view: View<'a>,
        at: usize,
        out: &mut Records,
        parse: impl FnOnce(&'a [u8]) -> Parsed<u16>,
    ) -> Parsed<usize> {
        if let Some(filler) = Filler::at(view, at, &self.cells)? {
            return Ok(filler::pass(filler, view, &self.cells, out));
        }
        let line = Line::at(view, at)?;
        match parse(&view.bytes[line.start..line.end]) {
            Ok(mask) => out.push(mask, at..line.next),
            Err(error) => match self.leading_lines.excuse(line, view, &self.cells, out.needs)? {
                Some(finding) => out.findings.push(finding),
                None => return Err(error.shifted(at).resuming_at(line.next)),
            },
        }
        Ok(line.next)
    }
}
