//! What was passed over or inferred, and is told to the user.

use std::fmt;

use crate::error::{Hint, ParseError, Place, counted};

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum NoteKind {
    /// Lines above the first record or the header.
    Title,
    /// A header or a title that comes again, as in joined files.
    RepeatedHeader,
    /// A line such as `(12 rows)`.
    Footer,
    /// A comment or a line of prose that holds a grid.
    HiddenGrid,
    /// An empty line or row between the rows of a table, which may stand for a null.
    EmptyRow,
    /// A row that spans lines, in a kind of table whose writers often do not quote.
    SpanningRow,
    /// A header or a grid column that was not named.
    Inferred,
    /// Another field that could have been the answer.
    OtherAnswer,
    /// Fields that the output leaves out.
    DroppedFields,
    /// A folder that is a Delta, Hudi or Iceberg table, and may hold files that are no part of it.
    TableLog,
    /// A file without records that has the extension of a binary format.
    EmptyFile,
    /// A field that was named for the groups or the answers, and that no record has.
    AbsentField,
}

/// Something in an input that was passed over or inferred. Those of one kind on the lines of an
/// input make one note. It displays as `FILE:LINE: note: …`.
#[derive(Clone, Debug)]
pub struct Note {
    pub(super) place: Place,
    pub(super) remark: Remark,
}

impl Note {
    /// One on an input or a folder as a whole.
    pub(crate) fn on(name: &str, kind: NoteKind, detail: String) -> Self {
        Self { place: Place::whole(name), remark: Remark::new(kind, 0, detail) }
    }

    /// What it is about.
    pub fn kind(&self) -> NoteKind {
        self.remark.kind
    }

    /// Where the first such thing is.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// How many there are.
    pub fn count(&self) -> u64 {
        self.remark.count
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.remark.worded("passed over", self.remark.count);
        write!(f, "{}: note: {words}", self.place.without_column())
    }
}

/// A note as a reader makes it, at an offset.
#[derive(Clone, Debug)]
pub(crate) struct Remark {
    pub kind: NoteKind,
    pub at: usize,
    pub count: u64,
    /// The first such line, quoted, or else a sentence on what was chosen.
    pub detail: String,
}

impl Remark {
    pub fn new(kind: NoteKind, at: usize, detail: String) -> Self {
        Self { kind, at, count: 1, detail }
    }

    /// On a record or a table that has both of these fields.
    pub fn other_answer(at: usize, taken: &str, left: &str) -> Self {
        Self::new(
            NoteKind::OtherAnswer,
            at,
            format!("took the answer from `{taken}`, and not from `{left}`"),
        )
    }

    pub fn dropped_fields(at: usize) -> Self {
        Self::new(
            NoteKind::DroppedFields,
            at,
            "the output has only the grids, and drops the other fields".to_owned(),
        )
    }

    /// The fault that it is when notes are errors.
    pub fn refused(&self) -> ParseError {
        let message = self.worded("found", 1);
        ParseError::bad(self.at, message).hinting(Hint::ALLOW_NOTES)
    }

    /// Adds it to a list that has one of each kind.
    pub fn add_to(self, remarks: &mut Vec<Self>) {
        match remarks.iter_mut().find(|earlier| earlier.kind == self.kind) {
            Some(earlier) => earlier.count += self.count,
            None => remarks.push(self),
        }
    }

    /// As a sentence on so many, with this verb for what was done with lines.
    fn worded(&self, verb: &str, count: u64) -> String {
        let Self { detail, .. } = self;
        let so_many = |noun| counted(count as usize, noun);
        let first = if count == 1 { "" } else { "the first is " };
        let lines = |noun, place| format!("{verb} {}{place}: {first}{detail}", so_many(noun));
        match self.kind {
            NoteKind::Title => lines("title line", ""),
            NoteKind::RepeatedHeader => lines("repeated header", ""),
            NoteKind::Footer => lines("footer", ""),
            NoteKind::HiddenGrid => lines("grid", " in comments or prose"),
            NoteKind::EmptyRow => {
                format!(
                    "{verb} {} in the table, which is how some tools write a null",
                    so_many("empty row")
                )
            }
            NoteKind::SpanningRow => {
                format!(
                    "a quote joins lines in {}; if it is a stray one, rows are lost",
                    so_many("row")
                )
            }
            NoteKind::OtherAnswer if count > 1 => format!("{detail}, in {}", so_many("record")),
            _ => detail.clone(),
        }
    }
}
