//! From rows of marks to records, one column after another.

use std::borrow::Cow;
use std::ops::Range;

use super::memo::Memo;
use crate::batch::{GroupField, GroupId, MarkedSpans, Original, Records, VerdictSlot};
use crate::simd::{Simd, Template};
use crate::stream::Backoff;
use crate::stream::learn::learn_value;
use crate::text::Cells;

/// The longest wait between two attempts to learn a template, which costs as much as parsing some
/// 550 grids.
const MAX_LEARN_BACKOFF: usize = 16 << 10;
/// The memo reads about this many grids in the time that the plain code reads one.
const MEMO_SPEEDUP: usize = 16;

/// A place in each record, at a fixed distance from one of its marks.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Anchor {
    pub mark: usize,
    pub offset: i32,
}

impl Anchor {
    pub fn at(mark: usize) -> Self {
        Self { mark, offset: 0 }
    }

    #[inline(always)]
    pub fn place(self, mark: u16) -> usize {
        u32::from(mark).wrapping_add_signed(self.offset) as usize
    }
}

/// A range in each record. Its end must not be anchored at an earlier mark than its start. The
/// default is empty.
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
pub(crate) struct Fields {
    pub grid: Field,
    pub answer: Field,
    /// The range of each grouping field, or `None` if no record has it.
    pub groups: Vec<Option<Field>>,
    pub span: Field,
    /// The record's original text. `insert` is the place in it for another field.
    pub original: Field,
    pub insert: Anchor,
}

/// Records that each have `stride` marks. An anchor may refer to a mark of the next row.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    /// The text that the marks point into. `start` is its offset in the view.
    pub text: &'a [u8],
    pub start: usize,
    pub marks: &'a [u16],
    pub stride: usize,
}

impl<'a> Rows<'a> {
    /// Yields the field's range in each row from `first` on, until the marks run out.
    #[inline(always)]
    pub fn column(
        &self,
        Field { start, end }: Field,
        first: usize,
    ) -> impl Iterator<Item = Range<usize>> + Clone + use<'a> {
        let from = |anchor: Anchor| {
            self.marks.get(first * self.stride + anchor.mark..).unwrap_or_default()
        };
        // Slices of equal length let one bounds check serve both.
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

    /// Where the field ends in the last of the first `count` rows.
    pub fn end_of(&self, field: Field, count: usize) -> Option<usize> {
        Some(self.column(field, count.checked_sub(1)?).next()?.end)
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
            *original = Original::new(place(start)..place(end), place(insert), VerdictSlot::Value);
        }
    }
}

/// A format's plain code for the text of one field. Results are cached, so they must depend on the
/// text alone.
pub(crate) trait ValueParser {
    /// The cells that grids are spelled with, or `None` if they are written as masks.
    fn spelled_with(&self) -> Option<&Cells>;

    /// The mask, or `None` to leave the record to the parser.
    fn grid(&self, text: &[u8]) -> Option<u16>;

    /// The answer, if it is readable.
    fn answer(&self, text: &[u8]) -> Option<bool>;

    /// The name of the group, unless the record lacks the field.
    fn group<'a>(&self, text: &'a [u8]) -> Option<Cow<'a, [u8]>>;
}

/// Reads the fields of rows, and caches what their values mean. It serves one parser.
#[derive(Default)]
pub(crate) struct RowReader {
    template: Option<Template>,
    /// The wait before the next attempt to learn a template, counted in grids that the current one
    /// misses.
    learning: Backoff<MAX_LEARN_BACKOFF>,
    masks: Option<Memo<u16>>,
    answers: Option<Memo<Option<bool>>>,
    groups: Option<Memo<GroupId>>,
}

impl RowReader {
    /// Adds up to `count` rows to `out`, and stops at the first that must be left to the parser.
    /// Returns how many it added.
    pub fn read(
        &mut self,
        simd: Simd,
        rows: &Rows<'_>,
        count: usize,
        fields: &Fields,
        values: &dyn ValueParser,
        out: &mut Records,
    ) -> usize {
        let first = out.len();
        let mut count = self.read_grids(simd, rows, fields.grid, values, out.masks.room(count));
        if out.needs.answers {
            let may_lack = out.needs.answers_optional;
            let mut read =
                |text: &[u8]| Some(values.answer(text)).filter(|found| found.is_some() || may_lack);
            out.answers.resize(first + count, None);
            let answers = rows.column(fields.answer, 0).zip(&mut out.answers[first..]);
            let memo = self.answers.get_or_insert_default();
            count = simd.vectorized(
                #[inline(always)]
                || memo.read_all(rows.text, answers, &mut read),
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
        let groups = if out.needs.groups { &fields.groups[..] } else { &[] };
        for (nth, &field) in groups.iter().enumerate() {
            let Some(field) = field else { continue };
            let GroupField { ids, names } = out.group_field(nth);
            let mut add = |text: &[u8]| {
                Some(values.group(text).map(|name| names.add(&name)).unwrap_or_default())
            };
            // A group's id is valid only in its own field and batch.
            let memo = self.groups.get_or_insert_default();
            memo.clear();
            memo.read_all(rows.text, rows.column(field, 0).zip(&mut ids[first..]), &mut add);
        }
        if out.needs.originals {
            rows.fill_originals(fields.original, fields.insert, &mut out.originals[first..]);
        }
        count
    }

    /// Fills `masks` by the template as far as that matches, and from there on by the memo. Returns
    /// how many it filled.
    fn read_grids(
        &mut self,
        simd: Simd,
        rows: &Rows<'_>,
        field: Field,
        values: &dyn ValueParser,
        masks: &mut [u16],
    ) -> usize {
        let matched = self.template.as_ref().map_or(0, |template| {
            let all = rows.column(field, 0).zip(&mut *masks);
            template.decode_at(simd, rows.text, all, |slot, mask| *slot = mask)
        });
        if matched == masks.len() {
            return matched;
        }
        let rest = rows.column(field, matched).zip(&mut masks[matched..]);
        let memo = self.masks.get_or_insert_default();
        let missed = simd.vectorized(
            #[inline(always)]
            || memo.read_all(rows.text, rest, &mut |text| values.grid(text)),
        );
        self.learning.pass(missed / MEMO_SPEEDUP + 1);
        if self.learning.is_over() && missed > 0 {
            self.learn(
                rows.column(field, matched + missed - 1).next().map(|last| &rows.text[last]),
                values,
            );
        }
        matched + missed
    }

    fn learn(&mut self, example: Option<&[u8]>, values: &dyn ValueParser) {
        self.learning.wait_longer(256);
        let (Some(example), Some(cells)) = (example, values.spelled_with()) else { return };
        let learned = learn_value(example, cells, &mut |text| values.grid(text));
        self.template = learned.or(self.template.take());
    }
}
