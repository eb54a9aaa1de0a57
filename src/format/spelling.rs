//! How a grid is spelled on one line: the parser behind lines, rows, fields, strings and arguments.

use super::{json, masks, text};
use crate::Cells;
use crate::decode::{Step, Stop};
use crate::error::{counted, quoted, quoted_character};

/// A grid in any one-line spelling: plain cells, or JSON.
pub(super) fn any(text: &[u8], cells: &Cells) -> Step<u16> {
    if json::starts_like_grid(text, cells) {
        json::lone_grid(text, cells)
    } else {
        plain(text, cells, 9)
    }
}

/// The mask of `wanted` cells (9, 3 or 1), with separators between all cells, all rows, or none.
pub(super) fn plain(text: &[u8], cells: &Cells, wanted: usize) -> Step<u16> {
    let range = text::trim(text);
    let text = &text[..range.end];
    let (mut mask, mut count, mut at) = (0, 0, range.start);
    // For each cell, where it stands and what separates it from the one before.
    let mut starts = [0; 10];
    let mut separators = [None; 10];
    let mut separator = None;
    while let Some(&byte) = text.get(at) {
        if let Some((bit, len)) = cells.first(&text[at..]) {
            if count <= 9 {
                (starts[count], separators[count]) = (at, separator.take());
                mask |= bit << count;
            }
            (count, at, separator) = (count + 1, at + len, None);
        } else if let len @ 1.. =
            text::space_len(&text[at..]).max(usize::from(b"\r\n".contains(&byte)))
        {
            separator.get_or_insert(b' ');
            at += len;
        } else if matches!(separator, None | Some(b' '))
            && (byte == b'|' || count > 0 && b"/,;".contains(&byte))
        {
            (at, separator) = (at + 1, Some(byte));
        } else {
            return Err(not_a_cell(text, at, cells));
        }
    }
    if count != wanted {
        let at = if count > wanted { starts[wanted] } else { text.len() };
        return Err(wrong_count(&text[range.start..], at, count, wanted));
    }
    let fits = |cell: usize| match (cell % 3, separators[1]) {
        (0, None) => separators[cell].is_some() == separators[3].is_some(),
        (0, Some(_)) => separators[cell].is_some(),
        _ => separators[cell] == separators[1],
    };
    match (1..count).find(|&cell| !fits(cell)) {
        None => Ok(mask),
        Some(cell) => Err(Stop::bad(
            starts[cell],
            "found unevenly separated cells, expected rows of 3: grids are 3×3",
        )),
    }
}

#[cold]
fn not_a_cell(text: &[u8], at: usize, cells: &Cells) -> Stop {
    let whole = text::trimmed(text);
    let hint = if masks::is_number(whole) {
        "; to read numbers as grids, use --format masks"
    } else if cells.count_in(whole) == 0 && is_two_kinds(whole) {
        "; name other characters with --cells"
    } else {
        ""
    };
    Stop::bad(
        at,
        format!("found {}, expected {}{hint}", quoted_character(&text[at..]), cells.expected()),
    )
}

fn is_two_kinds(text: &[u8]) -> bool {
    let mut kinds: Vec<char> =
        String::from_utf8_lossy(text).chars().filter(|&c| c != ' ').take(64).collect();
    kinds.sort_unstable();
    kinds.dedup();
    (1..=2).contains(&kinds.len())
}

#[cold]
fn wrong_count(text: &[u8], at: usize, count: usize, wanted: usize) -> Stop {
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
    Stop::bad(at, format!("found {found}, expected {wanted}: grids are 3×3{cause}"))
}
