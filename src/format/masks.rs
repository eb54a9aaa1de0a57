//! `masks`: a number from 0 to 511 on each line.

use super::lines;
use crate::error::Parsed;
use crate::source::View;
use crate::stream::{Parser, Records, State};
use crate::text::{self, Cells};

pub(super) struct Masks(pub Cells);

impl Parser for Masks {
    fn step(&self, view: View<'_>, at: usize, _: &mut State, out: &mut Records) -> Parsed<usize> {
        lines::one_record(view, at, &self.0, out, text::parse_mask)
    }

    fn cells(&self) -> &Cells {
        &self.0
    }
}
