//! The names that answers go by, and the words that they are written in.

use super::{trimmed, zero_or_one};
use crate::error::{Hint, ParseError, Parsed, quoted};

/// The keys and columns that may hold an answer, the likeliest first.
pub(crate) const ANSWER_NAMES: [&str; 5] = ["expected", "output", "answer", "result", "label"];

/// The last words of names under which a model's reply is often stored. Such a field is never taken
/// for the answer unless the user names it, since it may as well be prose.
const REPLY_NAMES: [&str; 7] =
    ["prediction", "predicted", "pred", "response", "resps", "completion", "guess"];

/// What the last word of a field's name suggests that it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Suggestion {
    Answer,
    Reply,
}

/// Whether a field could hold the answer, as `y_pred` and `modelAnswer` could, and `response_ms`
/// could not.
pub(crate) fn suggested_answer(name: &[u8]) -> Option<Suggestion> {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let name = &name[..=name.iter().rposition(is_letter)?];
    let starts_word = |&at: &usize| match name[at - 1..] {
        [before, ..] if !is_letter(&before) => true,
        [b'a'..=b'z', b'A'..=b'Z', ..] | [_, b'A'..=b'Z', b'a'..=b'z', ..] => true,
        _ => false,
    };
    let word = &name[(1..name.len()).rfind(starts_word).unwrap_or(0)..];
    let is_among = |names: &[&str]| names.iter().any(|name| same_name(word, name));
    let answer = is_among(&ANSWER_NAMES).then_some(Suggestion::Answer);
    answer.or(is_among(&REPLY_NAMES).then_some(Suggestion::Reply))
}

/// The names that an answer may have: the one that the user has chosen, or else the usual ones.
pub(crate) fn answer_names(chosen: Option<&str>) -> impl Iterator<Item = &str> {
    chosen.into_iter().chain(ANSWER_NAMES.into_iter().filter(move |_| chosen.is_none()))
}

/// The position of `name` among the possible names of the answer, where 0 is the likeliest.
pub(crate) fn answer_rank(name: &[u8], chosen: Option<&str>) -> Option<usize> {
    answer_names(chosen).position(|known| same_name(name, known))
}

/// Whether a key or a header is this name, in any letter case.
#[inline(always)]
pub(crate) fn same_name(found: &[u8], name: &str) -> bool {
    let is_alike = |(one, other): (&u8, u8)| *one == other || one.eq_ignore_ascii_case(&other);
    found.len() == name.len() && found.iter().zip(name.bytes()).all(is_alike)
        || !found.is_ascii() && same_letters(found, name)
}

#[cold]
fn same_letters(found: &[u8], name: &str) -> bool {
    String::from_utf8_lossy(found).to_lowercase() == name.to_lowercase()
}

/// If the dotted `name` starts with `key` and a dot, returns the rest of it.
#[inline]
pub(crate) fn after_key<'a>(name: &'a str, key: &[u8]) -> Option<&'a str> {
    let rest = name.get(key.len()..)?.strip_prefix('.')?;
    same_name(key, &name[..key.len()]).then_some(rest)
}

/// If the dotted `name` starts with an index, returns that, and the rest of the name if there is
/// any.
pub(crate) fn first_index(name: &str) -> Option<(usize, Option<&str>)> {
    let (digits, rest) =
        name.split_once('.').map_or((name, None), |(first, rest)| (first, Some(rest)));
    let index = digits.parse().ok().filter(|index: &usize| index.to_string() == digits)?;
    Some((index, rest))
}

/// Whether a variable has this name. `grids` and `grid2` are as good as `grid`.
pub(crate) fn is_named_like(variable: &[u8], name: &str) -> bool {
    let numbering =
        variable.iter().rev().take_while(|&&byte| byte.is_ascii_digit() || byte == b'_').count();
    let stem = &variable[..variable.len() - numbering];
    let singular = stem.strip_suffix(b"s").or(stem.strip_suffix(b"S")).unwrap_or(stem);
    [variable, stem, singular].iter().any(|found| same_name(found, name))
}

/// Parses an answer, or fails with an error at offset `at`.
pub(crate) fn answer(text: &[u8], at: usize) -> Parsed<bool> {
    parse_answer(text).ok_or_else(|| {
        let found = quoted(trimmed(text));
        let message = format!("found {found}, expected an answer: true, false, yes, no, 1 or 0");
        ParseError::bad(at, message).hinting(Hint::COUNT_MISSING)
    })
}

/// Parses an answer, ignoring white space around it and one final full stop.
pub(crate) fn parse_answer(text: &[u8]) -> Option<bool> {
    let text = trimmed(text.trim_ascii());
    let text = text.strip_suffix(b".").filter(|rest| !rest.ends_with(b".")).unwrap_or(text);
    answer_word(text).or_else(|| zero_or_one(text))
}

/// Parses an answer in letters. Unlike a digit, such a word cannot be part of a grid.
pub(crate) fn answer_word(text: &[u8]) -> Option<bool> {
    let is = |words: [&str; 3]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    let yes = is(["true", "yes", "t"]);
    (yes || is(["false", "no", "f"])).then_some(yes)
}

#[cfg(test)]
mod tests {
    use super::{parse_answer, suggested_answer};

    #[test]
    fn the_last_word_of_a_name_may_suggest_an_answer() {
        let suggests = |name: &str| suggested_answer(name.as_bytes()).is_some();
        let rivals = "y_pred modelAnswer LLMAnswer filtered_resps GUESS gold.label pred_2 yPRED";
        assert!(rivals.split(' ').all(suggests));
        assert!(!"response_ms output_tokens relabel unexpected 17 _ ".split(' ').any(suggests));
    }

    #[test]
    fn answers_are_read_as_other_tools_write_them() {
        for (answer, words) in [
            (Some(true), "true TRUE Yes t T 1 1.0 1. 1.000e+00 True. \tyes.\r\n"),
            (Some(false), "false No f 0 0.0 -0.0 0e0"),
            (None, "maybe 2 0.5 01 10 tr nan inf null y - . true.. 1.. .true"),
        ] {
            words
                .split(' ')
                .for_each(|word| assert_eq!(parse_answer(word.as_bytes()), answer, "{word}"));
        }
    }
}
