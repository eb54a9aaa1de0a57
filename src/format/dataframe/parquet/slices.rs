//! Row groups as slices for the threads. A large one is cut, where its pages tell their rows.

use std::io;
use std::sync::Arc;

use super::chunk::ColumnChunk;
use super::footer::ParquetFile;
use super::pages::Pages;
use super::rows::{LeafReader, miscounted};
use super::schema::Leaf;

const MAX_SLICE_ROWS: u64 = 1 << 20;
/// Each slice reads the dictionary again, so that must not be larger than this.
const MAX_DICTIONARY_LEN: u64 = 4 << 20;

/// Some rows of a row group.
pub(super) struct Slice {
    pub group: usize,
    pub rows: usize,
    pub columns: Vec<ColumnSlice>,
}

/// Those rows in one leaf. No page of it has been read.
#[derive(Clone)]
pub(super) struct ColumnSlice {
    pub leaf: usize,
    pub chunk: ColumnChunk,
    pages: Pages,
    /// How many rows of the next page come before the slice.
    skipped: usize,
    is_last: bool,
}

impl ColumnSlice {
    pub fn open(&self, file: &ParquetFile) -> io::Result<LeafReader> {
        let mut reader = LeafReader::new(file.leaves[self.leaf].clone(), self.pages.clone());
        reader.skip(self.skipped).map(|()| reader)
    }

    /// Checks that no row is left after those of the row group.
    pub fn close(&self, reader: &mut LeafReader) -> io::Result<()> {
        if self.is_last && reader.rows_at_hand()? > 0 { Err(miscounted()) } else { Ok(()) }
    }

    /// In a list, only the levels tell how many rows a page has.
    fn can_be_cut(&self, leaf: &Leaf) -> io::Result<bool> {
        let mut pages = self.pages.clone();
        pages.next()?;
        Ok(leaf.lists.is_empty()
            && pages
                .dictionary
                .is_none_or(|page| page.body.end - page.body.start <= MAX_DICTIONARY_LEN))
    }

    fn advance(&mut self, rows: usize) -> io::Result<()> {
        self.skipped += rows;
        loop {
            let mut after = self.pages.clone();
            let Some(left) = self.skipped.checked_sub(after.next()?.ok_or_else(miscounted)?.count)
            else {
                return Ok(());
            };
            self.pages = after;
            self.skipped = left;
        }
    }
}

/// The slices of some leaves. They depend on the file alone, so that no result depends on the threads.
pub(super) struct Slices {
    file: Arc<ParquetFile>,
    leaves: Vec<usize>,
    slice_rows: usize,
    next_group: usize,
    /// What is left of a row group that is being cut.
    rest: Option<Slice>,
}

impl Slices {
    pub fn new(file: Arc<ParquetFile>, leaves: Vec<usize>, min_rows: u64) -> Self {
        let slice_rows = (file.rows / 8).clamp(min_rows, MAX_SLICE_ROWS) as usize;
        Self { file, leaves, slice_rows, next_group: 0, rest: None }
    }

    fn next_slice(&mut self) -> io::Result<Option<Slice>> {
        let mut slice = match self.rest.take() {
            Some(rest) => rest,
            None if self.next_group == self.file.groups.len() => return Ok(None),
            None => self.whole_group()?,
        };
        if slice.rows < 2 * self.slice_rows {
            return Ok(Some(slice));
        }
        for column in &slice.columns {
            if !column.can_be_cut(&self.file.leaves[column.leaf])? {
                return Ok(Some(slice));
            }
        }
        let first = |column: &ColumnSlice| ColumnSlice { is_last: false, ..column.clone() };
        let first = Slice {
            group: slice.group,
            rows: self.slice_rows,
            columns: slice.columns.iter().map(first).collect(),
        };
        slice.columns.iter_mut().try_for_each(|column| column.advance(first.rows))?;
        slice.rows -= first.rows;
        self.rest = Some(slice);
        Ok(Some(first))
    }

    fn whole_group(&mut self) -> io::Result<Slice> {
        let group = self.next_group;
        self.next_group += 1;
        let column = |&leaf: &usize| {
            let chunk = self.file.chunk(group, leaf)?;
            Ok(ColumnSlice {
                leaf,
                pages: Pages::new(&self.file.stored, &chunk)?,
                chunk,
                skipped: 0,
                is_last: true,
            })
        };
        let columns = self.leaves.iter().map(column).collect::<io::Result<_>>()?;
        Ok(Slice { group, rows: self.file.groups[group].rows, columns })
    }
}

impl Iterator for Slices {
    type Item = io::Result<Slice>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_slice().transpose()
    }
}
