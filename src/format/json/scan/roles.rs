//! Asks the parser where the records with some skeleton have their grid, answer and groups.

use std::ops::Range;

use crate::batch::{Needs, Records, VerdictSlot};
use crate::format::json::Json;
use crate::format::json::nesting::Nesting;
use crate::format::json::walk::{Sources, Walk};
use crate::source::View;
use crate::stream::scan::{Anchor, Field, Fields};
use crate::text::{Lexer, Line};

/// A window of JSON, and the marks that the kernel has put at the start and the end of each value.
pub(super) struct MarkedText<'a> {
    pub json: &'a Json,
    pub text: &'a [u8],
    pub marks: &'a [u16],
}

/// A place that is the same in all records with one skeleton.
#[derive(Clone, Copy, Default)]
pub(super) struct GapAnchor {
    /// The index of one of the skeleton's gaps.
    gap: usize,
    /// The place, relative to the mark at which that gap starts.
    anchor: Anchor,
}

impl GapAnchor {
    /// Resolves the place in one record, given the marks at which the gaps of its skeleton start.
    #[inline(always)]
    pub fn among(self, gap_marks: &[u16]) -> Anchor {
        Anchor { mark: usize::from(gap_marks[self.gap]) + self.anchor.mark, ..self.anchor }
    }
}

/// Assigns anchors to fields, in the order in which [`Example::gap_anchors`] lists them. Also
/// returns the anchor of the record's end.
pub(super) fn fields(needs: Needs, mut anchors: impl Iterator<Item = Anchor>) -> (Fields, Anchor) {
    let end = anchors.next().unwrap_or_default();
    let mut field_if = |is_needed: bool| match is_needed {
        true => Some(Field { start: anchors.next()?, end: anchors.next()? }),
        false => None,
    };
    let [grid, answer, span, original, insert] =
        [true, needs.answers, needs.spans, needs.originals, needs.originals]
            .map(|is_needed| field_if(is_needed).unwrap_or_default());
    let groups = std::iter::from_fn(|| field_if(true)).map(Some).collect();
    (Fields { grid, answer, groups, span, original, insert: insert.start }, end)
}

/// A record whose skeleton is new.
pub(super) struct Example<'a> {
    pub window: &'a MarkedText<'a>,
    /// For each gap of the skeleton, the index of the mark at which the gap starts.
    pub gap_marks: &'a [u16],
    /// How much of the first gap belongs to the record before.
    pub tail_len: usize,
}

impl Example<'_> {
    /// Returns the end of the record, and then the start and the end of each part that `needs` asks
    /// for.
    ///
    /// Returns `None` unless the parser reads the example as one valid record, takes only values
    /// that the skeleton shows, and ends in the state in which it began. Only then does the example
    /// stand for every record with this skeleton.
    pub fn gap_anchors(&self, nesting: &Nesting, needs: Needs) -> Option<Vec<GapAnchor>> {
        let MarkedText { json, text, .. } = *self.window;
        let mut out = Records::new(needs);
        let (sources, read) = self.parse(nesting, &mut out)?;
        // A skeleton shows neither whether there are other fields to drop, nor whether the other
        // items of an array have grids.
        let is_object = text[self.gap(0)].contains(&b'{');
        if needs.finds_dropped && !needs.originals && is_object || sources.has_siblings {
            return None;
        }
        let last_gap = self.gap_marks.len() - 1;
        let end = self.after_gap_start(read.end).filter(|end| end.gap == last_gap)?;
        let grid = self.scalar_at(sources.grid).or_else(|| self.brackets_at(sources.grid))?;
        let mut gap_anchors = vec![end, grid[0], grid[1]];
        let absent = [GapAnchor::default(); 2];
        match sources.answer {
            Some(at) => gap_anchors.extend(self.scalar_at(at)?),
            // In a document, an object further out may yet give the answer.
            None if needs.answers && !json.by_line => return None,
            None if needs.answers => gap_anchors.extend(absent),
            None => {}
        }
        if needs.spans && json.by_line {
            gap_anchors.extend([self.before_gap_end(read.start)?, end]);
        } else if needs.spans {
            gap_anchors.extend([grid[0]; 2]);
        }
        if let Some(original) = out.originals.first() {
            let Range { start, end } = original.text();
            let insert = self
                .after_gap_start(original.insert())
                .filter(|_| original.slot == VerdictSlot::Value)?;
            gap_anchors.extend([
                self.before_gap_end(start)?,
                self.after_gap_start(end)?,
                insert,
                insert,
            ]);
        }
        let group_fields = if needs.groups { json.choice.groups.len() } else { 0 };
        for nth in 0..group_fields {
            match sources.groups.iter().find(|(field, _)| *field == nth) {
                Some(&(_, at)) => gap_anchors.extend(self.scalar_at(at?)?),
                None => gap_anchors.extend(absent),
            }
        }
        Some(gap_anchors)
    }

    /// Runs the parser on the example. Returns where it found the values, and the range that it
    /// read: the record's line, or everything from the end of the previous record.
    fn parse(&self, before: &Nesting, out: &mut Records) -> Option<(Sources, Range<usize>)> {
        let MarkedText { json, text, .. } = *self.window;
        let last_line_end = memchr::memrchr2(b'\n', b'\r', &text[..self.gap(0).end]);
        let start =
            if json.by_line { last_line_end? + 1 } else { self.gap(0).start + self.tail_len };
        let view = View { bytes: text, origin: 0, last: false };
        let mut nesting = before.clone();
        let mut walk = Walk::new(json, view, start, &mut nesting, out);
        if json.by_line {
            walk.line(Line::at(view, start).ok()?).ok()?;
            walk.report();
        } else {
            walk.step().ok()?;
        }
        let (sources, end) = (walk.sources, walk.lexer.at);
        let is_sound = out.len() == 1 && !out.is_bad(0) && out.first_unanswered(0).is_none();
        (is_sound && out.findings.is_empty() && nesting == *before).then_some((sources, start..end))
    }

    fn gap(&self, nth: usize) -> Range<usize> {
        let marks = &self.window.marks[usize::from(self.gap_marks[nth])..];
        marks[0].into()..marks[1].into()
    }

    /// The anchor for a place in the tail of a gap.
    fn after_gap_start(&self, at: usize) -> Option<GapAnchor> {
        let gap = (1..self.gap_marks.len()).find(|&nth| self.gap(nth).contains(&at))?;
        Some(GapAnchor {
            gap,
            anchor: Anchor { mark: 0, offset: (at - self.gap(gap).start) as i32 },
        })
    }

    /// The anchor for a place in the head of a gap, or at its end.
    fn before_gap_end(&self, at: usize) -> Option<GapAnchor> {
        let has_it = |&nth: &usize| (self.gap(nth).start..=self.gap(nth).end).contains(&at);
        let gap = (0..self.gap_marks.len() - 1).find(has_it)?;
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
