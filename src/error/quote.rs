//! Users' text as a message shows it.

/// The text on either side of an error, clipped and safe to print.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub(super) before: String,
    pub(super) after: String,
}

impl Excerpt {
    /// How many bytes are shown on each side.
    const REACH: usize = 60;

    /// Whether more text could not change the excerpt at `at`.
    pub fn is_whole(text: &[u8], at: usize) -> bool {
        let rest = text.get(at..).unwrap_or_default();
        rest.len() > Self::REACH || rest.iter().any(|byte| b"\r\n".contains(byte))
    }

    pub fn new(text: &[u8], at: usize) -> Self {
        let in_line = |byte: &&u8| !matches!(byte, b'\n' | b'\r');
        let (before, after) = text.split_at(at);
        let left = before.iter().rev().take(Self::REACH + 1).take_while(in_line).count();
        let right = after.iter().take(Self::REACH + 1).take_while(in_line).count();
        let dots = |len| if len > Self::REACH { "…" } else { "" };
        Self {
            before: dots(left).to_owned() + &printable(&before[at - left.min(Self::REACH)..]),
            after: printable(&after[..right.min(Self::REACH)]) + dots(right),
        }
    }
}

/// Escapes what a terminal would act on or hide.
pub(crate) fn printable(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\'' | '\\' => text.push(character),
                // A combining accent is kept after a letter, and escaped only at the start of the
                // text.
                _ if !text.is_empty() && format!("a{character}").escape_debug().count() == 2 => {
                    text.push(character)
                }
                _ => text.extend(character.escape_debug()),
            }
        }
        text += &chunk.invalid().escape_ascii().to_string();
    }
    text
}

/// Quotes some of the input for a message: in backticks, escaped, and cut after 30 bytes.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    match bytes.len() {
        0 => "nothing".to_owned(),
        1..=30 => format!("`{}`", printable(bytes)),
        _ => format!("`{}…`", printable(&bytes[..30])),
    }
}

/// Quotes the first character of `bytes` for a message.
pub(crate) fn quoted_character(bytes: &[u8]) -> String {
    let first = bytes[..bytes.len().min(4)].utf8_chunks().next();
    let len = first.map_or(0, |chunk| chunk.valid().chars().next().map_or(1, char::len_utf8));
    quoted(&bytes[..len])
}

/// A number with its noun: "1 cell", "8 cells".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
