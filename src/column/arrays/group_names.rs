//! Finds the group of each row of an Arrow column.

use hashbrown::HashMap;

use super::form::{Column, Form};
use crate::batch::{GroupId, GroupNames, NULL_GROUP};
use crate::column::Element;
use crate::simd::Simd;
use crate::stream::scan::Memo;

const MAX_REMEMBERED: usize = 1 << 14;

/// Names the groups in one column, a batch at a time.
#[derive(Default)]
pub(super) struct GroupNamer {
    /// The id of each value that has occurred in the current batch.
    ids: Memo<GroupId>,
    /// The names of numbers and dates, which are slow to format. They are kept from batch to batch.
    written: HashMap<Vec<u8>, Vec<u8>>,
}

impl GroupNamer {
    /// The plain twin of [`Self::read`].
    pub fn read_plainly(column: &Column, names: &mut GroupNames, ids: &mut [GroupId]) {
        for (row, id) in ids.iter_mut().enumerate() {
            *id = names.add(column.text(row).as_deref().unwrap_or(NULL_GROUP));
        }
    }

    /// Sets `ids` to the groups of the column's first `ids.len()` rows.
    pub fn read(
        &mut self,
        simd: Simd,
        column: &Column,
        names: &mut GroupNames,
        ids: &mut [GroupId],
    ) {
        match column.form() {
            Form::Scalars { element, bytes, extents } => {
                let mut add =
                    |value: &[u8]| Some(names.add(name_of(&mut self.written, element, value)));
                self.ids.clear();
                extents.look_up(simd, &mut self.ids, &bytes, 0, ids, &mut add);
            }
            Form::Keyed { values, keys } => {
                let mut table = vec![GroupId::default(); values.len()];
                self.read(simd, &values, names, &mut table);
                for (id, &key) in ids.iter_mut().zip(&keys) {
                    *id = table.get(key as usize).copied().unwrap_or_default();
                }
            }
            Form::Lists { .. } | Form::Other => Self::read_plainly(column, names, ids),
        }
        let mut null_rows = column.null_rows();
        null_rows.retain(|&row| row < ids.len());
        if !null_rows.is_empty() {
            let null = names.add(NULL_GROUP);
            null_rows.into_iter().for_each(|row| ids[row] = null);
        }
    }
}

fn name_of<'a>(
    written: &'a mut HashMap<Vec<u8>, Vec<u8>>,
    element: Element,
    value: &'a [u8],
) -> &'a [u8] {
    if element.kind == Element::TEXT.kind {
        return value;
    }
    if written.len() == MAX_REMEMBERED {
        written.clear();
    }
    written.entry_ref(value).or_insert_with(|| element.text(value).into_owned())
}
