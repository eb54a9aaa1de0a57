//! Findings as a reader makes them, and the notes that the harmless ones become.

use std::fmt;

use super::{FindingKind, Hint, ParseError, Parsed, Place, Policy, Treatment, counted};

/// Something that a reader has skipped, inferred or would drop, at an offset in its view. The
/// [`Policy`] decides whether it becomes a note or an error.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub kind: FindingKind,
    pub at: usize,
    pub count: u64,
    /// The first such line in quotes, or a sentence about what was found.
    pub detail: String,
    /// The hint to give if the finding is refused, in place of the usual one on `--allow`.
    pub hint: Option<Hint>,
}

impl Finding {
    pub fn new(kind: FindingKind, at: usize, detail: String) -> Self {
        Self { kind, at, count: 1, detail, hint: None }
    }

    /// The finding on a record whose `what`, such as "an answer", the output has no place for.
    /// `fits_own_format` says whether an output in the input's format would keep it.
    pub fn dropped(at: usize, what: &str, fits_own_format: bool) -> Self {
        let detail =
            format!("found {what} that the output would drop, expected to keep each record whole");
        let hint = fits_own_format.then_some(Hint::KEEP_FORMAT_OR_DROP);
        Self { hint, ..Self::new(FindingKind::DroppedFields, at, detail) }
    }

    /// Returns whether the finding becomes a note, and fails if the policy refuses it.
    pub fn is_noted(&self, policy: Policy) -> Parsed<bool> {
        let lift = match policy.treatment(self.kind) {
            Treatment::Pass => return Ok(false),
            Treatment::Note => return Ok(true),
            Treatment::Refuse(lift) => lift,
        };
        Err(ParseError::bad(self.at, self.worded("found", 1)).hinting(self.hint.unwrap_or(lift)))
    }

    /// Adds the finding to a list, merging it with an earlier one of its kind.
    pub fn add_to(self, findings: &mut Vec<Self>) {
        match findings.iter_mut().find(|earlier| earlier.kind == self.kind) {
            Some(earlier) => earlier.count += self.count,
            None => findings.push(self),
        }
    }

    /// Describes `count` findings of this kind. `verb` says what happened to them, such as "passed
    /// over".
    fn worded(&self, verb: &str, count: u64) -> String {
        let Self { detail, .. } = self;
        let so_many = |noun| counted(count as usize, noun);
        let first = if count == 1 { "" } else { "the first is " };
        let lines = |noun, place| format!("{verb} {}{place}: {first}{detail}", so_many(noun));
        match self.kind {
            FindingKind::Title => lines("title line", ""),
            FindingKind::RepeatedHeader => lines("repeated header", ""),
            FindingKind::Footer => lines("footer", ""),
            FindingKind::HiddenGrid => lines("grid", " in comments or prose"),
            FindingKind::Readme => lines("file", " named README or LICENSE"),
            FindingKind::EmptyRow => format!(
                "{verb} {} in the table, which is how some tools write a null",
                so_many("empty row")
            ),
            _ => detail.clone(),
        }
    }
}

/// A report of something harmless that was passed over or inferred, such as a title. An input gets
/// one note for each kind, with a count. A note displays as `FILE:LINE: note: …`.
#[derive(Clone, Debug)]
pub struct Note {
    pub(crate) place: Place,
    pub(crate) finding: Finding,
}

impl Note {
    /// The place of the first occurrence.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The number of occurrences in the input.
    pub fn count(&self) -> u64 {
        self.finding.count
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.finding.worded("passed over", self.finding.count);
        write!(f, "{}: note: {words}", self.place.without_column())
    }
}
