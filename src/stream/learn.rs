//! Learning a template by asking the parser.
//!
//! No parser says where its cells are. Each byte that could be one is flipped, and the parser
//! shows which bit of the mask moves. Then it is given all 512 fillings of those nine bytes. So a
//! template accepts nothing that its parser would refuse or read otherwise.

use super::Parser;
use super::driver::Pass;
use crate::batch::Records;
use crate::board::Grid;
use crate::simd::{Template, decode_mixed};
use crate::source::{Extent, View};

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
/// record must read the same before and after its like, and each of the `others`.
pub(super) fn learn<P: Parser>(
    pass: &Pass<'_, P>,
    others: &[Example],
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
    let gaps = probe.out.gaps.take()?;
    // A template can only say that a record spans all that it matched.
    if probe.out.spans.get(0).is_some_and(|span| span != (0..len)) {
        return None;
    }

    let bytes = &input[..len];
    let Spellings { black, white, cells } = probe.find_cells(bytes, mask)?;
    let template = Template::new(&black, &white, cells, &gaps);
    // A gap may hold a byte that its parser does not vouch for.
    let own = decode_mixed(pass.simd, std::slice::from_ref(&template), input, &mut [0], &mut [0]);
    if own.records == 0 {
        return None;
    }

    let mut twice = bytes.repeat(2);
    for mask in Grid::all().map(Grid::mask) {
        for (bit, &offset) in cells.iter().enumerate() {
            twice[offset] = if mask >> bit & 1 == 1 { black[offset] } else { white[offset] };
        }
        if probe.read(&twice) != Some((mask, len)) {
            return None;
        }
    }

    let example =
        Example { bytes: bytes.to_vec(), mask, extent: Extent::of(&twice, 0..len, pass.simd) };
    let mixes = |other| probe.holds_before(&example, other) && probe.holds_before(other, &example);
    others.iter().all(mixes).then_some((template, example))
}

/// A record with all cells black and with all white, and the offset of each cell.
struct Spellings {
    black: Vec<u8>,
    white: Vec<u8>,
    cells: [usize; 9],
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

    fn find_cells(&mut self, record: &[u8], mask: u16) -> Option<Spellings> {
        let mut spellings =
            Spellings { black: record.to_vec(), white: record.to_vec(), cells: [0; 9] };
        let mut twice = record.repeat(2);
        let mut found = 0;
        for (offset, &byte) in record.iter().enumerate() {
            let Some(opposite) = self.parser.cells().opposite(byte) else { continue };
            twice[offset] = opposite;
            let moved = self.read(&twice).map_or(0, |(flipped, _)| flipped ^ mask);
            twice[offset] = byte;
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

    fn holds_before(&mut self, first: &Example, second: &Example) -> bool {
        let both = [&first.bytes[..], &second.bytes].concat();
        self.read(&both) == Some((first.mask, first.bytes.len()))
    }
}
