//! Totals for each combination of values in the fields that records are grouped by.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::batch::{Groups, InputInfo, NULL_GROUP};
use crate::error::{Error, Hint, Result};
use crate::text;

const MAX_GROUPS: usize = 1_000_000;
const MAX_TEXT_LEN: usize = 32 << 20;
/// A batch whose fields make more combinations than this is counted record by record.
const MAX_COMBINATIONS: usize = 1 << 13;

/// The byte after each name in a key. Names are UTF-8, which never has this byte.
const SEPARATOR: u8 = 0xFF;
/// The name in a key for a record that lacks the field. It is not valid UTF-8 either.
const ABSENT: &[u8] = &[0xFE];

/// A group's name in each grouping field, outermost first, joined into one hashable key.
#[derive(Clone, Debug, Default)]
pub(crate) struct GroupKey(Vec<u8>);

impl GroupKey {
    pub fn of_record(groups: &Groups, fields: usize, record: usize) -> Self {
        let mut key = Self::default();
        key.set((0..fields).map(|nth| groups.field(nth).get(record)));
        key
    }

    fn set<'a>(&mut self, names: impl Iterator<Item = Option<&'a [u8]>>) {
        self.0.clear();
        for name in names {
            match name {
                None => self.0.extend(ABSENT),
                Some(name) => self.0.extend(text::as_text_or_hex(name).as_bytes()),
            }
            self.0.push(SEPARATOR);
        }
    }
}

fn names_in(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    key.split_inclusive(|&byte| byte == SEPARATOR).map(|name| &name[..name.len() - 1])
}

/// Supplies the grouping fields that records lack, from the partitions in the input's path.
pub(crate) struct Fallback(Vec<FallbackField>);

struct FallbackField {
    name: String,
    /// The value that the current input's path gives the field.
    from_path: Option<Vec<u8>>,
    /// Whether some record or path has had the field.
    is_found: bool,
}

impl Fallback {
    pub fn new(fields: &[String]) -> Self {
        let field =
            |name: &String| FallbackField { name: name.clone(), from_path: None, is_found: false };
        Self(fields.iter().map(field).collect())
    }

    pub fn open(&mut self, input: &InputInfo) {
        for field in &mut self.0 {
            field.from_path = input.partition(&field.name).map(<[u8]>::to_vec);
        }
    }

    /// Refuses a field that no record of the run has had, which is probably mistyped.
    pub fn check_all_found(&self) -> Result<()> {
        match self.0.iter().find(|field| !field.is_found) {
            Some(field) => Err(Error::absent_field(&field.name).hinting(Hint::CHECK_BY)),
            None => Ok(()),
        }
    }
}

/// A map from group keys to `N` counts each. It may have a million entries, so the keys share one
/// buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct GroupTotals<const N: usize> {
    /// Indices of `counts` and `ends`.
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
    counts: Vec<[u64; N]>,
    /// Where each key ends in `text`.
    ends: Vec<u32>,
    text: Vec<u8>,
}

fn key_at<'a>(text: &'a [u8], ends: &[u32], index: u32) -> &'a [u8] {
    let start = index.checked_sub(1).map_or(0, |before| ends[before as usize]);
    &text[start as usize..ends[index as usize] as usize]
}

fn add_counts<const N: usize>(sums: &mut [u64; N], counts: [u64; N]) {
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
}

impl<const N: usize> GroupTotals<N> {
    #[inline]
    pub fn entry(&mut self, key: &GroupKey) -> &mut [u64; N] {
        let hash = self.hasher.hash_one(&key.0[..]);
        let found = self.table.find(hash, |&index| key_at(&self.text, &self.ends, index) == key.0);
        let index = found.copied().unwrap_or_else(|| self.insert(hash, &key.0));
        &mut self.counts[index as usize]
    }

    fn insert(&mut self, hash: u64, key: &[u8]) -> u32 {
        let index = self.counts.len() as u32;
        self.text.extend_from_slice(key);
        self.ends.push(self.text.len() as u32);
        self.counts.push([0; N]);
        self.table.insert_unique(hash, index, |&index| {
            self.hasher.hash_one(key_at(&self.text, &self.ends, index))
        });
        index
    }

    /// Adds the counts of records that have none of the fields.
    pub fn add_ungrouped(&mut self, fields: usize, counts: [u64; N]) {
        if counts != [0; N] {
            add_counts(self.entry(&GroupKey::of_record(Groups::NONE, fields, 0)), counts);
        }
    }

    /// Counts a batch. For each record, `which` says which of its group's `N` counts to increment.
    pub fn count(&mut self, groups: &Groups, fields: usize, which: &[u8]) {
        let fields: Vec<_> = (0..fields).map(|nth| groups.field(nth)).collect();
        let mut key = GroupKey::default();
        let combinations =
            fields.iter().fold(1, |all, field| field.names.id_count().saturating_mul(all));
        if combinations > MAX_COMBINATIONS {
            for (record, &which) in which.iter().enumerate() {
                key.set(fields.iter().map(|field| field.get(record)));
                self.entry(&key)[usize::from(which)] += 1;
            }
            return;
        }
        // Each record gets the index of a dense counter: a mixed-radix number with one digit for
        // `which`, and one for each field's id.
        let mut counters: Vec<u32> = which.iter().map(|&which| which.into()).collect();
        let mut weight = N;
        let mut weights = Vec::new();
        for field in &fields {
            for (counter, id) in counters.iter_mut().zip(&field.ids) {
                *counter += id.index() as u32 * weight as u32;
            }
            weights.push(weight / N);
            weight *= field.names.id_count();
        }
        let mut counts = vec![0_u32; weight];
        counters.iter().for_each(|&counter| counts[counter as usize] += 1);
        for (combination, counts) in counts.chunks(N).enumerate() {
            let counts = std::array::from_fn(|which| counts[which].into());
            if counts != [0; N] {
                key.set(fields.iter().zip(&weights).map(|(field, weight)| {
                    field.names.get(combination / weight % field.names.id_count())
                }));
                add_counts(self.entry(&key), counts);
            }
        }
    }

    /// Adds the counts of part of an input, and fills in the fields that its records lack from
    /// `fallback`.
    pub fn add(&mut self, part: &Self, fallback: &mut Fallback) -> Result<()> {
        let mut key = GroupKey::default();
        for (index, &counts) in (0..).zip(&part.counts) {
            let names = names_in(key_at(&part.text, &part.ends, index));
            key.set(names.zip(&mut fallback.0).map(
                |(own, FallbackField { from_path, is_found, .. })| {
                    let name = Some(own).filter(|&own| own != ABSENT).or(from_path.as_deref());
                    *is_found |= name.is_some();
                    name.or(Some(NULL_GROUP))
                },
            ));
            self.add_within_limits(&key, counts)?;
        }
        Ok(())
    }

    /// Adds the totals of a whole input. If `self` is empty, they are moved and not copied.
    pub fn absorb(&mut self, other: Self) -> Result<()> {
        if self.counts.is_empty() {
            *self = other;
            return Ok(());
        }
        for (index, &counts) in (0..).zip(&other.counts) {
            let key = GroupKey(key_at(&other.text, &other.ends, index).to_vec());
            self.add_within_limits(&key, counts)?;
        }
        Ok(())
    }

    fn add_within_limits(&mut self, key: &GroupKey, counts: [u64; N]) -> Result<()> {
        add_counts(self.entry(key), counts);
        if self.counts.len() > MAX_GROUPS {
            return Err(Error::invalid("found more than 1,000,000 groups, which is the limit"));
        }
        // The separators do not count towards the limit, and each key has at least one.
        if self.text.len() - self.counts.len() > MAX_TEXT_LEN {
            let message = "found more than 32 MiB of names of groups, which is the limit";
            return Err(Error::invalid(message));
        }
        Ok(())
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

    /// Returns the totals by the first `depth` fields, sorted. In each field, whole numbers come
    /// first and in numeric order, then other values, and `null` last.
    pub fn sorted(&self, depth: usize) -> impl ExactSizeIterator<Item = (Vec<&str>, [u64; N])> {
        let names = move |index| names_in(key_at(&self.text, &self.ends, index)).take(depth);
        let rank = |name: &[u8]| {
            let digits = if name.iter().all(u8::is_ascii_digit) { name.len() } else { usize::MAX };
            (name == NULL_GROUP, digits)
        };
        let ranked = |index| names(index).map(|name| (rank(name), name));
        let mut order: Vec<u32> = (0..self.counts.len() as u32).collect();
        order.sort_unstable_by(|&a, &b| ranked(a).cmp(ranked(b)));
        let alike = order.chunk_by(|&a, &b| names(a).eq(names(b)));
        let lens: Vec<u32> = alike.map(|members| members.len() as u32).collect();
        let mut start = 0;
        lens.into_iter().map(move |len| {
            let members = &order[start..start + len as usize];
            start += members.len();
            let mut sums = [0; N];
            members.iter().for_each(|&index| add_counts(&mut sums, self.counts[index as usize]));
            (names(members[0]).map(|name| str::from_utf8(name).unwrap_or_default()).collect(), sums)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_add_up_and_come_in_reading_order() {
        let (mut part, mut all) = (GroupTotals::<1>::default(), GroupTotals::default());
        let names: [&[u8]; 6] = [b"b", b"10", b"9", b"\xFF", b"\xFE", b"b"];
        for (row, name) in names.map(Some).into_iter().chain([None]).enumerate() {
            let mut key = GroupKey::default();
            key.set([name, (row == 0).then_some(&b"own"[..])].into_iter());
            part.entry(&key)[0] += 1;
        }
        let mut fallback = Fallback::new(&["a".to_owned(), "b".to_owned()]);
        fallback.0[1].from_path = Some(b"path".to_vec());
        all.add(&part, &mut fallback).unwrap();
        all.absorb(all.clone()).unwrap();
        let listed = |depth| {
            let groups =
                all.sorted(depth).map(|(names, [count])| format!("{}:{count}", names.join("/")));
            groups.collect::<Vec<_>>().join(" ")
        };
        assert_eq!(listed(1), "9:2 10:2 b:4 fe:2 ff:2 null:2");
        assert_eq!(
            listed(2),
            "9/path:2 10/path:2 b/own:2 b/path:2 fe/path:2 ff/path:2 null/path:2"
        );
    }
}
