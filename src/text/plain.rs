//! Cells in a row, without brackets: the parser behind lines, rows, fields, strings and arguments.

use super::{Cells, parse_mask, space_len, titles, trim, trimmed};
use crate::error::{Hint, ParseError, Parsed, counted, quoted, quoted_character};

/// The value for "no separator". It sorts before a space, and a space before any punctuation.
const NONE: u8 = 0;

/// Parses `wanted` cells, which is 9, 3 or 1. Separators may come between all cells, between all
/// rows, or nowhere.
#[inline]
pub(crate) fn plain(text: &[u8], cells: &Cells, wanted: usize) -> Parsed<u16> {
    attempt(text, cells, wanted).map_err(|error| error.into_error(text, cells, wanted))
}

/// Like [`plain`], but without the cost of building an error.
#[inline]
pub(crate) fn if_plain(text: &[u8], cells: &Cells, wanted: usize) -> Option<u16> {
    attempt(text, cells, wanted).ok()
}

#[inline]
fn attempt(text: &[u8], cells: &Cells, wanted: usize) -> Result<u16, SpellingError> {
    if text.len() == wanted
        && let Some(mask) = cells.mask(text)
    {
        return Ok(mask);
    }
    separated(text, cells, wanted).or_else(|error| worded(text, cells, wanted).ok_or(error))
}

/// What is wrong with a spelling, and where. Formatting a message is slow, so it is put off until
/// no other reading is left.
#[derive(Clone, Copy)]
enum SpellingError {
    NoCell(usize),
    Count { spare: usize, found: usize },
    Uneven(usize),
}

impl SpellingError {
    #[cold]
    fn into_error(self, text: &[u8], cells: &Cells, wanted: usize) -> ParseError {
        match self {
            Self::NoCell(at) => not_a_cell(&text[..trim(text).end], at, cells),
            Self::Count { spare, found } => wrong_count(trimmed(text), spare, found, wanted),
            Self::Uneven(at) => ParseError::bad(
                at,
                "found unevenly separated cells, expected rows of 3: grids are 3×3",
            ),
        }
    }
}

/// Parses a row or a cell. `in_booleans` says whether the grid's first cell was a boolean, since
/// then all must be.
#[inline]
pub(super) fn row_or_cell(
    text: &[u8],
    cells: &Cells,
    wanted: usize,
    in_booleans: bool,
) -> Parsed<u16> {
    let mask = plain(text, cells, wanted)?;
    if wanted == 1 && is_boolean(text) != in_booleans {
        let expected = if in_booleans { "true or false".to_owned() } else { cells.expected() };
        let message =
            format!("found {} among other cells, expected {expected}", quoted(trimmed(text)));
        return Err(ParseError::bad(0, message));
    }
    Ok(mask)
}

#[inline]
pub(crate) fn is_boolean(text: &[u8]) -> bool {
    text.len() >= 4
        && ["true", "false"].iter().any(|word| trimmed(text).eq_ignore_ascii_case(word.as_bytes()))
}

/// Parses cells that are all numbers such as `1.0`, or all booleans.
fn worded(text: &[u8], cells: &Cells, wanted: usize) -> Option<u16> {
    if wanted == 1
        && let Some(bit) = cells.word(trimmed(text))
    {
        return Some(bit);
    }
    let in_groups = |byte: &u8| b",;|/".contains(byte);
    let text = trimmed(text);
    let text = text.strip_prefix(b"|").unwrap_or(text);
    let text = text.split_last().filter(|(last, _)| in_groups(last)).map_or(text, |(_, rest)| rest);
    let mut in_booleans = None;
    let mut mask = 0;
    let mut count = 0;
    for group in text.split(in_groups) {
        let before = count;
        for word in group.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
            if count == wanted || *in_booleans.get_or_insert(is_boolean(word)) != is_boolean(word) {
                return None;
            }
            mask |= cells.word(word)? << count;
            count += 1;
        }
        if ![1, 3, 9].contains(&(count - before)) {
            return None;
        }
    }
    (count == wanted).then_some(mask)
}

fn separated(text: &[u8], cells: &Cells, wanted: usize) -> Result<u16, SpellingError> {
    let range = trim(text);
    let text = &text[..range.end];
    let mut mask = 0;
    let mut count = 0;
    let mut at = range.start;
    // The separator since the last cell, the first one inside a row, and the first one between
    // rows.
    let (mut separator, mut in_row, mut between_rows) = (NONE, NONE, NONE);
    let (mut uneven, mut spare) = (None, text.len());
    while let Some(&byte) = text.get(at) {
        if let Some((bit, len)) = cells.first(&text[at..]) {
            in_row = if count == 1 { separator } else { in_row };
            between_rows = if count == 3 { separator | in_row } else { between_rows };
            let even = if count == 3 || count == 6 {
                (separator == NONE) == (between_rows == NONE)
            } else {
                separator == in_row || count == 0
            };
            if !even {
                uneven = uneven.or(Some(at));
            }
            spare = if count == wanted { at } else { spare };
            mask |= bit << (count % 16);
            count += 1;
            at += len;
            separator = NONE;
        } else if let len @ 1.. =
            space_len(&text[at..]).max(usize::from(byte == b'\r' || byte == b'\n'))
        {
            at += len;
            separator = separator.max(b' ');
        } else if separator <= b' '
            && (byte == b'|' || count > 0 && matches!(byte, b'/' | b',' | b';'))
        {
            at += 1;
            separator = byte;
        } else {
            return Err(SpellingError::NoCell(at));
        }
    }
    match uneven {
        _ if count != wanted => Err(SpellingError::Count { spare, found: count }),
        Some(at) => Err(SpellingError::Uneven(at)),
        None => Ok(mask),
    }
}

#[cold]
fn not_a_cell(text: &[u8], at: usize, cells: &Cells) -> ParseError {
    let whole = trimmed(text);
    let hint = if parse_mask(whole).is_ok() {
        Some(Hint::READ_AS_MASKS)
    } else if cells.count_in(whole) == 0
        && !titles::is_null(whole)
        && titles::is_in_other_cells(whole)
    {
        Some(Hint::NAME_CELLS)
    } else {
        None
    };
    let found = quoted_character(&text[at..]);
    ParseError::bad(at, format!("found {found}, expected {}", cells.expected())).hinting(hint)
}

#[cold]
fn wrong_count(text: &[u8], at: usize, count: usize, wanted: usize) -> ParseError {
    let cause = if count > 0 && count < wanted && text.iter().all(u8::is_ascii_digit) {
        "; a spreadsheet may have dropped leading zeros"
    } else {
        ""
    };
    let found = if count == 0 { quoted(text) } else { counted(count, "cell") };
    let wanted = match wanted {
        9 => "9 cells",
        3 => "a row of 3",
        _ => "one cell",
    };
    ParseError::bad(at, format!("found {found}, expected {wanted}: grids are 3×3{cause}"))
}
