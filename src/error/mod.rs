//! Errors, notes, and the policy that tells which findings are which.

mod allow;
mod finding;
mod hint;
mod parse;
mod place;
mod policy;
mod quote;

use std::{fmt, io};

pub use allow::Allow;
pub(crate) use finding::Finding;
pub use finding::Note;
pub use hint::{Hint, Setting};
pub(crate) use parse::{InputError, NO_ANSWER, ParseError, Parsed, SPARE_ANSWER, too_few_answers};
pub use place::Place;
pub(crate) use place::Position;
pub(crate) use policy::{FindingKind, Policy, Treatment};
pub(crate) use quote::{Excerpt, counted, printable, quoted, quoted_character};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An input or a setting is bad, ambiguous or past a limit.
    Invalid,
    /// An input could not be opened, read or decompressed.
    Read,
    /// The results could not be written.
    Write,
    /// The scan was asked to stop.
    Cancelled,
}

/// A failure, with its place and its cause.
///
/// It displays as `FILE:LINE:COLUMN: what was found, what was expected`, followed by the line.
///
/// ```
/// use gridscan::{Input, Scanner};
///
/// let input = Input::bytes("dump", b"BWBBWWBWB\nBWBBXWBWB\n");
/// let error = Scanner::new().count(input).unwrap_err();
/// assert!(error.to_string().starts_with("dump:2:5: found `X`"));
/// ```
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    place: Option<Place>,
    index: Option<u64>,
    message: String,
    hints: Vec<Hint>,
    /// Whether the input was refused because nothing in it looks like a grid.
    has_no_grid: bool,
    excerpt: Option<Excerpt>,
    io: Option<io::Error>,
}

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind: ErrorKind::Invalid,
            place: None,
            index: None,
            message: message.into(),
            hints: Vec::new(),
            has_no_grid: false,
            excerpt: None,
            io: None,
        }))
    }

    pub(crate) fn read(name: &str, cause: io::Error) -> Self {
        Self::invalid(cause.to_string()).at(Place::whole(name)).caused_by(ErrorKind::Read, cause)
    }

    pub(crate) fn write(cause: io::Error) -> Self {
        Self::invalid(format!("cannot write: {cause}")).caused_by(ErrorKind::Write, cause)
    }

    pub(crate) fn absent_field(name: &str) -> Self {
        let name = printable(name.as_bytes());
        Self::invalid(format!("found no record with the field `{name}`, expected at least one"))
    }

    pub(crate) fn cancelled() -> Self {
        let mut error = Self::invalid("cancelled");
        error.0.kind = ErrorKind::Cancelled;
        error
    }

    fn caused_by(mut self, kind: ErrorKind, cause: io::Error) -> Self {
        self.0.kind = kind;
        self.0.io = Some(cause);
        self
    }

    pub(crate) fn hinting(mut self, hint: impl Into<Option<Hint>>) -> Self {
        self.0.hints = Vec::from_iter(hint.into());
        self
    }

    pub(crate) fn also_hinting(mut self, hint: Hint) -> Self {
        self.0.hints.push(hint);
        self
    }

    /// Whether the error is about fields or formats that one output cannot keep.
    pub(crate) fn is_about_keeping_records(&self) -> bool {
        let hints = [Hint::WRITE_APART, Hint::KEEP_FORMAT_OR_DROP, Hint::ALLOW_DROPPED_FIELDS];
        self.0.hints.iter().any(|hint| hints.contains(hint))
    }

    /// Swaps a hint for the one that suits a command with other options.
    pub(crate) fn swapping_hint(mut self, general: Hint, own: Hint) -> Self {
        self.0.hints.iter_mut().filter(|hint| **hint == general).for_each(|hint| *hint = own);
        self
    }

    /// Marks the error as one about an input in which nothing looks like a grid.
    pub(crate) fn for_lack_of_grids(mut self) -> Self {
        self.0.has_no_grid = true;
        self
    }

    /// Drops a hint that cannot be right, since the records before the error were valid without it.
    pub(crate) fn after_sound_records(self) -> Self {
        let hint = self.hint().filter(|hint| !hint.rereads_input());
        self.hinting(hint)
    }

    /// Adds the hint to leave a file out of its folder, if no grid was found in it.
    pub(crate) fn of_stray_file(self) -> Self {
        if self.0.has_no_grid { self.also_hinting(Hint::LEAVE_OUT) } else { self }
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    pub(crate) fn after_records(mut self, records: u64) -> Self {
        self.0.index = Some(records);
        self
    }

    /// Sets the place of an `Invalid` error that has none yet.
    pub(crate) fn or_at(self, place: impl FnOnce() -> Place) -> Self {
        if self.kind() == ErrorKind::Invalid && self.place().is_none() {
            self.at(place())
        } else {
            self
        }
    }

    /// Attaches the text around the error, with an ellipsis if the start of the line is cut off.
    pub(crate) fn showing(mut self, mut excerpt: Option<Excerpt>) -> Self {
        let column = self.place().and_then(Place::line_and_column).map_or(0, |(_, column)| column);
        if let Some(Excerpt { before, .. }) = &mut excerpt
            && column > before.chars().count() as u64 + 1
            && !before.starts_with('…')
        {
            before.insert(0, '…');
        }
        self.0.excerpt = excerpt;
        self
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where the error is, if it is in an input.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The number of records before the error in its input, if it arose while reading records.
    pub fn index(&self) -> Option<u64> {
        self.0.index
    }

    /// What was found and what was expected, without the place, the hint or the line.
    pub fn reason(&self) -> &str {
        &self.0.message
    }

    /// What to try next, if a setting could help.
    pub fn hint(&self) -> Option<Hint> {
        self.0.hints.first().copied()
    }

    /// Formats the error as `Display` does, but calls `name` for the name of each setting in its
    /// hints.
    pub fn worded<N: fmt::Display>(&self, name: impl Fn(Setting) -> N) -> String {
        let mut text = self.place().map(|place| format!("{place}: ")).unwrap_or_default();
        text += self.reason();
        for hint in &self.0.hints {
            text += "; ";
            text += &hint.worded(&name);
        }
        if let Some(Excerpt { before, after }) = &self.0.excerpt
            && before.len() + after.len() > 0
        {
            let indent = before.chars().count();
            text += &format!("\n  | {before}{after}\n  | {:indent$}^", "");
        }
        text
    }

    /// The error of the reader or the writer, if one failed. It is also the
    /// [`source`](std::error::Error::source).
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.io.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(|setting| setting))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.io_error().map(|cause| cause as _)
    }
}
