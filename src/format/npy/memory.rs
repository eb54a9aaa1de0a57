//! Reads NumPy arrays in memory. One in C order is read in place, and any other is copied block by
//! block.

use std::io::{self, Read};

use super::header::{NpyHeader, element_of};
use super::parser::{ELEMENTS_SAMPLED, Npy};
use crate::batch::Ledger;
use crate::error::{Error, Place, Result};
use crate::format::{Opened, Options};
use crate::source::{Addressing, Source};

/// The most elements of a row that are copied. A longer row is no grid, and the check of the shape
/// refuses it.
const MAX_ROW_ELEMENTS: usize = 9;
/// About how many bytes are gathered at a time.
const BLOCK_LEN: usize = 16 << 10;

pub(in crate::format) struct InMemory<'a, 'b> {
    pub bytes: &'a [u8],
    pub dtype: &'b str,
    pub shape: &'b [usize],
    pub strides: &'b [isize],
}

impl<'a> InMemory<'a, '_> {
    pub fn open(
        &self,
        source: &mut Source<'a>,
        ledger: &mut Ledger,
        options: &Options,
    ) -> Result<Opened> {
        let whole = Place::whole(source.name());
        let refused = |message: String| Error::invalid(message).at(whole.clone());
        let element = element_of(self.dtype).map_err(refused)?;
        let Some((first, len)) = self.extent(element.size) else {
            return Err(refused(
                "found a shape and strides that do not fit the array's bytes".to_owned(),
            ));
        };
        if self.is_in_c_order(element.size) {
            source.replace_with_slice(&self.bytes[..len])?;
        } else if len > 0 {
            source.replace(self.gathered(first, element.size))?;
        }
        let shape = self.shape.iter().map(|&len| len as u64).collect();
        let header = NpyHeader { element, fortran_order: false, shape, len: 0 };
        let view = source.peek(ELEMENTS_SAMPLED * element.size)?;
        let npy = Npy::new(&header, view, options).map_err(|error| error.into_error(whole))?;
        ledger.cursor.addressing = Addressing::Grids { start: 0, size: npy.record_len() as u64 };
        Ok(super::opened(npy))
    }

    /// Returns the offset of the first element and the number of bytes that the array spans, or
    /// `None` if `bytes` is too short.
    fn extent(&self, size: usize) -> Option<(usize, usize)> {
        if self.shape.contains(&0) {
            return Some((0, 0));
        }
        let mut first = 0;
        let mut len = size;
        for (&count, &stride) in self.shape.iter().zip(self.strides) {
            let reach = (count - 1).checked_mul(stride.unsigned_abs())?;
            len = len.checked_add(reach)?;
            first += if stride < 0 { reach } else { 0 };
        }
        (self.shape.len() == self.strides.len() && len <= self.bytes.len()).then_some((first, len))
    }

    fn is_in_c_order(&self, size: usize) -> bool {
        let mut axes = self.shape.iter().zip(self.strides).rev();
        let next = |expected: usize, (&count, &stride): (&usize, &isize)| {
            expected
                .checked_mul(count)
                .filter(|_| count == 1 || usize::try_from(stride) == Ok(expected))
        };
        axes.try_fold(size, next).is_some()
    }

    /// Returns a reader that copies the array into C order. The array must have an axis and an
    /// element.
    fn gathered(&self, first: usize, size: usize) -> InOrder<'a> {
        let mut in_row = vec![0];
        for (&count, &stride) in self.shape.iter().zip(self.strides).skip(1) {
            let along = |start: isize| (0..count).map(move |index| start + index as isize * stride);
            in_row = in_row.into_iter().flat_map(along).take(MAX_ROW_ELEMENTS).collect();
        }
        InOrder {
            bytes: self.bytes,
            size,
            in_row,
            row: first as isize,
            stride: self.strides[0],
            rows_left: self.shape[0],
            ready: io::Cursor::default(),
        }
    }
}

/// Yields the bytes that the array would have in C order.
struct InOrder<'a> {
    bytes: &'a [u8],
    size: usize,
    /// The offset of each element of a row, relative to the row's first.
    in_row: Vec<isize>,
    /// The offset of the next row's first element.
    row: isize,
    stride: isize,
    rows_left: usize,
    ready: io::Cursor<Vec<u8>>,
}

impl InOrder<'_> {
    /// Copies the next block, one element of all its rows at a time. That reads a Fortran-order
    /// array sequentially.
    #[inline(always)]
    fn refill(&mut self, size: usize) {
        let row_len = self.in_row.len() * size;
        let rows = self.rows_left.min(BLOCK_LEN.div_ceil(row_len));
        self.ready.set_position(0);
        let ready = self.ready.get_mut();
        ready.resize(rows * row_len, 0);
        for (index, offset) in self.in_row.iter().enumerate() {
            let mut at = self.row.wrapping_add(*offset);
            for row in ready.chunks_exact_mut(row_len) {
                row[index * size..][..size].copy_from_slice(&self.bytes[at as usize..][..size]);
                at = at.wrapping_add(self.stride);
            }
        }
        self.row = self.row.wrapping_add(self.stride.wrapping_mul(rows as isize));
        self.rows_left -= rows;
    }
}

impl Read for InOrder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            // A constant size makes each copy one move.
            match self.size {
                1 => self.refill(1),
                2 => self.refill(2),
                4 => self.refill(4),
                8 => self.refill(8),
                size => self.refill(size),
            }
        }
        self.ready.read(buffer)
    }
}
