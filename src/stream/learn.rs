//! Learning a template by asking the parser.
//!
//! No parser says where its cells are. Each byte that could be one is flipped, and the parser
//! shows which bit of the mask moves. Then it is given all 512 fillings of those nine bytes. So a
//! template accepts nothing that its parser would refuse or read otherwise.

use crate::board::Grid;
use crate::simd::Template;
use crate::text::Cells;

/// The longest record from which a template is learned.
const MAX_EXAMPLE_LEN: usize = 4096;
/// How many consecutive records must look alike before a template is worth learning.
const ALIKE: usize = 4;

/// Learns the template of the record at the start of `input`, including any separator before it,
/// such as a comma. `first_record` parses a text, and returns the first record's mask and end. Each
/// filling is tested with another record after it.
pub(super) fn learn_record(
    input: &[u8],
    cells: &Cells,
    first_record: Read<'_, (u16, usize)>,
) -> Option<Template> {
    let (_, len) = first_record(&input[..input.len().min(MAX_EXAMPLE_LEN)])?;
    let records = input.get(..ALIKE * len)?;
    let may_match = |(&a, &b): (&u8, &u8)| a == b || cells.opposite(a) == Some(b);
    if !records.iter().zip(&records[len..]).all(may_match) {
        return None;
    }
    let mut twice = input[..len].repeat(2);
    learn_value(&input[..len], cells, &mut |record| {
        twice[..len].copy_from_slice(record);
        first_record(&twice).filter(|&(_, end)| end == len).map(|(mask, _)| mask)
    })
}

/// Learns the template of a single value, which `read` parses as a grid.
pub(crate) fn learn_value(value: &[u8], cells: &Cells, read: Read<'_>) -> Option<Template> {
    if value.len() > MAX_EXAMPLE_LEN {
        return None;
    }
    let spellings = Spellings::find(value, cells, read)?;
    spellings.hold(read).then(|| Template::new(&spellings.black, &spellings.white, spellings.cells))
}

/// The plain code that parses a text, such as to its mask.
type Read<'a, T = u16> = &'a mut dyn FnMut(&[u8]) -> Option<T>;

/// A text spelled with all cells black and with all cells white, and the offset of each cell.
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

    /// Whether `read` returns the right mask for each of the 512 fillings.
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
}
