//! Which characters stand for black and white.

use std::fmt;
use std::str::FromStr;

use super::zero_or_one;
use crate::error::{Error, printable};

/// The characters for black and white in an input.
///
/// The default is `B` and `W` in either case, or `1` and `0`. Two others are parsed from a
/// string, black first, and take their place.
///
/// ```
/// let cells: gridscan::Cells = "#.".parse()?;
/// assert_eq!(cells.parse_grid("#.#/#../#.#")?.mask(), 333);
/// # Ok::<(), gridscan::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Cells {
    /// Black and white, for each way to write them.
    pairs: Vec<[char; 2]>,
    /// For each byte, the bit of the cell that it spells, or else `NOTHING` or `WIDE`. It is a
    /// number and not an enum, so that telling black from white takes no branch.
    meaning: [u8; 256],
}

const NOTHING: u8 = 2;
/// Marks the first byte of a cell that takes several bytes in UTF-8.
const WIDE: u8 = 3;

impl Cells {
    pub(crate) fn of(pairs: &[[char; 2]]) -> Self {
        let mut meaning = [NOTHING; 256];
        for pair in pairs {
            for (cell, color) in pair.iter().zip([1, 0]) {
                let first = cell.encode_utf8(&mut [0; 4]).as_bytes()[0];
                meaning[usize::from(first)] = if cell.is_ascii() { color } else { WIDE };
            }
        }
        Self { pairs: pairs.to_vec(), meaning }
    }

    /// These cells, and also the bytes 1 and 0, with the same colours as the digits.
    pub(crate) fn with_numbers(&self) -> Self {
        Self::of(&[&self.pairs[..], &self.numbers().pairs].concat())
    }

    /// Only the bytes 1 and 0 as cells. Like the digits, they are swapped by `--cells 01`.
    pub(crate) fn numbers(&self) -> Self {
        Self::of(&[if self.swaps_numbers() { ['\0', '\x01'] } else { ['\x01', '\0'] }])
    }

    #[inline]
    pub(crate) fn swaps_numbers(&self) -> bool {
        self.pairs == [['0', '1']]
    }

    /// The bit of a cell that is written as a number, such as `1.0`.
    pub(crate) fn number(&self, word: &[u8]) -> Option<u16> {
        self.digit(zero_or_one(word)?)
    }

    /// The bit of a cell that is written as true or false.
    pub(crate) fn boolean(&self, word: &[u8]) -> Option<u16> {
        let is_true = word.eq_ignore_ascii_case(b"true");
        (is_true || word.eq_ignore_ascii_case(b"false")).then(|| self.digit(is_true))?
    }

    /// The bit of a cell that is written as a number or as a boolean.
    pub(crate) fn word(&self, word: &[u8]) -> Option<u16> {
        self.number(word).or_else(|| self.boolean(word))
    }

    fn digit(&self, is_one: bool) -> Option<u16> {
        self.mask(if is_one { b"1" } else { b"0" })
    }

    /// The bit and the length of the cell that `text` starts with.
    #[inline]
    pub(crate) fn first(&self, text: &[u8]) -> Option<(u16, usize)> {
        match self.meaning[usize::from(*text.first()?)] {
            bit @ ..NOTHING => Some((bit.into(), 1)),
            NOTHING => None,
            _ => self.first_wide(text),
        }
    }

    /// The mask of up to nine bytes, if each is a cell.
    #[inline]
    pub(crate) fn mask(&self, bytes: &[u8]) -> Option<u16> {
        let meanings = bytes.iter().map(|&byte| self.meaning[usize::from(byte)]);
        let (mask, all) =
            meanings.rfold((0, 0), |(mask, all), bit| (mask << 1 | u16::from(bit), all | bit));
        (all < NOTHING).then_some(mask)
    }

    #[cold]
    fn first_wide(&self, text: &[u8]) -> Option<(u16, usize)> {
        let mut cells = self.pairs.iter().flat_map(|pair| pair.iter().zip([1, 0]));
        let (cell, bit) =
            cells.find(|(cell, _)| text.starts_with(cell.encode_utf8(&mut [0; 4]).as_bytes()))?;
        Some((bit, cell.len_utf8()))
    }

    pub(crate) fn are_ascii(&self) -> bool {
        self.pairs.as_flattened().iter().all(char::is_ascii)
    }

    /// How many cells occur anywhere in `text`.
    pub(crate) fn count_in(&self, text: &[u8]) -> usize {
        (0..text.len()).filter(|&at| self.first(&text[at..]).is_some()).count()
    }

    /// The byte for the opposite colour in the same spelling, such as `w` for `b`.
    pub(crate) fn opposite(&self, cell: u8) -> Option<u8> {
        self.pair_of(cell).map(|[black, white]| if cell == black { white } else { black })
    }

    /// The bytes for black and white in the spelling that `cell` belongs to, if both are ASCII.
    pub(crate) fn pair_of(&self, cell: u8) -> Option<[u8; 2]> {
        let pair = self.pairs.iter().find(|pair| pair.contains(&char::from(cell)))?;
        pair.iter().all(char::is_ascii).then(|| pair.map(|cell| cell as u8))
    }

    /// The words after "expected" in an error message.
    pub(crate) fn expected(&self) -> String {
        match self.pairs[..] {
            [[black, white]] => printable(format!("a cell, `{black}` or `{white}`").as_bytes()),
            _ => "a cell: B, W, 1 or 0".to_owned(),
        }
    }
}

impl Default for Cells {
    fn default() -> Self {
        Self::of(&[['B', 'W'], ['b', 'w'], ['1', '0']])
    }
}

impl FromStr for Cells {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let reserved = |cell: char| {
            cell.is_whitespace() || cell.is_control() || "[]{}()\"'\\,;".contains(cell)
        };
        match text.chars().collect::<Vec<_>>()[..] {
            [black, white] if reserved(black) || reserved(white) => Err(Error::invalid(
                "a cell cannot be a space, a bracket, a quote, a backslash, a comma or a semicolon",
            )),
            [black, white] if black != white => Ok(Self::of(&[[black, white]])),
            _ => Err(Error::invalid(
                "expected two different characters, black then white, such as '#.'",
            )),
        }
    }
}

impl fmt::Debug for Cells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cells").field(&self.pairs).finish()
    }
}
