//! Refuses to copy Python's or JavaScript's syntax into a file whose name promises JSON.

use crate::error::{ParseError, Parsed};
use crate::text::Lexer;

/// Fails if the text from the lexer up to `end` has single quotes or a bare key.
pub(super) fn check(mut lexer: Lexer<'_>, end: usize) -> Parsed<()> {
    let mut word_at = None;
    while let Ok(Some(byte)) = lexer.peek()
        && lexer.at < end
    {
        let (at, found) = match (byte, word_at) {
            (b'\'', _) => (lexer.at, "single quotes"),
            (b':', Some(at)) => (at, "a key without quotes"),
            _ => {
                word_at = (byte != b'"').then_some(lexer.at);
                if lexer.token().is_err() {
                    break;
                }
                continue;
            }
        };
        let message = format!(
            "found {found}, which JSON readers refuse, expected JSON for an output of this name; \
             give it another, such as .log"
        );
        return Err(ParseError::bad(at, message).edit(|error| error.is_fatal = true));
    }
    Ok(())
}
