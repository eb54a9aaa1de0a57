//! Answers without a key: a bare word after a grid, or an array of them after an array of grids.

use super::nesting::Role;
use super::walk::Walk;
use crate::error::{ParseError, Parsed};
use crate::text::{self, Lexer, titles};

/// Reads the next token if it is a bare answer, and returns its offset and value. A digit is never
/// taken for one, since it may be a grid that lost its leading zeros.
pub(super) fn bare_word(lexer: &mut Lexer<'_>) -> Parsed<Option<(usize, bool)>> {
    if !lexer.peek()?.is_some_and(|byte| byte.is_ascii_alphabetic()) {
        return Ok(None);
    }
    let word = lexer
        .scalar()?
        .filter(|word| lexer.cells.mask(&word.raw[..word.raw.len().min(9)]).is_none());
    Ok(word.and_then(|word| Some((word.start, text::answer_word(word.raw)?))))
}

/// Whether the next value is an array of answers. `listed` is the number of grids in the previous
/// value, if that was an array.
///
/// An array of nine booleans is also a spelling of a grid. It counts as answers only after an array
/// of exactly nine grids.
pub(super) fn opens_answers(mut lexer: Lexer<'_>, listed: u8) -> Parsed<bool> {
    if listed == 0 || !lexer.eat(b'[')? {
        return Ok(false);
    }
    let mut words = 0;
    while words <= 9 && bare_word(&mut lexer)?.is_some() {
        words += 1;
        lexer.eat(b',')?;
    }
    Ok(words > 0 && (words != 9 || listed == 9))
}

impl Walk<'_, '_> {
    /// Reads a bare answer or an array of answers, if one comes next, and returns whether it did.
    pub fn bare_answer(&mut self) -> Parsed<bool> {
        if opens_answers(self.lexer, self.nesting.last.listed)? {
            let Some(after) = self.gatherer().on_bare_answers()? else {
                return self.open(Role::Answers, false).map(|()| true);
            };
            self.lexer = after;
        } else {
            let mut ahead = self.lexer;
            let Some((at, answer)) = bare_word(&mut ahead)? else { return Ok(false) };
            if !self.nesting.last.held_grid {
                return Err(ParseError::bad(
                    at,
                    "found an answer without a grid, expected a grid before it",
                ));
            }
            self.gatherer().on_bare_answer(answer, at);
            self.lexer = ahead;
        }
        self.value_ended(false)?;
        Ok(true)
    }

    /// Checks and skips an item in an array of answers that the job does not need.
    pub fn unused_answer(&mut self) -> Parsed<()> {
        let word = self.lexer.expect_scalar("an answer: true or false")?;
        if !titles::is_null(word.raw) {
            text::answer(word.raw, word.token_start()).map_err(|error| error.hinting(None))?;
        }
        self.value_ended(false)
    }
}
