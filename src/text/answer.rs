//! The names that answers go by, and the words that they are written in.

use super::trimmed;
use crate::error::{ParseError, Parsed, quoted};

/// The keys and columns that may hold an answer, the likeliest first.
const ANSWER_NAMES: [&str; 5] = ["expected", "output", "answer", "result", "label"];

/// How good a name for the answer this is: 0 is best.
pub(crate) fn answer_rank(name: &[u8], chosen: Option<&str>) -> Option<usize> {
    let names = if chosen.is_some() { chosen.as_slice() } else { &ANSWER_NAMES };
    names.iter().position(|known| same_name(name, known))
}

/// Whether a key or a header is this name, in any letter case.
#[inline]
pub(crate) fn same_name(found: &[u8], name: &str) -> bool {
    found.eq_ignore_ascii_case(name.as_bytes())
        || !found.is_ascii() && String::from_utf8_lossy(found).to_lowercase() == name.to_lowercase()
}

/// Reads an answer that stands at `at`.
pub(crate) fn answer(text: &[u8], at: usize) -> Parsed<bool> {
    parse_answer(text).ok_or_else(|| {
        let found = quoted(trimmed(text));
        ParseError::bad(
            at,
            format!("found {found}, expected an answer: true, false, yes, no, 1 or 0"),
        )
    })
}

pub(crate) fn parse_answer(text: &[u8]) -> Option<bool> {
    let text = trimmed(text);
    let is = |words: [&str; 3]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    let yes = is(["true", "yes", "1"]);
    (yes || is(["false", "no", "0"])).then_some(yes)
}
