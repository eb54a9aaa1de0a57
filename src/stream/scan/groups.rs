//! The groups of many records at once. Most files have few, so each is named and stored once.

use std::ops::Range;

use super::Head;
use crate::batch::GroupId;

const SLOT_BITS: u32 = 11;
const SLOTS: usize = 1 << SLOT_BITS;
/// Any further values are named each time.
const MAX_KNOWN: usize = SLOTS / 2;

struct Known {
    head: Head,
    value: Range<usize>,
    id: GroupId,
}

/// Fills `ids` for the `values` in `text`. It calls `add` with each value that it has not seen.
#[inline(never)]
pub(crate) fn read_groups(
    text: &[u8],
    values: impl Iterator<Item = Range<usize>>,
    add: &mut dyn FnMut(&[u8]) -> GroupId,
    ids: &mut [GroupId],
) {
    let mut known: Vec<Known> = Vec::with_capacity(16);
    // Indices of `known`, by open addressing. An empty slot is beyond them.
    let mut slots = [u16::MAX; SLOTS];
    'values: for (id, value) in ids.iter_mut().zip(values) {
        let Some(head) = Head::of(text, value.clone()) else {
            *id = add(&text[value]);
            continue;
        };
        let mut slot = head.hash(SLOT_BITS);
        let mut rivals = 0;
        while let Some(other) = known.get(usize::from(slots[slot % SLOTS])) {
            if other.head == head
                && (head.is_whole() || text[other.value.clone()] == text[value.clone()])
            {
                *id = other.id;
                continue 'values;
            }
            slot += 1;
            rivals += 1;
        }
        *id = add(&text[value.clone()]);
        // Long values with one head would make a chain that every lookup has to follow.
        if known.len() < MAX_KNOWN && rivals < 16 {
            slots[slot % SLOTS] = known.len() as u16;
            known.push(Known { head, value, id: *id });
        }
    }
}
