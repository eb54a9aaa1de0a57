//! What a format must supply to be read.

use super::opaque::Value;
use crate::batch::Records;
use crate::error::{Hint, NO_ANSWER, ParseError, Parsed};
use crate::simd::Simd;
use crate::source::View;
use crate::text::Cells;

/// The reader of a format. Its [step](Self::step) knows nothing of threads, chunks or vectors, and is
/// the only source of errors. The other methods are optional, and serve the fast paths.
///
/// Parsers that compare equal must read alike, since templates are kept from one input to the next.
pub(crate) trait Parser: Value + Clone + PartialEq {
    /// Everything that the parser remembers between steps. The default is the state at the start of
    /// an input. It must hold no offsets, so that a thread can guess it.
    type State: Value + Clone + Default + PartialEq;

    /// What [`Self::scan`] keeps on a thread, for as long as the parser and the needs stay the same.
    type Memory: Default + Send + Sync + 'static;

    /// Reads the record at `at`, or some filler such as a comment, and returns where that ends. The
    /// view has at least one byte at `at`, and a step must advance.
    ///
    /// The outcome must not depend on where the view ends. A step that needs to see further returns
    /// [`ParseError::Incomplete`](crate::error::ParseError). After any error the caller undoes the
    /// step's changes to `out`, and also those to `state` unless it resumes where the error says.
    fn step(
        &self,
        view: View<'_>,
        at: usize,
        state: &mut Self::State,
        out: &mut Records,
    ) -> Parsed<usize>;

    /// The format's fast path. Reads up to about a batch of records from `at`, where a record has
    /// just ended.
    ///
    /// It never fails. It stops before anything that [`Self::step`] would refuse, report or read
    /// differently. Each record gets all that `out` needs, and the state is unchanged.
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

    /// Whether a record can leave this state as it is. Otherwise no fast path is tried.
    fn is_settled(&self, _state: &Self::State) -> bool {
        true
    }

    /// Whether records are whole lines, of which a file has few different ones. The parser's
    /// reading of each line is then remembered, and [`Self::scan`] is not used.
    fn has_few_lines(&self, _state: &Self::State) -> bool {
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

    /// The bytes that are flipped in search of cells when a template is learned.
    fn cells(&self) -> &Cells;

    /// Whether a step without a record has ended a value that lists records. The fast paths are
    /// then tried as after a record, since they may take whole such values.
    fn has_left_list(&self, _before: &Self::State, _after: &Self::State) -> bool {
        false
    }

    /// Whether a record could start at `byte`, given the last few bytes `before` it. This only
    /// narrows the candidates for a guess.
    fn may_start(&self, _state: &Self::State, before: &[u8], _byte: u8) -> bool {
        matches!(before, [.., b'\n' | b'\r'])
    }

    /// The offset at which the records end, if a header gives it. No fast path reads beyond it.
    fn end(&self) -> Option<u64> {
        None
    }
}

/// The outcome of [`Parser::scan`]. `len` is the number of bytes that it read.
pub(crate) struct Taken {
    pub len: usize,
    /// The number of lines in those bytes, if the scan knows it, which saves counting them.
    pub lines: Option<usize>,
    /// Whether another call may read more.
    pub goes_on: bool,
}

impl Taken {
    pub const NOTHING: Self = Self { len: 0, lines: None, goes_on: false };
}
