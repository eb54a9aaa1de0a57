//! Comparing and looking up texts of up to 64 bytes, each between two marks.
//!
//! A text is loaded together with the bytes before it, so that its end is at a fixed place. One
//! comparison then covers 32 bytes, and a bitmask leaves out those that are not the text's own.
//!
//! ```text
//! loaded    …ol": 0.25, "grid":
//! own                 111111111
//! ```

use super::Simd;
use super::lanes::{BLOCK_LEN, Block, Half, Lanes, Scalar, Vector};

const HALF_LEN: usize = size_of::<Half>();
const SLOT_BITS: u32 = 9;

/// A text to compare others with.
#[derive(Clone, Copy)]
struct ShortText {
    /// The text, preceded by arbitrary bytes to fill the block.
    block: Block,
    len: usize,
    /// A bit for each of the text's own bytes, in each half of the block.
    own: [u32; 2],
}

impl ShortText {
    fn new(text: &[u8], marks: [u16; 2]) -> Option<Self> {
        let (block, len) = load(text, marks).filter(|(_, len)| (1..=BLOCK_LEN).contains(len))?;
        let own = u64::MAX << (BLOCK_LEN - len);
        Some(Self { block: *block, len, own: [own as u32, (own >> HALF_LEN) as u32] })
    }

    #[inline(always)]
    fn equals(&self, lanes: impl Lanes, block: &Block, len: usize) -> bool {
        let is_same = |half: usize| {
            lanes.differing(&block.as_chunks().0[half], &self.block.as_chunks().0[half])
                & self.own[half]
                == 0
        };
        len == self.len && is_same(1) && (len <= HALF_LEN || is_same(0))
    }
}

/// Returns the block that ends where the text between two marks does, and the text's length.
#[inline(always)]
fn load(text: &[u8], [start, end]: [u16; 2]) -> Option<(&Block, usize)> {
    Some((text.get(..end.into())?.last_chunk()?, usize::from(end).wrapping_sub(start.into())))
}

/// A hash of a text's length, its first byte, and its last eight.
#[inline(always)]
fn slot_of(block: &Block, len: usize) -> usize {
    static OWN_IN_LAST_WORD: [u64; BLOCK_LEN] = {
        let mut masks = [u64::MAX; BLOCK_LEN];
        let mut len = 1;
        while len < 8 {
            masks[BLOCK_LEN - len] <<= 8 * (8 - len);
            len += 1;
        }
        masks
    };
    let start = len.wrapping_neg() % BLOCK_LEN;
    let last = u64::from_le_bytes(block.as_chunks().0[7]) & OWN_IN_LAST_WORD[start];
    let sum = last.wrapping_add(u64::from(block[start]) * 4).wrapping_add(start as u64);
    (sum.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOT_BITS)) as usize
}

/// A direct-mapped cache from short texts to numbers. A new text evicts the one in its slot.
pub(crate) struct TextCache(Box<[Slot; 1 << SLOT_BITS]>);

#[derive(Clone, Copy)]
#[repr(align(128))]
struct Slot(ShortText, u32);

impl Default for TextCache {
    fn default() -> Self {
        let nothing = ShortText { block: [0; BLOCK_LEN], len: usize::MAX, own: [0; 2] };
        Self(Box::new([Slot(nothing, 0); _]))
    }
}

impl TextCache {
    /// Caches the text between two marks, unless it is longer than a block or ends within the first
    /// block of `text`.
    pub fn insert(&mut self, text: &[u8], marks: [u16; 2], number: u32) {
        if let Some(short) = ShortText::new(text, marks) {
            self.0[slot_of(&short.block, short.len)] = Slot(short, number);
        }
    }

    /// Looks up the text between each pair of marks, up to the first miss. Returns how many
    /// `numbers` it filled.
    pub fn read(&self, simd: Simd, text: &[u8], pairs: &[[u16; 2]], numbers: &mut [u32]) -> usize {
        dispatch!(simd, simd => self.look_up(Vector(simd), text, pairs, numbers), else self.look_up(Scalar, text, pairs, numbers))
    }

    #[inline(always)]
    fn look_up(
        &self,
        lanes: impl Lanes,
        text: &[u8],
        pairs: &[[u16; 2]],
        numbers: &mut [u32],
    ) -> usize {
        let slots = &*self.0;
        let mut done = 0;
        for (&marks, number) in pairs.iter().zip(numbers) {
            let Some((block, len)) = load(text, marks) else { break };
            let Slot(known, its_number) = &slots[slot_of(block, len)];
            if !known.equals(lanes, block, len) {
                break;
            }
            *number = *its_number;
            done += 1;
        }
        done
    }
}

impl Simd {
    /// Looks at every `stride`-th pair of marks, and counts the leading texts that equal the first.
    pub(crate) fn count_equal(self, text: &[u8], pairs: &[[u16; 2]], stride: usize) -> usize {
        let text_at = |&[start, end]: &[u16; 2]| &text[start.into()..end.into()];
        let alike =
            pairs.iter().step_by(stride).take_while(|marks| text_at(marks) == text_at(&pairs[0]));
        // Only texts that end beyond the first block can be loaded, so those before are compared plainly.
        let loadable =
            alike.clone().enumerate().find(|(_, [_, end])| usize::from(*end) >= BLOCK_LEN);
        let Some((before, first)) =
            loadable.and_then(|(nth, &marks)| Some((nth, ShortText::new(text, marks)?)))
        else {
            return alike.count();
        };
        let rest = &pairs[before * stride..];
        before
            + dispatch!(self, simd => count_equal(Vector(simd), first, text, rest, stride), else count_equal(Scalar, first, text, rest, stride))
    }
}

#[inline(always)]
fn count_equal(
    lanes: impl Lanes,
    first: ShortText,
    text: &[u8],
    pairs: &[[u16; 2]],
    stride: usize,
) -> usize {
    let mut index = 0;
    while let Some(&marks) = pairs.get(index)
        && let Some((block, len)) = load(text, marks)
        && first.equals(lanes, block, len)
    {
        index += stride;
    }
    index / stride
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_own_bytes_and_each_of_them_tell_a_text_from_another() {
        for (simd, len) in Simd::available().flat_map(|simd| (1..70).map(move |len| (simd, len))) {
            let pairs = [0, 100, 200, 300].map(|start| [start, start + len]);
            let mut text: Vec<u8> =
                (0..400).map(|at| if at % 100 < len { b'a' } else { at as u8 }).collect();
            let mut cache = TextCache::default();
            cache.insert(&text, pairs[1], 7);
            let cached = if len <= 64 { 3 } else { 0 };
            let mut numbers = [0; 3];
            assert_eq!(cache.read(simd, &text, &pairs[1..], &mut numbers), cached);
            assert_eq!(numbers[..cached], [7; 3][..cached]);
            assert_eq!([1, 2].map(|stride| simd.count_equal(&text, &pairs, stride)), [4, 2]);
            for at in 200..200 + usize::from(len) {
                text[at] = b'b';
                assert_eq!(cache.read(simd, &text, &pairs[1..], &mut numbers), cached.min(1));
                assert_eq!(simd.count_equal(&text, &pairs, 1), 2, "{simd}, byte {at} of {len}");
                text[at] = b'a';
            }
        }
    }
}
