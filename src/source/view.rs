//! What a parser is shown of an input.

use crate::error::{ParseError, Parsed};

/// The longest line, row or string.
pub(crate) const MAX_RECORD_LEN: usize = 16 << 20;
/// The most that a parser may need to see at once: a record, and a little around it.
pub(crate) const MAX_STEP_LEN: usize = MAX_RECORD_LEN + (256 << 10);
/// The part of an input that a parser can see. It may end anywhere, even inside a record.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub bytes: &'a [u8],
    /// The offset of `bytes[0]` in the input.
    pub origin: u64,
    /// Whether the input ends where `bytes` does.
    pub last: bool,
}

impl<'a> View<'a> {
    /// A view of a complete text.
    pub fn whole(bytes: &'a [u8]) -> Self {
        Self { bytes, origin: 0, last: true }
    }

    /// Returns the byte at `at`, or `None` at the end of the input. At the end of only the view, it
    /// fails with `Incomplete`.
    #[inline]
    pub fn get(self, at: usize) -> Parsed<Option<u8>> {
        match self.bytes.get(at) {
            None if !self.last => Err(ParseError::Incomplete),
            byte => Ok(byte.copied()),
        }
    }
}
