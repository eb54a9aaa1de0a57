//! Going from value to value through the marks of a window.

use super::grammar::{Ending, Grammar, Purpose};
use super::leads::{Lead, Leads, Position};
use crate::batch::Buffer;
use crate::simd::Simd;
use crate::stream::scan::{Anchor, Field, Fields, Rows};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    /// The marks end inside the record, or before the next one's first value.
    OutOfMarks,
    /// The record is left to the parser.
    Declined,
    /// The lead from this mark on has not been seen in this context.
    Unknown { mark: usize, context: u16 },
}

/// Records as rows of marks.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub stride: usize,
    pub count: usize,
    /// For each purpose.
    values: [Field; 4],
    /// The places of the brace, and of an [`Ending`].
    opening: Anchor,
    ends: [Anchor; 3],
}

impl Run {
    /// From the brace to the end of the record.
    pub fn whole(&self) -> Field {
        Field { start: self.opening, end: self.ends[2] }
    }

    /// A record that has no line is known by the start of its grid, so far before the first cell.
    pub fn fields(&self, by_line: bool, grid_opening_len: usize) -> Fields {
        let [last_value, object, _] = self.ends;
        let grid = self.values[Purpose::Grid as usize];
        let grid_start = Anchor { offset: -(grid_opening_len as i32), ..grid.start };
        Fields {
            grid,
            answer: self.values[Purpose::Answer as usize],
            group: self.values[Purpose::Group as usize],
            span: if by_line { self.whole() } else { Field { start: grid_start, end: grid_start } },
            original: Some((Field { start: self.opening, end: object }, last_value)),
        }
    }
}

/// The row of a record that is walked has two marks for each purpose, and then these.
const OPENING: usize = 8;
const ENDS: [usize; 3] = [9, 10, 11];
const ROW_LEN: usize = 12;

/// A value and the lead after it.
#[derive(Clone, Copy)]
struct Member<'a> {
    purpose: Purpose,
    /// The marks around the value, and then their indices.
    value: [u16; 2],
    start: usize,
    end: usize,
    next_start: usize,
    lead: &'a Lead,
}

/// It stands at the first value of a record. A walk that stops leaves it before that record.
#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    text: &'a [u8],
    /// Each token has two, after one for the start of the text.
    marks: &'a [u16],
    pub mark: usize,
    position: Position,
}

impl<'a> Walker<'a> {
    /// It has yet to [`start`](Self::start).
    pub fn new(text: &'a [u8], marks: &'a [u16]) -> Self {
        Self { text, marks, mark: 0, position: Position::default() }
    }

    /// Repeats a walk for as long as it stops at a lead that can be learned.
    pub fn learning<T>(
        &mut self,
        leads: &mut Leads,
        grammar: &Grammar<'_>,
        mut walk: impl FnMut(&mut Self, &Leads) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        loop {
            let (mark, context) = match walk(self, leads) {
                Err(Stop::Unknown { mark, context }) => (mark, context),
                outcome => return outcome,
            };
            let next = self.next_value(mark)?;
            let [start, end, next_end] =
                [mark, next, next + 1].map(|mark| usize::from(self.marks[mark]));
            leads
                .learn(context, self.text, start..end, &self.text[end..next_end], grammar)
                .ok_or(Stop::Declined)?;
        }
    }

    /// Moves to the first value of the text.
    pub fn start(&mut self, leads: &Leads) -> Result<(), Stop> {
        let (next, lead) = self.lead_from(0, self.position.context, leads)?;
        self.mark = next;
        self.position = lead.to;
        Ok(())
    }

    /// The mark at which the first token after `mark` starts that is no key.
    #[inline(always)]
    fn next_value(&self, mark: usize) -> Result<usize, Stop> {
        let mut next = mark + 1;
        loop {
            let end = *self.marks.get(next + 1).ok_or(Stop::OutOfMarks)?;
            if self.text.get(usize::from(end)) != Some(&b':') {
                return Ok(next);
            }
            next += 2;
        }
    }

    /// The lead that starts at this mark, and the mark at which it ends.
    #[inline(always)]
    fn lead_from<'l>(
        &self,
        mark: usize,
        context: u16,
        leads: &'l Leads,
    ) -> Result<(usize, &'l Lead), Stop> {
        let next = self.next_value(mark)?;
        match leads.find(context, self.text, self.marks[mark].into()..self.marks[next].into()) {
            None => Err(Stop::Unknown { mark, context }),
            Some(lead) if lead.is_declined => Err(Stop::Declined),
            Some(lead) => Ok((next, lead)),
        }
    }

    /// The member at `start`, if its value is one token and its lead is known and has one key. Where
    /// the next one starts is then clear at once, so the processor looks up several at a time.
    #[inline(always)]
    fn usual_member<'l>(
        &self,
        start: usize,
        position: &Position,
        leads: &'l Leads,
    ) -> Option<Member<'l>> {
        let &[first, after, _, _, next, _] = self.marks.get(start..)?.first_chunk()?;
        let lead = leads.find(position.context, self.text, after.into()..next.into())?;
        let member = Member {
            purpose: position.purpose,
            value: [first, after],
            start,
            end: start + 1,
            next_start: start + 4,
            lead,
        };
        (position.reach == 1 && !lead.is_declined).then_some(member)
    }

    #[inline(never)]
    fn any_member(
        self,
        start: usize,
        position: Position,
        leads: &Leads,
    ) -> Result<Member<'_>, Stop> {
        let end = start + usize::from(position.reach);
        let (next_start, lead) = self.lead_from(end, position.context, leads)?;
        Ok(Member {
            purpose: position.purpose,
            value: [self.marks[start], self.marks[end]],
            start,
            end,
            next_start,
            lead,
        })
    }

    /// Moves over a record and calls `each` with its members. Returns the mark at which the last
    /// value ends, and how the record ends from there.
    #[inline(always)]
    fn walk_record<'l>(
        &mut self,
        leads: &'l Leads,
        mut each: impl FnMut(Member<'l>),
    ) -> Result<(usize, Ending), Stop> {
        let mut start = self.mark;
        let first = self.position;
        let mut position = &first;
        loop {
            let member = match self.usual_member(start, position, leads) {
                Some(member) => member,
                None => self.any_member(start, *position, leads)?,
            };
            each(member);
            let Member { end, next_start, lead, .. } = member;
            start = next_start;
            position = &lead.to;
            if let Some(ending) = lead.ending {
                self.mark = start;
                self.position = lead.to;
                return Ok((end, ending));
            }
        }
    }

    /// Moves over a record, and over all that follow with the same leads. Their rows are the
    /// marks from here on.
    pub fn take_alike(&mut self, simd: Simd, leads: &Leads) -> Result<Run, Stop> {
        let Self { mark: first, position, .. } = *self;
        let mut members = Vec::with_capacity(16);
        let (last_end, ending) = self.walk_record(leads, |member| members.push(member))?;
        let stride = self.mark - first;
        let rows = Rows { text: self.text, start: 0, marks: &self.marks[first..], stride };
        let mut count = if self.position == position { usize::MAX } else { 1 };
        let mut values = [Field::default(); 4];
        for Member { purpose, start, end, next_start, lead, .. } in members {
            values[purpose as usize] = Field::between(start - first, end - first);
            let field = Field::between(end - first, next_start - first);
            count = rows.count_matching(simd, field, &lead.template, count).max(1);
        }
        self.mark = first + count * stride;
        let opening = Anchor { mark: 0, offset: -i32::from(position.opening_len) };
        let ends =
            ending.offsets().map(|offset| Anchor { mark: last_end - first, offset: offset.into() });
        Ok(Run { stride, count, values, opening, ends })
    }

    /// Moves over records one by one until it must stop, and adds a row to `rows` for each.
    #[inline(never)]
    pub fn take_each(&mut self, leads: &Leads, rows: &mut Buffer<u16>) -> Stop {
        // A copy stays in registers.
        let mut walker = *self;
        let marks = walker.marks;
        let mut len = 0;
        // A record has at least a key and a value.
        let room = rows.room((marks.len() / 4 + 1) * ROW_LEN).as_chunks_mut::<ROW_LEN>().0;
        let stop = loop {
            let row = &mut room[len];
            *row = [0; ROW_LEN];
            row[OPENING] =
                marks.get(walker.mark).map_or(0, |first| first - walker.position.opening_len);
            let walked = walker.walk_record(
                leads,
                #[inline(always)]
                |member| {
                    row.as_chunks_mut().0[member.purpose as usize] = member.value;
                },
            );
            let (last_end, ending) = match walked {
                Ok(walked) => walked,
                Err(stop) => break stop,
            };
            for (column, offset) in ENDS.into_iter().zip(ending.offsets()) {
                row[column] = marks[last_end] + offset;
            }
            len += 1;
        };
        rows.advance(len * ROW_LEN);
        *self = walker;
        stop
    }

    /// The records whose rows [`Self::take_each`] has written.
    pub fn run_of(rows: &[u16]) -> Run {
        Run {
            stride: ROW_LEN,
            count: rows.len() / ROW_LEN,
            values: std::array::from_fn(|purpose| Field::between(2 * purpose, 2 * purpose + 1)),
            opening: Anchor::at(OPENING),
            ends: ENDS.map(Anchor::at),
        }
    }
}
