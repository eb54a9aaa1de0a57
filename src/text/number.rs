//! Numbers, and the masks and cells that they stand for.

use super::trim;
use crate::board::Grid;
use crate::error::{ParseError, Parsed, quoted};

fn radix_and_digits(number: &[u8]) -> (u32, &[u8]) {
    match number {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        _ => (10, number),
    }
}

/// Whether the text is a whole number of any size.
pub(crate) fn is_number(text: &[u8]) -> bool {
    let (radix, digits) = radix_and_digits(text);
    !digits.is_empty() && digits.iter().all(|&digit| char::from(digit).is_digit(radix))
}

/// Parses a number that equals 0 or 1, such as `1.0`, and returns whether it is 1. Bare digits such
/// as `01` are cells, and not a number.
pub(crate) fn zero_or_one(text: &[u8]) -> Option<bool> {
    match text {
        b"0" | b"0.0" => return Some(false),
        b"1" | b"1.0" => return Some(true),
        [b'0'..=b'9' | b'-' | b'+', ..] if text.iter().any(|byte| b".eE".contains(byte)) => {}
        _ => return None,
    }
    let number: f64 = str::from_utf8(text).ok()?.parse().ok()?;
    (number == 0.0 || number == 1.0).then_some(number == 1.0)
}

/// Parses a mask in a field. It may end in `.0`, which pandas writes for integers in a column with
/// nulls.
pub(crate) fn parse_field_mask(field: &[u8]) -> Parsed<u16> {
    parse_mask(field.strip_suffix(b".0").unwrap_or(field))
}

pub(crate) fn parse_mask(line: &[u8]) -> Parsed<u16> {
    let range = trim(line);
    let number = &line[range.clone()];
    let (radix, digits) = radix_and_digits(number);
    let bad = |at, why| {
        ParseError::bad(
            at,
            format!("found {}, expected a number from 0 to 511{why}", quoted(number)),
        )
    };
    let mut value = 0_u32;
    for (index, &digit) in digits.iter().enumerate() {
        let digit = char::from(digit)
            .to_digit(radix)
            .ok_or_else(|| bad(range.end - digits.len() + index, ""))?;
        value = value.saturating_mul(radix).saturating_add(digit);
    }
    match digits {
        [b'0', _, ..] if radix == 10 => Err(bad(range.start, " without leading zeros")),
        [_, ..] if value < Grid::COUNT as u32 => Ok(value as u16),
        _ => Err(bad(range.start, "")),
    }
}
