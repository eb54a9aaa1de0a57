//! The type of a single value in an array or a column, and how to decode its bytes.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ElementKind {
    /// A byte that is 0 or 1.
    Bool,
    Signed,
    Unsigned,
    Float,
    /// Text or other bytes, of any length.
    Text,
    /// Text in bytes, padded with zeros. This is NumPy's `S`.
    PaddedBytes,
    /// Text in 32-bit code points, padded with zeros. This is NumPy's `U`.
    PaddedCharacters,
    #[cfg(feature = "columns")]
    Logical(super::logical::Logical),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Element {
    pub kind: ElementKind,
    /// The size in bytes, or 0 if values differ in length. A number has 1, 2, 4 or 8.
    pub size: usize,
    pub big_endian: bool,
}

impl Element {
    pub const BOOL: Self = Self::new(ElementKind::Bool, 1);
    pub const TEXT: Self = Self::new(ElementKind::Text, 0);

    pub const fn new(kind: ElementKind, size: usize) -> Self {
        Self { kind, size, big_endian: false }
    }

    pub fn is_text(self) -> bool {
        use ElementKind::{PaddedBytes, PaddedCharacters, Text};
        matches!(self.kind, Text | PaddedBytes | PaddedCharacters)
    }

    /// How many characters a value has room for. It is 0 for a number.
    pub fn max_characters(self) -> usize {
        match self.kind {
            ElementKind::PaddedBytes => self.size,
            ElementKind::PaddedCharacters => self.size / 4,
            _ => 0,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, ElementKind::Signed | ElementKind::Unsigned)
    }

    /// Formats the value as a CSV field would show it.
    pub fn text(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        let written = match (self.kind, self.size) {
            (ElementKind::Text, _) => return bytes.into(),
            #[cfg(feature = "columns")]
            (ElementKind::Logical(logical), _) => logical.text(bytes),
            (ElementKind::PaddedBytes, _) => {
                let padding = bytes.iter().rev().take_while(|&&byte| byte == 0).count();
                return bytes[..bytes.len() - padding].into();
            }
            (ElementKind::PaddedCharacters, _) => self.characters(bytes),
            (ElementKind::Bool, _) if bytes[0] <= 1 => (bytes[0] == 1).to_string(),
            (ElementKind::Float, 8) => format!("{:?}", self.float(bytes)),
            (ElementKind::Float, _) => format!("{:?}", self.float(bytes) as f32),
            _ => self.integer(bytes).to_string(),
        };
        written.into_bytes().into()
    }

    fn characters(self, bytes: &[u8]) -> String {
        let code = |bytes| Self { size: 4, ..self }.integer(bytes) as u32;
        let character = |bytes| char::from_u32(code(bytes)).unwrap_or(char::REPLACEMENT_CHARACTER);
        bytes.chunks(4).map(character).collect::<String>().trim_end_matches('\0').to_owned()
    }

    /// The value, if it is a number or a boolean.
    pub fn number(self, bytes: &[u8]) -> Option<f64> {
        match self.kind {
            ElementKind::Float => Some(self.float(bytes)),
            ElementKind::Bool | ElementKind::Signed | ElementKind::Unsigned => {
                Some(self.integer(bytes) as f64)
            }
            #[cfg(feature = "columns")]
            ElementKind::Logical(logical) => logical.whole_number(bytes),
            _ => None,
        }
    }

    /// How the number 1 is stored, in the first `size` bytes. `None` unless this is a number or a
    /// boolean.
    pub(super) fn stored_one(self) -> Option<[u8; 8]> {
        let bits = match (self.kind, self.size) {
            (ElementKind::Float, 2) => 0x3C00,
            (ElementKind::Float, 4) => 1_f32.to_bits().into(),
            (ElementKind::Float, _) => 1_f64.to_bits(),
            (ElementKind::Bool | ElementKind::Signed | ElementKind::Unsigned, _) => 1,
            _ => return None,
        };
        let mut bytes = bits.to_le_bytes();
        if self.big_endian {
            bytes[..self.size].reverse();
        }
        Some(bytes)
    }

    #[inline]
    pub fn integer(self, bytes: &[u8]) -> i128 {
        let join = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        let value =
            if self.big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rfold(0, join) };
        let spare = 64 - 8 * self.size;
        if self.kind == ElementKind::Signed {
            ((value << spare) as i64 >> spare).into()
        } else {
            value.into()
        }
    }

    fn float(self, bytes: &[u8]) -> f64 {
        let bits = self.integer(bytes);
        match self.size {
            2 => half_precision(bits as u16),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        }
    }
}

fn half_precision(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3FF) / 1024.0;
    let magnitude = match i32::from(bits >> 10 & 0x1F) {
        0 => fraction * 2_f64.powi(-14),
        0x1F if fraction == 0.0 => f64::INFINITY,
        0x1F => f64::NAN,
        exponent => (1.0 + fraction) * 2_f64.powi(exponent - 15),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

#[cfg(test)]
mod tests {
    use super::{Element, ElementKind};

    #[test]
    fn a_float_has_the_shortest_digits_of_its_own_size() {
        let text =
            |bytes: &[u8]| Element::new(ElementKind::Float, bytes.len()).text(bytes).to_vec();
        assert_eq!(text(&0.7_f32.to_le_bytes()), b"0.7");
        assert_eq!(text(&0.7_f64.to_le_bytes()), b"0.7");
        assert_eq!(text(&0xBE00_u16.to_le_bytes()), b"-1.5");
    }
}
