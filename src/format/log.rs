//! `log`: the one grid that stands anywhere in each line, in letters or in brackets.
//!
//! ```text
//! 12:00:01 INFO job=100000001 grid=BWB/BWW/BWB     a grid; bare digits may be an id, and are none
//! 7 [[1, 0, 1], [1, 0, 0], [1, 0, 1]] done         a grid
//! from BWBBWWBWB to BWBWBWBWB                      bad: two
//! rows BWB BWW BWB BBB                             bad: a longer run
//! ```
//!
//! [`Log::grid_among`] looks at a line's *starts*, where a grid could begin. The parser offers it
//! every word and bracket, and the scan only those that a kernel has not ruled out.

use super::contract::Reader;
use super::detector::{Detected, Detector};
use crate::batch::{Layout, Records};
use crate::error::{ParseError, Parsed, counted};
use crate::simd::{ByteSet, Marks, Simd, Words};
use crate::source::View;
use crate::stream::scan::{Memo, ScanWindow};
use crate::stream::{Parser, Taken};
use crate::text::{self, Cells, Filler, Lexer, Line, closer_of, is_closer, spelling};

pub(super) const READER: Reader = Reader::Text {
    recognize: |text, _, start| assume(text, start).map(Some),
    assume: Some(assume),
};

/// The longest grid in brackets. NumPy's floats take about half of this.
const MAX_BRACKETS_LEN: usize = 512;
/// The bytes of a grid in brackets, besides those of its cells.
const IN_BRACKETS: ByteSet = ByteSet::only(b"[]{}(),'\" \t01.+eTtruFfalsRUALSE");
/// A run of this many cells is a grid, or a damaged one.
const NEARLY_NINE: usize = 7;
/// How many lines show that a text is a log.
const LINES_SAMPLED: usize = 3;

fn assume(text: &Detector<'_>, start: usize) -> Parsed<Detected> {
    Ok(Detected::new(Log::new(&text.options.cells), Layout::Log, start))
}

pub(super) fn has_one_grid(line: &[u8], cells: &Cells) -> bool {
    Log::new(cells).grid_in(line).is_ok()
}

/// Whether each of the first lines from `at` on holds one grid.
pub(super) fn is_likely(view: View<'_>, mut at: usize, cells: &Cells) -> Parsed<bool> {
    for _ in 0..LINES_SAMPLED {
        let Some(start) = text::next_content(view, at, cells)? else { break };
        let line = match Line::at(view, start) {
            Ok(line) if has_one_grid(line.text(view), cells) => line,
            Err(ParseError::Incomplete) => return Err(ParseError::Incomplete),
            _ => return Ok(false),
        };
        at = line.next;
    }
    Ok(true)
}

#[derive(Clone, PartialEq)]
struct Log {
    cells: Cells,
    words: Words,
}

/// What is wrong with a line.
enum Fault {
    NoGrid,
    Second { at: usize },
    Run { at: usize, cells: usize },
}

impl Log {
    fn new(cells: &Cells) -> Self {
        let is_letter = |byte: &u8| !byte.is_ascii_digit() && cells.first(&[*byte]).is_some();
        let set =
            |test: &dyn Fn(&u8) -> bool| ByteSet::only(&Vec::from_iter((0..128).filter(test)));
        let all = set(&|byte| byte.is_ascii_alphanumeric() || is_letter(byte));
        Self { cells: cells.clone(), words: Words { cells: set(&is_letter), all } }
    }

    fn grid_in(&self, line: &[u8]) -> Result<u16, Fault> {
        let is_start = |&at: &usize| {
            at == 0 || !self.words.all.contains(line[at - 1]) || closer_of(line[at]).is_some()
        };
        self.grid_among(line, (0..line.len()).filter(is_start), |text| self.bracketed(text))
    }

    /// Finds the grid of a line, given its starts in ascending order.
    #[inline(always)]
    fn grid_among(
        &self,
        line: &[u8],
        starts: impl Iterator<Item = usize>,
        mut bracketed: impl FnMut(&[u8]) -> Option<u16>,
    ) -> Result<u16, Fault> {
        let (mut grid, mut end) = (None, 0);
        for at in starts {
            if at < end {
                continue;
            }
            let mask = if closer_of(line[at]).is_some() {
                let Some(len) = self.brackets_len(&line[at..]) else { continue };
                let Some(mask) = bracketed(&line[at..at + len]) else { continue };
                end = at + len;
                mask
            } else {
                let cells;
                (end, cells) = self.run(line, at);
                if cells < NEARLY_NINE {
                    continue;
                }
                spelling::if_plain(&line[at..end], &self.cells, 9)
                    .ok_or(Fault::Run { at, cells })?
            };
            if grid.replace(mask).is_some() {
                return Err(Fault::Second { at });
            }
        }
        grid.ok_or(Fault::NoGrid)
    }

    /// The length of the brackets that `text` starts with, if they hold only what a grid may.
    #[inline]
    fn brackets_len(&self, text: &[u8]) -> Option<usize> {
        let mut depth = 0;
        for (at, &byte) in text.iter().enumerate().take(MAX_BRACKETS_LEN) {
            if is_closer(byte) {
                depth -= 1;
                if depth == 0 {
                    return Some(at + 1).filter(|&len| len > 9);
                }
            } else if closer_of(byte).is_some() {
                depth += 1;
            } else if !(IN_BRACKETS.contains(byte)
                | self.words.cells.contains(byte)
                | !byte.is_ascii())
            {
                break;
            }
        }
        None
    }

    fn bracketed(&self, text: &[u8]) -> Option<u16> {
        Lexer { view: View::whole(text), at: 0, cells: &self.cells }.grid().ok()
    }

    /// Returns the end of the word at `at` and its number of cells, which is 0 if it has other
    /// characters too.
    #[inline(always)]
    fn word(&self, line: &[u8], at: usize) -> (usize, usize) {
        let (mut end, mut cells) = (at, 0);
        while let Some((_, len)) =
            self.cells.first(&line[end..]).filter(|_| !line[end].is_ascii_digit())
        {
            end += len;
            cells += 1;
        }
        let goes_on = line.get(end).is_some_and(u8::is_ascii_alphanumeric);
        (end, if goes_on { 0 } else { cells })
    }

    /// Returns the end of the run of cells or rows at `at`, and its number of cells. Words belong
    /// together if they are equally long, or have only a slash between them.
    #[inline(always)]
    fn run(&self, line: &[u8], at: usize) -> (usize, usize) {
        let (mut end, width) = self.word(line, at);
        let mut cells = width;
        while (1..NEARLY_NINE).contains(&width) {
            let gap = line[end..].iter().take_while(|byte| b" \t/|,;".contains(byte)).count();
            let (next_end, next) = self.word(line, end + gap);
            if next == 0 || next != width && line[end..end + gap] != *b"/" {
                break;
            }
            (end, cells) = (next_end, cells + next);
        }
        (end, cells)
    }
}

impl Parser for Log {
    type State = ();
    type Memory = LogScan;

    fn step(&self, view: View<'_>, start: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        let line = Line::at(view, start)?;
        let (at, found) = match self.grid_in(line.text(view)) {
            Ok(mask) => {
                out.push(mask, start..line.next);
                return Ok(line.next);
            }
            Err(Fault::NoGrid) if Filler::at(view, start, &self.cells)?.is_some() => {
                return Ok(line.next);
            }
            Err(Fault::NoGrid) => (0, "no grid in letters or in brackets".to_owned()),
            Err(Fault::Second { at }) => (at, "a second grid".to_owned()),
            Err(Fault::Run { at, cells: 9 }) => (at, "unevenly separated cells".to_owned()),
            Err(Fault::Run { at, cells }) => (at, format!("a run of {}", counted(cells, "cell"))),
        };
        let message = format!("found {found}, expected one grid in each line");
        Err(ParseError::bad(start + at, message).resuming_at(line.next))
    }

    fn scan(
        &self,
        simd: Simd,
        bytes: &[u8],
        start: usize,
        _: &(),
        scan: &mut LogScan,
        out: &mut Records,
    ) -> Taken {
        if out.needs.answers || !self.cells.are_ascii() {
            return Taken::NOTHING;
        }
        let (text, LogScan { window, marks, in_brackets }) = (&bytes[start..], scan);
        marks.find_log_starts(simd, window.of(text), &self.words);
        let ends_line = |&mark: &u16| matches!(text[usize::from(mark) - 1], b'\n' | b'\r');
        let mut bracketed = |text: &[u8]| {
            in_brackets.get(0, text, 0..text.len()).unwrap_or_else(|| {
                let mask = self.bracketed(text);
                in_brackets.insert(0, text, mask);
                mask
            })
        };
        let (mut len, mut lines, mut has_declined) = (0, 0, false);
        for marks in marks.offsets()[1..].split_inclusive(ends_line) {
            let Some((&end, starts)) = marks.split_last().filter(|(last, _)| ends_line(last))
            else {
                break;
            };
            let starts = starts.iter().map(|&mark| usize::from(mark) - 1 - len);
            let line = &text[len..end.into()];
            match self.grid_among(line, starts, &mut bracketed) {
                Ok(mask) => out.push(mask, start + len..start + usize::from(end)),
                Err(_) if text::without_line_end(line).is_empty() => {}
                Err(_) => {
                    has_declined = true;
                    break;
                }
            }
            (len, lines) = (end.into(), lines + 1);
        }
        Taken { len, lines: Some(lines), goes_on: window.goes_on(text, lines, has_declined) }
    }

    fn cells(&self) -> &Cells {
        &self.cells
    }
}

/// What a thread keeps from one window to the next.
#[derive(Default)]
struct LogScan {
    window: ScanWindow,
    marks: Marks,
    /// The grid that each text in brackets is, if any.
    in_brackets: Memo<Option<u16>>,
}
