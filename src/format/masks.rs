//! `masks`: a number from 0 to 511 on each line.

use super::{lines, text};
use crate::decode::{Parser, Records, State, Step, Stop, View};
use crate::error::quoted;
use crate::{Cells, Grid};

pub(super) struct Masks(pub Cells);

impl Parser for Masks {
    fn step(&self, view: View<'_>, at: usize, _: &mut State, out: &mut Records) -> Step<usize> {
        lines::one_record(view, at, &self.0, out, mask)
    }

    fn cells(&self) -> &Cells {
        &self.0
    }
}

fn radix_and_digits(number: &[u8]) -> (u32, &[u8]) {
    match number {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        _ => (10, number),
    }
}

/// Whether the text is a whole number of any size.
pub(super) fn is_number(text: &[u8]) -> bool {
    let (radix, digits) = radix_and_digits(text);
    !digits.is_empty() && digits.iter().all(|&digit| char::from(digit).is_digit(radix))
}

fn mask(line: &[u8]) -> Step<u16> {
    let range = text::trim(line);
    let number = &line[range.clone()];
    let (radix, digits) = radix_and_digits(number);
    let bad = |at, why| {
        Stop::bad(at, format!("found {}, expected a number from 0 to 511{why}", quoted(number)))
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
