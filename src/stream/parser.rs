//! What a format must supply to be read.

use super::opaque::Value;
use crate::batch::Records;
use crate::error::{Hint, NO_ANSWER, ParseError, Parsed};
use crate::simd::Simd;
use crate::source::View;
use crate::text::Cells;

/// The plain reader of a format. It knows nothing of threads, chunks or vectors, and it is the only
/// source of errors.
///
/// Parsers that are equal must read alike, since templates are kept from one input to the next.
pub(crate) trait Parser: Value + Clone + PartialEq {
    /// All that it remembers between steps. The default is the state at the start of an input.
    /// It holds no offsets, so that a thread can guess it.
    type State: Value + Clone + Default + PartialEq;

    /// What [`Self::scan`] keeps on a thread, for as long as the parser and the needs stay the same.
    type Memory: Default + Send + Sync + 'static;

    /// Reads the record at `at`, or something that is none, and returns where that ends. There is
    /// at least one byte, and a step must move on.
    ///
    /// The outcome must not depend on where the view ends: a step that would look further says
    /// [`ParseError::Incomplete`](crate::error::ParseError). After any error the caller undoes
    /// what the step did to `out`, and to `state` too unless it resumes where the error says.
    fn step(
        &self,
        view: View<'_>,
        at: usize,
        state: &mut Self::State,
        out: &mut Records,
    ) -> Parsed<usize>;

    /// Takes the records from `at` on that it is sure of, up to about a batch. A record has just
    /// ended there. It never fails: it stops before anything that a step would refuse, finding on,
    /// or read in another way. Each record has all that `out` needs, and the state stays as it is.
    fn scan(
        &self,
        _simd: Simd,
        _bytes: &[u8],
        _at: usize,
        _state: &Self::State,
        _memory: &mut Self::Memory,
        _out: &mut Records,
    ) -> Taken {
        Taken::NOTHING
    }

    /// Whether records are whole lines, of which a file has few different ones. What the parser
    /// makes of each is then remembered, and [`Self::scan`] is not used.
    fn has_few_lines(&self) -> bool {
        false
    }

    /// Whether a record can have a field that records are grouped by.
    fn has_groups(&self) -> bool {
        false
    }

    /// The error for a grid that has no answer.
    fn no_answer(&self, at: usize) -> ParseError {
        ParseError::bad(at, NO_ANSWER).hinting(Hint::ANSWERS_APART)
    }

    /// Checks that the input may end where the view does.
    fn finish(&self, _view: View<'_>, _state: &Self::State) -> Parsed<()> {
        Ok(())
    }

    /// The bytes that a template tries as cells.
    fn cells(&self) -> &Cells;

    /// Whether a record could start at `byte`. This only spares work when guessing.
    fn may_start(&self, before: u8, _byte: u8) -> bool {
        matches!(before, b'\n' | b'\r')
    }

    /// The offset at which the records end, if a header tells. No fast path goes beyond it.
    fn end(&self) -> Option<u64> {
        None
    }
}

/// How far [`Parser::scan`] came.
pub(crate) struct Taken {
    pub len: usize,
    /// How many lines that is, if it is whole ones and they need no counting.
    pub lines: Option<usize>,
    /// Another call may take more.
    pub goes_on: bool,
}

impl Taken {
    pub const NOTHING: Self = Self { len: 0, lines: None, goes_on: false };
}
