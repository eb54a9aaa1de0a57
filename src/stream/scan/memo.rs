//! The memo: a cache of what the plain code has said about each text.
//!
//! # How it works
//!
//! A file may have millions of records, but it has at most 512 grids in each spelling, and a
//! handful of answers. So each distinct text is parsed once by the plain code, and afterwards
//! looked up in a hash table. The table uses open addressing, and compares texts in one of three
//! ways:
//!
//! ```text
//! length     key                            check that the text is equal
//! 0 to 7     the text itself, and a 1 bit   none is needed
//! 8 to 16    a hash                         its first and last 8 bytes, kept in the entry
//! more       a hash                         the whole text, kept in one shared buffer
//! ```
//!
//! # Example
//!
//! ```text
//! text          key                 outcome
//! yes           0x01_73_65_79       a miss: the plain code says true, and that is stored
//! no            0x01_6F_6E          a miss: the plain code says false
//! yes           0x01_73_65_79       a hit
//! ```
//!
//! The 1 bit above the text tells `a` from `a\0`.
//!
//! # Why it is right
//!
//! A hit always compares the whole text, so a hash collision cannot give a wrong meaning. Callers
//! store only meanings that depend on nothing but the text and its context number. A full memo is
//! emptied, which costs time and changes no result.

use std::ops::Range;

const SLOT_BITS: u32 = 14;
const SLOTS: usize = 1 << SLOT_BITS;
/// Padding and mixed spellings can give far more than 512 texts, so these limits bound the memory.
const MAX_ENTRIES: usize = SLOTS / 2;
const MAX_TEXTS_LEN: usize = 1 << 20;
pub(super) const MAX_TEXT_LEN: usize = 4096;
/// The bit that is set in a key which is a hash, so that it never equals a short text's key.
const HASHED: u64 = 1 << 63;

/// A hash table from texts, each in a numbered context, to their meanings.
pub(crate) struct Memo<T> {
    /// The hash table. Each slot holds an index into `entries` plus one, or 0 if it is empty.
    slots: Box<[u16; SLOTS]>,
    entries: Vec<Entry<T>>,
    texts: Vec<u8>,
}

struct Entry<T> {
    key: u64,
    /// The first and the last eight bytes of the text. For up to 16 bytes they are all of it.
    ends: [[u8; 8]; 2],
    start: u32,
    len: u16,
    context: u16,
    meaning: T,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { slots: Box::new([0; SLOTS]), entries: Vec::new(), texts: Vec::new() }
    }
}

impl<T: Copy> Memo<T> {
    /// The meaning of `bytes[range]`, if it is known.
    #[inline(always)]
    pub fn get(&self, context: u16, bytes: &[u8], range: Range<usize>) -> Option<T> {
        let len = range.end.wrapping_sub(range.start);
        if len < 8
            && let Some(eight) = bytes.get(range.start..range.start + 8)
        {
            let key = short_key(eight.first_chunk()?, len);
            return self.find(context, key, |_| true);
        }
        let text = &bytes[range];
        if let (Some(first), Some(last), ..=16) = (text.first_chunk(), text.last_chunk(), len) {
            // The first and the last eight bytes are the whole text.
            let key = mix(len as u64, first, last) | HASHED;
            return self.find(context, key, |entry| {
                entry.ends == [*first, *last] && usize::from(entry.len) == len
            });
        }
        let has_text = |entry: &Entry<T>| {
            are_equal(&self.texts[entry.start as usize..][..entry.len.into()], text)
        };
        self.find(context, key_of(text), has_text)
    }

    #[inline(always)]
    fn find(&self, context: u16, key: u64, has_text: impl Fn(&Entry<T>) -> bool) -> Option<T> {
        let mut slot = first_slot(context, key);
        loop {
            let entry = self.entries.get(usize::from(self.slots[slot % SLOTS]).wrapping_sub(1))?;
            if entry.key == key && entry.context == context && has_text(entry) {
                return Some(entry.meaning);
            }
            slot += 1;
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Empties the memo, in a time that depends only on how many entries it has.
    pub fn clear(&mut self) {
        for entry in self.entries.drain(..) {
            let mut slot = first_slot(entry.context, entry.key);
            while std::mem::take(&mut self.slots[slot % SLOTS]) != 0 {
                slot += 1;
            }
        }
        self.texts.clear();
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() == MAX_ENTRIES || self.texts.len() > MAX_TEXTS_LEN
    }

    /// Adds a text that is not in the memo yet, unless it is very long. A full memo is emptied
    /// first.
    pub fn insert(&mut self, context: u16, text: &[u8], meaning: T) {
        if text.len() > MAX_TEXT_LEN {
            return;
        }
        if self.is_full() {
            self.clear();
        }
        let key = key_of(text);
        let mut slot = first_slot(context, key);
        while self.slots[slot % SLOTS] != 0 {
            slot += 1;
        }
        let (start, len) = (self.texts.len() as u32, text.len() as u16);
        let ends =
            [text.first_chunk(), text.last_chunk()].map(|eight| eight.copied().unwrap_or_default());
        self.entries.push(Entry { key, ends, start, len, context, meaning });
        self.texts.extend_from_slice(text);
        self.slots[slot % SLOTS] = self.entries.len() as u16;
    }

    /// Fills each slot with the meaning of its value, calling `read` on a miss. Stops at the first
    /// value that `read` declines, and returns how many slots it filled.
    #[inline(always)]
    pub fn read_all<'s>(
        &mut self,
        bytes: &[u8],
        values: impl Iterator<Item = (Range<usize>, &'s mut T)>,
        read: &mut dyn FnMut(&[u8]) -> Option<T>,
    ) -> usize
    where
        T: 's,
    {
        let mut taken = 0;
        for (value, slot) in values {
            let known = self.get(0, bytes, value.clone());
            let Some(meaning) = known.or_else(|| self.ask(&bytes[value], read)) else { break };
            *slot = meaning;
            taken += 1;
        }
        taken
    }

    #[cold]
    #[inline(never)]
    fn ask(&mut self, text: &[u8], read: &mut dyn FnMut(&[u8]) -> Option<T>) -> Option<T> {
        read(text).inspect(|&meaning| self.insert(0, text, meaning))
    }
}

#[inline(always)]
fn first_slot(context: u16, key: u64) -> usize {
    // This multiplier is the fractional part of √5. It happens to give each of the 512 decimal
    // masks a slot of its own.
    let hash = key.wrapping_mul(0x3C6E_F372_FE94_F82B) >> (u64::BITS - SLOT_BITS);
    hash as usize + usize::from(context)
}

/// The key of a text of at most seven bytes: those bytes, and a 1 bit above them.
#[inline(always)]
fn short_key(eight: &[u8; 8], len: usize) -> u64 {
    let above = 1 << (8 * len);
    u64::from_le_bytes(*eight) & (above - 1) | above
}

#[inline(always)]
fn key_of(text: &[u8]) -> u64 {
    let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) else {
        let padded = std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
        return short_key(&padded, text.len());
    };
    let mut hash = mix(text.len() as u64, first, last);
    if text.len() > 16 {
        // Together with the first and the last eight bytes, these cover the whole text.
        for [a, b] in text[8..].as_chunks::<8>().0.as_chunks().0 {
            hash = mix(hash, a, b);
        }
        hash = mix(hash, first, text[..text.len() - 8].last_chunk().unwrap_or(last));
    }
    hash | HASHED
}

/// Folds both halves of a 128-bit product, so that every input bit affects the whole hash.
#[inline(always)]
fn mix(hash: u64, a: &[u8; 8], b: &[u8; 8]) -> u64 {
    let a = u64::from_le_bytes(*a) ^ 0x9E37_79B9_7F4A_7C15;
    let b = u64::from_le_bytes(*b) ^ 0xD6E8_FEB8_6659_FD93 ^ hash;
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// Compares two texts. For the usual lengths this avoids the call of `memcmp` that `==` makes.
#[inline(always)]
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn at_both_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    match b.len() {
        len if len != a.len() => false,
        16..=32 => at_both_ends::<16>(a, b),
        33..=64 => at_both_ends::<32>(a, b),
        _ => a == b,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_value_of_any_length_is_asked_about_once() {
        let text = b"ab\0 ab ab\0 a_long_word a_long_word ab";
        let values = [0..2, 0..3, 4..6, 7..10, 11..22, 23..34, 35..37, 4..4, 0..2];
        let mut asked = 0;
        let mut read = |value: &[u8]| {
            asked += 1;
            Some(value.len()).filter(|&len| len > 0)
        };
        let mut lens = [0; 9];
        assert_eq!(Memo::default().read_all(text, values.into_iter().zip(&mut lens), &mut read), 7);
        assert_eq!((lens, asked), ([2, 3, 2, 3, 11, 11, 2, 0, 0], 4));
    }

    #[test]
    fn every_byte_and_the_context_tell_texts_apart() {
        for len in 1..80 {
            let text = vec![b'a'; len];
            let mut memo = Memo::default();
            memo.insert(1, &text, ());
            assert_eq!([0, 1].map(|context| memo.get(context, &text, 0..len)), [None, Some(())]);
            for at in 0..len {
                let mut other = text.clone();
                other[at] = b'b';
                assert!(
                    key_of(&other) != key_of(&text) && !are_equal(&other, &text),
                    "{at} of {len}"
                );
            }
        }
    }

    #[test]
    fn texts_that_never_repeat_take_bounded_memory() {
        let mut memo = Memo::default();
        for number in 0..3 * MAX_ENTRIES {
            let text = format!("{number:width$}", width = number / MAX_ENTRIES * 500).into_bytes();
            memo.insert(0, &text, number);
            assert_eq!(memo.get(0, &text, 0..text.len()), Some(number));
            assert!(memo.len() <= MAX_ENTRIES && memo.texts.len() <= MAX_TEXTS_LEN + MAX_TEXT_LEN);
        }
    }

    #[test]
    fn no_two_masks_share_a_slot() {
        let slot = |mask: u16| first_slot(0, key_of(mask.to_string().as_bytes()));
        assert_eq!((0..512).map(slot).collect::<HashSet<_>>().len(), 512);
    }
}
