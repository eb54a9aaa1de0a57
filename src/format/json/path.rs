//! Finding the value that a name such as `parsed.answer` or `choices.0.text` stands for.

use crate::error::{ParseError, Parsed};
use crate::text::{self, Lexer};

/// A value that a name leads to.
#[derive(Clone, Copy)]
pub(super) struct PathEnd<'a> {
    /// It stands before the value.
    pub value: Lexer<'a>,
    /// A key has that very name, which counts before a path.
    pub is_exact: bool,
}

/// The value of this name in a member, given its key and a lexer before its value.
#[inline]
pub(super) fn in_member<'a>(
    name: &str,
    key: &[u8],
    value: Lexer<'a>,
) -> Parsed<Option<PathEnd<'a>>> {
    if text::same_name(key, name) {
        return Ok(Some(PathEnd { value, is_exact: true }));
    }
    let Some(rest) = text::after_key(name, key) else { return Ok(None) };
    Ok(in_value(rest, value)?.map(|value| PathEnd { value, is_exact: false }))
}

/// A lexer before the value that `name` leads to inside the object or the array ahead.
fn in_value<'a>(name: &str, mut lexer: Lexer<'a>) -> Parsed<Option<Lexer<'a>>> {
    if lexer.eat(b'{')? {
        return Ok(in_members(name, lexer)?.map(|target| target.value));
    }
    let Some((index, rest)) = text::first_index(name) else { return Ok(None) };
    let mut find_item = || {
        if !lexer.eat(b'[')? && !lexer.eat(b'(')? {
            return Ok(false);
        }
        for _ in 0..index {
            lexer.skip_value()?;
            lexer.eat(b',')?;
        }
        Ok(lexer.peek()?.is_some_and(|byte| !text::is_closer(byte)))
    };
    match (find_item(), rest) {
        (Err(ParseError::Incomplete), _) => Err(ParseError::Incomplete),
        (Ok(true), Some(rest)) => in_value(rest, lexer),
        (Ok(true), None) => Ok(Some(lexer)),
        _ => Ok(None),
    }
}

/// The value of this name among all the members from here to the end of their object. Faults are left to the walk.
pub(super) fn in_members<'a>(name: &str, mut lexer: Lexer<'a>) -> Parsed<Option<PathEnd<'a>>> {
    let mut best: Option<PathEnd<'a>> = None;
    let mut search = || {
        while let Some(key) = lexer.scalar()?
            && lexer.eat(b':')?
        {
            let found = in_member(name, &key.text(), lexer)?;
            best = best.filter(|best| best.is_exact || found.is_none()).or(found);
            lexer.skip_value()?;
            lexer.eat(b',')?;
        }
        Ok(())
    };
    match search() {
        Err(ParseError::Incomplete) => Err(ParseError::Incomplete),
        _ => Ok(best),
    }
}
