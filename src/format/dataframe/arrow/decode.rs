//! From some rows of an array to a column.

use std::io;
use std::ops::Range;

use hashbrown::HashMap;

use super::array::{Array, scaled, span_of, with_room};
use super::schema::Node;
use super::types::Storage;
use super::views::{self, VIEW_LEN};
use crate::column::{Column, Dictionary, Element, Extents, Values};
use crate::format::dataframe::bits::unpacked;
use crate::format::dataframe::fault::damaged;
use crate::source::Stretch;

/// By the number of the node that has the keys, and that of the leaf that is read through it.
pub(super) type Dictionaries = HashMap<(usize, usize), Dictionary>;

pub(super) struct LeafDecoder<'a> {
    /// The number of the node whose values are wanted.
    pub leaf: usize,
    pub body: &'a Stretch,
    pub dictionaries: &'a Dictionaries,
}

impl LeafDecoder<'_> {
    pub fn column(&self, node: &Node, array: &Array, rows: Range<usize>) -> io::Result<Column> {
        array.check(&rows)?;
        let Self { body, .. } = *self;
        let len = rows.len();
        let validity = array.validity(rows.clone(), body)?;
        let nulls: Vec<u32> =
            validity.map(|valid| (!&valid).set_indices_u32().collect()).unwrap_or_default();
        let child = |nth: usize, rows| self.column(&node.children[nth], &array.children[nth], rows);
        let lists = |items, extents| {
            child(0, items).map(|items| Values::Lists { items: Box::new(items), extents })
        };
        let values = match node.storage {
            Storage::Null => return with_room::<u32>(len).map(|_| Column::all_null(len)),
            Storage::Bits => {
                let bytes = unpacked(&array.bits(rows, body)?).into();
                Values::Scalars { element: Element::BOOL, bytes, extents: Extents::of_len(1) }
            }
            Storage::Fixed(element) => {
                let bytes = array.fixed(0, element.size, rows, body)?;
                Values::Scalars { element, bytes, extents: Extents::of_len(element.size) }
            }
            Storage::Bytes(offsets) => {
                let (span, extents) = array.extents(offsets, rows, body)?;
                Values::Scalars {
                    element: Element::TEXT,
                    bytes: array.buffers[1].read(span, body)?,
                    extents,
                }
            }
            Storage::Views => {
                let (bytes, extents) =
                    views::strings(array.fixed(0, VIEW_LEN, rows, body)?, &nulls, array, body)?;
                Values::Scalars { element: Element::TEXT, bytes, extents }
            }
            Storage::List { offsets, .. } => {
                let (span, extents) = array.extents(offsets, rows, body)?;
                lists(span, extents)?
            }
            Storage::ListViews(element) => {
                let all = array.list_views(element, rows, body)?;
                let span = span_of(&all);
                let within = |at: usize| at.saturating_sub(span.start);
                let extents =
                    all.iter().map(|items| within(items.start)..within(items.end)).collect();
                lists(span, Extents::Listed(extents))?
            }
            Storage::FixedList(each) => lists(scaled(rows, each)?, Extents::of_len(each))?,
            Storage::Struct => {
                return Ok(
                    child(Node::index_towards(&node.children, self.leaf), rows)?.with_nulls(nulls)
                );
            }
            Storage::Runs => {
                let (runs, lens) = array.runs(node, rows, body)?;
                with_room::<u32>(len)?;
                let picked = lens
                    .iter()
                    .enumerate()
                    .flat_map(|(run, &len)| std::iter::repeat_n(Some(run), len));
                return Ok(child(1, runs)?.pick(picked));
            }
            Storage::Keys { key, .. } => {
                self.keyed(node, array.integers(0, key, rows, body)?, &nulls)?
            }
            Storage::Union { .. } => Values::Other("union".into()),
        };
        Ok(Column { len, nulls, values })
    }

    fn keyed(&self, node: &Node, keys: Vec<usize>, nulls: &[u32]) -> io::Result<Values> {
        // A batch of nulls may come before its dictionary.
        let dictionary =
            self.dictionaries.get(&(node.number, self.leaf)).cloned().unwrap_or_default();
        let is_beyond = |key: usize| key >= dictionary.len();
        let beyond = keys.iter().filter(|&&key| is_beyond(key)).count();
        if beyond > nulls.iter().filter(|&&row| is_beyond(keys[row as usize])).count() {
            return Err(damaged("a key is beyond its dictionary"));
        }
        Ok(Values::Keyed { dictionary, keys: keys.into_iter().map(|key| key as u32).collect() })
    }
}
