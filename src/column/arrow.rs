//! The one conversion from Arrow arrays to records, for Parquet, IPC and arrays in memory.

use std::borrow::Cow;
use std::sync::LazyLock;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, UInt16Type};
use arrow_array::{Array, ArrayRef};
use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;

use super::arrow_values::{Values, has_text, texts};
use super::{Kind, first_bad_mask};
use crate::batch::Records;
use crate::board::Grid;
use crate::error::{Hint, ParseError, Parsed, printable};
use crate::text::{self, Cells, spelling};

/// Stands for a value that is null or bad. It has bits that no mask has, also when it is shifted.
const BAD: u16 = u16::MAX;

/// Turns the values of a column into masks, or into the bits of a row or a cell.
#[derive(Clone)]
pub(crate) struct Converter {
    cells: Cells,
    /// The values are masks.
    masks: bool,
    /// The last dictionary's values, the cells wanted of each, and their bits.
    dictionary: Option<(ArrayRef, usize, Vec<u16>)>,
}

impl Converter {
    pub fn new(cells: &Cells, masks: bool) -> Self {
        Self { cells: cells.clone(), masks, dictionary: None }
    }

    /// The plain twin of [`Self::all`], which also says what is wrong.
    fn one(&self, array: &dyn Array, row: usize, wanted: usize) -> Parsed<u16> {
        let expected = match wanted {
            9 if self.masks => "a mask",
            9 => "a grid",
            3 => "a row",
            _ => "a cell",
        };
        let bad = |found: String| ParseError::bad(0, format!("found {found}, expected {expected}"));
        if array.is_null(row) || array.data_type() == &DataType::Null {
            return Err(bad("a null".to_owned()));
        }
        let number = |value: f64| {
            let hint = (wanted == 9 && !self.masks && mask_of(value) != BAD)
                .then_some(Hint::FIELD_OF_MASKS);
            Some(self.number(value, wanted))
                .filter(|&bits| bits != BAD)
                .ok_or_else(|| bad(format!("the number {value}")).hinting(hint))
        };
        match Values::of(array) {
            Values::Bytes(value) => self.text(value(row), wanted),
            Values::Booleans(value) if wanted == 1 => number(f64::from(u8::from(value(row)))),
            Values::Integers(value) => number(value(row) as f64),
            Values::Floats(value) => number(value(row)),
            Values::Dictionary(values, key) => self.one(values, key(row), wanted),
            Values::Lists(all, items) if !self.masks => {
                let items = items(row);
                let each = cells_per_item(items.len(), wanted).ok_or_else(|| {
                    bad(format!("a list of {}", items.len()))
                        .edit(|fault| fault.message += ": grids are 3×3")
                })?;
                items.rev().try_fold(0, |bits, item| Ok(bits << each | self.one(all, item, each)?))
            }
            _ => Err(bad(format!(
                "a value of the type {}",
                printable(array.data_type().to_string().as_bytes())
            ))),
        }
    }

    #[inline]
    fn text(&self, text: &[u8], wanted: usize) -> Parsed<u16> {
        if self.masks {
            return text::parse_field_mask(text);
        }
        spelling::part(text, &self.cells, wanted, wanted == 1 && spelling::is_boolean(text))
            .map_err(ParseError::in_field)
    }

    #[inline]
    fn number(&self, value: f64, wanted: usize) -> u16 {
        match wanted {
            9 if self.masks => mask_of(value),
            1 if value == 0.0 || value == 1.0 => {
                u16::from(value == 1.0) ^ u16::from(self.cells.swaps_numbers())
            }
            _ => BAD,
        }
    }

    /// The bits of each value, or [`BAD`].
    fn all(&mut self, array: &dyn Array, wanted: usize) -> Vec<u16> {
        let rows = 0..array.len();
        let mut bits: Vec<u16> = match (Values::of(array), array.as_primitive_opt::<UInt16Type>()) {
            (_, Some(masks)) if self.masks => masks.values().to_vec(),
            (Values::Bytes(value), _) => {
                rows.map(|row| self.text(value(row), wanted).unwrap_or(BAD)).collect()
            }
            (Values::Booleans(value), _) if wanted == 1 => {
                rows.map(|row| self.number(u8::from(value(row)).into(), 1)).collect()
            }
            (Values::Integers(value), _) => rows
                .map(|row| self.number(i32::try_from(value(row)).unwrap_or(-1).into(), wanted))
                .collect(),
            (Values::Floats(value), _) => rows.map(|row| self.number(value(row), wanted)).collect(),
            (Values::Dictionary(values, key), _) => {
                let known = self.distinct(values, wanted);
                match array.as_dictionary_opt::<Int32Type>() {
                    Some(usual) => look_up_all(known, usual.keys().values()),
                    None => rows.map(|row| known.get(key(row)).copied().unwrap_or(BAD)).collect(),
                }
            }
            (Values::Lists(all, items), _) if !self.masks => {
                self.lists(all, &rows.map(items).collect::<Vec<_>>(), wanted)
            }
            _ => vec![BAD; array.len()],
        };
        if let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) {
            (!nulls.inner()).set_indices().for_each(|row| bits[row] = BAD);
        }
        bits
    }

    /// The bits of a dictionary's values, which are read once however many batches share them.
    fn distinct(&mut self, values: &ArrayRef, wanted: usize) -> &[u16] {
        let is_known = |(known, known_wanted, _): &(ArrayRef, usize, _)| {
            *known_wanted == wanted && known.to_data().ptr_eq(&values.to_data())
        };
        let dictionary = self.dictionary.take().filter(is_known);
        let dictionary =
            dictionary.unwrap_or_else(|| (values.clone(), wanted, self.all(values, wanted)));
        &self.dictionary.insert(dictionary).2
    }

    fn lists(
        &mut self,
        all: &ArrayRef,
        lists: &[std::ops::Range<usize>],
        wanted: usize,
    ) -> Vec<u16> {
        // A slice of an array keeps the items of the whole.
        let start = lists.iter().map(|list| list.start).min().unwrap_or(0);
        let end = lists.iter().map(|list| list.end).max().unwrap_or(0);
        let used = all.slice(start, end - start);
        let (mut as_cells, mut as_rows) = (None, None);
        let mut join = |list: &std::ops::Range<usize>| {
            let each = cells_per_item(list.len(), wanted)?;
            let parts = if each == 1 { &mut as_cells } else { &mut as_rows }
                .get_or_insert_with(|| self.all(&used, each));
            let parts = &parts[list.start - start..list.end - start];
            (!parts.contains(&BAD)).then(|| parts.iter().rfold(0, |bits, part| bits << each | part))
        };
        lists.iter().map(|list| join(list).unwrap_or(BAD)).collect()
    }

    /// What each of the first values is, for choosing a column by its content.
    pub fn kinds(&self, array: &dyn Array, rows: usize) -> Vec<Kind> {
        let text = texts(array);
        let kind = |row| match text(row) {
            None if has_text(array.data_type()) => Kind::Null,
            None => Kind::Other,
            _ if self.one(array, row, 9).is_ok() => Kind::Grid,
            _ if self.one(array, row, 3).is_ok() => Kind::Row { digits: false },
            Some(text) if self.one(array, row, 1).is_ok() => Kind::of(&text, &self.cells),
            Some(_) => Kind::Other,
        };
        (0..rows.min(array.len())).map(kind).collect()
    }

    /// Adds the rows of one, three or nine columns to `out`, up to the first that ends the reading.
    pub fn read_grids(&mut self, columns: &[ArrayRef], skip_invalid: bool, out: &mut Records) {
        let each = 9 / columns.len();
        let mut masks = self.all(&columns[0], each);
        for (index, column) in columns.iter().enumerate().skip(1) {
            let parts = self.all(column, each);
            masks.iter_mut().zip(parts).for_each(|(mask, part)| *mask |= part << (index * each));
        }
        let mut row = 0;
        while row < masks.len() {
            let run = &masks[row..masks.len().min(row + RUN)];
            let sound = first_bad_mask(run).unwrap_or(run.len());
            out.push_rows(&masks[row..row + sound]);
            row += sound;
            if masks.get(row).is_some_and(|&mask| Grid::from_mask(mask).is_none()) {
                let error = columns.iter().find_map(|column| self.one(column, row, each).err());
                let value = columns
                    .iter()
                    .map(|column| texts(column)(row))
                    .collect::<Option<Vec<_>>>()
                    .map(|parts| parts.join(&b","[..]));
                if !out.push_bad_row(error.unwrap_or(ParseError::Incomplete), value, skip_invalid) {
                    return;
                }
                row += 1;
            }
        }
    }
}

/// The bits for each key of a dictionary.
fn look_up_all(known: &[u16], keys: &[i32]) -> Vec<u16> {
    const USUAL_LEN: usize = 2 * Grid::COUNT;
    // One check of all the keys spares one for each.
    let all_bits = keys.iter().fold(0, |bits, key| bits | key.cast_unsigned());
    if all_bits as usize >= USUAL_LEN {
        return keys.iter().map(|&key| known.get(key as usize).copied().unwrap_or(BAD)).collect();
    }
    let mut table = [BAD; USUAL_LEN];
    table.iter_mut().zip(known).for_each(|(entry, &bits)| *entry = bits);
    keys.iter().map(|&key| table[key as usize % USUAL_LEN]).collect()
}

/// How many masks are checked at a time, so that many bad rows do not make that quadratic.
const RUN: usize = 1024;

fn mask_of(number: f64) -> u16 {
    let mask = number as u16;
    if f64::from(mask) == number && Grid::from_mask(mask).is_some() { mask } else { BAD }
}

/// How many cells each item of a list has, if the list can make `wanted` of them.
fn cells_per_item(items: usize, wanted: usize) -> Option<usize> {
    matches!((items, wanted), (9, 9) | (3, 9 | 3)).then(|| wanted / items)
}

/// Fills the answers from their bits, eight at a time.
fn unpack(bits: &BooleanBuffer, answers: &mut [Option<bool>]) {
    static EIGHTS: LazyLock<[[Option<bool>; 8]; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| std::array::from_fn(|bit| Some(byte >> bit & 1 == 1)))
    });
    let eights = &*EIGHTS;
    for (answers, word) in answers.chunks_mut(64).zip(bits.bit_chunks().iter_padded()) {
        let all = word.to_le_bytes().map(|byte| eights[usize::from(byte)]);
        answers.copy_from_slice(&all.as_flattened()[..answers.len()]);
    }
}

/// Gives the records in `out` their answers, and ends the reading at the first that lacks one.
pub(crate) fn read_answers(column: Option<&ArrayRef>, out: &mut Records) {
    let text = column.map(|column| texts(column));
    let text = |row| text.as_ref().and_then(|text| text(row));
    match column.and_then(|column| column.as_boolean_opt()) {
        Some(booleans) if booleans.null_count() == 0 => unpack(booleans.values(), &mut out.answers),
        Some(booleans) => {
            out.answers.iter_mut().zip(booleans).for_each(|(answer, value)| *answer = value)
        }
        None => out.answers.iter_mut().enumerate().for_each(|(row, answer)| {
            *answer = text(row).and_then(|text| text::parse_answer(&text))
        }),
    }
    if let Some(row) = out.first_unanswered(0) {
        let error = match column {
            Some(_) => text::answer(&text(row).unwrap_or(Cow::Borrowed(b"null")), 0).err(),
            None => None,
        };
        out.end_at_row(row, error.unwrap_or_else(|| ParseError::no_answer(0, None)));
    }
}

/// Checks that a column can be grouped by.
pub(crate) fn check_groups(data_type: &DataType) -> Parsed<()> {
    if has_text(data_type) {
        return Ok(());
    }
    let name = printable(data_type.to_string().as_bytes());
    Err(ParseError::bad(
        0,
        format!(
            "found a column of the type {name}, expected strings, numbers or dates to group by"
        ),
    ))
}

pub(crate) fn read_groups(column: &ArrayRef, nth: usize, out: &mut Records) {
    let text = texts(column);
    for row in 0..out.len() {
        out.group_field(nth).set([row], &text(row).unwrap_or(crate::batch::NULL_GROUP.into()));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::builder::{ListBuilder, StringBuilder};
    use arrow_array::types::{Float32Type, Int8Type, Int32Type, UInt16Type};
    use arrow_array::{
        ArrayRef, BinaryViewArray, DictionaryArray, FixedSizeListArray, Int64Array, ListArray,
        StringArray, UInt16Array,
    };

    use super::{BAD, Converter};
    use crate::board::Grid;
    use crate::text::Cells;

    #[test]
    fn whole_columns_convert_as_their_single_values_do_also_in_slices() {
        let texts = [Some("BWBBWWBWB"), None, Some("bwb/wbw/bwb"), Some("BWBX"), Some("BWBBWWBWB")];
        let bits = |mask: u16| Some((0..9).map(move |bit| Some(mask >> bit & 1)));
        let cells = [bits(333), None, bits(341), None, bits(333)];
        let mut rows = ListBuilder::new(StringBuilder::new());
        for list in [
            &["BWB", "BWW", "BWB"][..],
            &[],
            &["B", "W", "B", "W", "B", "W", "B", "W", "B"],
            &["BWB", "BW", "BWB"],
            &["101", "100", "101"],
        ] {
            rows.append_value(list.iter().map(Some));
        }
        let columns: [(ArrayRef, bool); 9] = [
            (Arc::new(StringArray::from_iter(texts)), false),
            (Arc::new(BinaryViewArray::from_iter(texts)), false),
            (Arc::new(DictionaryArray::<Int32Type>::from_iter(texts)), false),
            (Arc::new(DictionaryArray::<Int8Type>::from_iter(texts)), false),
            (Arc::new(rows.finish()), false),
            (Arc::new(ListArray::from_iter_primitive::<UInt16Type, _, _>(cells.clone())), false),
            (
                Arc::new(FixedSizeListArray::from_iter_primitive::<Float32Type, _, _>(
                    cells.map(|list| list.map(|list| list.map(|cell| cell.map(f32::from)))),
                    9,
                )),
                false,
            ),
            (
                Arc::new(UInt16Array::from_iter([
                    Some(333),
                    None,
                    Some(341),
                    Some(512),
                    Some(333),
                ])),
                true,
            ),
            (
                Arc::new(Int64Array::from_iter([
                    Some(333),
                    None,
                    Some(341),
                    Some(65_536),
                    Some(333),
                ])),
                true,
            ),
        ];
        for (column, masks) in columns {
            for start in 0..5 {
                let slice = column.slice(start, 5 - start);
                let mut converter = Converter::new(&Cells::default(), masks);
                let expected = &[333, BAD, 341, BAD, 333][start..];
                let plain: Vec<_> = (0..slice.len())
                    .map(|row| converter.one(&slice, row, 9).unwrap_or(BAD))
                    .collect();
                let fast: Vec<_> = converter
                    .all(&slice, 9)
                    .into_iter()
                    .map(|bits| Grid::from_mask(bits).map_or(BAD, Grid::mask))
                    .collect();
                assert_eq!((&plain[..], &fast[..]), (expected, expected), "{slice:?}");
            }
        }
    }
}
