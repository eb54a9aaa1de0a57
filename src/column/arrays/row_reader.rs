//! From the chosen columns of a table to records.

use std::sync::Arc;

use super::convert::Converter;
use super::form::Column;
use super::group_names::GroupNamer;
use crate::batch::{GroupField, Records};
use crate::column::{Chosen, Rules, Wanted, first_bad_mask};
use crate::error::ParseError;
use crate::simd::Simd;

/// How many masks are checked at a time. Checking all the rest after each bad row would take
/// quadratic time.
const RUN: usize = 1024;

/// Turns the chosen columns of a batch into records. Each thread has its own clone.
pub(crate) struct ColumnReader {
    pub skip_invalid: bool,
    /// Whether to take the plain path for every value.
    pub is_plain: bool,
    /// Whether the cells of each grid are stored in column-major order.
    pub is_transposed: bool,
    rules: Arc<Rules>,
    simd: Simd,
    chosen: Chosen,
    /// One converter for each column of the grid, and a last one for the answer.
    converters: Vec<Converter>,
    namers: Vec<GroupNamer>,
}

/// A clone has the same settings, and empty caches.
impl Clone for ColumnReader {
    fn clone(&self) -> Self {
        let Self { skip_invalid, is_plain, is_transposed, .. } = *self;
        let blank = Self::new(self.rules.clone(), self.simd, self.chosen.clone());
        Self { skip_invalid, is_plain, is_transposed, ..blank }
    }
}

impl ColumnReader {
    pub fn new(rules: Arc<Rules>, simd: Simd, chosen: Chosen) -> Self {
        Self {
            skip_invalid: false,
            is_plain: false,
            is_transposed: false,
            converters: (0..=chosen.grid.count)
                .map(|_| Converter::new(rules.clone(), simd))
                .collect(),
            namers: chosen.groups.iter().map(|_| GroupNamer::default()).collect(),
            rules,
            simd,
            chosen,
        }
    }

    /// Adds the rows to `out`, which is empty, and stops at a row that ends the reading. `columns`
    /// are in the order of [`Chosen::all`].
    pub fn read(&mut self, columns: &[Column], out: &mut Records) {
        let (grid, others) = columns.split_at(self.chosen.grid.count);
        let (answer, groups) = others.split_at(self.chosen.answer.is_some().into());
        self.read_grids(grid, out);
        let fields = (0..self.namers.len()).filter(|&nth| self.chosen.groups[nth].is_some());
        for (nth, column) in fields.zip(groups) {
            let GroupField { ids, names } = out.group_field(nth);
            if self.is_plain {
                GroupNamer::read_plainly(column, names, ids);
            } else {
                self.namers[nth].read(self.simd, column, names, ids);
            }
        }
        if out.needs.answers {
            self.read_answers(answer.first(), out);
        }
        let asked =
            self.converters.iter_mut().map(|converter| std::mem::take(&mut converter.asked));
        let asked = asked.sum::<u64>().min(out.len() as u64);
        out.report.paths.parser += asked;
        out.report.paths.scanned += out.len() as u64 - asked;
    }

    fn convert(&mut self, nth: usize, column: &Column, wanted: Wanted) -> Vec<u16> {
        let convert = if self.is_plain { Converter::convert_plainly } else { Converter::convert };
        convert(&mut self.converters[nth], column, wanted)
    }

    fn read_grids(&mut self, columns: &[Column], out: &mut Records) {
        let each = Wanted::one_of(columns.len());
        let mut masks = self.convert(0, &columns[0], each);
        for (nth, column) in columns.iter().enumerate().skip(1) {
            let shift = nth * each.bits();
            let parts = self.convert(nth, column, each);
            masks.iter_mut().zip(parts).for_each(|(mask, part)| *mask |= part << shift);
        }
        if self.is_transposed {
            masks.iter_mut().for_each(|mask| *mask = transposed(*mask));
        }
        while out.len() < masks.len() {
            let run = &masks[out.len()..masks.len().min(out.len() + RUN)];
            let bad = first_bad_mask(run);
            out.push_rows(&run[..bad.unwrap_or(run.len())]);
            if bad.is_some() && !self.push_bad_row(columns, each, out) {
                return;
            }
        }
    }

    /// Records what is wrong with the next row, and returns whether reading goes on.
    fn push_bad_row(&self, columns: &[Column], each: Wanted, out: &mut Records) -> bool {
        let row = out.len();
        let error = columns.iter().find_map(|column| self.rules.read_row(column, row, each).err());
        let parts: Option<Vec<_>> = columns.iter().map(|column| column.text(row)).collect();
        let error = error.unwrap_or_else(|| ParseError::bad(0, "found no grid, expected one"));
        out.push_bad_row(error, parts.map(|parts| parts.join(&b',')), self.skip_invalid)
    }

    /// Reads the answers, and ends the reading at the first record that lacks a required one.
    fn read_answers(&mut self, column: Option<&Column>, out: &mut Records) {
        if let Some(column) = column {
            let bits = self.convert(self.chosen.grid.count, column, Wanted::Answer);
            for (answer, bit) in out.answers.iter_mut().zip(bits) {
                *answer = (bit <= 1).then_some(bit == 1);
            }
        }
        if let Some(row) = out.first_unanswered(0) {
            let error =
                column.and_then(|column| self.rules.read_row(column, row, Wanted::Answer).err());
            out.end_at_row(row, error.unwrap_or_else(|| ParseError::no_answer(0, None)));
        }
    }
}

/// Transposes a grid. The bits above the ninth are kept, so a bad value stays bad.
fn transposed(mask: u16) -> u16 {
    let swap = |bits: u16, lower: u16, distance: u16| {
        let differing = (bits ^ bits >> distance) & lower;
        bits ^ differing ^ differing << distance
    };
    swap(swap(mask, 0o042, 2), 0o004, 4)
}
