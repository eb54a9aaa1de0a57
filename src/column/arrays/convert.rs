//! Converts an Arrow column to numbers: a grid to its mask, a row to three bits, and a cell or an
//! answer to one bit.
//!
//! [`Rules::read_row`] is the plain version, which reads one value and explains what is wrong with
//! it. A [`Converter`] is the fast version. It picks a loop by the column's physical form, runs a
//! vector kernel up to the first value that the kernel cannot judge, and looks the remaining values
//! up in a memo of the plain version's results.

use std::sync::Arc;

use arrow_data::ArrayData;

use super::form::{Column, Extents, Form, Value};
use crate::column::numbers::{BAD, first_bad_mask, join_parts};
use crate::column::{Element, Kind, Rules, Wanted};
use crate::error::{ParseError, Parsed, printable};
use crate::simd::{Simd, Template};
use crate::stream::learn_value;
use crate::stream::scan::Memo;

/// Learning a template costs as much as parsing this many values.
const WORTH_LEARNING: usize = 512;
/// Slots longer than this get no template. Only a padded spelling of a grid is longer.
const MAX_TEMPLATE_LEN: usize = 128;

impl Rules {
    /// Converts one row of a column to bits, or says what is wrong with it.
    pub(super) fn read_row(&self, column: &Column, row: usize, wanted: Wanted) -> Parsed<u16> {
        let bad = |found: &str| {
            ParseError::bad(0, format!("found {found}, expected {}", self.expected(wanted)))
        };
        match column.value(row) {
            Value::Null => Err(bad("a null")),
            Value::Scalar(element, bytes) => self.read(element, &bytes, wanted),
            Value::List(list) => {
                let Some(each) = self.item_of(list.len(), wanted) else {
                    let why = if wanted == Wanted::Answer { "" } else { ": grids are 3×3" };
                    return Err(bad(&format!("a list of {}", list.len()))
                        .edit(|error| error.message += why));
                };
                (0..list.len()).rev().try_fold(0, |bits, item| {
                    Ok(bits << each.bits() | self.read_row(&list, item, each)?)
                })
            }
            Value::Other(data_type) => {
                let name = data_type.to_string();
                Err(bad(&format!("a value of the type {}", printable(name.as_bytes()))))
            }
        }
    }

    /// Returns what each item must be for a list of `items` items to spell `wanted`, if such a list
    /// can.
    fn item_of(&self, items: usize, wanted: Wanted) -> Option<Wanted> {
        match (items, wanted) {
            (3 | 9, Wanted::Grid) if !self.masks => Some(Wanted::one_of(items)),
            (3, Wanted::Row) => Some(Wanted::Cell),
            _ => None,
        }
    }

    /// Classifies a value, so that a column can be chosen by its content.
    pub fn kind_of(&self, column: &Column, row: usize) -> Kind {
        let is = |wanted| self.read_row(column, row, wanted).is_ok();
        match column.text(row) {
            None if matches!(column.value(row), Value::Null) => Kind::Null,
            _ if is(Wanted::Grid) => Kind::Grid,
            _ if is(Wanted::Row) => Kind::Row { digits: false },
            Some(text) if is(Wanted::Cell) => Kind::of(&text, &self.cells),
            _ => Kind::Other,
        }
    }
}

/// Converts one column, a batch at a time, and caches the results for repeated values.
pub(super) struct Converter {
    rules: Arc<Rules>,
    simd: Simd,
    /// One memo for each variant of [`Wanted`].
    memos: [Option<Memo<u16>>; 4],
    /// The template of a grid's fixed-width slot. The outer `Option` says whether learning it was
    /// tried.
    template: Option<Option<Template>>,
    /// The last dictionary, what it was converted to, and the result. Successive batches mostly
    /// share their dictionary, which is then converted only once.
    dictionary: Option<(ArrayData, Wanted, Vec<u16>)>,
    /// How many values went to the plain version. Tests use this to see that a fast path ran.
    pub asked: u64,
}

impl Converter {
    pub fn new(rules: Arc<Rules>, simd: Simd) -> Self {
        Self { rules, simd, memos: Default::default(), template: None, dictionary: None, asked: 0 }
    }

    /// The plain twin of [`Self::convert`].
    pub fn convert_plainly(&mut self, column: &Column, wanted: Wanted) -> Vec<u16> {
        self.asked += column.len() as u64;
        (0..column.len())
            .map(|row| self.rules.read_row(column, row, wanted).unwrap_or(BAD))
            .collect()
    }

    /// Converts every row to bits. A null or a bad value gives a number that is too large for a
    /// mask.
    pub fn convert(&mut self, column: &Column, wanted: Wanted) -> Vec<u16> {
        let mut bits = vec![BAD; column.len()];
        match &column.form() {
            Form::Scalars { element, bytes, extents } => {
                let sure = self.by_kernel(*element, bytes, extents, wanted, &mut bits);
                self.by_memo(*element, bytes, extents, wanted, sure, &mut bits);
            }
            Form::Lists { items, extents } => self.lists(items, extents, wanted, &mut bits),
            Form::Keyed { values, keys } => self.keyed(values, keys, wanted, &mut bits),
            Form::Other => {}
        }
        column.null_rows().into_iter().for_each(|row| bits[row] = BAD);
        bits
    }

    /// Fills `bits` up to the first value that no kernel can judge, and returns how many it filled.
    fn by_kernel(
        &mut self,
        element: Element,
        bytes: &[u8],
        extents: &Extents,
        wanted: Wanted,
        bits: &mut [u16],
    ) -> usize {
        let Extents::Even { stride, used } = extents else { return 0 };
        let rules = &*self.rules;
        match wanted {
            _ if !element.is_text() => rules.read_numbers(self.simd, element, bytes, wanted, bits),
            Wanted::Cell if used.len() == 1 => {
                for (bit, slot) in bits.iter_mut().zip(bytes.chunks_exact(*stride)) {
                    *bit = rules.cells.mask(&[slot[used.start]]).unwrap_or(BAD);
                }
                first_bad_mask(bits).unwrap_or(bits.len())
            }
            Wanted::Grid
                if (1..=MAX_TEMPLATE_LEN).contains(stride) && bits.len() >= WORTH_LEARNING =>
            {
                let mut read = |slot: &[u8]| rules.read(element, &slot[used.clone()], wanted).ok();
                let learn = || learn_value(&bytes[..*stride], &rules.cells, &mut read);
                let template = self.template.get_or_insert_with(learn).as_ref();
                let fitting = template.filter(|template| template.stride() == *stride);
                fitting.map_or(0, |template| template.decode_strided(self.simd, bytes, bits))
            }
            _ => 0,
        }
    }

    /// Fills `bits` from row `first` on, by looking each value up in the memo.
    fn by_memo(
        &mut self,
        element: Element,
        bytes: &[u8],
        extents: &Extents,
        wanted: Wanted,
        first: usize,
        bits: &mut [u16],
    ) {
        if first == bits.len() {
            return;
        }
        let (rules, asked) = (&*self.rules, &mut self.asked);
        let mut read = |value: &[u8]| {
            *asked += 1;
            Some(rules.read(element, value, wanted).unwrap_or(BAD))
        };
        let memo = self.memos[wanted as usize].get_or_insert_default();
        extents.look_up(self.simd, memo, bytes, first, bits, &mut read);
    }

    fn lists(&mut self, items: &Column, extents: &Extents, wanted: Wanted, bits: &mut [u16]) {
        if let Extents::Even { stride, .. } = *extents {
            if let Some(each) = self.rules.item_of(stride, wanted) {
                join_parts(self.simd, &self.convert(items, each), stride, each.bits(), bits);
            }
            return;
        }
        let mut converted = [None, None];
        for (row, bits) in bits.iter_mut().enumerate() {
            let list = extents.get(row);
            let Some(each) = self.rules.item_of(list.len(), wanted) else { continue };
            let parts = converted[each as usize].get_or_insert_with(|| self.convert(items, each));
            *bits = parts[list].iter().rfold(0, |bits, part| bits << each.bits() | part);
        }
    }

    fn keyed(&mut self, values: &Column, keys: &[u32], wanted: Wanted, bits: &mut [u16]) {
        let data = values.array.to_data();
        let known = self.dictionary.take().filter(|last| last.0.ptr_eq(&data) && last.1 == wanted);
        let table = known.map_or_else(|| self.convert(values, wanted), |last| last.2);
        look_up(self.simd, &table, keys, bits);
        self.dictionary = Some((data, wanted, table));
    }
}

fn look_up(simd: Simd, table: &[u16], keys: &[u32], bits: &mut [u16]) {
    const USUAL_LEN: usize = 1 << 10;
    let pairs = bits.iter_mut().zip(keys);
    match *table {
        // A dictionary of cells has two entries, and a choice between two values vectorises.
        [first, second] => simd.vectorized(
            #[inline(always)]
            || pairs.for_each(|(bits, &key)| *bits = if key == 0 { first } else { second }),
        ),
        // Padding the table to a power of two replaces the bounds check with a bitwise and.
        _ if table.len() <= USUAL_LEN => {
            let mut padded = [BAD; USUAL_LEN];
            padded[..table.len()].copy_from_slice(table);
            pairs.for_each(|(bits, &key)| *bits = padded[key as usize % USUAL_LEN]);
        }
        _ => pairs.for_each(|(bits, &key)| *bits = table.get(key as usize).copied().unwrap_or(BAD)),
    }
}
