//! Learning a template by asking the parser.
//!
//! No parser says where its cells are. Each byte that could be one is flipped, and the parser
//! shows which bit of the mask moves. Then it is given all 512 fillings of those nine bytes. So a
//! template accepts nothing that its parser would refuse or read otherwise.

use super::Parser;
use super::driver::Pass;
use crate::batch::Records;
use crate::board::Grid;
use crate::simd::{Gap, Template, decode_mixed};
use crate::source::{Extent, View};
use crate::text::Cells;

/// Longer records are left to the parser.
const MAX_EXAMPLE_LEN: usize = 4096;

/// A record that has been proved as a template.
#[derive(Clone)]
pub(super) struct Example {
    bytes: Vec<u8>,
    mask: u16,
    pub extent: Extent,
}

/// The template of the record ahead, together with what stands before it, such as a comma. The
/// record must read the same before and after its like, and each of the `others`. It may have
/// gaps only if `with_gaps`.
pub(super) fn learn<P: Parser>(
    pass: &Pass<'_, P>,
    others: &[Example],
    with_gaps: bool,
) -> Option<(Template, Example)> {
    let input = &pass.view.bytes[pass.at..pass.fast_end];
    let origin = pass.view.origin + pass.at as u64;
    let mut probe = Probe {
        parser: pass.parser,
        state: &pass.state,
        origin,
        out: Records::new(pass.out.needs),
    };

    probe.out.gaps = Some(Vec::new());
    let (mask, len) = probe.read(&input[..input.len().min(MAX_EXAMPLE_LEN)])?;
    let gaps = probe.out.gaps.take().filter(|gaps| with_gaps || gaps.is_empty())?;
    // A template can only say that a record spans all that it matched.
    if probe.out.spans.get(0).is_some_and(|span| span != (0..len)) {
        return None;
    }

    let bytes = &input[..len];
    let mut twice = bytes.repeat(2);
    let mut read = |record: &[u8]| {
        twice[..len].copy_from_slice(record);
        probe.read(&twice).filter(|&(_, end)| end == len).map(|(mask, _)| mask)
    };
    let spellings = Spellings::find(bytes, pass.parser.cells(), &mut read)?;
    let template = spellings.template(&gaps);
    // A gap may hold a byte that its parser does not vouch for.
    let own = decode_mixed(pass.simd, std::slice::from_ref(&template), input, &mut [0], &mut [0]);
    if own.records == 0 || !spellings.hold(&mut read) {
        return None;
    }
    let example =
        Example { bytes: bytes.to_vec(), mask, extent: Extent::of(&twice, 0..len, pass.simd) };
    let mixes = |other| probe.holds_before(&example, other) && probe.holds_before(other, &example);
    others.iter().all(mixes).then_some((template, example))
}

/// The template of a value in which `read` finds a grid.
pub(super) fn learn_value(value: &[u8], cells: &Cells, read: Read<'_>) -> Option<Template> {
    if value.len() > MAX_EXAMPLE_LEN {
        return None;
    }
    let spellings = Spellings::find(value, cells, read)?;
    spellings.hold(read).then(|| spellings.template(&[]))
}

/// Plain code that gives the mask in a text.
type Read<'a> = &'a mut dyn FnMut(&[u8]) -> Option<u16>;

/// A text with all cells black and with all white, and the offset of each cell.
struct Spellings {
    black: Vec<u8>,
    white: Vec<u8>,
    cells: [usize; 9],
}

impl Spellings {
    fn find(example: &[u8], cells: &Cells, read: Read<'_>) -> Option<Self> {
        let mask = read(example)?;
        let mut spellings =
            Self { black: example.to_vec(), white: example.to_vec(), cells: [0; 9] };
        let mut text = example.to_vec();
        let mut found = 0;
        for (offset, &byte) in example.iter().enumerate() {
            let Some(opposite) = cells.opposite(byte) else { continue };
            text[offset] = opposite;
            let moved = read(&text).map_or(0, |flipped| flipped ^ mask);
            text[offset] = byte;
            if moved.is_power_of_two() {
                found |= moved;
                spellings.cells[moved.trailing_zeros() as usize] = offset;
                let other =
                    if mask & moved == 0 { &mut spellings.black } else { &mut spellings.white };
                other[offset] = opposite;
            }
        }
        (found.count_ones() == 9).then_some(spellings)
    }

    /// Whether each of the 512 grids is read back.
    fn hold(&self, read: Read<'_>) -> bool {
        let mut text = self.black.clone();
        Grid::all().map(Grid::mask).all(|mask| {
            for (bit, &offset) in self.cells.iter().enumerate() {
                text[offset] =
                    if mask >> bit & 1 == 1 { self.black[offset] } else { self.white[offset] };
            }
            read(&text) == Some(mask)
        })
    }

    fn template(&self, gaps: &[Gap]) -> Template {
        Template::new(&self.black, &self.white, self.cells, gaps)
    }
}

struct Probe<'a, P: Parser> {
    parser: &'a P,
    state: &'a P::State,
    origin: u64,
    out: Records,
}

impl<P: Parser> Probe<'_, P> {
    /// The mask and the end of the first record, if the parser is then back in the same state.
    fn read(&mut self, bytes: &[u8]) -> Option<(u16, usize)> {
        let view = View { bytes, origin: self.origin, last: false };
        let mut state = self.state.clone();
        let mut at = 0;
        self.out.clear();
        while self.out.len() == 0 && at < bytes.len() {
            at = self.parser.step(view, at, &mut state, &mut self.out).ok()?;
        }
        let is_plain = self.out.len() == 1 && !self.out.is_bad(0) && self.out.remarks.is_empty();
        (is_plain && state == *self.state).then(|| (self.out.masks[0], at))
    }

    fn holds_before(&mut self, first: &Example, second: &Example) -> bool {
        let both = [&first.bytes[..], &second.bytes].concat();
        self.read(&both) == Some((first.mask, first.bytes.len()))
    }
}
