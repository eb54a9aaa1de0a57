//! Finding the value that a name such as `parsed.answer` stands for.

use crate::error::{ParseError, Parsed};
use crate::text::{self, Lexer};

/// A value that a name leads to.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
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
) -> Parsed<Option<Target<'a>>> {
    if text::same_name(key, name) {
        return Ok(Some(Target { value, is_exact: true }));
    }
    let Some(rest) = text::after_key(name, key) else { return Ok(None) };
    let mut inside = value;
    let found = if inside.eat(b'{')? { in_members(rest, inside)? } else { None };
    Ok(found.map(|target| Target { is_exact: false, ..target }))
}

/// The same among all the members from here to the end of their object. Faults are left to the walk.
pub(super) fn in_members<'a>(name: &str, mut lexer: Lexer<'a>) -> Parsed<Option<Target<'a>>> {
    let mut best: Option<Target<'a>> = None;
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
