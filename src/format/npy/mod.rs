//! `npy`: NumPy arrays.

mod fortran;
mod header;
mod write;

use header::{Element, Kind, NpyHeader};
pub(super) use write::{GRIDS, verdicts};

use super::look_ahead;
use super::{Opened, Options};
use crate::batch::{Layout, Records};
use crate::board::Grid;
use crate::error::{Error, ParseError, Parsed, Result, quoted};
use crate::source::{Addressing, Cursor, Source, View};
use crate::stream::{Driver, Parser};
use crate::text::Cells;

use super::registry::Reader;

const MAGIC: &[u8] = b"\x93NUMPY";
pub(super) const READER: Reader = Reader::Binary { magic: MAGIC, open };

/// The records of an array in C order: nine cells each, or one mask.
#[derive(Clone, PartialEq)]
struct Npy {
    element: Element,
    elements_per_grid: usize,
    cells: Cells,
    grids: u64,
    /// The offset at which the data ends.
    end: u64,
}

pub(super) fn open(
    source: &mut Source<'_>,
    cursor: &mut Cursor,
    options: &Options,
) -> Result<Opened> {
    cursor.addressing = Addressing::Bytes;
    let (header, npy) = look_ahead(source, cursor, |view| {
        let header = NpyHeader::parse(view)?;
        let npy = Npy::new(&header, view, options)?;
        Ok((header, npy))
    })?;
    source.consume(header.len, cursor);
    let (start, size) = (header.len as u64, npy.record_len());
    if header.fortran_order && npy.elements_per_grid == 9 {
        let claimed = npy.end - start;
        // One byte more than the data shows whether anything follows it.
        source.reorder(claimed + 1, |file, at, len| {
            if len != claimed {
                cursor.offset += len.min(claimed);
                let message = if len < claimed { npy.cut_short() } else { npy.overlong() };
                return Err(Error::invalid(message).at(cursor.place()));
            }
            let square = header.shape.ends_with(&[3, 3]);
            Ok(fortran::Transposed::new(file, at, npy.grids, npy.element.size, square))
        })?;
    }
    cursor.addressing = Addressing::Grids { start, size: size as u64 };
    Ok(Opened {
        decoder: Box::new(Driver::binary(npy)),
        layout: Layout::Binary { record_len: size },
        titles: 0,
    })
}

impl Npy {
    fn new(header: &NpyHeader, view: View<'_>, options: &Options) -> Parsed<Self> {
        let NpyHeader { element, len, .. } = *header;
        let holds_masks =
            matches!(element.kind, Kind::Signed | Kind::Unsigned) && element.size >= 2;
        let (grids, elements_per_grid) = match header.shape[..] {
            [grids, 3, 3] | [grids, 9] => (grids, 9),
            [3, 3] => (1, 9),
            [9] if !holds_masks || is_only_bits(view, len, element)? => {
                let message = "found the shape (9,), which is ambiguous: one grid or nine masks; expected (1, 9), or (3, 3)";
                return Err(ParseError::bad(0, message));
            }
            [grids] if holds_masks => (grids, 1),
            _ => {
                let shape: Vec<_> = header.shape.iter().take(8).map(u64::to_string).collect();
                let (shape, comma) = (shape.join(", "), if shape.len() == 1 { "," } else { "" });
                let expected =
                    "(N, 3, 3), (N, 9), (3, 3), or (N,) masks of 16 bits or more: grids are 3×3";
                return Err(ParseError::bad(
                    0,
                    format!("found the shape ({shape}{comma}), expected {expected}"),
                ));
            }
        };
        let end = grids
            .checked_mul((elements_per_grid * element.size) as u64)
            .and_then(|data| data.checked_add(len as u64));
        let end = end.ok_or_else(|| {
            ParseError::bad(
                0,
                format!("found a header that claims {grids} grids, more than a file can hold"),
            )
        })?;
        let cells = match element.kind {
            Kind::Byte | Kind::Character => options.cells.clone(),
            _ => Cells::of(&[['\x01', '\0']]),
        };
        Ok(Self { element, elements_per_grid, cells, grids, end })
    }

    fn record_len(&self) -> usize {
        self.elements_per_grid * self.element.size
    }

    fn cut_short(&self) -> String {
        format!(
            "found the end of the file, expected the {} grids that its header claims: it is cut short",
            self.grids
        )
    }

    fn overlong(&self) -> String {
        format!(
            "found more bytes, expected the end of the file after the {} grids that its header claims",
            self.grids
        )
    }

    #[inline]
    fn cell(&self, value: i128) -> Result<u16, String> {
        if !matches!(self.element.kind, Kind::Byte | Kind::Character) {
            return u16::try_from(value)
                .ok()
                .filter(|&bit| bit <= 1)
                .ok_or_else(|| format!("found the cell {value}, expected 0 or 1"));
        }
        let character = char::from_u32(value as u32).unwrap_or(char::REPLACEMENT_CHARACTER);
        let mut text = [0; 4];
        let text = character.encode_utf8(&mut text).as_bytes();
        let cell = self.cells.first(text).map(|(bit, _)| bit);
        cell.ok_or_else(|| format!("found {}, expected {}", quoted(text), self.cells.expected()))
    }
}

/// Whether the nine elements from `start` on are all 0 or 1.
fn is_only_bits(view: View<'_>, start: usize, element: Element) -> Parsed<bool> {
    let end = start + 9 * element.size;
    let is_bit = |bytes| matches!(element.value(bytes), 0 | 1);
    Ok(view.get(end - 1)?.is_some() && view.bytes[start..end].chunks(element.size).all(is_bit))
}

impl Parser for Npy {
    type State = ();

    fn step(&self, view: View<'_>, at: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        if view.origin + at as u64 >= self.end {
            return Err(ParseError::bad(at, self.overlong()));
        }
        let end = at + self.record_len();
        view.get(end - 1)?.ok_or_else(|| ParseError::bad(at, self.cut_short()))?;
        let record = &view.bytes[at..end];
        let mask = if self.elements_per_grid == 1 {
            let value = self.element.value(record);
            let grid = u16::try_from(value).ok().and_then(Grid::from_mask);
            grid.map(Grid::mask).ok_or_else(|| format!("found the mask {value}, expected 0 to 511"))
        } else {
            let mut values = record
                .chunks_exact(self.element.size)
                .map(|bytes| self.element.value(bytes))
                .enumerate();
            values.try_fold(0, |mask, (bit, value)| Ok(mask | self.cell(value)? << bit))
        };
        out.push(mask.map_err(|message| ParseError::bad(at, message))?, at..at);
        Ok(end)
    }

    fn finish(&self, view: View<'_>, _: &()) -> Parsed<()> {
        let whole = view.origin + view.bytes.len() as u64 == self.end;
        if whole { Ok(()) } else { Err(ParseError::bad(view.bytes.len(), self.cut_short())) }
    }

    fn cells(&self) -> &Cells {
        &self.cells
    }

    fn may_start(&self, _: u8, _: u8) -> bool {
        false
    }

    fn end(&self) -> Option<u64> {
        Some(self.end)
    }
}
