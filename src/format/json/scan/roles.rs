//! Asks the parser where the records with some skeleton have their grid, answer and groups.

use std::ops::Range;

use crate::batch::{Needs, Records, VerdictSlot};
use crate::format::json::Json;
use crate::format::json::nesting::Nesting;
use crate::format::json::sources::{RecordSources, Sources};
use crate::format::json::walk::Walk;
use crate::source::View;
use crate::stream::scan::{Anchor, Field, Fields};
use crate::text::{Lexer, Line};

/// A window of JSON, and the marks that the kernel has put at the start and the end of each value.
pub(super) struct MarkedText<'a> {
    pub json: &'a Json,
    pub text: &'a [u8],
    pub marks: &'a [u16],
}

/// A place that is the same in all values with one skeleton.
#[derive(Clone, Copy, Default)]
pub(super) struct GapAnchor {
    /// The index of one of the skeleton's gaps.
    gap: usize,
    /// The place, relative to the mark at which that gap starts.
    anchor: Anchor,
}

impl GapAnchor {
    /// Resolves the place in one value, given the marks at which the gaps of its skeleton start.
    #[inline(always)]
    pub fn among(self, gap_marks: &[u16]) -> Anchor {
        Anchor { mark: usize::from(gap_marks[self.gap]) + self.anchor.mark, ..self.anchor }
    }
}

/// Where each part of a record is in its row of anchors. A range takes two, and a part that the
/// sink does not need takes none.
#[derive(Clone)]
pub(super) struct RowLayout {
    answer: Option<usize>,
    span: Option<usize>,
    /// The range of the original, which is followed by the place for another field.
    original: Option<usize>,
    groups: Vec<usize>,
    pub width: usize,
}

impl RowLayout {
    /// The end of the value that holds the record.
    const END: usize = 0;
    const GRID: usize = 1;

    pub fn new(json: &Json, needs: Needs) -> Self {
        let mut width = Self::GRID + 2;
        let mut take = |len| {
            width += len;
            width - len
        };
        let answer = needs.answers.then(|| take(2));
        let span = needs.spans.then(|| take(2));
        let original = needs.originals.then(|| take(3));
        let groups = json.choice.groups.iter().filter(|_| needs.groups).map(|_| take(2)).collect();
        Self { answer, span, original, groups, width }
    }

    /// Returns the fields of a row with these anchors, and the empty one at the end of its value.
    pub fn fields(&self, anchors: &[Anchor]) -> (Fields, Field) {
        let range = |at: usize| Field { start: anchors[at], end: anchors[at + 1] };
        let unless_empty = |&at: &usize| (anchors[at] != anchors[at + 1]).then(|| range(at));
        let fields = Fields {
            grid: range(Self::GRID),
            answer: self.answer.map(range).unwrap_or_default(),
            groups: self.groups.iter().map(unless_empty).collect(),
            span: self.span.map(range).unwrap_or_default(),
            original: self.original.map(range).unwrap_or_default(),
            insert: self.original.map(|at| anchors[at + 2]).unwrap_or_default(),
        };
        (fields, Field { start: anchors[Self::END], end: anchors[Self::END] })
    }
}

/// A group that an open object gives to every record that has none of its own.
pub(super) struct OuterGroup {
    pub nth: usize,
    pub name: Vec<u8>,
    /// Its JSON text, if the sink writes that.
    pub inherited: Option<Vec<u8>>,
}

/// A value whose skeleton is new.
pub(super) struct Example<'a> {
    pub window: &'a MarkedText<'a>,
    /// For each gap of the skeleton, the index of the mark at which the gap starts.
    pub gap_marks: &'a [u16],
    /// How much of the first gap belongs to the value before.
    pub tail_len: usize,
}

/// How the parser reads an example.
pub(super) struct Reading {
    pub sources: Sources,
    out: Records,
    /// The value's line, or everything from the end of the previous value.
    range: Range<usize>,
}

impl Reading {
    /// The groups that the records take from the parser's state.
    pub fn outer_groups(&self) -> impl Iterator<Item = OuterGroup> {
        self.sources.records.iter().enumerate().flat_map(move |(index, record)| {
            record.groups.iter().filter(|(_, at)| at.is_none()).map(move |&(nth, _)| OuterGroup {
                nth,
                name: self.out.groups.field(nth).get(index).unwrap_or_default().to_vec(),
                inherited: self.out.inherited.field(nth).get(index).map(<[u8]>::to_vec),
            })
        })
    }
}

impl Example<'_> {
    /// Runs the parser on the example.
    ///
    /// Returns `None` unless it finds valid records and nothing to report, goes only by what a
    /// skeleton can show, and ends in the state in which it began.
    pub fn read(&self, before: &Nesting, needs: Needs) -> Option<Reading> {
        let MarkedText { json, text, .. } = *self.window;
        let last_line_end = memchr::memrchr2(b'\n', b'\r', &text[..self.gap(0).end]);
        let start =
            if json.by_line { last_line_end? + 1 } else { self.gap(0).start + self.tail_len };
        let view = View { bytes: text, origin: 0, last: false };
        let (mut nesting, mut out) = (before.clone(), Records::new(needs));
        let mut walk = Walk::new(json, view, start, &mut nesting, &mut out);
        let sources = Sources { first_depth: before.brackets.len(), ..Sources::default() };
        walk.gathering.sources = Some(Box::new(sources));
        if json.by_line {
            walk.line(Line::at(view, start).ok()?).ok()?;
            walk.gatherer().report();
        } else {
            walk.step().ok()?;
        }
        let (sources, range) = (*walk.gathering.sources.take()?, start..walk.lexer.at);
        drop(walk);
        let are_valid = out.len() > 0 && (0..out.len()).all(|index| !out.is_bad(index));
        // A skeleton does not show whether there are other fields to drop.
        let is_object = text[self.gap(0)].contains(&b'{');
        let may_drop =
            needs.finds_dropped && (is_object && !needs.originals || sources.list_depths != 0);
        let is_sound = are_valid && out.first_unanswered(0).is_none() && out.findings.is_empty();
        let is_general = !may_drop && !sources.is_irregular && nesting == *before;
        (is_sound && is_general).then_some(Reading { sources, out, range })
    }

    /// Returns a row of anchors for each record, or `None` if the parser has taken a value that the
    /// skeleton does not show.
    pub fn gap_anchors(&self, reading: &Reading, layout: &RowLayout) -> Option<Vec<GapAnchor>> {
        let mut rows = vec![GapAnchor::default(); reading.out.len() * layout.width];
        for (index, row) in rows.chunks_exact_mut(layout.width).enumerate() {
            self.fill_row(reading, index, layout, row)?;
        }
        Some(rows)
    }

    fn fill_row(
        &self,
        reading: &Reading,
        index: usize,
        layout: &RowLayout,
        row: &mut [GapAnchor],
    ) -> Option<()> {
        let Reading { sources, out, range } = reading;
        let RecordSources { grid, answer, groups } = sources.records.get(index)?;
        let by_line = self.window.json.by_line;
        let mut set =
            |at: usize, anchors: &[GapAnchor]| row[at..][..anchors.len()].copy_from_slice(anchors);
        let end =
            self.after_gap_start(range.end).filter(|end| end.gap + 1 == self.gap_marks.len())?;
        let grid = self.scalar_at(*grid).or_else(|| self.brackets_at(*grid))?;
        set(RowLayout::END, &[end]);
        set(RowLayout::GRID, &grid);
        match (layout.answer, answer) {
            (Some(column), &Some(at)) => set(column, &self.scalar_at(at)?),
            // In a document, an object further out may yet give the answer.
            (Some(_), None) if !by_line => return None,
            _ => {}
        }
        match layout.span {
            Some(column) if by_line && out.len() == 1 => {
                set(column, &[self.before_gap_end(range.start)?, end])
            }
            Some(column) => set(column, &[grid[0]; 2]),
            None => {}
        }
        if let Some(column) = layout.original {
            let original = out.originals.get(index).filter(|it| it.slot == VerdictSlot::Value)?;
            let Range { start, end } = original.text();
            let insert = self.after_gap_start(original.insert())?;
            set(column, &[self.before_gap_end(start)?, self.after_gap_start(end)?, insert]);
        }
        for &(nth, at) in groups {
            let Some(at) = at else { continue };
            if out.inherited.field(nth).get(index).is_some() {
                return None;
            }
            set(layout.groups[nth], &self.scalar_at(at)?);
        }
        Some(())
    }

    fn gap(&self, nth: usize) -> Range<usize> {
        let marks = &self.window.marks[usize::from(self.gap_marks[nth])..];
        marks[0].into()..marks[1].into()
    }

    /// The last gap that starts at `at` or before it.
    fn gap_from(&self, at: usize) -> Option<usize> {
        let has_begun = |&mark: &u16| usize::from(self.window.marks[usize::from(mark)]) <= at;
        self.gap_marks.partition_point(has_begun).checked_sub(1)
    }

    /// The anchor for a place in the tail of a gap.
    fn after_gap_start(&self, at: usize) -> Option<GapAnchor> {
        let gap = self.gap_from(at).filter(|&nth| nth > 0 && at < self.gap(nth).end)?;
        Some(GapAnchor {
            gap,
            anchor: Anchor { mark: 0, offset: (at - self.gap(gap).start) as i32 },
        })
    }

    /// The anchor for a place in the head of a gap, or at its end.
    fn before_gap_end(&self, at: usize) -> Option<GapAnchor> {
        let has_it = |&nth: &usize| nth + 1 < self.gap_marks.len() && at <= self.gap(nth).end;
        let gap = self.gap_from(at).filter(has_it)?;
        Some(GapAnchor {
            gap,
            anchor: Anchor { mark: 1, offset: -((self.gap(gap).end - at) as i32) },
        })
    }

    /// The start and the end of the marked value at `at`.
    fn scalar_at(&self, at: usize) -> Option<[GapAnchor; 2]> {
        let start = self.before_gap_end(at).filter(|start| start.anchor.offset == 0)?;
        Some([start, GapAnchor { anchor: Anchor::at(2), ..start }])
    }

    /// The start and the end of the brackets at `at`. The skeleton does not show all that is inside
    /// them, so this serves only a grid, whose whole text is read again in each record.
    fn brackets_at(&self, at: usize) -> Option<[GapAnchor; 2]> {
        let MarkedText { json, text, .. } = *self.window;
        let mut lexer = Lexer { view: View::whole(text), at, cells: &json.cells };
        lexer.grid().ok()?;
        Some([self.before_gap_end(at)?, self.after_gap_start(lexer.at)?])
    }
}
