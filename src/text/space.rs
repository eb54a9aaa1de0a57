//! What counts as a space around a value.

use std::ops::Range;

/// The no-break space and the byte order mark, which pasting from a page and joining files leave in
/// text. Both count as spaces.
const WIDE_SPACES: [&[u8]; 2] = ["\u{A0}".as_bytes(), "\u{FEFF}".as_bytes()];

/// The length of the space that `text` starts with, or 0.
#[inline]
pub(crate) fn space_len(text: &[u8]) -> usize {
    match text.first() {
        Some(b' ' | b'\t') => 1,
        Some(0x80..) => {
            WIDE_SPACES.iter().find(|space| text.starts_with(space)).map_or(0, |space| space.len())
        }
        _ => 0,
    }
}

/// The range of `text` without its leading and trailing spaces.
#[inline]
pub(crate) fn trim(text: &[u8]) -> Range<usize> {
    let (mut start, mut end) = (0, text.len());
    while let len @ 1.. = space_len(&text[start..]) {
        start += len;
    }
    loop {
        end -= match text[start..end] {
            [.., b' ' | b'\t'] => 1,
            [.., 0xC2, 0xA0] => 2,
            _ => return start..end,
        };
    }
}

pub(crate) fn trimmed(text: &[u8]) -> &[u8] {
    &text[trim(text)]
}
