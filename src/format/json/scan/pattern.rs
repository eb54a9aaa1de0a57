//! Matching a record against an earlier one that has the same keys in the same order.
//!
//! Most files are written by one loop, so their records differ only in their values. A pattern has
//! the text between the values of an example, which is then checked with one comparison each:
//!
//! ```text
//! example    {"id": 7, "usage": {"in": 3}, "grid": "BWBBWWBWB"}
//! pattern    {"id": ▯, "usage": {"in": ▯}, "grid": ▯}
//! ```
//!
//! A record that matches has the example's skeleton, and so its roles. The objects in an array,
//! such as the turns of a chat, have a pattern of their own, since their number varies.

use super::row::{Offsets, Row, Slot};
use crate::simd::{STRIDE, Search, Stride};

/// A value that can change without changing the skeleton, as long as it stays of its kind.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub offsets: Offsets,
    pub kind: VariableKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum VariableKind {
    Scalar,
    /// Brackets that are taken for a grid, with their closing byte.
    Grid(u8),
    /// Any value that adds nothing to the skeleton, with so many brackets around it.
    Unwanted(u8),
}

/// Some literal text, and the value after it.
struct Section {
    literal: Stride,
    /// A bit for each byte of the literal.
    used: u32,
    /// It is less than [`STRIDE`].
    len: u8,
    /// There is none after the first part of a long literal, and where a verdict goes.
    value: Option<VariableKind>,
    /// Where the value's offsets go.
    slot: Slot,
}

#[derive(Default)]
pub(super) struct Pattern(Vec<Section>);

impl Pattern {
    /// The pattern of an example that starts at the offset `base`, with these variables and this row.
    /// There is none unless each value of the row is a variable of its own.
    pub fn new(example: &[u8], base: u16, variables: &[Variable], row: &Row) -> Option<Self> {
        let mut places: Vec<_> =
            variables.iter().map(|value| (value.offsets, Some(value.kind), Slot::UNUSED)).collect();
        for slot in Slot::values().filter(|&slot| row[slot] != [0, 0]) {
            let place =
                places.iter_mut().find(|place| place.0 == row[slot] && place.2 == Slot::UNUSED)?;
            place.2 = slot;
        }
        if row[Slot::INSERT] != [0, 0] {
            places.push((row[Slot::INSERT], None, Slot::INSERT));
        }
        places.sort_by_key(|place| place.0);
        places.push(([base + example.len() as u16; 2], None, Slot::UNUSED));

        let mut sections = Vec::new();
        let mut at = 0;
        for ([start, end], value, slot) in places {
            let mut literal = example.get(at..usize::from(start - base))?;
            while let Some((first, rest)) = literal.split_at_checked(STRIDE - 1) {
                sections.push(Section::new(first, None, Slot::UNUSED));
                literal = rest;
            }
            sections.push(Section::new(literal, value, slot));
            at = usize::from(end - base);
        }
        Some(Self(sections))
    }

    /// The text after the start of `text` that matches, if one does. `after_value` passes over each
    /// value, given its kind and its slot.
    #[inline(always)]
    pub fn after_match<'a>(
        &self,
        search: impl Search,
        mut text: &'a [u8],
        mut after_value: impl FnMut(&'a [u8], Option<VariableKind>, Slot) -> Option<&'a [u8]>,
    ) -> Option<&'a [u8]> {
        for section in &self.0 {
            let bytes = text.first_chunk()?;
            search.prefetch(bytes);
            if search.differing(bytes, &section.literal) & section.used != 0 {
                return None;
            }
            text = after_value(
                &text[usize::from(section.len) % STRIDE..],
                section.value,
                section.slot,
            )?;
        }
        Some(text).filter(|_| !self.0.is_empty())
    }
}

impl Section {
    fn new(text: &[u8], value: Option<VariableKind>, slot: Slot) -> Self {
        let literal = std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
        Self { literal, used: (1 << text.len()) - 1, len: text.len() as u8, value, slot }
    }
}
