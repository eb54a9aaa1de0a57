//! Sets of bytes that two shuffles can test.

/// Some ASCII bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ByteSet {
    /// Byte `b` is listed if bit `b / 16` of entry `b % 16` is set.
    pub(super) listed: [u8; 16],
}

impl ByteSet {
    pub fn only(bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut listed = [0; 16];
        for byte in bytes {
            listed[usize::from(byte % 16)] |= 1 << (byte / 16);
        }
        Self { listed }
    }

    pub(super) fn contains(&self, byte: u8) -> bool {
        byte.is_ascii() && self.listed[usize::from(byte % 16)] >> (byte / 16) & 1 == 1
    }
}
