//! What plain code has said about short words, such as answers and masks.

use std::ops::Range;

use super::head::spread;

const SLOT_BITS: u32 = 12;
const SLOTS: usize = 1 << SLOT_BITS;

/// Each word has one slot, and takes it from any other.
pub(super) struct Memo<T> {
    /// The bytes of a word and its length. No word has the key 0.
    keys: [u64; SLOTS],
    values: [T; SLOTS],
}

impl<T: Copy + Default> Default for Memo<T> {
    fn default() -> Self {
        Self { keys: [0; SLOTS], values: [T::default(); SLOTS] }
    }
}

impl<T: Copy> Memo<T> {
    /// Fills each slot with what `read` says about its word, up to the first that it declines, and
    /// returns how many came before that.
    #[inline(always)]
    pub fn read_all<'s>(
        &mut self,
        bytes: &[u8],
        words: impl Iterator<Item = (Range<usize>, &'s mut T)>,
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> usize
    where
        T: 's,
    {
        let Self { keys, values } = self;
        let mut taken = 0;
        for (word, meaning) in words {
            let Some(key) = key_of(bytes, word.clone()) else {
                let Some(value) = ask(&read, bytes, word) else { break };
                *meaning = value;
                taken += 1;
                continue;
            };
            let slot = spread(key, SLOT_BITS);
            if key != keys[slot] {
                let Some(value) = ask(&read, bytes, word) else { break };
                keys[slot] = key;
                values[slot] = value;
            }
            *meaning = values[slot];
            taken += 1;
        }
        taken
    }
}

#[cold]
#[inline(never)]
fn ask<T>(read: impl Fn(&[u8]) -> Option<T>, bytes: &[u8], word: Range<usize>) -> Option<T> {
    read(&bytes[word])
}

/// The bytes of a word of at most seven, and a set bit above them.
#[inline(always)]
fn key_of(bytes: &[u8], word: Range<usize>) -> Option<u64> {
    let len = word.end.wrapping_sub(word.start);
    let above = (len < 8).then(|| 1 << (8 * len))?;
    let eight = bytes.get(word.start..word.start + 8)?.first_chunk()?;
    Some(u64::from_le_bytes(*eight) & (above - 1) | above)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_short_word_is_asked_about_once() {
        let text = b"ab\0 ab ab\0 a_long_word a_long_word";
        let words = [0..2, 0..3, 4..6, 7..10, 11..22, 23..34, 4..4, 0..2];
        let asked = Cell::new(0);
        let read = |word: &[u8]| {
            asked.set(asked.get() + 1);
            Some(word.len()).filter(|&len| len > 0)
        };
        let mut lens = [0; 8];
        assert_eq!(Memo::default().read_all(text, words.into_iter().zip(&mut lens), read), 6);
        assert_eq!((lens, asked.get()), ([2, 3, 2, 3, 11, 11, 0, 0], 5));
    }

    #[test]
    fn no_two_masks_share_a_slot() {
        let slot = |mask: u16| {
            let padded = format!("{mask:<8}");
            spread(key_of(padded.as_bytes(), 0..padded.trim_end().len()).unwrap(), SLOT_BITS)
        };
        assert_eq!((0..512).map(slot).collect::<HashSet<_>>().len(), 512);
    }
}
