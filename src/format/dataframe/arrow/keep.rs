//! Some of the rows of an array, as new buffers that hold nothing of the others.

use std::io;
use std::ops::Range;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};
use arrow_ipc::MetadataVersion;

use super::array::{Array, scaled, span_of, with_room};
use super::dictionaries::Renumberings;
use super::output::{NewMessage, running_sums};
use super::schema::Node;
use super::types::Storage;
use super::views::{self, StringView, VIEW_LEN};
use crate::column::{Element, ElementKind, Extents};
use crate::format::dataframe::bits;
use crate::format::dataframe::fault::damaged;
use crate::format::dataframe::writing::gather;
use crate::source::Stretch;

const UNION_OFFSET: Element = Element::new(ElementKind::Signed, 4);

/// Which rows are kept, from one on.
pub(super) struct KeptRows {
    pub first: usize,
    pub bits: BooleanBuffer,
    /// Those of the set bits.
    indices: Vec<u32>,
}

impl KeptRows {
    pub fn new(first: usize, bits: BooleanBuffer) -> Self {
        Self { first, indices: bits::set_indices(&bits), bits }
    }

    fn span(&self) -> Range<usize> {
        self.first..self.first + self.bits.len()
    }

    /// The kept rows, counted from the first.
    fn rows(&self) -> impl Iterator<Item = usize> {
        self.indices.iter().map(|&row| row as usize)
    }

    /// The items of the kept rows, if the lists of all rows lie in a row in this span.
    fn items(&self, span: Range<usize>, extents: &Extents) -> io::Result<Self> {
        with_room::<u8>(span.len())?;
        let mut bits = BooleanBufferBuilder::new(span.len());
        for (start, end) in self.bits.set_slices() {
            bits.advance(extents.get(start).start - bits.len());
            bits.append_n(extents.get(end - 1).end - bits.len(), true);
        }
        Ok(Self::new(span.start, bits.finish()))
    }

    /// The items in any of these lists, which may overlap, and where each list starts among them.
    fn covering(lists: &[Range<usize>]) -> io::Result<(Self, Vec<usize>)> {
        let span = span_of(lists);
        with_room::<u8>(span.len())?;
        let mut order: Vec<_> = (0..lists.len()).filter(|&nth| !lists[nth].is_empty()).collect();
        order.sort_by_key(|&nth| lists[nth].start);
        let mut bits = BooleanBufferBuilder::new(span.len());
        let mut starts = vec![0; lists.len()];
        let mut dropped = span.start;
        for nth in order {
            let gap = lists[nth].start.saturating_sub(span.start + bits.len());
            bits.advance(gap);
            dropped += gap;
            bits.append_n(lists[nth].end.saturating_sub(span.start + bits.len()), true);
            starts[nth] = lists[nth].start - dropped;
        }
        Ok((Self::new(span.start, bits.finish()), starts))
    }

    fn of_bits(&self, all: &BooleanBuffer) -> BooleanBuffer {
        let all = bits::unpacked(all);
        let kept: Vec<u8> = self.rows().map(|row| all[row]).collect();
        BooleanBuffer::new(bits::packed(&kept, 0).into(), 0, kept.len())
    }

    fn of_bytes(&self, all: &[u8], extents: &Extents) -> io::Result<Vec<u8>> {
        let mut kept = Vec::new();
        gather(&mut kept, all, extents, 0, &self.indices)?;
        Ok(kept)
    }
}

/// Adds arrays to a message.
pub(super) struct Keeper<'a> {
    pub body: &'a Stretch,
    pub renumberings: &'a Renumberings,
    pub out: &'a mut NewMessage,
}

impl Keeper<'_> {
    pub fn keep(&mut self, node: &Node, array: &Array, kept: &KeptRows) -> io::Result<()> {
        let (body, span) = (self.body, kept.span());
        array.check(&span)?;
        let len = kept.indices.len();
        let validity = array.validity(span.clone(), body)?.map(|valid| kept.of_bits(&valid));
        match node.storage {
            Storage::Null => self.out.push_node(len, len),
            Storage::Runs => self.out.push_node(len, 0),
            Storage::Union { .. } if self.out.header.version >= MetadataVersion::V5 => {
                self.out.push_node(len, 0)
            }
            _ => self.out.push_array(len, validity.as_ref())?,
        }
        let fixed =
            |size| kept.of_bytes(&array.fixed(0, size, kept.span(), body)?, &Extents::of_len(size));
        let nulls =
            validity.map(|valid| (!&valid).set_indices().collect::<Vec<_>>()).unwrap_or_default();
        match node.storage {
            Storage::Null => Ok(()),
            Storage::Bits => {
                self.out.push_buffer(bits::stored(&kept.of_bits(&array.bits(span, body)?)))
            }
            Storage::Fixed(element) => self.out.push_buffer(fixed(element.size)?),
            Storage::Bytes(offsets) => {
                let (span, extents) = array.extents(offsets, span, body)?;
                self.out.push_offsets(offsets, kept.rows().map(|row| extents.get(row).len()))?;
                self.out.push_buffer(kept.of_bytes(&array.buffers[1].read(span, body)?, &extents)?)
            }
            Storage::Views => self.push_views(fixed(VIEW_LEN)?, &nulls, array),
            Storage::List { offsets, .. } => {
                let (span, extents) = array.extents(offsets, span, body)?;
                self.out.push_offsets(offsets, kept.rows().map(|row| extents.get(row).len()))?;
                self.keep_children(node, array, &kept.items(span, &extents)?)
            }
            Storage::ListViews(element) => {
                let all = array.list_views(element, span, body)?;
                let lists: Vec<_> = kept.rows().map(|row| all[row].clone()).collect();
                let (items, starts) = KeptRows::covering(&lists)?;
                self.out.push_integers(element, starts.into_iter())?;
                self.out.push_integers(element, lists.iter().map(Range::len))?;
                self.keep_children(node, array, &items)
            }
            Storage::FixedList(each) => self.keep_children(
                node,
                array,
                &kept.items(scaled(span, each)?, &Extents::of_len(each))?,
            ),
            Storage::Struct => self.keep_children(node, array, kept),
            Storage::Union { ref type_ids, is_dense } => {
                let types = fixed(1)?;
                self.out.push_buffer(types.clone())?;
                if is_dense {
                    self.keep_dense(node, array, kept, type_ids, &types)
                } else {
                    self.keep_children(node, array, kept)
                }
            }
            Storage::Runs => self.keep_runs(node, array, kept),
            Storage::Keys { dictionary, key } => match self.renumberings.get(&dictionary) {
                None => self.out.push_buffer(fixed(key.size)?),
                Some(renumbering) => {
                    let all = array.integers(0, key, span, body)?;
                    let keys = renumbering.apply(kept.rows().map(|row| all[row]), &nulls, key)?;
                    self.out.push_integers(key, keys.into_iter())
                }
            },
        }
    }

    fn keep_children(&mut self, node: &Node, array: &Array, kept: &KeptRows) -> io::Result<()> {
        node.children
            .iter()
            .zip(&array.children)
            .try_for_each(|(node, array)| self.keep(node, array, kept))
    }

    fn push_views(&mut self, mut kept: Vec<u8>, nulls: &[usize], array: &Array) -> io::Result<()> {
        let all = kept.as_chunks_mut().0;
        nulls.iter().for_each(|&row| all[row] = StringView::default());
        let text = views::compact(all, array, self.body)?;
        self.out.push_views(kept, text)
    }

    /// For a dense union whose kept rows have these `types`.
    fn keep_dense(
        &mut self,
        node: &Node,
        array: &Array,
        kept: &KeptRows,
        type_ids: &[i32],
        types: &[u8],
    ) -> io::Result<()> {
        let all = array.integers(1, UNION_OFFSET, kept.span(), self.body)?;
        let mut offsets: Vec<_> = kept.rows().map(|row| all[row]).collect();
        let mut children = Vec::new();
        for &type_id in type_ids {
            let rows: Vec<_> =
                (0..types.len()).filter(|&row| i32::from(types[row]) == type_id).collect();
            let values: Vec<_> =
                rows.iter().map(|&row| offsets[row]..offsets[row].saturating_add(1)).collect();
            let (values, starts) = KeptRows::covering(&values)?;
            rows.into_iter().zip(starts).for_each(|(row, start)| offsets[row] = start);
            children.push(values);
        }
        self.out.push_integers(UNION_OFFSET, offsets.into_iter())?;
        let mut all = node.children.iter().zip(&array.children).zip(&children);
        all.try_for_each(|((node, array), kept)| self.keep(node, array, kept))
    }

    fn keep_runs(&mut self, node: &Node, array: &Array, kept: &KeptRows) -> io::Result<()> {
        let (runs, lens) = array.runs(node, kept.span(), self.body)?;
        let Storage::Fixed(end) = node.children[0].storage else {
            return Err(damaged("runs have no ends"));
        };
        let kept_in =
            |(end, &len): (usize, &usize)| kept.bits.slice(end - len, len).count_set_bits();
        let lens: Vec<_> = running_sums(lens.iter().copied()).zip(&lens).map(kept_in).collect();
        let values = KeptRows::new(runs.start, lens.iter().map(|&len| len > 0).collect());
        self.out.push_array(values.bits.count_set_bits(), None)?;
        self.out.push_integers(end, running_sums(lens.into_iter().filter(|&len| len > 0)))?;
        self.keep(&node.children[1], &array.children[1], &values)
    }
}
