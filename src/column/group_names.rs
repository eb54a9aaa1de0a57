//! From a column to the group of each row.

use hashbrown::HashMap;

use super::{Column, Element, Values};
use crate::batch::{GroupId, GroupNames, NULL_GROUP};
use crate::stream::scan::read_groups;

const MAX_REMEMBERED: usize = 1 << 14;

/// Names the groups in one column, a batch at a time.
#[derive(Default)]
pub(super) struct GroupNamer {
    /// The text of numbers and dates, which takes long to write.
    written: HashMap<Vec<u8>, Vec<u8>>,
}

impl GroupNamer {
    /// The plain twin of [`Self::read`].
    pub fn read_plainly(column: &Column, names: &mut GroupNames, ids: &mut [GroupId]) {
        for (row, id) in ids.iter_mut().enumerate() {
            *id = names.add(column.text(row).as_deref().unwrap_or(NULL_GROUP));
        }
    }

    /// Fills `ids` for the first rows.
    pub fn read(&mut self, column: &Column, names: &mut GroupNames, ids: &mut [GroupId]) {
        let rows = 0..ids.len();
        match &column.values {
            Values::Scalars { element, bytes, extents } => {
                let mut add = |value: &[u8]| names.add(self.name(*element, value));
                read_groups(bytes, rows.map(|row| extents.get(row)), &mut add, ids);
            }
            Values::Keyed { dictionary, keys } if dictionary.is_small_for(keys) => {
                let mut table = vec![GroupId::default(); dictionary.len()];
                for block in dictionary.blocks() {
                    self.read(
                        &block.values,
                        names,
                        &mut table[block.first_key..][..block.values.len],
                    );
                }
                for (id, &key) in ids.iter_mut().zip(keys) {
                    *id = table.get(key as usize).copied().unwrap_or_default();
                }
            }
            Values::Keyed { dictionary, keys } => {
                let mut add = |key: &[u8]| {
                    let name = dictionary.text(bytemuck::pod_read_unaligned(key));
                    names.add(name.as_deref().unwrap_or(NULL_GROUP))
                };
                let each_key = rows.map(|row| 4 * row..4 * row + 4);
                read_groups(bytemuck::cast_slice(keys), each_key, &mut add, ids);
            }
            Values::Lists { .. } | Values::Other(_) => Self::read_plainly(column, names, ids),
        }
        if !column.nulls.is_empty() {
            let null = names.add(NULL_GROUP);
            let within = column.nulls.partition_point(|&row| (row as usize) < ids.len());
            column.nulls[..within].iter().for_each(|&row| ids[row as usize] = null);
        }
    }

    fn name<'a>(&'a mut self, element: Element, value: &'a [u8]) -> &'a [u8] {
        if element.kind == Element::TEXT.kind {
            return value;
        }
        if self.written.len() == MAX_REMEMBERED {
            self.written.clear();
        }
        self.written.entry_ref(value).or_insert_with(|| element.text(value).into_owned())
    }
}
