//! `cases`: pasted problem text, with a grid after each `Input:` and an answer after `Output:`.

mod markup;
mod survey;

use std::borrow::Cow;

use markup::{EMPHASIS, Label};
pub(super) use survey::{READER, survey};

use super::filler;
use crate::batch::Records;
use crate::error::{FindingKind, ParseError, Parsed, quoted};
use crate::source::View;
use crate::stream::Parser;
use crate::text::{self, Cells, Filler, Lexer, Line, spelling, titles};

/// How many lines a grid may span if they have markup.
const MAX_MARKED_LINES: usize = 40;
/// The longest line that is searched for a second case.
const MAX_SHARED_LINE_LEN: usize = 64 << 10;

/// How a case starts. All cases of a text have one style, and a case of another style is reported
/// as a hidden grid.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// With `Input:`.
    Labelled,
    /// With `Input:` behind a comment sign or in a heading.
    Commented,
    /// With `grid =`.
    Bare,
}

#[derive(Clone, PartialEq)]
struct Cases {
    cells: Cells,
    field: String,
    style: Style,
}

/// A line, or the rest of one, without its markup.
struct Cleaned<'a> {
    line: Line,
    text: Cow<'a, [u8]>,
    is_comment: bool,
}

impl Cleaned<'_> {
    fn label(&self, view: View<'_>) -> Option<(Label, usize)> {
        let is_heading =
            matches!(text::trimmed(self.line.text(view)), [b'#', ..] | [b'<', b'h', ..]);
        markup::label(&self.text, is_heading).map(|(label, len)| (label, self.line.start + len))
    }
}

impl Parser for Cases {
    type State = ();
    type Memory = ();

    /// Reads one line of prose, or one case from its `Input:` to its `Output:`.
    fn step(&self, view: View<'_>, start: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        let line = self.cleaned(view, start)?;
        match self.case_in(view, &line)? {
            Some((style, grid)) if style == self.style => self.case(view, grid, out),
            // An `Output:` without a case most likely has a damaged `Input:`. Skipping it would
            // lose a grid.
            None if self
                .output_in(view, &line)
                .is_some_and(|at| has_answer(&line.text[at - start..])) =>
            {
                Err(ParseError::bad(
                    start,
                    "found an answer without a grid, expected `Input:` before it",
                ))
            }
            case => Ok(self.pass_prose(view, line.line, case.is_some(), out)),
        }
    }

    fn has_few_lines(&self, _: &()) -> bool {
        true
    }

    fn cells(&self) -> &Cells {
        &self.cells
    }
}

fn has_answer(text: &[u8]) -> bool {
    text::parse_answer(markup::first_word(text).0).is_some()
}

impl Cases {
    fn cleaned<'a>(&self, view: View<'a>, at: usize) -> Parsed<Cleaned<'a>> {
        let line = Line::at(view, at)?;
        let is_comment =
            Filler::at(view, at, &self.cells)?.is_some_and(|filler| filler.comment.is_some());
        Ok(Cleaned { line, text: markup::without_markup(line.text(view), &self.cells), is_comment })
    }

    fn pass_prose(&self, view: View<'_>, line: Line, is_case: bool, out: &mut Records) -> usize {
        out.findings.extend(match is_case {
            true => Some(filler::on_line(FindingKind::HiddenGrid, line, view)),
            false => filler::hidden_grid(line, view, &self.cells),
        });
        line.next
    }

    /// Returns the style of the case that starts in this line, if one does, and the offset of its
    /// grid. A label that is followed by prose starts no case.
    fn case_in(&self, view: View<'_>, line: &Cleaned<'_>) -> Parsed<Option<(Style, usize)>> {
        let after_label = match line.label(view) {
            Some((Label::Input, end)) => end,
            Some((Label::Output, _)) => return Ok(None),
            None => return Ok(self.bare_grid(line).map(|at| (Style::Bare, at))),
        };
        let value = self.value(view, after_label, line.is_comment)?;
        let style = if line.is_comment { Style::Commented } else { Style::Labelled };
        Ok(self.is_grid(&value.text).then_some((style, value.line.start)))
    }

    /// Returns the offset of `grid = …`, if the line starts with that and a grid.
    fn bare_grid(&self, line: &Cleaned<'_>) -> Option<usize> {
        let at =
            line.text.iter().take_while(|byte| EMPHASIS.contains(byte) || **byte == b'-').count();
        let text = &line.text[at..];
        let name =
            Lexer { view: View::whole(text), at: 0, cells: &self.cells }.declaration().ok()??;
        (!line.is_comment && text::is_named_like(name, &self.field) && self.is_grid(text))
            .then_some(line.line.start + at)
    }

    /// Whether the text starts like a grid, valid or not.
    fn is_grid(&self, text: &[u8]) -> bool {
        let mut lexer = Lexer { view: View::whole(text), at: 0, cells: &self.cells };
        let is_declared = matches!(lexer.declaration(), Ok(Some(_)));
        let rest = text::trimmed(&text[lexer.at..]);
        match rest {
            [] => is_declared,
            [b'[' | b'{', ..] if is_declared => true,
            [b'[' | b'{' | b'(', inside @ ..] => {
                let first = text::trimmed(inside).first();
                first.is_none_or(|byte| b"[{(\"'".contains(byte))
                    || self.cells.count_in(inside) >= 7
            }
            _ => {
                self.unbracketed(rest).is_some()
                    || matches!(rest, [b'"' | b'\'', ..]) && titles::is_suspect(rest, &self.cells)
            }
        }
    }

    fn unbracketed(&self, text: &[u8]) -> Option<u16> {
        let end = text.iter().rposition(|byte| !EMPHASIS.contains(byte))?;
        spelling::if_plain(&text[..=end], &self.cells, 9)
    }

    /// Returns the offset after the line's `Output:`, if it has one. A commented `Output:` counts
    /// only in the commented style.
    fn output_in(&self, view: View<'_>, line: &Cleaned<'_>) -> Option<usize> {
        let counts = !line.is_comment || self.style == Style::Commented;
        line.label(view).filter(|&(label, _)| label == Label::Output && counts).map(|(_, end)| end)
    }

    /// Returns the first text after a label, which may be on a later line.
    fn value<'a>(
        &self,
        view: View<'a>,
        mut at: usize,
        reads_comments: bool,
    ) -> Parsed<Cleaned<'a>> {
        loop {
            let mut rest = self.cleaned(view, at)?;
            let decoration = rest.text.iter().take_while(|byte| EMPHASIS.contains(byte)).count();
            let start = decoration + text::trim(&rest.text[decoration..]).start;
            let is_fence = text::trimmed(&rest.text).starts_with(text::FENCE);
            let has_text =
                start < rest.text.len() && !is_fence && (reads_comments || !rest.is_comment);
            if has_text || view.get(rest.line.next)?.is_none() {
                let start = if has_text { start } else { rest.text.len() };
                rest.line.start += start;
                rest.text = match rest.text {
                    Cow::Borrowed(text) => Cow::Borrowed(&text[start..]),
                    Cow::Owned(text) => Cow::Owned(text[start..].to_vec()),
                };
                return Ok(rest);
            }
            at = rest.line.next;
        }
    }

    /// Parses the grid at `start`, and returns its mask and the offset of its end.
    fn grid(&self, view: View<'_>, start: usize) -> Parsed<(u16, usize)> {
        let first = self.cleaned(view, start)?;
        if let Some(mask) = self.unbracketed(&first.text) {
            return Ok((mask, first.line.end));
        }
        let as_it_stands = text::embedded_grid(view, start, &self.cells);
        match as_it_stands {
            Ok(_) | Err(ParseError::Incomplete) if self.style != Style::Commented => {
                return as_it_stands;
            }
            _ => {}
        }
        let mut text = Vec::new();
        for _ in 0..MAX_MARKED_LINES {
            let next = self.cleaned(view, start + text.len())?;
            text.extend_from_slice(&next.text);
            text.extend_from_slice(&view.bytes[next.line.end..next.line.next]);
            let last = view.get(next.line.next)?.is_none();
            match text::embedded_grid(View { bytes: &text, origin: 0, last }, 0, &self.cells) {
                Ok((mask, end)) => return Ok((mask, start + end)),
                Err(ParseError::Incomplete) => {}
                Err(error) => return Err(error.shifted(start)),
            }
        }
        Err(ParseError::bad(
            start,
            format!("found no end of the grid, expected it within {MAX_MARKED_LINES} lines"),
        ))
    }

    fn case(&self, view: View<'_>, start: usize, out: &mut Records) -> Parsed<usize> {
        let (mask, end) = self.grid(view, start)?;
        out.push(mask, start..start);
        // The grid's own line may go on with a comma and the `Output:`.
        let decoration = Line::at(view, end)?
            .text(view)
            .iter()
            .take_while(|byte| b",; `".contains(byte))
            .count();
        let mut line = self.cleaned(view, end + decoration)?;
        if line.label(view).is_none()
            && let Some(spare) = line.text.iter().position(|byte| b"[{(".contains(byte))
            && self.cells.count_in(&line.text) >= 9
        {
            let message =
                format!("found {}, expected one grid after `Input:`", quoted(&line.text[spare..]));
            return Err(ParseError::bad(line.line.start + spare, message));
        }
        // An `Output:` that is followed by prose is used only if the case has no better one.
        let mut in_prose = None;
        let next = loop {
            let is_prose = line
                .label(view)
                .is_some_and(|(_, at)| self.is_prose(&line.text[at - line.line.start..]));
            match self.output_in(view, &line) {
                Some(after_label) if is_prose => {
                    _ = in_prose.get_or_insert((after_label, out.checkpoint()))
                }
                Some(after_label) => return self.answer(view, after_label, out),
                None => {}
            }
            let case = self.case_in(view, &line)?;
            let is_input = matches!(line.label(view), Some((Label::Input, _)))
                && line.is_comment == (self.style == Style::Commented)
                && !is_prose;
            if is_input || case.is_some_and(|(style, _)| style == self.style) {
                break line.line.start;
            }
            let next = self.pass_prose(view, line.line, case.is_some(), out);
            // After a bare grid or an `Output:`, a further `Output:` would be close by. Ending the
            // case here keeps long prose from counting against the limit on a record's length.
            let is_far = (self.style == Style::Bare || in_prose.is_some())
                && next - end > MAX_SHARED_LINE_LEN;
            if is_far || view.get(next)?.is_none() {
                break next;
            }
            line = self.cleaned(view, next)?;
        };
        let Some((after_label, checkpoint)) = in_prose else { return Ok(next) };
        out.undo(checkpoint);
        self.answer(view, after_label, out)
    }

    /// Whether the text after a label is a sentence, and not an answer or a damaged grid.
    fn is_prose(&self, text: &[u8]) -> bool {
        let is_word = |word: &&[u8]| word.len() > 1 && word.iter().all(u8::is_ascii_alphabetic);
        !has_answer(text)
            && text.split(u8::is_ascii_whitespace).filter(is_word).count() >= 3
            && !titles::is_suspect(text, &self.cells)
    }

    /// Reads what follows an `Output:`, and returns where the case ends.
    fn answer(&self, view: View<'_>, after_label: usize, out: &mut Records) -> Parsed<usize> {
        out.drop_answer(after_label);
        let rest = self.cleaned(view, after_label)?;
        let value = if out.needs.answers {
            self.value(view, after_label, self.style == Style::Commented)?
        } else {
            rest
        };
        let (word, len) = markup::first_word(&value.text);
        out.read_answer(out.len() - 1, word, value.line.start)?;
        if text::parse_answer(word).is_none() && value.line.start > Line::at(view, after_label)?.end
        {
            return Ok(Line::at(view, after_label)?.next);
        }
        // HTML may have the next case on the same line.
        let goes_on = value.text.len() <= MAX_SHARED_LINE_LEN
            && titles::holds_grid(&value.text[len..], &self.cells);
        Ok(if goes_on {
            value.line.start + len
        } else {
            self.pass_prose(view, value.line, false, out)
        })
    }
}
