//! The search for the end of a string's plain text.

use std::num::NonZero;

/// How many bytes come before the next quote, backslash or line end.
#[inline(always)]
pub(super) fn plain_string_len(text: &[u8], quote: u8) -> usize {
    short_string_len(text, quote).unwrap_or_else(|| long_string_len(text, quote))
}

/// Searches the first two words, each without a branch.
#[inline(always)]
pub(super) fn short_string_len(text: &[u8], quote: u8) -> Option<usize> {
    let [first, second] = *text.as_chunks().0.first_chunk()?;
    match stops_in(first, quote) {
        0 => NonZero::new(stops_in(second, quote)).map(|it| 8 + it.trailing_zeros() as usize / 8),
        stops => Some(stops.trailing_zeros() as usize / 8),
    }
}

/// Searches in blocks, which the compiler vectorises.
fn long_string_len(text: &[u8], quote: u8) -> usize {
    let is_stop =
        |&byte: &u8| (byte == quote) | (byte == b'\\') | (byte == b'\n') | (byte == b'\r');
    let is_plain = |block: &&[u8; 16]| !block.iter().fold(false, |any, byte| any | is_stop(byte));
    let plain = 16 * text.as_chunks().0.iter().take_while(is_plain).count();
    plain + text[plain..].iter().take_while(|byte| !is_stop(byte)).count()
}

/// A number whose lowest set bit lies in the first quote, backslash or line end of `word`, or 0.
#[inline(always)]
fn stops_in(word: [u8; 8], quote: u8) -> u64 {
    let in_each_byte = |byte| u64::from_le_bytes([byte; 8]);
    let word = u64::from_le_bytes(word);
    // Subtracting 1 sets the high bit of a byte that is zero, and disturbs only those after it.
    let borrows = |stop| (word ^ in_each_byte(stop)).wrapping_sub(in_each_byte(1));
    (borrows(quote) | borrows(b'\\') | borrows(b'\n') | borrows(b'\r')) & !word & in_each_byte(0x80)
}
