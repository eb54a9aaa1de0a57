//! A parser's errors. They hold offsets only, and the ledger later adds the file's name and the
//! line.

use super::{Error, Excerpt, Hint, Place, printable, quoted};

pub(crate) type Parsed<T> = Result<T, ParseError>;

/// Why a parser cannot go on.
#[derive(Debug)]
pub(crate) enum ParseError {
    /// The view ends before the parser can decide. The caller repeats the step with more bytes.
    Incomplete,
    Bad(Box<InputError>),
}

/// Bad input, at an offset in the view.
#[derive(Clone, Debug)]
pub(crate) struct InputError {
    pub at: usize,
    /// What was found, and what was expected.
    pub message: String,
    pub hint: Option<Hint>,
    /// Where the next record starts. `None` if that is unknown, so that the bad record cannot be
    /// skipped.
    pub resume: Option<usize>,
    pub excerpt: Option<Excerpt>,
    /// Whether the text ended where more was expected.
    pub is_at_end: bool,
    /// Whether nothing in the input looks like a grid, so that it may be a stray file in a folder.
    pub has_no_grid: bool,
    /// Whether the error concerns the whole input, so that `--skip-invalid` must not skip it.
    pub is_fatal: bool,
    /// Whether the text is well formed, and only the choice of a value is in doubt.
    pub is_ambiguous: bool,
}

impl ParseError {
    #[cold]
    pub fn bad(at: usize, message: impl Into<String>) -> Self {
        Self::Bad(Box::new(InputError::new(at, message)))
    }

    pub fn at_end(at: usize, expected: &str) -> Self {
        Self::bad(at, format!("found the end of the text, expected {expected}"))
            .edit(|error| error.is_at_end = true)
    }

    pub fn too_long(at: usize, what: &str) -> Self {
        Self::bad(at, format!("found a {what} of more than 16 MiB, which is the limit"))
    }

    /// The error for a grid without an answer. `named` is the answer's field, if the user chose
    /// one.
    pub fn no_answer(at: usize, named: Option<&str>) -> Self {
        match named {
            None => Self::bad(at, NO_ANSWER).hinting(Hint::FIND_ANSWERS_OR_COUNT),
            Some(name) => Self::bad(at, format!("{NO_ANSWER}, in {}", quoted(name.as_bytes())))
                .hinting(Hint::CHECK_EXPECTED_OR_COUNT),
        }
    }

    /// The error for a record with two fields that could each be its answer.
    pub fn rival_answers(at: usize, one: &[u8], other: &[u8]) -> Self {
        let [one, other] = [one, other].map(printable);
        let message = format!("found `{one}` and `{other}`, expected one field for the answer");
        Self::bad(at, message).hinting(Hint::CHOOSE_ANSWER)
    }

    /// Adapts an error to a value inside a record: the hint becomes `--masks`, and not `--format
    /// masks`.
    pub fn in_field(self) -> Self {
        self.edit(|error| {
            if error.hint == Some(Hint::READ_AS_MASKS) {
                error.hint = Some(Hint::FIELD_OF_MASKS);
            }
        })
    }

    /// Converts to an [`Error`] at `place`, for a value that was parsed apart from its input.
    pub fn into_error(self, place: Place) -> Error {
        match self {
            Self::Bad(error) => error.into_error(Some(place)),
            Self::Incomplete => {
                Error::invalid("found the end of the input, expected more").at(place)
            }
        }
    }

    pub fn for_lack_of_grids(self) -> Self {
        self.edit(|error| error.has_no_grid = true)
    }

    /// Applies `change` to the details of a `Bad` error. `Incomplete` is returned unchanged.
    pub fn edit(mut self, change: impl FnOnce(&mut InputError)) -> Self {
        if let Self::Bad(error) = &mut self {
            change(error);
        }
        self
    }

    pub fn hinting(self, hint: impl Into<Option<Hint>>) -> Self {
        self.edit(|error| error.hint = hint.into())
    }

    /// Adds `start` to the offset of an error that was found in a subslice of the view.
    pub fn shifted(self, start: usize) -> Self {
        self.edit(|error| error.at += start)
    }

    pub fn resuming_at(self, next: usize) -> Self {
        self.edit(|error| error.resume = Some(next))
    }
}

pub(crate) const NO_ANSWER: &str = "found a grid without an answer, expected one with it";

pub(crate) const SPARE_ANSWER: &str = "found an answer without a grid, expected no more answers";

/// The error for a file of answers, called `name`, that ends before the grids do.
pub(crate) fn too_few_answers(name: &str) -> Error {
    let name = printable(name.as_bytes());
    Error::invalid(format!("found a grid without an answer, expected more answers in {name}"))
        .hinting(Hint::COUNT_MISSING)
}

impl InputError {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self {
            at,
            message: message.into(),
            hint: None,
            resume: None,
            excerpt: None,
            is_at_end: false,
            has_no_grid: false,
            is_fatal: false,
            is_ambiguous: false,
        }
    }
    /// Converts to an [`Error`]. `place` is `None` for text that came from no input, such as an
    /// argument.
    pub fn into_error(self, place: Option<Place>) -> Error {
        let mut error = Error::invalid(self.message).hinting(self.hint);
        if self.has_no_grid {
            error = error.for_lack_of_grids();
        }
        match place {
            Some(place) => error.at(place).showing(self.excerpt),
            None => error.showing(self.excerpt),
        }
    }
}
