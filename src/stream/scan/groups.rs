//! The groups of the rows of a window. Most files have few, so each is read and stored once.

use std::ops::Range;

use super::{Field, Head, Rows, Values};
use crate::batch::{GroupId, Groups};

const SLOT_BITS: u32 = u8::BITS;
/// Any further values are read each time.
const MAX_KNOWN: usize = 64;

struct Known {
    head: Head,
    value: Range<usize>,
    id: GroupId,
}

/// Gives the records from `first` on their groups.
#[inline(never)]
pub(super) fn read(
    rows: &Rows<'_>,
    field: Field,
    values: &dyn Values,
    first: usize,
    groups: &mut Groups,
) {
    let text = rows.text;
    let mut known: Vec<Known> = Vec::with_capacity(MAX_KNOWN);
    // Indices of `known`, by open addressing. An empty slot is beyond them.
    let mut slots = [u8::MAX; 1 << SLOT_BITS];
    let mut ids = std::mem::take(&mut groups.ids);
    'rows: for (id, value) in ids[first..].iter_mut().zip(rows.column(field, 0)) {
        let Some(head) = Head::of(text, value.clone()) else {
            *id = add(&text[value], values, groups);
            continue;
        };
        let mut slot = head.hash(SLOT_BITS) as u8;
        while let Some(other) = known.get(usize::from(slots[usize::from(slot)])) {
            if other.head == head
                && (head.is_whole() || text[other.value.clone()] == text[value.clone()])
            {
                *id = other.id;
                continue 'rows;
            }
            slot = slot.wrapping_add(1);
        }
        *id = add(&text[value.clone()], values, groups);
        if known.len() < MAX_KNOWN {
            slots[usize::from(slot)] = known.len() as u8;
            known.push(Known { head, value, id: *id });
        }
    }
    groups.ids = ids;
}

#[inline(never)]
fn add(value: &[u8], values: &dyn Values, groups: &mut Groups) -> GroupId {
    values.group(value).map(|group| groups.add(&group)).unwrap_or_default()
}
