//! Some rows of a column, in the few forms that all formats and types come down to.

use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use bytes::Bytes;

use super::Element;

/// Whoever makes one has checked that all its extents and keys are in range.
#[derive(Clone)]
pub(crate) struct Column {
    pub len: usize,
    /// The rows that are null, rising. What stands in their place is arbitrary.
    pub nulls: Vec<u32>,
    pub values: Values,
}

#[derive(Clone)]
pub(crate) enum Values {
    Scalars {
        element: Element,
        bytes: Bytes,
        extents: Extents,
    },
    Lists {
        items: Box<Column>,
        extents: Extents,
    },
    Keyed {
        dictionary: Dictionary,
        keys: Vec<u32>,
    },
    /// Of a type that is not read, which has this name.
    Other(Arc<str>),
}

/// Where each row's bytes or items are.
#[derive(Clone)]
pub(crate) enum Extents {
    /// Each row has a slot of `stride`, and the same part of that.
    Even {
        stride: usize,
        used: Range<usize>,
    },
    Listed(Vec<Range<usize>>),
}

impl Extents {
    /// For rows of this length that lie side by side.
    pub fn of_len(len: usize) -> Self {
        Self::Even { stride: len, used: 0..len }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Range<usize> {
        match self {
            Self::Even { stride, used } => row * stride + used.start..row * stride + used.end,
            Self::Listed(all) => all[row].clone(),
        }
    }
}

impl Column {
    pub fn new(len: usize, values: Values) -> Self {
        Self { len, nulls: Vec::new(), values }
    }

    pub fn all_null(len: usize) -> Self {
        Self { len, nulls: (0..len as u32).collect(), values: Values::Other("null".into()) }
    }

    /// A column of these rows of this one, with a null for `None`.
    pub fn pick(self, rows: impl Iterator<Item = Option<usize>>) -> Self {
        let mut nulls = Vec::new();
        let mut keys = Vec::new();
        for row in rows {
            if row.is_none() {
                nulls.push(keys.len() as u32);
            }
            keys.push(row.unwrap_or(0) as u32);
        }
        Self {
            len: keys.len(),
            nulls,
            values: Values::Keyed { dictionary: Dictionary::of(self), keys },
        }
    }

    /// Makes these rows null too.
    pub fn with_nulls(mut self, rows: Vec<u32>) -> Self {
        self.nulls.extend(rows);
        self.nulls.sort();
        self.nulls.dedup();
        self
    }

    /// The item at this index in each list, or a null if that is too short.
    pub fn items_at(self, index: usize) -> Self {
        let Self { len, nulls, values } = self;
        let picked = match values {
            Values::Lists { items, extents } => {
                items.pick((0..len).map(|row| extents.get(row).nth(index)))
            }
            Values::Keyed { dictionary, keys } => {
                let blocks = dictionary.blocks();
                let items = blocks.iter().map(|block| block.values.clone().items_at(index));
                let dictionary = items.fold(Dictionary::default(), Dictionary::extended);
                Self::new(len, Values::Keyed { dictionary, keys })
            }
            other => Self::new(len, other),
        };
        picked.with_nulls(nulls)
    }

    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.binary_search(&(row as u32)).is_ok()
    }

    /// A value as a table would write it, or `None` for a null. A list is in brackets.
    pub fn text(&self, row: usize) -> Option<Vec<u8>> {
        match &self.values {
            _ if self.is_null(row) => None,
            Values::Scalars { element, bytes, extents } => {
                Some(element.text(&bytes[extents.get(row)]).into_owned())
            }
            Values::Lists { items, extents } => {
                let item = |index| items.text(index).unwrap_or_else(|| b"null".to_vec());
                let items: Vec<_> = extents.get(row).map(item).collect();
                Some([b"[", &items.join(&b',')[..], b"]"].concat())
            }
            Values::Keyed { dictionary, keys } => dictionary.text(keys[row]),
            Values::Other(_) => None,
        }
    }
}

/// The values that keys stand for. It grows by blocks, without a copy, and all threads share it.
#[derive(Clone, Default)]
pub(crate) struct Dictionary {
    /// They may reach beyond `len`, if a clone has been extended.
    blocks: Arc<RwLock<Vec<Arc<DictionaryBlock>>>>,
    len: usize,
}

pub(super) struct DictionaryBlock {
    pub first_key: usize,
    pub values: Column,
    /// What its values mean, for each thing that may be wanted of them.
    pub bits: [OnceLock<Vec<u16>>; 4],
}

impl DictionaryBlock {
    pub fn row_of(&self, key: u32) -> Option<usize> {
        (key as usize).checked_sub(self.first_key).filter(|&row| row < self.values.len)
    }
}

impl Dictionary {
    pub fn of(values: Column) -> Self {
        Self::default().extended(values)
    }

    /// Only the longest of all clones may be extended.
    pub fn extended(self, values: Column) -> Self {
        let len = self.len + values.len;
        if len > self.len {
            let block =
                Arc::new(DictionaryBlock { first_key: self.len, values, bits: Default::default() });
            self.blocks.write().unwrap_or_else(PoisonError::into_inner).push(block);
        }
        Self { len, ..self }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub(super) fn blocks(&self) -> Vec<Arc<DictionaryBlock>> {
        let blocks = self.blocks.read().unwrap_or_else(PoisonError::into_inner);
        blocks.iter().take_while(|block| block.first_key < self.len).cloned().collect()
    }

    /// The block that has this key, and the key's row in it.
    pub(super) fn find(&self, key: u32) -> Option<(Arc<DictionaryBlock>, usize)> {
        let blocks = self.blocks.read().unwrap_or_else(PoisonError::into_inner);
        let begun = blocks.partition_point(|block| block.first_key <= key as usize);
        let block = blocks[..begun].last()?;
        Some((block.clone(), block.row_of(key)?))
    }

    pub(super) fn text(&self, key: u32) -> Option<Vec<u8>> {
        self.find(key).and_then(|(block, row)| block.values.text(row))
    }

    /// Whether a pass over all its values costs no more than one over these keys, by and large.
    pub(super) fn is_small_for(&self, keys: &[u32]) -> bool {
        self.len <= 4 * keys.len()
    }
}
