//! From the levels and values of a leaf to a column, with its nulls and the lists that it is in.

use std::io;

use super::plain::Plain;
use super::rows::{LeafRows, LeafValues, count_below};
use super::schema::Leaf;
use crate::column::{Column, Dictionary, Element, Extents, Values};
use crate::format::dataframe::fault::unsound_page;

/// Assembles one chunk's rows, and keeps its dictionary for all of them.
#[derive(Default)]
pub(super) struct Assembler {
    dictionary: Option<Dictionary>,
}

impl Assembler {
    pub fn column(&mut self, leaf: &Leaf, rows: LeafRows) -> io::Result<Column> {
        let LeafRows { repetition, definition, values, .. } = rows;
        let is_dense = values.len() == definition.len();
        let mut column = self.values(leaf.kind.element(), values);
        if !is_dense {
            column = with_nulls(column, leaf, &definition);
        }
        for depth in (0..leaf.lists.len()).rev() {
            let even = is_dense.then(|| even_lists(&repetition, depth as u8, column.len)).flatten();
            let lists =
                even.or_else(|| any_lists(leaf, &repetition, &definition, depth, column.len));
            let (len, nulls, extents) = lists.ok_or_else(unsound_page)?;
            column =
                Column { len, nulls, values: Values::Lists { items: Box::new(column), extents } };
        }
        Ok(column)
    }

    fn values(&mut self, element: Element, values: LeafValues) -> Column {
        let scalars = |Plain { count, bytes, extents, .. }| {
            Column::new(count, Values::Scalars { element, bytes, extents })
        };
        match values {
            LeafValues::Plain(plain) => scalars(plain),
            LeafValues::Keys(entries, keys) => {
                let dictionary = self
                    .dictionary
                    .get_or_insert_with(|| Dictionary::of(scalars((*entries).clone())));
                Column::new(keys.len(), Values::Keyed { dictionary: dictionary.clone(), keys })
            }
        }
    }
}

/// The values with a null for each level that has a place in the innermost list, but no value.
fn with_nulls(values: Column, leaf: &Leaf, definition: &[u8]) -> Column {
    let has_place = leaf.lists.last().copied().unwrap_or(0);
    let mut indices = 0..;
    let places = definition.iter().filter(|&&level| level >= has_place);
    values.pick(places.map(|&level| if level == leaf.defined { indices.next() } else { None }))
}

/// How many lists there are, those that are null, and where their items are.
type ListLayout = (usize, Vec<u32>, Extents);

/// The lists at this depth, if all have equally many of the `items`, and as many levels.
fn even_lists(repetition: &[u8], depth: u8, items: usize) -> Option<ListLayout> {
    let lists = count_below(repetition, depth + 1);
    let starts_evenly = |count: usize, limit: u8| {
        let step =
            repetition.len().checked_div(count).filter(|step| step * count == repetition.len());
        step.is_some_and(|step| {
            step == 1
                || repetition.iter().step_by(step).fold(true, |all, &level| all & (level < limit))
        })
    };
    let is_even = starts_evenly(lists, depth + 1) && starts_evenly(items, depth + 2);
    is_even.then(|| (lists, Vec::new(), Extents::of_len(items / lists)))
}

/// The lists at this depth, unless the levels contradict each other.
fn any_lists(
    leaf: &Leaf,
    repetition: &[u8],
    definition: &[u8],
    depth: usize,
    items: usize,
) -> Option<ListLayout> {
    let has_place = depth.checked_sub(1).map_or(0, |outer| leaf.lists[outer]);
    let has_item = leaf.lists[depth];
    let (mut extents, mut nulls) = (Vec::new(), Vec::new());
    let mut end = 0;
    for (&repeated, &defined) in repetition.iter().zip(definition) {
        if usize::from(repeated) <= depth && defined >= has_place {
            nulls.extend((defined + 1 < has_item).then_some(extents.len() as u32));
            extents.push(end..end);
        }
        if usize::from(repeated) <= depth + 1 && defined >= has_item {
            end += 1;
            extents.last_mut()?.end = end;
        }
    }
    (end == items).then_some((extents.len(), nulls, Extents::Listed(extents)))
}
