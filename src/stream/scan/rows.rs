//! From rows of marks to records, one column after another.

use std::borrow::Cow;
use std::ops::Range;

use super::groups;
use super::memo::Memo;
use crate::batch::{MarkedSpans, Original, Records, Slot};
use crate::simd::{Simd, Template};
use crate::stream::learn::learn_value;
use crate::text::Cells;

/// Learning costs as much as reading some 550 grids without a template.
const MAX_LEARN_BACKOFF: usize = 16 << 10;

/// A place in each record: at a fixed distance from one of its marks.
#[derive(Clone, Copy, Default)]
pub(crate) struct Anchor {
    pub mark: usize,
    pub offset: i32,
}

impl Anchor {
    pub fn at(mark: usize) -> Self {
        Self { mark, offset: 0 }
    }

    #[inline(always)]
    fn place(self, mark: u16) -> usize {
        u32::from(mark).wrapping_add_signed(self.offset) as usize
    }
}

/// A part of each record, whose end is at no earlier mark than its start. The default is empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Field {
    pub start: Anchor,
    pub end: Anchor,
}

impl Field {
    pub fn between(start: usize, end: usize) -> Self {
        Self { start: Anchor::at(start), end: Anchor::at(end) }
    }
}

/// Where each record has what a sink may need.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fields {
    pub grid: Field,
    pub answer: Field,
    pub group: Field,
    pub span: Field,
    /// Its text, and the place for another field, unless it is a bare grid.
    pub original: Option<(Field, Anchor)>,
}

/// Records that have equally many marks. The marks of a row may reach into the next.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    /// What the marks point into, and its offset in the view.
    pub text: &'a [u8],
    pub start: usize,
    pub marks: &'a [u16],
    pub stride: usize,
}

impl<'a> Rows<'a> {
    /// The field of each row from `first` on, as far as there are marks.
    #[inline(always)]
    pub fn column(
        &self,
        Field { start, end }: Field,
        first: usize,
    ) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let from = |anchor: Anchor| {
            self.marks.get(first * self.stride + anchor.mark..).unwrap_or_default()
        };
        // With slices of one length, one check of the index serves both.
        let ends = from(end);
        let starts = &from(start)[..ends.len()];
        let stride = self.stride;
        let mut index = 0;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let end = end.place(*ends.get(index)?);
                let start = start.place(starts[index]);
                index += stride;
                Some(start..end)
            },
        )
    }

    /// Fills in the text of each row, and the place in it for another field.
    #[inline(never)]
    fn fill_originals(
        &self,
        Field { start, end }: Field,
        insert: Anchor,
        originals: &mut [Original],
    ) {
        let in_view =
            |anchor: Anchor| Anchor { offset: anchor.offset + self.start as i32, ..anchor };
        let [start, insert, end] = [start, insert, end].map(in_view);
        let reach = start.mark.max(insert.mark).max(end.mark) + 1;
        for (original, row) in
            originals.iter_mut().zip(self.marks.windows(reach).step_by(self.stride))
        {
            let place = |anchor: Anchor| anchor.place(row[anchor.mark]);
            *original = Original::new(place(start)..place(end), place(insert), Slot::Value);
        }
    }

    /// How many rows, of at most `count`, have just the `expected` text in this field.
    pub fn count_matching(
        &self,
        simd: Simd,
        field: Field,
        expected: &Template,
        count: usize,
    ) -> usize {
        expected.decode_at(simd, self.text, self.column(field, 0).zip(0..count), |_, _| {})
    }
}

/// The plain code that says what the text of a field means. The same text always means the same.
pub(crate) trait Values {
    /// What grids are spelled with, unless they are written as masks.
    fn spelled_with(&self) -> Option<&Cells>;

    /// The mask, or `None` to leave the record to the parser.
    fn grid(&self, text: &[u8]) -> Option<u16>;

    /// The answer, if it is readable.
    fn answer(&self, _text: &[u8]) -> Option<bool> {
        None
    }

    /// Whether a record is sound without a readable answer.
    fn may_lack_answer(&self) -> bool {
        true
    }

    fn group<'a>(&self, _text: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        None
    }
}

/// Reads the values of one parser, and remembers what they meant.
#[derive(Default)]
pub(crate) struct RowReader {
    template: Option<Template>,
    /// How many more grids the template may miss before another is learned, and how many then.
    until_learning: usize,
    learn_backoff: usize,
    masks: Option<Box<Memo<u16>>>,
    answers: Option<Box<Memo<Option<bool>>>>,
}

impl RowReader {
    /// Adds the first `count` rows to `out`, up to the first that it is not sure of, and returns
    /// how many it added.
    pub fn read(
        &mut self,
        simd: Simd,
        rows: &Rows<'_>,
        count: usize,
        fields: &Fields,
        values: &dyn Values,
        out: &mut Records,
    ) -> usize {
        let first = out.len();
        let masks = out.masks.room(count);
        let mut count = match values.spelled_with() {
            None => self.read_masks(simd, rows, fields.grid, values, masks),
            Some(_) => self.read_grids(simd, rows, fields.grid, values, masks),
        };
        if out.needs.answers {
            let may_lack = out.needs.answers_optional && values.may_lack_answer();
            out.answers.resize(first + count, None);
            count = self.read_answers(
                simd,
                rows,
                fields.answer,
                values,
                may_lack,
                &mut out.answers[first..],
            );
        }
        out.masks.advance(count);
        out.fill_up();
        if out.needs.spans {
            let Field { start, end } = fields.span;
            let in_view = |anchor: Anchor| rows.start as isize + anchor.offset as isize;
            let spans = MarkedSpans {
                stride: rows.stride,
                reach: end.mark - start.mark,
                start_offset: in_view(start),
                end_offset: in_view(end),
            };
            out.spans.push_marked(
                first..first + count,
                rows.marks.get(start.mark..).unwrap_or_default(),
                spans,
            );
        }
        if out.needs.groups {
            groups::read(rows, fields.group, values, first, &mut out.groups);
        }
        if let Some((text, insert)) = fields.original.filter(|_| out.needs.originals) {
            rows.fill_originals(text, insert, &mut out.originals[first..]);
        }
        count
    }

    fn read_grids(
        &mut self,
        simd: Simd,
        rows: &Rows<'_>,
        field: Field,
        values: &dyn Values,
        masks: &mut [u16],
    ) -> usize {
        let mut done = 0;
        loop {
            if let Some(template) = &self.template {
                let rest = rows.column(field, done).zip(&mut masks[done..]);
                done += template.decode_at(simd, rows.text, rest, |slot, mask| *slot = mask);
            }
            let Some((value, slot)) = rows.column(field, done).zip(&mut masks[done..]).next()
            else {
                return done;
            };
            let Some(mask) = values.grid(&rows.text[value.clone()]) else { return done };
            *slot = mask;
            done += 1;
            self.note_miss(&rows.text[value], values);
        }
    }

    fn note_miss(&mut self, value: &[u8], values: &dyn Values) {
        if self.until_learning > 0 {
            self.until_learning -= 1;
            return;
        }
        self.learn_backoff = (4 * self.learn_backoff + 64).min(MAX_LEARN_BACKOFF);
        self.until_learning = self.learn_backoff;
        let learned = values
            .spelled_with()
            .and_then(|cells| learn_value(value, cells, &mut |text| values.grid(text)));
        self.template = learned.or(self.template.take());
    }

    fn read_masks(
        &mut self,
        simd: Simd,
        rows: &Rows<'_>,
        field: Field,
        values: &dyn Values,
        masks: &mut [u16],
    ) -> usize {
        let memo = &mut **self.masks.get_or_insert_default();
        simd.vectorized(
            #[inline(always)]
            || memo.read_all(rows.text, rows.column(field, 0).zip(masks), |text| values.grid(text)),
        )
    }

    fn read_answers(
        &mut self,
        simd: Simd,
        rows: &Rows<'_>,
        field: Field,
        values: &dyn Values,
        may_lack: bool,
        answers: &mut [Option<bool>],
    ) -> usize {
        let memo = &mut **self.answers.get_or_insert_default();
        let read =
            |text: &[u8]| Some(values.answer(text)).filter(|answer| answer.is_some() || may_lack);
        simd.vectorized(
            #[inline(always)]
            || memo.read_all(rows.text, rows.column(field, 0).zip(answers), read),
        )
    }
}
