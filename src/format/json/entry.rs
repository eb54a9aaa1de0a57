//! The terms in which the parser speaks of [failed entries](super::failed).

use crate::text;

/// The number of holders that leaves no doubt about any value.
pub(super) const ENOUGH_HOLDERS: u8 = 2;

/// A value that holds no grid.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Null,
    Object,
    /// Any other scalar, or a list that is not empty.
    Other,
}

/// Whether a member of a document that is keyed by id describes the document, by its name.
pub(super) fn describes_document(key: &[u8]) -> bool {
    matches!(key, [b'_' | b'$', ..])
        || ["meta", "metadata", "info", "config"].iter().any(|name| text::same_name(key, name))
}
