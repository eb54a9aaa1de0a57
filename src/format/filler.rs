//! Skips lines that are not records, and reports those that a user may want to know of.

use crate::batch::{Needs, Records};
use crate::error::{Finding, FindingKind, ParseError, Parsed, quoted};
use crate::source::View;
use crate::text::{self, Cells, Filler, Line, titles};

/// Skips an empty line or a comment, and returns the start of the next line.
pub(super) fn pass(filler: Filler, view: View<'_>, cells: &Cells, out: &mut Records) -> usize {
    if filler.comment.is_some() {
        out.findings.extend(hidden_grid(filler.line, view, cells));
    }
    filler.line.next
}

/// The finding on a comment or a line of prose, if it holds a grid.
pub(super) fn hidden_grid(line: Line, view: View<'_>, cells: &Cells) -> Option<Finding> {
    titles::holds_grid(line.text(view), cells).then(|| on_line(FindingKind::HiddenGrid, line, view))
}

pub(super) fn on_line(kind: FindingKind, line: Line, view: View<'_>) -> Finding {
    Finding::new(kind, line.start, quoted(text::trimmed(line.text(view))))
}

/// The title and header lines above the first record. They recur where files were concatenated.
#[derive(Clone, Default, PartialEq)]
pub(super) struct LeadingLines {
    pub titles: Vec<Vec<u8>>,
    pub header: Option<Vec<u8>>,
}

impl LeadingLines {
    /// Returns a finding if a line that is not a record is harmless: a repeated heading, or a
    /// footer.
    ///
    /// A title that comes again without the header may be a message, such as `Request failed`, in
    /// the place of a record. That is an error where results are matched by position.
    #[cold]
    pub fn excuse(
        &self,
        line: Line,
        view: View<'_>,
        cells: &Cells,
        needs: Needs,
    ) -> Parsed<Option<Finding>> {
        let text = text::trimmed(line.text(view));
        let is_header = self.header.as_deref() == Some(text);
        if !is_header && !self.is_title(text) {
            let is_footer = titles::is_footer(text, cells);
            return Ok(is_footer.then(|| on_line(FindingKind::Footer, line, view)));
        }
        if needs.by_position && !is_header && !self.header_follows(line, view, cells)? {
            let message = format!(
                "found the title {} again, which may stand for a failed record; delete the line, \
                 or give each part as a file of its own",
                quoted(text)
            );
            return Err(ParseError::bad(line.start, message));
        }
        Ok(Some(on_line(FindingKind::RepeatedHeader, line, view)))
    }

    fn is_title(&self, text: &[u8]) -> bool {
        self.titles.iter().any(|title| title == text)
    }

    /// Whether the header comes after a title, with at most the other titles between them.
    fn header_follows(&self, mut line: Line, view: View<'_>, cells: &Cells) -> Parsed<bool> {
        let Some(header) = &self.header else { return Ok(false) };
        for _ in 0..self.titles.len() {
            let Some(next) = text::next_content(view, line.next, cells)? else { break };
            line = Line::at(view, next)?;
            let text = text::trimmed(line.text(view));
            if !self.is_title(text) {
                return Ok(text == header);
            }
        }
        Ok(false)
    }
}
