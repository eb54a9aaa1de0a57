//! Learning a template by asking the parser.
//!
//! No parser says where its cells are. Each byte that could be one is flipped, and the parser
//! shows which bit of the mask moves. Then it is given all 512 fillings of those nine bytes. So a
//! template accepts nothing that its parser would refuse or read otherwise.

use super::{Parser, Records, State};
use crate::batch::Needs;
use crate::board::Grid;
use crate::simd::{Simd, Template, decode_mixed};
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

/// The template of the record at `at`, together with what stands before it, such as a comma. The
/// record must read the same before and after its like, and each of the `others`.
pub(super) fn learn(
    parser: &impl Parser,
    simd: Simd,
    view: View<'_>,
    at: usize,
    state: &State,
    spans: bool,
    others: &[Example],
) -> Option<(Template, Example)> {
    let mut probe =
        Probe { parser, state, origin: view.origin + at as u64, out: Records::new(Needs::Spans) };
    let input = &view.bytes[at..];
    probe.out.gaps = Some(Vec::new());
    let (mask, len) = probe.read(&input[..input.len().min(MAX_EXAMPLE_LEN)])?;
    let gaps = probe.out.gaps.take()?;
    if spans && probe.out.spans.get(0) != Some(0..len) {
        return None;
    }

    let mut sample = input[..len].repeat(2);
    let (mut black, mut white) = (input[..len].to_vec(), input[..len].to_vec());
    let mut cells = [None; 9];
    for (offset, &byte) in input[..len].iter().enumerate() {
        let Some(opposite) = parser.cells().opposite(byte) else { continue };
        sample[offset] = opposite;
        let moved = probe.read(&sample).map_or(0, |(flipped, _)| flipped ^ mask);
        sample[offset] = byte;
        if moved.is_power_of_two() {
            cells[moved.trailing_zeros() as usize] = Some(offset);
            let other = if mask & moved == 0 { &mut black } else { &mut white };
            other[offset] = opposite;
        }
    }
    let cells: [usize; 9] = cells.into_iter().flatten().collect::<Vec<_>>().try_into().ok()?;
    let template = [Template::new(&black, &white, cells, &gaps)];
    // A gap may hold a byte that its parser does not vouch for.
    if decode_mixed(simd, &template, input, &mut [0], &mut [0]).records == 0 {
        return None;
    }

    let proved = Grid::all().map(Grid::mask).all(|mask| {
        for (bit, &offset) in cells.iter().enumerate() {
            sample[offset] = if mask >> bit & 1 == 1 { black[offset] } else { white[offset] };
        }
        probe.read(&sample) == Some((mask, len))
    });
    let bytes = input[..len].to_vec();
    let example = Example { extent: Extent::of(&sample, 0..len, simd), bytes, mask };
    let mut holds_before = |first: &Example, second: &Example| {
        probe.read(&[&first.bytes[..], &second.bytes].concat())
            == Some((first.mask, first.bytes.len()))
    };
    let mixes =
        others.iter().all(|other| holds_before(&example, other) && holds_before(other, &example));
    let [template] = template;
    (proved && mixes).then_some((template, example))
}

struct Probe<'a, P> {
    parser: &'a P,
    state: &'a State,
    origin: u64,
    out: Records,
}

impl<P: Parser> Probe<'_, P> {
    /// The mask and the end of the first record, if the parser is then back in the same state.
    fn read(&mut self, bytes: &[u8]) -> Option<(u16, usize)> {
        let view = View { bytes, origin: self.origin, last: false };
        let (mut at, mut state) = (0, self.state.clone());
        self.out.undo(0, 0);
        while self.out.len() == 0 && at < bytes.len() {
            at = self.parser.step(view, at, &mut state, &mut self.out).ok()?;
        }
        (self.out.len() == 1 && state == *self.state).then(|| (self.out.masks[0], at))
    }
}
