//! Copies of keys and values that outlast their view.

/// A text that is usually short, and then takes no allocation.
pub(super) type ShortText = smallvec::SmallVec<[u8; 32]>;
