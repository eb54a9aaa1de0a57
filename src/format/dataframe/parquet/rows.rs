//! Reading one leaf, so many rows at a time, as levels and values.

use std::io;
use std::sync::Arc;

use bytes::Bytes;

use super::encodings::PageEncoding;
use super::hybrid::Hybrid;
use super::pages::{DataPage, Pages};
use super::plain::Plain;
use super::schema::Leaf;
use super::types::Physical;
use crate::format::dataframe::fault::{damaged, unsound_page};
use crate::format::dataframe::table::ROWS_AT_ONCE;
use crate::source::reserve;

/// Rows of long lists come fewer at a time.
const LEVELS_AT_ONCE: usize = 1 << 16;

/// Whole rows of a leaf. Each value, null or empty list has a level of either kind.
pub(super) struct LeafRows {
    pub rows: usize,
    /// How many lists a level continues: 0 starts a row. It is empty outside lists.
    pub repetition: Vec<u8>,
    /// How many of the optional and repeated fields above a level are there.
    pub definition: Vec<u8>,
    /// One for each level that is fully defined.
    pub values: LeafValues,
}

pub(super) enum LeafValues {
    Keys(Arc<Plain>, Vec<u32>),
    Plain(Plain),
}

impl LeafValues {
    pub fn len(&self) -> usize {
        match self {
            Self::Keys(_, keys) => keys.len(),
            Self::Plain(plain) => plain.count,
        }
    }

    /// These and those of the next page, which may have another encoding.
    fn followed_by(self, next: Self, size: Option<usize>) -> io::Result<Self> {
        match (self, next) {
            (only, none) | (none, only) if none.len() == 0 => Ok(only),
            (Self::Keys(entries, mut keys), Self::Keys(_, more)) => {
                keys.extend(more);
                Ok(Self::Keys(entries, keys))
            }
            (first, next) => {
                let mut bytes = Vec::new();
                first.push_plain(&mut bytes)?;
                next.push_plain(&mut bytes)?;
                Plain::take(&mut bytes.into(), size, first.len() + next.len())
                    .map(Self::Plain)
                    .ok_or_else(unsound_page)
            }
        }
    }

    fn push_plain(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let mut push =
            |bytes: &[u8]| reserve(out, bytes.len()).map(|()| out.extend_from_slice(bytes));
        match self {
            Self::Keys(entries, keys) => {
                keys.iter().try_for_each(|&key| push(&entries.bytes[entries.stored(key as usize)]))
            }
            Self::Plain(plain) => push(&plain.bytes),
        }
    }
}

pub(super) struct LeafReader {
    pub leaf: Leaf,
    pages: Pages,
    entries: Option<Arc<Plain>>,
    page: OpenPage,
}

/// What is left of a page.
struct OpenPage {
    levels: usize,
    /// How many of them start a row.
    rows: usize,
    repetition: Bytes,
    definition: Hybrid,
    values: PageValues,
}

enum PageValues {
    Keys(Hybrid),
    Booleans(Hybrid),
    Plain(Bytes),
}

pub(super) fn miscounted() -> io::Error {
    damaged("a row group has other rows than it claims")
}

impl LeafReader {
    pub fn new(leaf: Leaf, pages: Pages) -> Self {
        let (definition, values) = (Hybrid::new(Bytes::new(), 0), PageValues::Plain(Bytes::new()));
        let page = OpenPage { levels: 0, rows: 0, repetition: Bytes::new(), definition, values };
        Self { leaf, pages, entries: None, page }
    }

    /// How many rows are best read next, or 0 at the end. They start in one page.
    pub fn rows_at_hand(&mut self) -> io::Result<usize> {
        if !self.has_levels()? {
            return Ok(0);
        }
        let levels_a_row = self.page.levels.div_ceil(self.page.rows.max(1));
        Ok(self.page.rows.min(LEVELS_AT_ONCE / levels_a_row).clamp(1, ROWS_AT_ONCE))
    }

    /// The dictionary of the chunk, if one has been passed.
    pub fn entries(&mut self) -> io::Result<Option<Arc<Plain>>> {
        if let (None, Some(page)) = (&self.entries, &self.pages.dictionary) {
            let entries =
                Plain::take(&mut self.pages.entries(page)?, self.leaf.kind.size, page.count);
            self.entries = Some(Arc::new(entries.ok_or_else(unsound_page)?));
        }
        Ok(self.entries.clone())
    }

    /// Reads at least one row, and no more than are [at hand](Self::rows_at_hand).
    pub fn read(&mut self, rows: usize) -> io::Result<LeafRows> {
        if self.page.repetition.first().is_some_and(|&level| level != 0) || rows > self.page.rows {
            return Err(miscounted());
        }
        let mut read = self.read_in_page(rows)?;
        // The last row of a page may go on in the next.
        while !self.leaf.lists.is_empty() && self.has_levels()? && self.page.repetition[0] != 0 {
            let more = self.read_in_page(0)?;
            read.repetition.extend(more.repetition);
            read.definition.extend(more.definition);
            read.values = read.values.followed_by(more.values, self.leaf.kind.size)?;
        }
        Ok(read)
    }

    pub fn skip(&mut self, mut rows: usize) -> io::Result<()> {
        while rows > 0 {
            let now = self.rows_at_hand()?.clamp(1, rows);
            rows -= self.read(now)?.rows;
        }
        Ok(())
    }

    /// Opens the next page if need be, and tells whether there is one.
    fn has_levels(&mut self) -> io::Result<bool> {
        if self.page.levels == 0
            && let Some(page) = self.pages.next()?
        {
            self.page = self.open(self.pages.data(&page, &self.leaf)?, page.count)?;
        }
        Ok(self.page.levels > 0)
    }

    fn open(&self, page: DataPage, levels: usize) -> io::Result<OpenPage> {
        let DataPage { mut repetition, definition, encoding, values: mut bytes } = page;
        let is_boolean = self.leaf.kind.physical == Physical::Boolean;
        let values = match encoding {
            _ if bytes.is_empty() => Some(PageValues::Plain(bytes)),
            PageEncoding::Dictionary => (bytes[0] <= 32 && !is_boolean)
                .then(|| PageValues::Keys(Hybrid::new(bytes.slice(1..), bytes[0].into()))),
            PageEncoding::Hybrid if is_boolean => {
                Hybrid::take_with_len(&mut bytes, 1).map(PageValues::Booleans)
            }
            PageEncoding::Plain if is_boolean => {
                let count = 8 * bytes.len();
                Hybrid::take_packed(&mut bytes, 1, count).map(PageValues::Booleans)
            }
            PageEncoding::Plain => Some(PageValues::Plain(bytes)),
            other => {
                Some(PageValues::Plain(other.to_plain(&bytes, self.leaf.kind.size, levels)?.into()))
            }
        };
        let mut page = OpenPage {
            levels,
            rows: levels,
            repetition: Bytes::new(),
            definition,
            values: values.ok_or_else(unsound_page)?,
        };
        if !self.leaf.lists.is_empty() {
            page.repetition = self
                .pages
                .stored
                .buffers
                .filled(levels, |room| repetition.read(room).ok_or_else(unsound_page))?;
            check_levels(&page.repetition, self.leaf.lists.len() as u8)?;
            page.rows = count_below(&page.repetition, 1);
        }
        Ok(page)
    }

    /// Reads up to the start of the row after so many, or to the end of the page.
    fn read_in_page(&mut self, rows: usize) -> io::Result<LeafRows> {
        let Self { leaf, page, .. } = self;
        let is_flat = leaf.lists.is_empty();
        let levels = if is_flat { rows } else { start_of_row(&page.repetition, rows) };
        let repetition =
            if is_flat { Vec::new() } else { page.repetition.split_to(levels).to_vec() };
        page.levels -= levels;
        page.rows -= rows;
        let definition = decoded(&mut page.definition, levels)?;
        check_levels(&definition, leaf.defined)?;
        let count = levels - count_below(&definition, leaf.defined);
        let values = match &mut page.values {
            PageValues::Plain(bytes) => {
                Plain::take(bytes, leaf.kind.size, count).map(LeafValues::Plain)
            }
            PageValues::Booleans(bits) => {
                Plain::take(&mut decoded::<u8>(bits, count)?.into(), Some(1), count)
                    .map(LeafValues::Plain)
            }
            PageValues::Keys(keys) => {
                let keys = decoded(keys, count)?;
                self.entries()?
                    .filter(|entries| are_below(&keys, entries.count))
                    .map(|entries| LeafValues::Keys(entries, keys))
            }
        };
        Ok(LeafRows { rows, repetition, definition, values: values.ok_or_else(unsound_page)? })
    }
}

fn decoded<T: super::hybrid::Small>(hybrid: &mut Hybrid, count: usize) -> io::Result<Vec<T>> {
    let mut values = Vec::new();
    reserve(&mut values, count)?;
    values.resize(count, 0.into());
    hybrid.read(&mut values).ok_or_else(unsound_page)?;
    Ok(values)
}

fn check_levels(levels: &[u8], highest: u8) -> io::Result<()> {
    if levels.iter().fold(0, |found, &level| level.max(found)) <= highest {
        Ok(())
    } else {
        Err(unsound_page())
    }
}

/// Neither loop has a branch, so the compiler makes vector code of them.
fn are_below(keys: &[u32], limit: usize) -> bool {
    let limit = u32::try_from(limit).unwrap_or(u32::MAX);
    keys.iter().fold(0, |bits, key| bits | key) < limit
        || keys.iter().fold(true, |all, &key| all & (key < limit))
}

/// Sums of a byte each make vector code.
pub(super) fn count_below(levels: &[u8], limit: u8) -> usize {
    let in_block =
        |block: &[u8]| block.iter().fold(0, |count, &level| count + u8::from(level < limit));
    levels.chunks(224).map(|block| usize::from(in_block(block))).sum()
}

/// Where the row of this index starts, or the end.
fn start_of_row(repetition: &[u8], mut row: usize) -> usize {
    const STEP: usize = 224;
    for (nth, block) in repetition.chunks(STEP).enumerate() {
        match row.checked_sub(count_below(block, 1)) {
            Some(later) => row = later,
            None => return nth * STEP + memchr::memchr_iter(0, block).nth(row).unwrap_or(0),
        }
    }
    repetition.len()
}
