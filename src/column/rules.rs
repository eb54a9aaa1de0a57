//! What a typed value means. NumPy's arrays, Parquet and Arrow all go by these rules.

use super::numbers::{stored_bits, stored_masks};
use super::{Element, ElementKind};
use crate::board::Grid;
use crate::error::{Hint, ParseError, Parsed, printable};
use crate::simd::Simd;
use crate::text::{self, Cells, spelling};

/// What a value is expected to be. Cells, rows and grids are read as the bits of their cells, and
/// an answer as 1 for true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wanted {
    Cell,
    Row,
    Grid,
    Answer,
}

impl Wanted {
    /// What each value is when 1, 3 or 9 of them make a grid.
    pub fn one_of(values: usize) -> Self {
        match values {
            9 => Self::Cell,
            3 => Self::Row,
            _ => Self::Grid,
        }
    }

    /// The number of bits in such a value.
    pub fn bits(self) -> usize {
        match self {
            Self::Grid => 9,
            Self::Row => 3,
            _ => 1,
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Rules {
    pub cells: Cells,
    /// Whether a whole grid is stored as its mask.
    pub masks: bool,
    /// The answer for each integer label, if the file's metadata declares class labels.
    pub labels: Vec<bool>,
}

impl Rules {
    pub fn new(cells: &Cells, masks: bool) -> Self {
        Self { cells: cells.clone(), masks, labels: Vec::new() }
    }

    /// Converts one value to bits. An error has the offset 0.
    pub fn read(&self, element: Element, bytes: &[u8], wanted: Wanted) -> Parsed<u16> {
        if wanted == Wanted::Answer {
            return self.answer(element, bytes).map(u16::from);
        }
        if element.is_text() {
            let bits = self.spelled(&element.text(bytes), wanted);
            return bits.map_err(|error| error.edit(|error| error.at = 0));
        }
        let number = element.number(bytes);
        let mask = number.and_then(mask_of).filter(|_| element.kind != ElementKind::Bool);
        let bad = |what: &str, expected: &str| {
            let found = printable(&element.text(bytes));
            ParseError::bad(0, format!("found the {what} {found}, expected {expected}"))
        };
        match wanted {
            Wanted::Cell if number == Some(0.0) => Ok(self.zero()),
            Wanted::Cell if number == Some(1.0) => Ok(self.zero() ^ 1),
            Wanted::Cell => Err(bad("cell", "0 or 1")),
            Wanted::Grid if self.masks => mask.ok_or_else(|| bad("mask", "0 to 511")),
            _ => {
                let what = if number.is_some() { "number" } else { "value" };
                let hint = mask.filter(|_| wanted == Wanted::Grid).map(|_| Hint::FIELD_OF_MASKS);
                Err(bad(what, self.expected(wanted)).hinting(hint))
            }
        }
    }

    fn spelled(&self, text: &[u8], wanted: Wanted) -> Parsed<u16> {
        if self.masks && wanted == Wanted::Grid {
            return text::parse_field_mask(text);
        }
        let in_booleans = wanted == Wanted::Cell && spelling::is_boolean(text);
        spelling::part(text, &self.cells, wanted.bits(), in_booleans).map_err(ParseError::in_field)
    }

    fn answer(&self, element: Element, bytes: &[u8]) -> Parsed<bool> {
        let number = element.is_integer().then(|| element.integer(bytes));
        let label = number.and_then(|number| self.labels.get(usize::try_from(number).ok()?));
        label.map_or_else(|| text::answer(&element.text(bytes), 0), |&label| Ok(label))
    }

    /// The bit that the number 0 stands for as a cell. `--cells` can swap the two numbers.
    fn zero(&self) -> u16 {
        self.cells.swaps_numbers().into()
    }

    /// The words after "expected" in an error message.
    pub fn expected(&self, wanted: Wanted) -> &'static str {
        match wanted {
            Wanted::Cell => "a cell",
            Wanted::Row => "a row",
            Wanted::Grid if self.masks => "a mask",
            Wanted::Grid => "a grid",
            Wanted::Answer => "an answer: true, false, yes, no, 1 or 0",
        }
    }

    /// The fast twin of [`Self::read`], for contiguous numbers. Fills `bits` up to the first value
    /// that it cannot judge, and returns how many it filled.
    pub fn read_numbers(
        &self,
        simd: Simd,
        element: Element,
        bytes: &[u8],
        wanted: Wanted,
        bits: &mut [u16],
    ) -> usize {
        match wanted {
            Wanted::Grid if self.masks && element.is_integer() => {
                stored_masks(simd, element, bytes, bits)
            }
            Wanted::Cell => stored_bits(simd, element, bytes, self.zero(), bits),
            Wanted::Answer if self.labels.is_empty() => stored_bits(simd, element, bytes, 0, bits),
            _ => 0,
        }
    }
}

fn mask_of(number: f64) -> Option<u16> {
    Grid::from_mask(number as u16).map(Grid::mask).filter(|&mask| f64::from(mask) == number)
}
