//! Users' text that is written into an output, and must stay text there.

use std::borrow::Cow;

/// The bytes as text, or in hex if they are not UTF-8.
pub(crate) fn as_text_or_hex(bytes: &[u8]) -> Cow<'_, str> {
    let hex = |_| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    str::from_utf8(bytes).map_or_else(hex, Cow::Borrowed)
}

/// Puts an apostrophe before a text that a spreadsheet would run as a formula.
pub fn as_no_formula(text: &str) -> String {
    let is_number = text.parse().is_ok_and(f64::is_finite);
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number;
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
