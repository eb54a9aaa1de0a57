//! Finding the value that a name such as `parsed.answer` or `choices.0.text` stands for.

use super::nesting::Nesting;
use super::top_paths::FieldPath;
use crate::error::{ParseError, Parsed, printable, quoted};
use crate::source::{MAX_RECORD_LEN, View};
use crate::text::{self, Lexer, PathStep, Scalar};

/// A value that a name leads to.
#[derive(Clone, Copy)]
pub(super) struct PathEnd<'a> {
    /// A lexer that is positioned before the value.
    pub value: Lexer<'a>,
    /// Whether a key has the whole name, dots included. Such a key wins over a path.
    pub is_exact: bool,
}

/// A member of the innermost open object.
pub(super) struct Member<'a, 'm> {
    pub nesting: &'m Nesting,
    pub key: &'m [u8],
    /// A lexer that is positioned before the value.
    pub value: Lexer<'a>,
}

impl<'a> Member<'a, '_> {
    /// Finds the value that `name` stands for in this member. `path` is the parsed name, if that is
    /// a path from the top.
    #[inline]
    pub fn value_named(&self, name: &str, path: Option<&FieldPath>) -> Parsed<Option<PathEnd<'a>>> {
        let Some(path) = path else { return self.dotted(name) };
        let Some(steps) = path.after_key(&self.nesting.brackets, self.key) else { return Ok(None) };
        Ok(unless_bad(follow(steps, self.value))?.map(|value| PathEnd { value, is_exact: true }))
    }

    /// A dotted name is searched for in the whole value, so a value that is too long for that is
    /// refused.
    #[inline]
    fn dotted(&self, name: &str) -> Parsed<Option<PathEnd<'a>>> {
        let Self { key, value: value @ Lexer { view, at, .. }, .. } = *self;
        let is_searched = || text::after_key(name, key).is_some();
        let Some(bytes) = view.bytes.get(..at + MAX_RECORD_LEN).filter(|_| is_searched()) else {
            return in_member(name, key, value);
        };
        let cut = Lexer { view: View { bytes, last: false, ..view }, ..value };
        if !matches!(in_member(name, key, cut), Err(ParseError::Incomplete)) {
            return in_member(name, key, value);
        }
        let rest = text::after_key(name, key).unwrap_or_default();
        let path = printable(format!("{}.{rest}", self.nesting.path_to(key).written()).as_bytes());
        let message = format!(
            "found a value of more than 16 MiB to search for {}, which is the limit; name it `{path}`",
            quoted(name.as_bytes())
        );
        Err(ParseError::bad(at, message).edit(|error| error.is_fatal = true))
    }
}

/// Follows `steps` into the next value, and returns a lexer positioned before the value that they
/// lead to.
fn follow<'a>(steps: &[PathStep], mut lexer: Lexer<'a>) -> Parsed<Option<Lexer<'a>>> {
    for step in steps {
        let is_found = match step {
            PathStep::Index(index) => enter_item(&mut lexer, *index)?,
            _ => enter_member(&mut lexer, step)?,
        };
        if !is_found {
            return Ok(None);
        }
    }
    Ok(Some(lexer))
}

/// Advances to the item with this index. Returns false unless the next value is an array that has
/// one.
fn enter_item(lexer: &mut Lexer<'_>, index: usize) -> Parsed<bool> {
    if !lexer.eat(b'[')? && !lexer.eat(b'(')? {
        return Ok(false);
    }
    for _ in 0..index {
        lexer.skip_value()?;
        lexer.eat(b',')?;
    }
    Ok(lexer.peek()?.is_some_and(|byte| !text::is_closer(byte)))
}

/// Advances to the value of the member that matches `step`, by preference in letter case too.
/// Returns false unless the next value is an object that has one.
fn enter_member(lexer: &mut Lexer<'_>, step: &PathStep) -> Parsed<bool> {
    let PathStep::Key(name) = step else { return Ok(false) };
    if !lexer.eat(b'{')? {
        return Ok(false);
    }
    let (mut first, mut second) = (None, None);
    while let Some(key) = lexer.scalar()?
        && lexer.eat(b':')?
    {
        if *key.text() == *name.as_bytes() {
            return Ok(true);
        }
        if text::same_name(&key.text(), name) && first.replace(*lexer).is_some() {
            second = Some(key);
        }
        lexer.skip_value()?;
        lexer.eat(b',')?;
    }
    if let Some(key) = second {
        return Err(key_twice(key));
    }
    *lexer = first.unwrap_or(*lexer);
    Ok(first.is_some())
}

/// The error for a key that a name matches, in an object that has had such a key.
pub(super) fn key_twice(key: Scalar<'_>) -> ParseError {
    let message = format!(
        "found {} twice in an object, expected it once in any letter case: which to take is \
         ambiguous; rename one",
        quoted(&key.text())
    );
    ParseError::bad(key.token_start(), message).edit(|error| error.is_ambiguous = true)
}

/// Turns a syntax error into "not found". The parser reports the error when it gets there.
/// [`key_twice`] is passed on, since only the search can see it.
fn unless_bad<T: Default>(found: Parsed<T>) -> Parsed<T> {
    match found {
        Err(ParseError::Bad(error)) if !error.is_ambiguous => Ok(T::default()),
        found => found,
    }
}

/// Finds the value of a dotted name in one member, given its key and a lexer before its value.
#[inline]
fn in_member<'a>(name: &str, key: &[u8], value: Lexer<'a>) -> Parsed<Option<PathEnd<'a>>> {
    if text::same_name(key, name) {
        return Ok(Some(PathEnd { value, is_exact: true }));
    }
    let Some(rest) = text::after_key(name, key) else { return Ok(None) };
    Ok(in_value(rest, value)?.map(|value| PathEnd { value, is_exact: false }))
}

/// Finds the value that `name` leads to inside the next object or array.
fn in_value<'a>(name: &str, mut lexer: Lexer<'a>) -> Parsed<Option<Lexer<'a>>> {
    if lexer.eat(b'{')? {
        return Ok(in_members(name, lexer)?.map(|target| target.value));
    }
    let Some((index, rest)) = text::first_index(name) else { return Ok(None) };
    match (unless_bad(enter_item(&mut lexer, index))?, rest) {
        (true, Some(rest)) => in_value(rest, lexer),
        (true, None) => Ok(Some(lexer)),
        (false, _) => Ok(None),
    }
}

/// Finds the value of `name` among the remaining members of an object.
pub(super) fn in_members<'a>(name: &str, mut lexer: Lexer<'a>) -> Parsed<Option<PathEnd<'a>>> {
    let mut best: Option<PathEnd<'a>> = None;
    let mut search = || {
        while let Some(key) = lexer.scalar()?
            && lexer.eat(b':')?
        {
            let found = in_member(name, &key.text(), lexer)?;
            if best.zip(found).is_some_and(|(best, found)| best.is_exact == found.is_exact) {
                return Err(key_twice(key));
            }
            best = best.filter(|best| best.is_exact || found.is_none()).or(found);
            lexer.skip_value()?;
            lexer.eat(b',')?;
        }
        Ok(())
    };
    unless_bad(search())?;
    Ok(best)
}
