//! The header of a NumPy file: a Python dictionary with the type, the order and the shape.

use super::MAGIC;
use crate::error::{ParseError, Parsed, quoted};
use crate::source::View;

const MAX_HEADER_LEN: usize = 1 << 20;
/// NumPy starts the data at a multiple of this.
const ALIGNMENT: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Bool,
    Signed,
    Unsigned,
    /// `S1`: a byte of text.
    Byte,
    /// `U1`: a code point.
    Character,
}

/// The type of an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Element {
    pub kind: Kind,
    pub size: usize,
    pub big_endian: bool,
}

pub(super) struct NpyHeader {
    pub element: Element,
    pub fortran_order: bool,
    pub shape: Vec<u64>,
    /// Where the data starts.
    pub len: usize,
}

/// The header of a C-order array of bool with this shape.
pub(crate) fn bool_header(shape: &str) -> Vec<u8> {
    let text = format!("{{'descr': '|b1', 'fortran_order': False, 'shape': {shape}, }}");
    let prefix = MAGIC.len() + 4;
    let len = (prefix + text.len() + 1).next_multiple_of(ALIGNMENT) - prefix;
    let padded = format!("{text:width$}\n", width = len - 1);
    [MAGIC, &[1, 0], &(len as u16).to_le_bytes(), padded.as_bytes()].concat()
}

impl NpyHeader {
    pub fn parse(view: View<'_>) -> Parsed<Self> {
        let take = |start: usize, len: usize| match view.get(start + len - 1)? {
            Some(_) => Ok(&view.bytes[start..start + len]),
            None => Err(ParseError::bad(
                view.bytes.len(),
                "found the end of the file, expected the rest of the npy header: it is cut short",
            )),
        };
        if take(0, MAGIC.len())? != MAGIC {
            return Err(ParseError::bad(0, "found no npy magic number, expected a NumPy array"));
        }
        let size_len = match take(MAGIC.len(), 2)?[0] {
            1 => 2,
            2 | 3 => 4,
            version => {
                return Err(ParseError::bad(
                    MAGIC.len(),
                    format!("found npy version {version}, expected 1 to 3"),
                ));
            }
        };
        let start = MAGIC.len() + 2 + size_len;
        let len = take(start - size_len, size_len)?
            .iter()
            .rfold(0, |len, &byte| len << 8 | usize::from(byte));
        if len > MAX_HEADER_LEN {
            return Err(ParseError::bad(
                start - size_len,
                "found an npy header of more than 1 MiB, which is the limit",
            ));
        }
        let text = String::from_utf8_lossy(take(start, len)?);
        Self::from_text(&text, start + len).map_err(|message| ParseError::bad(start, message))
    }

    fn from_text(text: &str, len: usize) -> Result<Self, String> {
        let text: String = text
            .chars()
            .filter(|c| !c.is_whitespace())
            .map(|c| if c == '"' { '\'' } else { c })
            .collect();
        let damaged =
            |key: &str| format!("found no readable `{key}` in the npy header: it is damaged");
        let value = |key: &str| {
            Ok::<_, String>(text.split_once(&format!("'{key}':")).ok_or_else(|| damaged(key))?.1)
        };
        let between = |key: &str, open, close| {
            let inside = value(key)?.strip_prefix(open).and_then(|rest| rest.split_once(close));
            inside.map(|(inside, _)| inside).ok_or_else(|| damaged(key))
        };
        if value("descr")?.starts_with('[') {
            return Err("found a structured dtype, expected bool, integers, S1 or U1".to_owned());
        }
        let element = Element::parse(between("descr", '\'', '\'')?)?;
        let fortran_order = match value("fortran_order")? {
            order if order.starts_with("True") => true,
            order if order.starts_with("False") => false,
            _ => return Err(damaged("fortran_order")),
        };
        // Python 2 wrote long integers with an `L`.
        let sizes = between("shape", '(', ')')?
            .split_terminator(',')
            .map(|size| size.trim_end_matches('L').parse());
        let shape = sizes.collect::<Result<_, _>>().map_err(|_| damaged("shape"))?;
        Ok(Self { element, fortran_order, shape, len })
    }
}

impl Element {
    fn parse(descr: &str) -> Result<Self, String> {
        let (kind, size) = match descr.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
            b"b1" | b"?" => (Kind::Bool, 1),
            b"S1" | b"a1" => (Kind::Byte, 1),
            b"U1" => (Kind::Character, 4),
            [b'i', size @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Signed, size - b'0'),
            [b'u', size @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Unsigned, size - b'0'),
            [b'O', ..] => return Err(
                "found pickled objects, which are never loaded; expected bool, integers, S1 or U1"
                    .to_owned(),
            ),
            _ => {
                return Err(format!(
                    "found the dtype {}, expected bool, integers, S1 or U1",
                    quoted(descr.as_bytes())
                ));
            }
        };
        Ok(Self { kind, size: size.into(), big_endian: descr.starts_with('>') })
    }

    /// The number that these bytes hold.
    #[inline]
    pub fn value(self, bytes: &[u8]) -> i128 {
        let join = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        let value =
            if self.big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rfold(0, join) };
        let spare = 64 - 8 * self.size;
        if self.kind == Kind::Signed {
            ((value << spare) as i64 >> spare).into()
        } else {
            value.into()
        }
    }
}
