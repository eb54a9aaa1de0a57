//! `npy`: NumPy arrays.

#[cfg(feature = "columns")]
pub(super) mod archive;
#[cfg(feature = "columns")]
mod beside;
mod elements;
mod fortran;
mod header;
mod memory;
mod parser;
pub(super) mod raw;
mod write;

pub(super) use elements::open_answers;
use header::NpyHeader;
pub(super) use memory::InMemory;
use parser::Npy;
pub(super) use write::{GRIDS, verdicts};

use super::contract::Reader;
use super::look_ahead;
use super::{Body, Opened, Options};
use crate::batch::{Layout, Ledger};
use crate::error::{Error, Result};
use crate::source::{Addressing, Cursor, Source};
use crate::stream::Driver;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
pub(super) const READER: Reader = Reader::Binary { magic: &[MAGIC], open };

fn open(source: &mut Source<'_>, ledger: &mut Ledger, options: &Options) -> Result<Opened> {
    open_array(source, &mut ledger.cursor, options).map(opened)
}

fn opened(npy: Npy) -> Opened {
    let layout = Layout::Array { record_len: npy.record_len(), has_other_arrays: false };
    Opened { body: Body::Stream(Box::new(Driver::binary(npy))), layout }
}

/// Reads the header, and leaves the source at the first record. An array in Fortran order is
/// transposed on the way.
fn open_array(source: &mut Source<'_>, cursor: &mut Cursor, options: &Options) -> Result<Npy> {
    cursor.addressing = Addressing::Bytes;
    let (header, npy) = look_ahead(source, cursor, |view| {
        let header = NpyHeader::parse(view)?;
        let npy = Npy::new(&header, view, options)?;
        Ok((header, npy))
    })?;
    source.consume(header.len, cursor);
    let start = header.len as u64;
    let record_len = npy.record_len();
    if header.fortran_order && npy.elements_per_grid > 1 {
        let claimed = npy.grids * record_len as u64;
        // One byte more than the data shows whether anything follows it.
        source.reorder(claimed + 1, |file, at, len| {
            if len != claimed {
                cursor.offset += len.min(claimed);
                let message = if len < claimed { npy.cut_short() } else { npy.overlong() };
                return Err(Error::invalid(message).at(cursor.place()));
            }
            let is_square = npy.elements_per_grid == 9 && header.shape.ends_with(&[3, 3]);
            let shape: &[u64] = if is_square { &[3, 3] } else { &[npy.elements_per_grid as u64] };
            Ok(fortran::Transposed::new(file, at, npy.grids, npy.element.size, shape))
        })?;
    }
    cursor.addressing = Addressing::Grids { start, size: record_len as u64 };
    Ok(npy)
}
