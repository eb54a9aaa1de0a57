//! Finding out whether a text has cases, and of which style.

use super::{Cases, Style};
use crate::batch::Layout;
use crate::error::{ParseError, Parsed};
use crate::format::Format;
use crate::format::contract::Reader;
use crate::format::detector::{Detected, Detector};
use crate::text::{self, Line, spelling};

pub(in crate::format) const READER: Reader = Reader::Text { recognize, assume: None };

/// How much of the first line is examined. A line of JSON may be as long as the file.
const MAX_OPENING_LEN: usize = 200;

fn recognize(text: &Detector<'_>, at: usize, _: usize) -> Parsed<Option<Detected>> {
    let opening = text::line_opening(text.view, at, MAX_OPENING_LEN);
    text.view.get(at + opening.len())?;
    if super::markup::label(&super::markup::without_markup(opening, &text.options.cells), true)
        .is_none()
    {
        return Ok(None);
    }
    let cases = parser(text, Style::Labelled);
    let is_case = cases.case_in(text.view, &cases.cleaned(text.view, at)?)?.is_some();
    Ok(is_case.then(|| reading(text, Style::Labelled)))
}

fn parser(text: &Detector<'_>, style: Style) -> Cases {
    Cases { cells: text.options.cells.clone(), field: text.options.choice.grid().to_owned(), style }
}

/// Returns the reading of a text with cases. It starts at offset 0, since the parser skips prose
/// itself.
fn reading(text: &Detector<'_>, style: Style) -> Detected {
    Detected::new(parser(text, style), Layout::Cases, 0)
}

/// The style of a text's cases, if it has any.
#[derive(Clone, Copy)]
pub(in crate::format) struct Survey(Option<Style>);

impl Survey {
    pub fn any(self, text: &Detector<'_>) -> Option<Detected> {
        self.0.map(|style| reading(text, style))
    }

    pub fn labelled(self, text: &Detector<'_>) -> Option<Detected> {
        Self(self.0.filter(|&style| style == Style::Labelled)).any(text)
    }
}

/// Searches the first `reach` bytes for cases, or the whole text under `--format cases`. Labelled
/// cases win over bare ones. Commented cases count only if the text has no other grid.
pub(in crate::format) fn survey(text: &Detector<'_>, reach: usize) -> Parsed<Survey> {
    let view = text.view;
    let cases = parser(text, Style::Commented);
    let is_forced = text.options.format == Some(Format::Cases);
    let (mut has_commented, mut has_bare, mut has_record) = (false, false, false);
    let mut at = 0;
    while text.allows(Format::Cases)
        && (at < reach || is_forced && !has_commented && !has_bare)
        && view.get(at)?.is_some()
    {
        let line = match cases.cleaned(view, at) {
            Err(ParseError::Incomplete) if view.bytes.len() > reach && !is_forced => break,
            Err(ParseError::Bad(_)) => break,
            line => line?,
        };
        at = line.line.next;
        match cases.case_in(view, &line)? {
            Some((Style::Labelled, _)) => return Ok(Survey(Some(Style::Labelled))),
            Some((Style::Bare, _)) => has_bare = true,
            Some((Style::Commented, grid)) => {
                has_commented = true;
                // The grid below a heading has no comment sign. It belongs to this case, so it must
                // not count as another record.
                at = at.max(Line::at(view, grid)?.next);
            }
            None => {
                has_record |=
                    !line.is_comment && spelling::any(line.line.text(view), &cases.cells).is_ok()
            }
        }
    }
    Ok(Survey(match (has_bare, has_commented && !has_record) {
        (true, _) => Some(Style::Bare),
        (false, true) => Some(Style::Commented),
        (false, false) => None,
    }))
}
