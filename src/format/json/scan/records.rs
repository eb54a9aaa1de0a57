//! Cutting a window into records, by steps that are remembered.
//!
//! What a gap does depends only on its form and on the [`Position`] before it. So each such pair is
//! worked out once, and is then a lookup in a table. The loop over the gaps does not branch on what
//! they are, which is why the order of the keys costs nothing.

use hashbrown::HashMap;

use super::gaps::{FormId, Gaps};
use super::roles::{Example, GapAnchor, MarkedText, OuterGroup, RowLayout};
use super::skeleton::{Position, RecordStyle, SkeletonId, Skeletons};
use crate::batch::Needs;
use crate::format::json::Json;
use crate::format::json::nesting::{MAX_DEPTH, Nesting};
use crate::simd::Simd;
use crate::text;

/// An index into the known [`Position`]s. The id 0 is the start of a window, and no step leads to
/// it.
type PositionId = u16;

/// The effect of a gap of one form at one position. The default means "not worked out yet".
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Step {
    next: PositionId,
    /// If the gap ends a record, the index of that record's anchors.
    skeleton: u16,
    /// Whether the gap is part of a skeleton.
    matters: bool,
    /// Whether the gap lies between two records.
    is_border: bool,
    tail_len: u16,
}

/// A gap between two records.
#[derive(Clone, Copy, Default)]
struct Border {
    /// The gap's index in [`Trail::gap_marks`].
    gap: u16,
    step: Step,
}

/// A record that has been found.
#[derive(Clone, Copy)]
pub(super) struct FoundRecord<'a> {
    /// For each gap of the record's skeleton, the index of the mark at which the gap starts.
    pub gap_marks: &'a [u16],
    /// A row of anchors, or one for each record of a value that lists several.
    pub gap_anchors: &'a [GapAnchor],
    /// Whether the next record starts as this one does.
    pub next_starts_alike: bool,
}

/// Finds the records at one level of a document, and remembers what it has learned about them.
pub(super) struct RecordFinder {
    /// The parser's state before and after each record.
    pub nesting: Nesting,
    pub style: RecordStyle,
    needs: Needs,
    pub gaps: Gaps,
    positions: Vec<Position>,
    position_ids: HashMap<Position, PositionId>,
    /// The table of steps, indexed by form and then by position. In that order, only one load
    /// has to wait for the previous step.
    steps: Vec<Vec<Step>>,
    skeletons: Skeletons,
    /// The index into `gap_anchors` of each skeleton of a whole record.
    anchored: HashMap<SkeletonId, u16>,
    gap_anchors: Vec<Vec<GapAnchor>>,
    pub layout: RowLayout,
    pub outer_groups: Vec<OuterGroup>,
    /// The depths of lists that an example has had. If the style lacks one, the finder is of no
    /// more use.
    pub list_depths: u64,
    pub has_empty_lines: bool,
    /// How many steps have been worked out since the caller last took this count.
    pub new_steps: usize,
    /// The approximate memory that these tables take, in bytes.
    size: usize,
}

/// The progress through one window: the forms of its gaps, and the records found among them.
#[derive(Default)]
pub(super) struct Trail {
    /// The form of each gap. This list and the others never shrink, so they need no clearing
    /// between windows.
    forms: Vec<FormId>,
    form_count: usize,
    /// For each gap that matters, the index of the mark at which it starts.
    gap_marks: Vec<u16>,
    borders: Vec<Border>,
    progress: Progress,
}

/// How far each list of a [`Trail`] has been followed or filled.
#[derive(Clone, Copy, Default)]
struct Progress {
    forms: usize,
    gap_marks: usize,
    borders: usize,
    position: PositionId,
}

impl Trail {
    pub fn clear(&mut self) {
        self.form_count = 0;
        self.progress = Progress::default();
    }

    /// Follows the forms through the table of steps, up to the first step that is not known yet.
    #[inline(never)]
    fn follow(&mut self, steps: &[Vec<Step>]) {
        let (gap_marks, borders) = (&mut self.gap_marks[..], &mut self.borders[..]);
        let mut done = self.progress;
        for &form in &self.forms[done.forms..self.form_count] {
            // To avoid a branch, each gap is written to both lists. Where it does not belong, the
            // list's length is not advanced, and the next gap overwrites it.
            gap_marks[done.gap_marks] = 2 * done.forms as u16;
            let known = steps[form as usize].get(usize::from(done.position));
            let Some(step) = known.filter(|step| step.next != 0) else { break };
            borders[done.borders] = Border { gap: done.gap_marks as u16, step: *step };
            done.forms += 1;
            done.gap_marks += usize::from(step.matters);
            done.borders += usize::from(step.is_border);
            done.position = step.next;
        }
        self.progress = done;
    }
}

impl RecordFinder {
    pub fn new(json: &Json, nesting: &Nesting, needs: Needs, list_depths: u64, gaps: Gaps) -> Self {
        let indices =
            json.wanted_keys(needs).names.iter().filter_map(|name| text::first_index(name));
        let style = RecordStyle {
            by_line: json.by_line,
            are_keyed: nesting.brackets.last().is_some_and(|open| open.is_object),
            follows_one_path: json.paths.grid.is_some(),
            counted_items: indices.map(|(index, _)| index.saturating_add(1)).max().unwrap_or(0),
            list_depths,
            max_depth: MAX_DEPTH - nesting.brackets.len(),
        };
        Self {
            nesting: nesting.clone(),
            style,
            needs,
            gaps,
            positions: vec![Position::default()],
            position_ids: HashMap::new(),
            steps: Vec::new(),
            skeletons: Skeletons::default(),
            anchored: HashMap::new(),
            gap_anchors: Vec::new(),
            layout: RowLayout::new(json, needs),
            outer_groups: Vec::new(),
            list_depths,
            has_empty_lines: false,
            new_steps: 0,
            size: 0,
        }
    }

    pub fn size(&self) -> usize {
        self.size + self.gaps.size + self.skeletons.size
    }

    /// Extends the trail over the next `count` gaps of the window. Returns false if it has stopped
    /// in a record that is left to the parser.
    pub fn extend(
        &mut self,
        simd: Simd,
        window: &MarkedText<'_>,
        count: usize,
        trail: &mut Trail,
    ) -> bool {
        let first = trail.form_count;
        let gaps = &window.marks.as_chunks::<2>().0[first..];
        let gaps = &gaps[..count.min(gaps.len())];
        let room = trail.forms.len().max(first + gaps.len());
        trail.forms.resize(room, 0);
        trail.gap_marks.resize(room, 0);
        trail.borders.resize(room, Border::default());
        let known = self.gaps.read(simd, window, gaps, &mut trail.forms[first..]);
        trail.form_count += known;
        self.steps.resize_with(self.gaps.forms.len(), Vec::new);
        loop {
            trail.follow(&self.steps);
            if trail.progress.forms == trail.form_count {
                return known == gaps.len();
            }
            if self.add_step(window, trail).is_none() {
                return false;
            }
        }
    }

    /// Works out the step at which the trail has stopped.
    fn add_step(&mut self, window: &MarkedText<'_>, trail: &Trail) -> Option<()> {
        self.new_steps += 1;
        let done = trail.progress;
        let (from, form) = (usize::from(done.position), trail.forms[done.forms] as usize);
        let crossing =
            self.positions[from].cross(&self.gaps.forms[form], self.style, &mut self.skeletons)?;
        let is_border = crossing.finished.is_some();
        let skeleton = match (crossing.finished, trail.borders[..done.borders].last()) {
            (Some(skeleton), Some(first)) => {
                let gap_marks = &trail.gap_marks[first.gap.into()..=done.gap_marks];
                self.anchors_index(
                    skeleton,
                    &Example { window, gap_marks, tail_len: first.step.tail_len.into() },
                )?
            }
            _ => 0,
        };
        let new_id = self.positions.len().try_into().ok()?;
        self.has_empty_lines |= crossing.has_empty_lines;
        let next = *self.position_ids.entry(crossing.next).or_insert_with_key(|position| {
            self.size += 2 * position.size();
            self.positions.push(position.clone());
            new_id
        });
        let row = &mut self.steps[form];
        self.size += size_of::<Step>() * (from + 1).saturating_sub(row.len());
        row.resize(row.len().max(from + 1), Step::default());
        row[from] = Step {
            next,
            skeleton,
            matters: crossing.matters,
            is_border,
            tail_len: crossing.tail_len as u16,
        };
        Some(())
    }

    /// Returns the index of a skeleton's anchors. For a new one, the parser reads `example` to find
    /// its values.
    fn anchors_index(&mut self, skeleton: SkeletonId, example: &Example<'_>) -> Option<u16> {
        if let Some(&known) = self.anchored.get(&skeleton) {
            return Some(known);
        }
        let index = self.gap_anchors.len().try_into().ok()?;
        let reading = example.read(&self.nesting, self.needs)?;
        self.list_depths |= reading.sources.list_depths;
        if self.list_depths != self.style.list_depths {
            return None;
        }
        let gap_anchors = example.gap_anchors(&reading, &self.layout)?;
        for group in reading.outer_groups() {
            if self.outer_groups.iter().all(|known| known.nth != group.nth) {
                self.outer_groups.push(group);
            }
        }
        self.size += size_of_val(&gap_anchors[..]);
        self.gap_anchors.push(gap_anchors);
        self.anchored.insert(skeleton, index);
        Some(index)
    }

    /// The complete records on a trail.
    #[inline(always)]
    pub fn records<'a>(
        &'a self,
        trail: &'a Trail,
    ) -> impl ExactSizeIterator<Item = FoundRecord<'a>> {
        trail.borders[..trail.progress.borders].array_windows().map(|[before, after]| FoundRecord {
            gap_marks: &trail.gap_marks[before.gap.into()..usize::from(after.gap) + 1],
            gap_anchors: &self.gap_anchors[usize::from(after.step.skeleton)],
            next_starts_alike: before.step.next == after.step.next,
        })
    }
}
