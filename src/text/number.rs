//! Whole numbers, and the masks that they stand for.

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
