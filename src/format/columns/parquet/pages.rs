//! The bytes of a Parquet file, as its library asks for them.

use std::io::{BufRead, BufReader};

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::format::columns::{MAX_BUFFER_LEN, too_large};
use crate::source::{Stored, StoredReader};

#[derive(Clone, Debug)]
pub(super) struct Pages(pub Stored);

impl Length for Pages {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl ChunkReader for Pages {
    type T = BufReader<StoredReader>;

    /// The library reads each page's header through this, and then makes room for all that it claims.
    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        let mut reader = BufReader::new(self.0.reader(start));
        if claimed_len(reader.fill_buf()?).is_some_and(|len| len > MAX_BUFFER_LEN) {
            return Err(too_large().into());
        }
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes, ParquetError> {
        Ok(self.0.read(self.0.range(start, len)?, false)?)
    }
}

/// The uncompressed size in a page's header. In Thrift's compact form that starts with two fields
/// of 32 bits, the page's type and this size, each a tag and a zigzag number of seven bits a byte.
fn claimed_len(header: &[u8]) -> Option<u64> {
    let [0x15, 0..0x80, 0x15, size @ ..] = header else { return None };
    let len = size.iter().take(9).position(|byte| byte & 0x80 == 0)? + 1;
    Some(size[..len].iter().rfold(0, |number, byte| number << 7 | u64::from(byte & 0x7F)) / 2)
}
