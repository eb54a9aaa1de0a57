//! The crate's page readers, on a stored input.

use std::io::BufReader;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use crate::source::{Stored, StoredReader};

/// The size of the buffer for reading a page header. Most headers are shorter.
const HEADER_LEN: usize = 512;

struct StoredChunks(Stored);

impl Length for StoredChunks {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl ChunkReader for StoredChunks {
    type T = BufReader<StoredReader>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(HEADER_LEN, self.0.reader(start)))
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes> {
        Ok(self.0.read(self.0.range(start, len)?)?)
    }
}

/// Reads the pages of a chunk, and checks the length that a dictionary claims. The crate allocates
/// that many values, and a failed allocation would abort the process.
pub(super) struct CheckedPages(SerializedPageReader<StoredChunks>);

impl CheckedPages {
    pub fn new(stored: &Stored, chunk: &ColumnChunkMetaData, rows: usize) -> Result<Self> {
        let input = Arc::new(StoredChunks(stored.clone()));
        SerializedPageReader::new(input, chunk, rows, None).map(Self)
    }
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.0.get_next_page()? {
            Some(Page::DictionaryPage { buf, num_values, .. })
                if num_values as usize > buf.len() + 1 =>
            {
                Err(ParquetError::General("a dictionary claims more values than it has".to_owned()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

pub(super) fn dictionary_page(mut pages: CheckedPages) -> Result<Option<Page>> {
    Ok(pages.get_next_page()?.filter(Page::is_dictionary_page))
}

pub(super) fn is_keys(encoding: Encoding) -> bool {
    matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY)
}

/// The pages of a chunk that holds only keys, with a dictionary of integers in place of its own.
pub(super) struct KeyPages {
    pages: CheckedPages,
    dictionary: Page,
}

impl KeyPages {
    pub fn new(pages: CheckedPages, entries: &[i32]) -> Self {
        let dictionary = Page::DictionaryPage {
            buf: entries.iter().flat_map(|entry| entry.to_le_bytes()).collect(),
            num_values: entries.len() as u32,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        };
        Self { pages, dictionary }
    }
}

impl PageReader for KeyPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.pages.get_next_page()? {
            Some(Page::DictionaryPage { .. }) => Ok(Some(self.dictionary.clone())),
            Some(page) if !is_keys(page.encoding()) => {
                Err(ParquetError::General("a page holds values, and not keys".to_owned()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}

impl Iterator for KeyPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// A page reader that yields a single page.
pub(super) struct OnePage(pub Option<Page>);

impl PageReader for OnePage {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        Ok(self.0.take())
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        Ok(self.0.as_ref().map(|_| PageMetadata {
            num_rows: None,
            num_levels: None,
            is_dict: false,
        }))
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }
}

impl Iterator for OnePage {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}
