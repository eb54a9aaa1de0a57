//! Refusing a record that has the grid's key in several places, as evaluation logs do.
//!
//! A record is a top-level value or an item of an array. Each key of a grid is *direct* for the
//! innermost record around it, and lies in an inner array for those further out. Many keys in inner
//! arrays are many records. But beside a direct key, any other would count the record again:
//!
//! ```text
//! {"train": [{"grid": …}], "test": [{"grid": …}]}      two records
//! {"vars": {"grid": …}, "events": [{"grid": …}]}       refused
//! {"case-1": {"grid": …}, "case-2": {"grid": …}}       two records, if this is the whole file
//! ```

use std::sync::Arc;

use super::nesting::{FirstKey, Nesting};
use super::top_paths::TopPaths;
use crate::error::{Hint, ParseError, Parsed, printable};
use crate::text::{self, Lexer, PathStep, closer_of, is_closer};

/// How much of the rest of a record is searched for more paths to list.
const BYTES_SEARCHED: usize = 1 << 20;
const MAX_PATHS_LISTED: usize = 8;

impl Nesting {
    /// Registers the grid's key with each enclosing record, and fails if one of them would be
    /// counted twice. The key is at offset `at`, and `value` is a lexer before its value.
    #[inline]
    pub fn check_not_repeated(
        &mut self,
        key: &[u8],
        at: usize,
        value: &Lexer<'_>,
        paths: &TopPaths,
    ) -> Parsed<()> {
        let depth = self.brackets.len();
        let is_first = !std::mem::replace(&mut self.seen.grid_key, true);
        let mut is_direct = true;
        for record in (0..depth).rev() {
            if record > 0 && !paths.lists_records(&self.brackets, record - 1) {
                continue;
            }
            match &self.brackets[record].first_key {
                _ if paths.lists_records(&self.brackets, record) => {}
                // The rest of a record is skipped after its own key, so that key need not be
                // registered.
                None if record + 1 == depth => {}
                None => {
                    let path = self.path_to(key);
                    let starts_input = record == 0 && is_first;
                    self.brackets[record].first_key =
                        Some(FirstKey { path, depth, is_direct, starts_input });
                }
                Some(first) if !first.is_direct && !is_direct => {}
                Some(first)
                    if first.starts_input
                        && first.is_direct
                        && is_direct
                        && first.depth == depth =>
                {
                    if self.paths_by_id.is_none() {
                        let paths = [first.path.written(), self.path_to(key).written()];
                        self.paths_by_id = Some(Arc::new(paths));
                    }
                }
                Some(first) => {
                    let paths = self.all_paths(record, &first.path.written(), key, *value)?;
                    return Err(repeated(at, &paths));
                }
            }
            is_direct = false;
        }
        Ok(())
    }

    /// Refuses a further top-level value, at offset `at`, after one that was taken for a document
    /// keyed by id.
    pub fn check_not_after_ids(&self, at: usize) -> Parsed<()> {
        self.paths_by_id.as_ref().map_or(Ok(()), |paths| Err(repeated(at, &paths[..])))
    }

    /// Lists a record's paths to the grid's key for the error: the `first`, the current one, and
    /// any that follow the `lexer`.
    #[cold]
    fn all_paths(
        &self,
        record: usize,
        first: &str,
        key: &[u8],
        mut lexer: Lexer<'_>,
    ) -> Parsed<Vec<String>> {
        let mut path = self.path_to(key).steps();
        let mut paths = vec![first.to_owned(), text::write_top_path(&path)];
        let end = lexer.at + BYTES_SEARCHED;
        while path.len() > record && paths.len() < MAX_PATHS_LISTED && lexer.at < end {
            match follow_token(&mut lexer, &mut path) {
                Ok(Some(found)) if text::same_name(&found, &String::from_utf8_lossy(key)) => {
                    let written = text::write_top_path(&path);
                    if !paths.contains(&written) {
                        paths.push(written);
                    }
                }
                Ok(_) => {}
                Err(ParseError::Incomplete) => return Err(ParseError::Incomplete),
                Err(ParseError::Bad(_)) => break,
            }
        }
        Ok(paths)
    }
}

fn key_step(key: &[u8]) -> PathStep {
    PathStep::Key(String::from_utf8_lossy(key).into_owned())
}

/// Reads one token and keeps `path` pointing at the current value. Returns the token if it is a
/// key.
fn follow_token(lexer: &mut Lexer<'_>, path: &mut Vec<PathStep>) -> Parsed<Option<Vec<u8>>> {
    match lexer.peek()? {
        Some(byte) if closer_of(byte).is_some() => path.push(PathStep::Each),
        Some(byte) if is_closer(byte) => _ = path.pop(),
        Some(b',') => {}
        _ => {
            let scalar = lexer.expect_scalar("a value")?.text();
            if !lexer.eat(b':')? {
                return Ok(None);
            }
            path.pop();
            path.push(key_step(&scalar));
            return Ok(Some(scalar.into_owned()));
        }
    }
    lexer.at += 1;
    Ok(None)
}

fn repeated(at: usize, paths: &[String]) -> ParseError {
    let paths: Vec<_> =
        paths.iter().map(|path| format!("`{}`", printable(path.as_bytes()))).collect();
    let message =
        format!("found a record with a grid at {}, expected it in one place", paths.join(" and "));
    ParseError::bad(at, message).hinting(Hint::CHOOSE_PATH).edit(|error| error.is_fatal = true)
}
