//! One bracketed grid.

use super::{Cells, Lexer, Scalar, closer_of, is_closer, plain, trimmed};
use crate::error::{ParseError, Parsed, counted};
use crate::source::View;

/// How far a declaration such as `const char grid[3][3] =` may reach.
const MAX_DECLARATION_LEN: usize = 120;

/// Parses a grid in any one-line spelling: plain cells, or brackets.
#[inline]
pub(crate) fn any(text: &[u8], cells: &Cells) -> Parsed<u16> {
    if text.len() > 9 && starts_like_grid(text, cells) {
        lone_grid(text, cells).or_else(|error| three_rows(text, cells).unwrap_or(Err(error)))
    } else {
        plain::plain(text, cells, 9)
    }
}

/// Parses a row: plain cells, or cells in brackets.
#[inline]
pub(crate) fn row(text: &[u8], cells: &Cells) -> Parsed<u16> {
    if trimmed(text).first().copied().and_then(closer_of).is_none() {
        return plain::plain(text, cells, 3);
    }
    let mut lexer = Lexer { view: View::whole(text), at: 0, cells };
    let mask = lexer.row()?;
    lexer.expect_end("nothing after the row").map(|()| mask)
}

/// Parses three rows in brackets, with none around them. Returns `None` unless the text starts with
/// two such rows.
pub(crate) fn three_rows(text: &[u8], cells: &Cells) -> Option<Parsed<u16>> {
    let mut lexer = Lexer { view: View::whole(text), at: 0, cells };
    lexer.peek().ok()?.and_then(closer_of)?;
    let first_two = lexer.row().ok()? | lexer.row().ok()? << 3;
    let mask = lexer.row().map(|last| first_two | last << 6);
    Some(mask.and_then(|mask| lexer.expect_end("nothing after the grid").map(|()| mask)))
}

impl<'a> Lexer<'a> {
    /// Parses a row in brackets, and the separator after it, if any.
    fn row(&mut self) -> Parsed<u16> {
        let mut first = *self;
        first.token()?;
        let mask = match first.scalar()? {
            Some(item) if self.cells_in(item) == 3 => {
                self.list(1, 3, "row", |it| it.cells(3, false))
            }
            item => {
                let in_booleans = item.is_some_and(|item| plain::is_boolean(item.raw));
                self.list(3, 1, "cell", |lexer| lexer.cell(in_booleans))
            }
        }?;
        let _ = self.eat(b',')? || self.eat(b';')? || self.eat(b'|')?;
        Ok(mask)
    }

    fn expect_end(&mut self, expected: &str) -> Parsed<()> {
        self.peek()?.map_or(Ok(()), |_| Err(self.unexpected(expected)))
    }

    /// Parses the grid that starts at the current bracket: three rows of cells, three row strings,
    /// or nine cells.
    pub fn grid(&mut self) -> Parsed<u16> {
        let mut first = Self { at: self.at + 1, ..*self };
        let has_rows = first.peek()?.and_then(closer_of).is_some();
        first.at += usize::from(has_rows);
        let first = first.scalar().or_else(|error| match error {
            ParseError::Bad(_) => Ok(None),
            incomplete => Err(incomplete),
        })?;
        let in_booleans = first.is_some_and(|item| plain::is_boolean(item.raw));
        let cell = |lexer: &mut Self| lexer.cell(in_booleans);
        if has_rows {
            self.list(3, 3, "row", |lexer| lexer.list(3, 1, "cell", cell))
        } else if first.is_some_and(|item| self.cells_in(item) > 1) {
            self.list(3, 3, "row", |lexer| lexer.cells(3, false))
        } else {
            self.list(9, 1, "cell", cell)
        }
    }

    /// How many cells a scalar has.
    fn cells_in(&self, item: Scalar<'_>) -> usize {
        if self.cells.word(item.raw).is_some() { 1 } else { self.cells.count_in(&item.text()) }
    }

    /// Parses a bracket with `wanted` items of `width` cells each.
    #[inline(always)]
    fn list(
        &mut self,
        wanted: usize,
        width: usize,
        noun: &str,
        item: impl Fn(&mut Self) -> Parsed<u16>,
    ) -> Parsed<u16> {
        let closer =
            self.peek()?.and_then(closer_of).ok_or_else(|| self.unexpected("a row in brackets"))?;
        self.at += 1;
        let mut mask = 0;
        for count in 0..wanted {
            if self.peek()? == Some(closer) {
                return Err(ParseError::bad(
                    self.at,
                    format!("found {}, expected {wanted}: grids are 3×3", counted(count, noun)),
                ));
            }
            mask |= item(self)? << (count * width);
            self.eat(b',')?;
        }
        match self.peek()? {
            Some(byte) if byte == closer => {
                self.at += 1;
                Ok(mask)
            }
            Some(byte) if !is_closer(byte) && byte != b',' => Err(self.unexpected(&format!(
                "`{}` after {wanted} {noun}s: grids are 3×3",
                char::from(closer)
            ))),
            _ => Err(self.unexpected(&format!("`{}`", char::from(closer)))),
        }
    }

    #[inline(always)]
    fn cell(&mut self, in_booleans: bool) -> Parsed<u16> {
        // A shortcut for one quoted character, which is how nearly every cell is written.
        if let [open @ (b'"' | b'\''), cell, close, ..] = self.view.bytes[self.at..]
            && open == close
            && !in_booleans
            && let Some((bit, _)) = self.cells.first(&[cell])
        {
            self.at += 3;
            return Ok(bit);
        }
        self.cells(1, in_booleans)
    }

    /// The mask of a scalar that holds `wanted` cells.
    fn cells(&mut self, wanted: usize, in_booleans: bool) -> Parsed<u16> {
        let scalar = self.expect_scalar(if wanted == 1 { "a cell" } else { "a row" })?;
        scalar.parse(|text| plain::row_or_cell(text, self.cells, wanted, in_booleans))
    }

    /// The grid in a scalar.
    pub fn spelled(&self, scalar: Scalar<'_>) -> Parsed<u16> {
        scalar.parse(|text| any(text, self.cells))
    }

    /// Whether the current bracket starts with an object or a whole grid. It is then a list, and
    /// trying to read it as one grid would only waste the time of wording an error.
    pub fn plainly_opens_list(mut self) -> Parsed<bool> {
        self.at += 1;
        let is_grid = |text: &[u8]| text.len() == 9 && self.cells.mask(text).is_some();
        match self.peek()? {
            Some(b'"' | b'\'') => Ok(self.scalar()?.is_some_and(|item| is_grid(item.raw))),
            Some(b'{') => self.opens_object(),
            _ => Ok(false),
        }
    }

    /// Whether the current bracket, which is not a grid, is a list of grids and not a damaged one.
    /// It is if it is empty, or if its first item that is not null is larger than a row.
    pub fn opens_list(mut self) -> Parsed<bool> {
        let opener = self;
        let longer = |scalar: Scalar<'_>, than: usize| {
            let is_long_word =
                scalar.raw.len() > 8 * than && opener.cells.word(scalar.raw).is_none();
            opener.cells_in(scalar) > than || is_long_word
        };
        self.at += 1;
        self.skip_nulls()?;
        match self.peek()? {
            Some(byte) if is_closer(byte) => return opener.opens_nothing(),
            Some(b'{') if self.opens_object()? => return Ok(true),
            Some(byte) if closer_of(byte).is_some() => self.at += 1,
            _ => {
                return Ok(self.array_call()? || self.scalar()?.is_some_and(|item| longer(item, 6)));
            }
        }
        for _ in 0..=6 {
            match self.scalar()? {
                Some(item) if longer(item, 1) => return Ok(true),
                Some(_) => self.eat(b',')?,
                None => return Ok(self.peek()?.and_then(closer_of).is_some()),
            };
        }
        Ok(true)
    }

    /// Skips the name in NumPy's `array(`, if that comes next, and returns whether it did.
    #[inline]
    pub fn array_call(&mut self) -> Parsed<bool> {
        if !matches!(self.peek()?, Some(b'a' | b'n')) {
            return Ok(false);
        }
        let mut ahead = *self;
        let found = ahead
            .scalar()?
            .is_some_and(|word| matches!(word.raw, b"array" | b"np.array" | b"numpy.array"))
            && ahead.view.get(ahead.at)? == Some(b'(');
        if found {
            *self = ahead;
        }
        Ok(found)
    }

    /// Passes over a declaration such as `grid =` or `char[][] grid =`, and returns the name.
    pub fn declaration(&mut self) -> Parsed<Option<&'a [u8]>> {
        let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        if !self.peek()?.is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
            return Ok(None);
        }
        for end in self.at..self.at + MAX_DECLARATION_LEN {
            match self.view.get(end)? {
                Some(b'=') => {
                    // After the name may come sizes, or a type as in `grid: List[str]`.
                    let text = &self.view.bytes[self.at..end];
                    let typed =
                        text.windows(2).position(|pair| pair == b": ").unwrap_or(text.len());
                    let mut words = text[..typed].split(|byte| !in_name(byte));
                    self.at = end + 1;
                    return Ok(words.rfind(|word| !word.iter().all(u8::is_ascii_digit)));
                }
                Some(byte) if in_name(&byte) || b" \t[]<>:*&.".contains(&byte) => {}
                _ => break,
            }
        }
        Ok(None)
    }
}

/// Whether a one-line spelling is to be read as JSON.
#[inline]
fn starts_like_grid(text: &[u8], cells: &Cells) -> bool {
    let text = trimmed(text);
    match text {
        [b'[' | b'{' | b'(' | b'"' | b'\'', ..] => true,
        [.., b']' | b'}' | b')' | b'"' | b'\'' | b';'] => {
            matches!(Lexer { view: View::whole(text), at: 0, cells }.declaration(), Ok(Some(_)))
        }
        _ => false,
    }
}

/// Parses the grid at `at`, after any declaration, and returns its mask and its end.
pub(crate) fn embedded_grid(view: View<'_>, at: usize, cells: &Cells) -> Parsed<(u16, usize)> {
    let mut lexer = Lexer { view, at, cells };
    lexer.declaration()?;
    let mask = match lexer.peek()? {
        Some(byte) if closer_of(byte).is_some() => lexer.grid()?,
        // A string inside a string is not parsed as a grid, which bounds the recursion.
        Some(b'"' | b'\'') => lexer.expect_scalar("a grid")?.parse(|text| match trimmed(text) {
            [b'[' | b'{' | b'(', ..] => lone_grid(text, cells),
            _ => plain::plain(text, cells, 9),
        })?,
        _ => return Err(lexer.unexpected("a grid in brackets")),
    };
    Ok((mask, lexer.at))
}

/// Parses `text` as one bracketed or quoted grid, with nothing after it.
fn lone_grid(text: &[u8], cells: &Cells) -> Parsed<u16> {
    let view = View::whole(text);
    let (mask, at) = embedded_grid(view, 0, cells)?;
    let mut lexer = Lexer { view, at, cells };
    let _ = lexer.eat(b';')? || lexer.eat(b',')?;
    lexer.expect_end("nothing after the grid").map(|()| mask)
}
