//! Record batches as parts for the threads: large ones are cut, and small ones go together.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::array::Array;
use super::decode::{Dictionaries, LeafDecoder};
use super::message::{BatchKind, Message};
use super::schema::{Node, Schema};
use super::types::Storage;
use crate::column::{Column, Dictionary};
use crate::format::dataframe::table::{Lazy, Part, ROWS_AT_ONCE};
use crate::source::{Stored, Stretch};

const MAX_PART_ROWS: usize = 1 << 17;
const MAX_PART_LEN: u64 = 8 << 20;
/// About what an array takes in memory beside its buffers.
const ARRAY_LEN: u64 = 256;

/// Rows, or the values of a dictionary.
pub(super) struct ArrowBatch {
    pub content: BatchKind,
    pub rows: usize,
    pub arrays: Vec<Array>,
    pub stored: Stored,
    pub body: Range<u64>,
}

impl ArrowBatch {
    pub fn of(message: &Message, schema: &Schema) -> io::Result<Self> {
        let Message { header, stored, body } = message;
        let roots = match header.content {
            BatchKind::Rows => &schema.roots[..],
            BatchKind::Dictionary { id, .. } => std::slice::from_ref(schema.dictionary(id)?),
        };
        let arrays = Array::all_in(message, roots)?;
        Ok(Self {
            content: header.content,
            rows: header.rows,
            arrays,
            stored: stored.clone(),
            body: body.clone(),
        })
    }

    pub fn body(&self) -> Stretch {
        self.stored.stretch(self.body.clone())
    }

    fn len(&self) -> u64 {
        self.body.end - self.body.start + self.arrays.len() as u64 * ARRAY_LEN
    }

    /// How many of its rows make a part.
    pub fn part_rows(&self) -> usize {
        let parts = self.len().div_ceil(MAX_PART_LEN).max(self.rows.div_ceil(MAX_PART_ROWS) as u64);
        self.rows.div_ceil(parts.max(1) as usize).max(1)
    }
}

/// All rows of these leaves in these batches.
pub(super) fn parts(
    schema: Arc<Schema>,
    batches: Lazy<ArrowBatch>,
    leaves: Vec<usize>,
) -> Lazy<Box<dyn Part>> {
    let leaves: Arc<[usize]> = leaves.into();
    let dictionaries = Arc::default();
    let mut slices = Slices {
        schema: schema.clone(),
        leaves: leaves.clone(),
        batches,
        dictionaries,
        rest: None,
    }
    .peekable();
    Box::new(std::iter::from_fn(move || {
        let mut gathered = VecDeque::from([match slices.next()? {
            Ok(slice) => slice,
            Err(error) => return Some(Err(error)),
        }]);
        let (mut rows, mut len) = (0, 0);
        while let Some(last) = gathered.back() {
            rows += last.rows.len();
            len += last.batch.len();
            let has_room = rows < MAX_PART_ROWS / 4 && len < MAX_PART_LEN / 4;
            let Some(Ok(next)) = slices.next_if(|next| has_room && next.is_ok()) else { break };
            gathered.push_back(next);
        }
        let stored_end = gathered.back().map_or(0, |last| last.batch.body.end);
        let part = BatchPart {
            schema: schema.clone(),
            leaves: leaves.clone(),
            slices: gathered,
            body: None,
            stored_end,
        };
        Some(Ok(Box::new(part) as Box<dyn Part>))
    }))
}

/// Some rows of a batch, and the dictionaries that they go by.
struct Slice {
    batch: Arc<ArrowBatch>,
    rows: Range<usize>,
    dictionaries: Arc<Dictionaries>,
}

struct Slices {
    schema: Arc<Schema>,
    leaves: Arc<[usize]>,
    batches: Lazy<ArrowBatch>,
    dictionaries: Arc<Dictionaries>,
    /// A batch that has been begun, and its next row.
    rest: Option<(Arc<ArrowBatch>, usize)>,
}

impl Slices {
    fn next_slice(&mut self) -> io::Result<Option<Slice>> {
        loop {
            if let Some((batch, first)) =
                self.rest.take().filter(|(batch, first)| *first < batch.rows)
            {
                let rows = first..batch.rows.min(first + batch.part_rows());
                self.rest = Some((batch.clone(), rows.end));
                return Ok(Some(Slice { batch, rows, dictionaries: self.dictionaries.clone() }));
            }
            let Some(batch) = self.batches.next().transpose()? else { return Ok(None) };
            match batch.content {
                BatchKind::Rows => self.rest = Some((Arc::new(batch), 0)),
                BatchKind::Dictionary { id, is_delta } => {
                    self.read_dictionary(&batch, id, is_delta)?
                }
            }
        }
    }

    /// Reads it for each leaf that is below its keys.
    fn read_dictionary(&mut self, batch: &ArrowBatch, id: i64, is_delta: bool) -> io::Result<()> {
        let mut users = Vec::new();
        for &leaf in &*self.leaves {
            let mut nodes = &self.schema.roots[..];
            while let Some(node) = nodes.get(Node::index_towards(nodes, leaf)) {
                if matches!(node.storage, Storage::Keys { dictionary, .. } if dictionary == id) {
                    users.push((node, leaf));
                }
                nodes = &node.children;
            }
        }
        // A column may be read twice, as the answer and as a group.
        users.sort_by_key(|(node, leaf)| (node.number, *leaf));
        users.dedup_by_key(|(node, leaf)| (node.number, *leaf));
        for (node, leaf) in users {
            let decoder =
                LeafDecoder { leaf, body: &batch.body(), dictionaries: &self.dictionaries };
            let values = decoder.column(&node.children[0], &batch.arrays[0], 0..batch.rows)?;
            let known =
                Arc::make_mut(&mut self.dictionaries).entry((node.number, leaf)).or_default();
            *known = if is_delta { known.clone() } else { Dictionary::default() }.extended(values);
        }
        Ok(())
    }
}

impl Iterator for Slices {
    type Item = io::Result<Slice>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_slice().transpose()
    }
}

struct BatchPart {
    schema: Arc<Schema>,
    leaves: Arc<[usize]>,
    slices: VecDeque<Slice>,
    /// That of the first slice, once it has been begun.
    body: Option<Stretch>,
    stored_end: u64,
}

impl Part for BatchPart {
    fn next_rows(&mut self) -> io::Result<Option<(usize, Vec<Column>)>> {
        let Some(Slice { batch, rows, dictionaries }) = self.slices.front_mut() else {
            return Ok(None);
        };
        let body = &*self.body.get_or_insert_with(|| batch.body());
        let now = rows.start..rows.end.min(rows.start + ROWS_AT_ONCE);
        let column = |&leaf: &usize| {
            let root = Node::index_towards(&self.schema.roots, leaf);
            LeafDecoder { leaf, body, dictionaries }.column(
                &self.schema.roots[root],
                &batch.arrays[root],
                now.clone(),
            )
        };
        let columns = self.leaves.iter().map(column).collect::<io::Result<_>>()?;
        rows.start = now.end;
        if rows.start == rows.end {
            self.slices.pop_front();
            self.body = None;
        }
        Ok(Some((now.len(), columns)))
    }

    fn stored_end(&self) -> u64 {
        self.stored_end
    }
}
