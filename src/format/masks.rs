//! `masks`: a number from 0 to 511 on each line.

use crate::batch::{Layout, Records};
use crate::error::Parsed;
use crate::source::View;
use crate::stream::Parser;
use crate::text::{self, Cells};

use super::contract::{GridWriter, Reader};
use super::detector::{Detected, Detector};
use super::lines::OnePerLine;

pub(super) const READER: Reader = Reader::Text { recognize, assume: Some(assume) };
pub(super) const GRIDS: GridWriter =
    GridWriter::bare(|grid| format!("{}\n", grid.mask()).into_bytes());

fn recognize(text: &Detector<'_>, at: usize, start: usize) -> Parsed<Option<Detected>> {
    text::is_number(text.line(at)?).then(|| assume(text, start)).transpose()
}

fn assume(text: &Detector<'_>, start: usize) -> Parsed<Detected> {
    Ok(Detected::new(Masks(OnePerLine::new(text)), Layout::Masks, start))
}

#[derive(Clone, PartialEq)]
struct Masks(OnePerLine);

impl Parser for Masks {
    type State = ();
    type Memory = ();

    fn step(&self, view: View<'_>, at: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        self.0.step(view, at, out, text::parse_mask)
    }

    fn has_few_lines(&self, _: &()) -> bool {
        true
    }

    fn cells(&self) -> &Cells {
        &self.0.cells
    }
}
