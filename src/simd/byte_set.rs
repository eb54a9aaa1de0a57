//! Sets of ASCII bytes, laid out so that two shuffles test a whole vector.

/// A set of ASCII bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ByteSet {
    /// Byte `b` is in the set if bit `b / 16` of entry `b % 16` is set.
    pub(super) listed: [u8; 16],
}

impl ByteSet {
    pub const fn only(mut bytes: &[u8]) -> Self {
        let mut listed = [0; 16];
        while let [byte, rest @ ..] = bytes {
            listed[*byte as usize % 16] |= 1 << (*byte / 16);
            bytes = rest;
        }
        Self { listed }
    }

    #[inline]
    pub const fn contains(&self, byte: u8) -> bool {
        byte.is_ascii() && self.listed[byte as usize % 16] >> (byte / 16) & 1 == 1
    }

    /// The set as a table, which is quicker to ask about one byte after another.
    pub const fn table(&self) -> [bool; 256] {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 128 {
            table[byte as usize] = self.contains(byte);
            byte += 1;
        }
        table
    }
}
