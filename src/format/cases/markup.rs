//! Problem text as it is pasted: its labels, and the markup around them.

use std::borrow::Cow;

use crate::text::{self, Cells};

/// The words that may number a case.
const NUMBERING: [&str; 6] = ["example", "case", "test", "testcase", "sample", "no"];
/// What Markdown puts around emphasis and code, and spaces.
pub(super) const EMPHASIS: &[u8] = b"*_` \t";
/// How far into a line a label is searched for, including its bullets, tags and numbering.
const MAX_LABEL_LEN: usize = 400;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Input,
    Output,
}

const CHINESE: [(&str, Label); 4] = [
    ("输入", Label::Input),
    ("输出", Label::Output),
    ("輸入", Label::Input),
    ("輸出", Label::Output),
];

/// Replaces a line's HTML tags, entities and leading comment signs with spaces. Every other byte
/// keeps its offset, so errors point into the original.
pub(super) fn without_markup<'a>(line: &'a [u8], cells: &Cells) -> Cow<'a, [u8]> {
    let mut text = Cow::Borrowed(line);
    let is_sign = |&&byte: &&u8| b"#/*> \t".contains(&byte) && cells.first(&[byte]).is_none();
    let signs = line.iter().take_while(is_sign).count();
    if !text::trimmed(&line[..signs]).is_empty() {
        text.to_mut()[..signs].fill(b' ');
    }
    for start in memchr::memchr2_iter(b'<', b'&', line) {
        let rest = &line[start + 1..line.len().min(start + MAX_LABEL_LEN)];
        let len = match (line[start], rest.first()) {
            (b'<', Some(b'/' | b'a'..=b'z' | b'A'..=b'Z')) => {
                memchr::memchr2(b'<', b'>', rest).filter(|&end| rest[end] == b'>')
            }
            (b'&', Some(_)) => rest
                .iter()
                .position(|byte| !byte.is_ascii_alphanumeric() && *byte != b'#')
                .filter(|&end| end > 1 && rest[end] == b';'),
            _ => None,
        };
        if let Some(len) = len {
            text.to_mut()[start..start + len + 2].fill(b' ');
        }
    }
    text
}

/// Returns the label that a line starts with, after any bullets and numbering, and the offset of
/// its end. In a heading, a label needs no colon.
pub(super) fn label(line: &[u8], is_heading: bool) -> Option<(Label, usize)> {
    let line = &line[..line.len().min(MAX_LABEL_LEN)];
    let mut at = 0;
    // `Example:` is itself the label if no other follows it.
    let mut example = None;
    loop {
        let chinese = CHINESE.iter().find(|(word, _)| line[at..].starts_with(word.as_bytes()));
        let len = match (chinese, line.get(at)) {
            (Some((word, _)), _) => word.len(),
            (None, Some(byte)) if byte.is_ascii_alphabetic() => {
                line[at..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count()
            }
            (None, None | Some(b'"' | b'\'' | b'{' | b',')) => return example,
            (None, Some(b'[')) if example.is_some() => return example,
            (None, Some(_)) => {
                at += 1;
                continue;
            }
        };
        let word = &line[at..at + len];
        at += len;
        let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
        let label = match chinese {
            Some(&(_, label)) => label,
            None if is("input") => Label::Input,
            None if is("output") => Label::Output,
            None if is("example") => {
                example = after_colon(line, at, false).map(|end| (Label::Input, end));
                continue;
            }
            None if len == 1 && line.get(at) != Some(&b' ') || NUMBERING.into_iter().any(is) => {
                continue;
            }
            None => return example,
        };
        return after_colon(line, at, is_heading).map(|end| (label, end));
    }
}

/// Skips the number and the colon after a label's word. Returns `None` if the colon is missing.
fn after_colon(line: &[u8], mut at: usize, is_heading: bool) -> Option<usize> {
    at += line[at..]
        .iter()
        .take_while(|byte| EMPHASIS.contains(byte) || byte.is_ascii_digit() || **byte == b'#')
        .count();
    match [":", "："].into_iter().find(|colon| line[at..].starts_with(colon.as_bytes())) {
        Some(colon) => Some(at + colon.len()),
        None => (is_heading && at == line.len()).then_some(at),
    }
}

/// Returns the first word without its quotes or emphasis, and the offset of its end.
pub(super) fn first_word(text: &[u8]) -> (&[u8], usize) {
    let is_mark =
        |byte: &u8| EMPHASIS.contains(byte) || b"\"',;".contains(byte) || !byte.is_ascii();
    let start = text.iter().take_while(|byte| byte.is_ascii() && is_mark(byte)).count();
    let len = match text[start..].iter().take_while(|byte| !is_mark(byte)).count() {
        0 => text.len() - start,
        len => len,
    };
    let word = &text[start..start + len];
    (word.strip_suffix(b".").unwrap_or(word), start + len)
}
