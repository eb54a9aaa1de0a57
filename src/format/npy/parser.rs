//! The records of an array in C order.

use super::header::NpyHeader;
use crate::batch::{BATCH_LEN, Records};
use crate::column::{Element, ElementKind, Rules, Wanted, join_parts};
use crate::error::{Hint, ParseError, Parsed};
use crate::format::Options;
use crate::simd::Simd;
use crate::source::View;
use crate::stream::{Parser, Taken};
use crate::text::{Cells, spelling};

/// How many elements show whether an array of integers holds masks.
pub(super) const ELEMENTS_SAMPLED: usize = 1000;

/// The parser of an array whose records are nine cells, three rows, or one grid or mask.
#[derive(Clone, PartialEq)]
pub(super) struct Npy {
    pub element: Element,
    pub elements_per_grid: usize,
    pub rules: Rules,
    /// The cells that templates are learned with. For an array of numbers they are the bytes 1 and
    /// 0.
    cells: Cells,
    pub grids: u64,
    /// The offset at which the data ends, if a header gives it.
    pub end: Option<u64>,
}

impl Npy {
    pub fn new(header: &NpyHeader, view: View<'_>, options: &Options) -> Parsed<Self> {
        let NpyHeader { element, len, .. } = *header;
        let holds_masks = element.is_integer() && (element.size >= 2 || options.choice.masks);
        let fits = |cells| element.max_characters() >= cells;
        let (grids, elements_per_grid) = match header.shape[..] {
            [grids, 3, 3] | [grids, 9] => (grids, 9),
            [grids] | [grids, 1] if fits(9) => (grids, 1),
            [] if fits(9) => (1, 1),
            [grids, 3] if fits(3) && !is_one_cell(view, len, element, &options.cells)? => {
                (grids, 3)
            }
            [3, 3] => (1, 9),
            [3] if fits(3) => (1, 3),
            [9] if !options.choice.masks && (!holds_masks || is_only_bits(view, header, 9)?) => {
                let message = "found the shape (9,), which is ambiguous: one grid or nine masks; expected (1, 9), or (3, 3)";
                return Err(ParseError::bad(0, message));
            }
            [grids]
                if grids > 0
                    && element.is_integer()
                    && !options.choice.masks
                    && is_only_bits(view, header, grids)? =>
            {
                let message = "found integers that are all 0 or 1, which are probably labels or \
                               cells; expected grids";
                let error = ParseError::bad(0, message).hinting(Hint::FIELD_OF_MASKS);
                return Err(error.for_lack_of_grids());
            }
            [grids] if holds_masks => (grids, 1),
            _ => {
                let expected = "(N, 3, 3), (N, 9), (3, 3), strings, or (N,) masks of 16 bits or more: grids are 3×3";
                return Err(ParseError::bad(
                    0,
                    format!("found the shape {}, expected {expected}", header.shape_text()),
                ));
            }
        };
        let data_len = grids.checked_mul((elements_per_grid * element.size) as u64);
        let Some(end) = data_len.and_then(|data| data.checked_add(len as u64)) else {
            return Err(ParseError::bad(
                0,
                format!("found a header that claims {grids} grids, more than a file can hold"),
            ));
        };
        let cells = if element.is_text() { options.cells.clone() } else { options.cells.numbers() };
        let rules = Rules::new(&options.cells, !element.is_text());
        Ok(Self { element, elements_per_grid, rules, cells, grids, end: Some(end) })
    }

    pub fn record_len(&self) -> usize {
        self.elements_per_grid * self.element.size
    }

    pub fn cut_short(&self) -> String {
        if self.end.is_none() {
            let len = self.record_len();
            return format!(
                "found the end of the file inside a grid, expected {len} bytes for each: it is cut short, or has another type"
            );
        }
        format!(
            "found the end of the file, expected the {} grids that its header claims: it is cut short",
            self.grids
        )
    }

    pub fn overlong(&self) -> String {
        format!(
            "found more bytes, expected the end of the file after the {} grids that its header claims",
            self.grids
        )
    }

    /// Parses one record. An error has the offset 0.
    #[inline]
    fn mask(&self, record: &[u8]) -> Parsed<u16> {
        let each = Wanted::one_of(self.elements_per_grid);
        let mut mask = 0;
        for (index, bytes) in record.chunks_exact(self.element.size).enumerate() {
            mask |= self.rules.read(self.element, bytes, each)? << (index * each.bits());
        }
        Ok(mask)
    }
}

/// Whether the first of an array's `count` elements are all 0 or 1.
fn is_only_bits(view: View<'_>, header: &NpyHeader, count: u64) -> Parsed<bool> {
    let NpyHeader { element, len: start, .. } = *header;
    let end = start + count.min(ELEMENTS_SAMPLED as u64) as usize * element.size;
    let is_bit = |bytes| matches!(element.number(bytes), Some(0.0 | 1.0));
    Ok(view.get(end - 1)?.is_some() && view.bytes[start..end].chunks(element.size).all(is_bit))
}

pub(super) fn is_one_cell(
    view: View<'_>,
    start: usize,
    element: Element,
    cells: &Cells,
) -> Parsed<bool> {
    let end = start + element.size;
    Ok(view.get(end - 1)?.is_some()
        && spelling::plain(&element.text(&view.bytes[start..end]), cells, 1).is_ok())
}

impl Parser for Npy {
    type State = ();
    /// Room for the cells of a batch.
    type Memory = Vec<u16>;

    fn step(&self, view: View<'_>, at: usize, _: &mut (), out: &mut Records) -> Parsed<usize> {
        if self.end.is_some_and(|end| view.origin + at as u64 >= end) {
            return Err(ParseError::bad(at, self.overlong()));
        }
        let end = at + self.record_len();
        if view.get(end - 1)?.is_none() {
            // Cells that were printed on one line may have a line end after them.
            let is_printed = self.end.is_none() && self.element.is_text();
            return match &view.bytes[at..] {
                b"\n" | b"\r\n" if is_printed => Ok(view.bytes.len()),
                _ => Err(ParseError::bad(at, self.cut_short())),
            };
        }
        let mask =
            self.mask(&view.bytes[at..end]).map_err(|error| error.shifted(at).resuming_at(end))?;
        out.push(mask, at..end);
        Ok(end)
    }

    fn scan(
        &self,
        simd: Simd,
        bytes: &[u8],
        at: usize,
        _: &(),
        cells: &mut Vec<u16>,
        out: &mut Records,
    ) -> Taken {
        // Integer cells differ in only one byte, so a template reads them faster.
        let has_template = self.elements_per_grid > 1 && self.element.kind != ElementKind::Float;
        if has_template || self.element.is_text() || out.needs.answers || out.needs.originals {
            return Taken::NOTHING;
        }
        let records = ((bytes.len() - at) / self.record_len()).min(BATCH_LEN);
        let bytes = &bytes[at..at + records * self.record_len()];
        let masks = out.masks.room(records);
        let taken = if self.elements_per_grid == 1 {
            self.rules.read_numbers(simd, self.element, bytes, Wanted::Grid, masks)
        } else {
            cells.resize(9 * records, 0);
            let sure = self.rules.read_numbers(simd, self.element, bytes, Wanted::Cell, cells);
            join_parts(simd, &cells[..sure], 9, 1, masks);
            sure / 9
        };
        if taken > 0 {
            out.keep(taken, at..at + self.record_len());
        }
        Taken { len: taken * self.record_len(), lines: None, goes_on: taken == BATCH_LEN }
    }

    fn finish(&self, view: View<'_>, _: &()) -> Parsed<()> {
        let is_whole = self.end.is_none_or(|end| end == view.origin + view.bytes.len() as u64);
        if is_whole { Ok(()) } else { Err(ParseError::bad(view.bytes.len(), self.cut_short())) }
    }

    fn cells(&self) -> &Cells {
        &self.cells
    }

    fn may_start(&self, _: &(), _: &[u8], _: u8) -> bool {
        false
    }

    fn end(&self) -> Option<u64> {
        self.end
    }
}
