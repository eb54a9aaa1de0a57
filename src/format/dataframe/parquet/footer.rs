//! Reads the footer of a Parquet file, and limits how deeply its columns nest.

use std::panic::resume_unwind;
use std::thread;

use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{FooterTail, ParquetMetaData, ParquetMetaDataReader};
use parquet::schema::types::Type;

use crate::format::dataframe::error::{Fallible, damaged, refused};
use crate::source::Stored;

/// How many groups may enclose a leaf. A list takes two.
const MAX_DEPTH: usize = 128;
/// The crate decodes a schema by recursion, before its depth can be checked. A footer can nest once
/// in every few bytes, so a long one is decoded on a stack that grows with it.
const MAX_SHALLOW_LEN: usize = 2 << 10;
const STACK_PER_BYTE: usize = 1024;
const MAX_STACK_LEN: usize = 256 << 20;

/// Reads the footer, and returns it with its offset.
pub(super) fn read_footer(stored: &Stored) -> Fallible<(ParquetMetaData, u64)> {
    let tail_range = stored.range(i128::from(stored.len()) - FOOTER_SIZE as i128, FOOTER_SIZE)?;
    let tail = stored.read(tail_range.clone())?;
    let tail = FooterTail::try_from(&tail[..]).map_err(|_| damaged("it has no footer"))?;
    if tail.is_encrypted_footer() {
        let message = "found an encrypted Parquet file, which is not read; decrypt it first";
        return Err(refused(message).into());
    }
    let len = tail.metadata_length();
    let range = stored.range(i128::from(tail_range.start) - len as i128, len)?;
    let footer = stored.read(range.clone())?;
    if len <= MAX_SHALLOW_LEN {
        return Ok((decoded(&footer)?, range.start));
    }
    let roomy =
        thread::Builder::new().stack_size(MAX_STACK_LEN.min(len.saturating_mul(STACK_PER_BYTE)));
    let decoder = roomy.spawn(move || decoded(&footer))?;
    Ok((decoder.join().unwrap_or_else(|panic| resume_unwind(panic))?, range.start))
}

fn decoded(footer: &[u8]) -> Fallible<ParquetMetaData> {
    let metadata = ParquetMetaDataReader::decode_metadata(footer)?;
    if is_deeper_than(MAX_DEPTH + 1, metadata.file_metadata().schema()) {
        let message = format!("found nesting deeper than {MAX_DEPTH} levels, which is the limit");
        return Err(refused(message).into());
    }
    Ok(metadata)
}

fn is_deeper_than(groups: usize, field: &Type) -> bool {
    field.is_group()
        && (groups == 0 || field.get_fields().iter().any(|inner| is_deeper_than(groups - 1, inner)))
}
