//! What a parser reports. It knows offsets, and no lines or names.

use super::Excerpt;

pub(crate) type Parsed<T> = Result<T, ParseError>;

/// Why a parser cannot go on.
#[derive(Debug)]
pub(crate) enum ParseError {
    /// The view ends too soon to tell. The step is tried again with more.
    Incomplete,
    Bad(Box<Fault>),
}

/// Bad input, at an offset in the view.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub at: usize,
    pub message: String,
    /// Where the next record starts, if this one may be passed over.
    pub resume: Option<usize>,
    pub excerpt: Option<Excerpt>,
}

impl ParseError {
    #[cold]
    pub fn bad(at: usize, message: impl Into<String>) -> Self {
        Self::Bad(Box::new(Fault { at, message: message.into(), resume: None, excerpt: None }))
    }

    pub fn too_long(at: usize, what: &str) -> Self {
        Self::bad(at, format!("found a {what} of more than 16 MiB, which is the limit"))
    }

    /// Changes the fault, if this is one.
    pub fn edit(mut self, change: impl FnOnce(&mut Fault)) -> Self {
        if let Self::Bad(fault) = &mut self {
            change(fault);
        }
        self
    }

    /// For a fault in a part of the view that starts at `start`.
    pub fn shifted(self, start: usize) -> Self {
        self.edit(|fault| fault.at += start)
    }

    pub fn resuming_at(self, next: usize) -> Self {
        self.edit(|fault| fault.resume = Some(next))
    }
}
