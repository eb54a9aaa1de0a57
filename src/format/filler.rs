//! Skips lines that are not records, and reports those that a user may want to know of.

use crate::batch::Records;
use crate::error::{Finding, FindingKind, quoted};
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
pub(super) struct Headings(pub Vec<Vec<u8>>);

impl Headings {
    /// Returns a finding if a line that is not a record is harmless: a repeated heading, or a
    /// footer.
    #[cold]
    pub fn excuse(&self, line: Line, view: View<'_>, cells: &Cells) -> Option<Finding> {
        let text = text::trimmed(line.text(view));
        if self.0.iter().any(|heading| heading == text) {
            return Some(on_line(FindingKind::RepeatedHeader, line, view));
        }
        titles::is_footer(text, cells).then(|| on_line(FindingKind::Footer, line, view))
    }
}
