//! The header of a NumPy file: a Python dictionary with the type, the order and the shape.

use super::MAGIC;
use crate::column::{Element, ElementKind};
use crate::error::{ParseError, Parsed, quoted};
use crate::source::View;

const MAX_HEADER_LEN: usize = 1 << 20;
/// The longest string that is tried as a grid.
const MAX_STRING_LEN: usize = 4096;
const EXPECTED: &str = "bool, numbers or strings";
/// NumPy starts the data at a multiple of this.
const ALIGNMENT: usize = 64;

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

    /// The shape as Python prints it.
    pub fn shape_text(&self) -> String {
        let sizes: Vec<_> = self.shape.iter().take(8).map(u64::to_string).collect();
        format!("({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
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
            return Err(format!("found a structured dtype, expected {EXPECTED}"));
        }
        let element = element_of(between("descr", '\'', '\'')?)?;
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

/// Parses a NumPy type string, such as `<u2`.
pub(super) fn element_of(descr: &str) -> Result<Element, String> {
    let name = descr.trim_start_matches(['<', '>', '|', '=']);
    let size = name.get(1..).and_then(|size| size.parse().ok());
    let (kind, size) = match (name.as_bytes(), size) {
        (b"b1" | b"?", _) => (ElementKind::Bool, 1),
        ([b'S' | b'a', ..], Some(len @ 1..=MAX_STRING_LEN)) => (ElementKind::PaddedBytes, len),
        ([b'U', ..], Some(len @ 1..=MAX_STRING_LEN)) => (ElementKind::PaddedCharacters, 4 * len),
        ([b'i', ..], Some(size @ (1 | 2 | 4 | 8))) => (ElementKind::Signed, size),
        ([b'u', ..], Some(size @ (1 | 2 | 4 | 8))) => (ElementKind::Unsigned, size),
        ([b'f', ..], Some(size @ (2 | 4 | 8))) => (ElementKind::Float, size),
        ([b'O', ..], _) => {
            return Err(format!(
                "found pickled objects, which are never loaded; expected {EXPECTED}"
            ));
        }
        _ => {
            return Err(format!(
                "found the dtype {}, expected {EXPECTED}",
                quoted(descr.as_bytes())
            ));
        }
    };
    Ok(Element { kind, size, big_endian: descr.starts_with('>') })
}
