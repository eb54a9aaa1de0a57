//! Totals for each value of a field.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::batch::Groups;
use crate::error::{Error, Result};

const MAX_GROUPS: usize = 1_000_000;
const MAX_TEXT_LEN: usize = 32 << 20;
/// The group of the records that have no value.
const NULL: &[u8] = b"null";

/// `N` counts for each value. A million of them must fit in memory, so the values share one buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct GroupTotals<const N: usize> {
    /// Indices of `counts` and `ends`.
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
    counts: Vec<[u64; N]>,
    /// Where each value ends in `text`.
    ends: Vec<u32>,
    text: Vec<u8>,
}

fn value_of<'a>(text: &'a [u8], ends: &[u32], index: u32) -> &'a [u8] {
    let start = index.checked_sub(1).map_or(0, |before| ends[before as usize]);
    &text[start as usize..ends[index as usize] as usize]
}

impl<const N: usize> GroupTotals<N> {
    #[inline]
    pub fn entry(&mut self, value: Option<&[u8]>) -> &mut [u64; N] {
        let value = value.unwrap_or(NULL);
        let hash = self.hasher.hash_one(value);
        let found =
            self.table.find(hash, |&index| value_of(&self.text, &self.ends, index) == value);
        let index = found.copied().unwrap_or_else(|| self.insert(hash, value));
        &mut self.counts[index as usize]
    }

    /// Adds 1 for each of these records of a batch, to the count that comes with it.
    pub fn count(&mut self, groups: &Groups, records: impl Iterator<Item = (usize, usize)>) {
        let mut by_id = vec![[0_u32; N]; groups.id_count()];
        records.for_each(|(index, which)| by_id[groups.id(index).index()][which] += 1);
        for (id, counts) in by_id.into_iter().enumerate().filter(|(_, counts)| *counts != [0; N]) {
            let sums = self.entry(groups.value(id));
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += u64::from(count));
        }
    }

    fn insert(&mut self, hash: u64, value: &[u8]) -> u32 {
        let index = self.counts.len() as u32;
        self.text.extend_from_slice(value);
        self.ends.push(self.text.len() as u32);
        self.counts.push([0; N]);
        self.table.insert_unique(hash, index, |&index| {
            self.hasher.hash_one(value_of(&self.text, &self.ends, index))
        });
        index
    }

    /// Adds the other's counts. Values that are not UTF-8 become text here.
    pub fn add(&mut self, other: &Self) -> Result<()> {
        for (index, counts) in (0..).zip(&other.counts) {
            let value = String::from_utf8_lossy(value_of(&other.text, &other.ends, index));
            self.entry(Some(value.as_bytes()))
                .iter_mut()
                .zip(counts)
                .for_each(|(sum, count)| *sum += count);
            if self.counts.len() > MAX_GROUPS {
                return Err(Error::invalid("found more than 1,000,000 groups, which is the limit"));
            }
            if self.text.len() > MAX_TEXT_LEN {
                return Err(Error::invalid(
                    "found more than 32 MiB of names of groups, which is the limit",
                ));
            }
        }
        Ok(())
    }

    /// The same, without a copy if this has none.
    pub fn absorb(&mut self, other: Self) -> Result<()> {
        if self.counts.is_empty() {
            *self = other;
            return Ok(());
        }
        self.add(&other)
    }

    pub fn clear(&mut self) {
        self.table.clear();
        self.counts.clear();
        self.ends.clear();
        self.text.clear();
    }

    pub fn size(&self) -> usize {
        self.counts.len() * size_of::<([u64; N], u32, u64)>() + self.text.len()
    }

    /// Whole numbers come first and in their order, then other values, and `null` last.
    pub fn sorted(&self) -> impl ExactSizeIterator<Item = (&str, [u64; N])> {
        let value = |index| value_of(&self.text, &self.ends, index);
        let mut order: Vec<u32> = (0..self.counts.len() as u32).collect();
        order.sort_unstable_by_key(|&index| {
            let value = value(index);
            let digits =
                if value.iter().all(u8::is_ascii_digit) { value.len() } else { usize::MAX };
            (value == NULL, digits, value)
        });
        order.into_iter().map(move |index| {
            (str::from_utf8(value(index)).unwrap_or_default(), self.counts[index as usize])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::GroupTotals;

    #[test]
    fn totals_add_up_and_come_in_reading_order() {
        let (mut part, mut all) = (GroupTotals::<1>::default(), GroupTotals::default());
        for value in [
            Some(&b"b"[..]),
            None,
            Some(b"10"),
            Some(b"9"),
            Some(b"\xFF"),
            Some(b"\xFE"),
            Some(b"b"),
        ] {
            part.entry(value)[0] += 1;
        }
        all.add(&part).unwrap();
        all.add(&part).unwrap();
        let expected = [("9", [2]), ("10", [2]), ("b", [4]), ("\u{FFFD}", [4]), ("null", [2])];
        assert_eq!(all.sorted().collect::<Vec<_>>(), expected);
    }
}
