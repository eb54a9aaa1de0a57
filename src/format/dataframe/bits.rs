//! Bitmaps, as both formats store them: the first row in the lowest bit.

use std::ops::Range;

use arrow_buffer::BooleanBuffer;

/// For each byte, its bits as eight bytes.
pub(super) static SPREAD: [[u8; 8]; 256] = {
    let mut spread = [[0; 8]; 256];
    let mut bit = 0;
    while bit < 256 * 8 {
        spread[bit / 8][bit % 8] = ((bit / 8) >> (bit % 8) & 1) as u8;
        bit += 1;
    }
    spread
};

/// A byte for each bit.
pub(super) fn unpacked(bits: &BooleanBuffer) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(bits.len() + 64);
    for word in bits.bit_chunks().iter_padded() {
        bytes.extend_from_slice(
            word.to_le_bytes().map(|byte| SPREAD[usize::from(byte)]).as_flattened(),
        );
    }
    bytes.truncate(bits.len());
    bytes
}

/// The indices of the set bits. There is no branch on any of them.
pub(super) fn set_indices(bits: &BooleanBuffer) -> Vec<u32> {
    /// For each byte, the places of its set bits, and their number.
    static PLACES: [([u32; 8], usize); 256] = {
        let mut places = [([0; 8], 0); 256];
        let mut bit = 0;
        while bit < 256 * 8 {
            let (found, count) = &mut places[bit / 8];
            found[*count] = bit as u32 % 8;
            *count += (bit / 8) >> (bit % 8) & 1;
            bit += 1;
        }
        places
    };
    let mut indices = vec![0; bits.count_set_bits() + 8];
    let (mut first, mut len) = (0_u32, 0);
    for word in bits.bit_chunks().iter_padded() {
        for byte in word.to_le_bytes() {
            let (places, count) = &PLACES[usize::from(byte)];
            indices[len..len + 8].copy_from_slice(&places.map(|place| first.wrapping_add(place)));
            len += count;
            first = first.wrapping_add(8);
        }
    }
    indices.truncate(len);
    indices
}

/// This bit of each byte, eight to a byte.
pub(super) fn packed(bytes: &[u8], bit: u32) -> Vec<u8> {
    // The product has each byte's lowest bit in its highest byte.
    let pack = |eight: [u8; 8]| {
        let lowest = u64::from_le_bytes(eight) >> bit & 0x0101_0101_0101_0101;
        (lowest.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    let (eights, rest) = bytes.as_chunks();
    let last =
        (!rest.is_empty()).then(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
    eights.iter().copied().chain(last).map(pack).collect()
}

/// The bytes of a bitmap, with zeros after its end.
pub(super) fn stored(bits: &BooleanBuffer) -> Vec<u8> {
    let mut bytes =
        Vec::from_iter(bits.bit_chunks().iter_padded().map(u64::to_le_bytes)).into_flattened();
    bytes.truncate(bits.len().div_ceil(8));
    bytes
}

/// Those on some rows. For a filter, true means that the row is kept.
pub(super) struct RowVerdicts {
    pub is_true: BooleanBuffer,
    pub is_null: BooleanBuffer,
}

impl RowVerdicts {
    pub fn len(&self) -> usize {
        self.is_true.len()
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let slice = |bits: &BooleanBuffer| bits.slice(rows.start, rows.len());
        Self { is_true: slice(&self.is_true), is_null: slice(&self.is_null) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_are_packed_and_unpacked_at_any_offset() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in 0..150 {
            let bytes: Vec<u8> = (0..len).map(|_| rng.u8(..4)).collect();
            let high: Vec<u8> = bytes.iter().map(|byte| byte >> 1).collect();
            let start = rng.usize(..=len);
            let bits = BooleanBuffer::new(packed(&bytes, 1).into(), start, len - start);
            assert_eq!(unpacked(&bits), high[start..]);
            assert_eq!(set_indices(&bits), Vec::from_iter(bits.set_indices_u32()));
            assert_eq!(stored(&bits), packed(&high[start..], 0));
        }
    }
}
