//! Reads the grids of an npz archive together with its arrays of answers and groups.

use std::sync::Arc;

use arrow_array::{FixedSizeBinaryArray, FixedSizeListArray};
use arrow_schema::Field;

use super::elements::Elements;
use super::parser::Npy;
use crate::batch::{BATCH_LEN, Records, Segment};
use crate::column::arrays::{Column, ColumnReader};
use crate::column::{Chosen, Element};
use crate::error::{Error, Result};
use crate::format::Options;
use crate::source::{Cursor, Source};

/// The most bytes in a batch, which limits its rows where strings are long.
const MAX_BATCH_BYTES: usize = 1 << 20;

pub(super) struct ArraysInStep {
    grids: Source<'static>,
    cursor: Cursor,
    npy: Npy,
    left: u64,
    /// The answers and the groups.
    beside: Vec<Elements<'static>>,
    reader: ColumnReader,
}

impl ArraysInStep {
    pub fn new(
        grids: Source<'static>,
        cursor: Cursor,
        npy: Npy,
        beside: Vec<Elements<'static>>,
        chosen: Chosen,
        options: &Options,
    ) -> Self {
        let mut rules = npy.rules.clone();
        rules.masks &= npy.elements_per_grid == 1;
        let mut reader = ColumnReader::new(Arc::new(rules), cursor.simd, chosen);
        reader.skip_invalid = options.policy.skip_invalid;
        reader.is_plain = options.is_plain;
        Self { grids, cursor, left: npy.grids, npy, beside, reader }
    }

    fn take_grids(&mut self, rows: usize) -> Result<Column> {
        let len = rows * self.npy.record_len();
        let bytes = self.grids.peek(len)?.bytes.get(..len).map(<[u8]>::to_vec);
        let bytes =
            bytes.ok_or_else(|| Error::invalid(self.npy.cut_short()).at(self.cursor.place()))?;
        self.grids.consume(len, &mut self.cursor);
        let elements = scalars(self.npy.element, bytes);
        Ok(match self.npy.elements_per_grid {
            1 => elements,
            count => {
                let item = Field::new_list_field(elements.array.data_type().clone(), false);
                let lists =
                    FixedSizeListArray::new(item.into(), count as i32, elements.array, None);
                Column { array: Arc::new(lists), ..elements }
            }
        })
    }

    /// Reads every array to its end, which is when its checksum is verified.
    fn check_end(&mut self) -> Result<()> {
        if !self.grids.peek(1)?.bytes.is_empty() {
            return Err(Error::invalid(self.npy.overlong()).at(self.cursor.place()));
        }
        self.beside.iter_mut().try_for_each(Elements::check_end)
    }
}

fn scalars(element: Element, bytes: Vec<u8>) -> Column {
    let array = FixedSizeBinaryArray::new(element.size as i32, bytes.into(), None);
    Column { array: Arc::new(array), element: Some(element) }
}

impl Segment for ArraysInStep {
    fn read(&mut self, out: &mut Records) -> Result<bool> {
        if self.left == 0 {
            return self.check_end().map(|()| false);
        }
        let sizes = self.beside.iter().map(|array| array.element.size);
        let row_len = self.npy.record_len() + sizes.sum::<usize>();
        let rows = (MAX_BATCH_BYTES / row_len).clamp(1, BATCH_LEN);
        let rows = self.left.min(rows as u64) as usize;
        let mut columns = vec![self.take_grids(rows)?];
        for array in &mut self.beside {
            columns.push(scalars(array.element, array.take(rows)?));
        }
        self.left -= rows as u64;
        self.reader.read(&columns, out);
        Ok(true)
    }

    fn stored_end(&self) -> u64 {
        0
    }
}
