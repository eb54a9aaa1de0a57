//! Going from value to value through the marks of a window.

use super::context::{PURPOSES, Purpose};
use super::grammar::Grammar;
use super::leads::{Lead, LeadState, Leads};
use crate::batch::Buffer;
use crate::simd::Simd;
use crate::stream::scan::{Anchor, Field, Fields, Rows};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    /// The marks end inside the record, or before the next one's first value.
    OutOfMarks,
    /// The record is left to the parser.
    Declined,
    /// The lead between these marks has not been seen in this context.
    Unknown { start: usize, end: usize, context: u16 },
}

/// Where a record's object opens, where it takes another field, where its value ends, and where
/// any line end does.
type Outline = [Anchor; 4];

/// Records as rows of marks.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub stride: usize,
    pub count: usize,
    values: [Field; PURPOSES],
    outline: Outline,
}

impl Run {
    /// It is empty in a record that has no such value.
    pub fn value(&self, purpose: Purpose) -> Field {
        self.values[purpose as usize]
    }

    /// From the brace to the end of the record.
    pub fn whole(&self) -> Field {
        let [start, .., end] = self.outline;
        Field { start, end }
    }

    /// A record that has no line is known by the start of its grid.
    pub fn fields<'f>(&self, by_line: bool, groups: &'f [Option<Field>]) -> Fields<'f> {
        let [start, insert, end, _] = self.outline;
        let grid = self.value(Purpose::Grid);
        Fields {
            grid,
            answer: self.value(Purpose::Answer),
            groups,
            span: if by_line { self.whole() } else { Field { end: grid.start, ..grid } },
            original: Field { start, end },
            insert,
        }
    }
}

/// The row of a record that is walked has two marks for each purpose, and then its outline.
const OUTLINE: usize = 2 * PURPOSES;
const ROW_LEN: usize = OUTLINE + 4;

/// A value and the lead after it.
#[derive(Clone, Copy)]
struct Member<'a> {
    purpose: Purpose,
    /// The marks around the value, and then their indices.
    value: [u16; 2],
    grid_opening_len: u16,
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
    position: LeadState,
    /// The key before a record is a value, and no part of a lead.
    has_keys: bool,
}

impl<'a> Walker<'a> {
    /// It has yet to [`start`](Self::start).
    pub fn new(text: &'a [u8], marks: &'a [u16], has_keys: bool) -> Self {
        Self { text, marks, mark: 0, position: LeadState::default(), has_keys }
    }

    /// Repeats a walk for as long as it stops at a lead that can be learned.
    pub fn learning<T>(
        &mut self,
        leads: &mut Leads,
        grammar: &Grammar<'_>,
        mut walk: impl FnMut(&mut Self, &Leads) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        loop {
            let (start, end, context) = match walk(self, leads) {
                Err(Stop::Unknown { start, end, context }) => (start, end, context),
                outcome => return outcome,
            };
            let lead = self.marks[start].into()..self.marks[end].into();
            leads.learn(context, self.text, lead, grammar).ok_or(Stop::Declined)?;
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
        let lead_to = |end: usize| {
            let found =
                leads.find(context, self.text, self.marks[mark].into()..self.marks[end].into());
            found.ok_or(Stop::Unknown { start: mark, end, context })
        };
        if self.has_keys
            && let lead = lead_to(mark + 1)?
            && lead.to.purpose == Purpose::Key
        {
            return Ok((mark + 1, lead));
        }
        let lead = lead_to(next)?;
        if lead.is_declined { Err(Stop::Declined) } else { Ok((next, lead)) }
    }

    /// The member at `start`, if its value is one token and its lead is known and has one key. Where
    /// the next one starts is then clear at once, so the processor looks up several at a time.
    #[inline(always)]
    fn usual_member<'l>(
        &self,
        start: usize,
        position: &LeadState,
        leads: &'l Leads,
    ) -> Option<Member<'l>> {
        let &[first, after, _, _, next, _] = self.marks.get(start..)?.first_chunk()?;
        let lead = leads.find(position.context, self.text, after.into()..next.into())?;
        let member = Member {
            purpose: position.purpose,
            grid_opening_len: position.grid_opening_len,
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
        position: LeadState,
        leads: &Leads,
    ) -> Result<Member<'_>, Stop> {
        let end = start + usize::from(position.reach);
        let (next_start, lead) = self.lead_from(end, position.context, leads)?;
        Ok(Member {
            purpose: position.purpose,
            grid_opening_len: position.grid_opening_len,
            value: [self.marks[start], self.marks[end]],
            start,
            end,
            next_start,
            lead,
        })
    }

    /// Moves over a record and calls `each` with its members.
    #[inline(always)]
    fn walk_record<'l>(
        &mut self,
        leads: &'l Leads,
        mut each: impl FnMut(Member<'l>),
    ) -> Result<Outline, Stop> {
        let mut start = self.mark;
        let first = self.position;
        let mut position = &first;
        let [mut opening, mut insert] = [Anchor::at(start); 2];
        loop {
            if position.opening_len > 0 {
                opening = Anchor { mark: start, offset: -i32::from(position.opening_len) };
            }
            let member = match self.usual_member(start, position, leads) {
                Some(member) => member,
                None => self.any_member(start, *position, leads)?,
            };
            each(member);
            let Member { end, next_start, lead, .. } = member;
            start = next_start;
            position = &lead.to;
            let in_lead = |offset: u16| Anchor { mark: end, offset: offset.into() };
            insert = lead.insert.map_or(insert, in_lead);
            if let Some(ending) = lead.ending {
                self.mark = start;
                self.position = lead.to;
                return Ok([opening, insert, in_lead(ending.value), in_lead(ending.record)]);
            }
        }
    }

    /// Moves over a record, and over all that follow with the same leads. Their rows are the
    /// marks from here on.
    pub fn take_alike(&mut self, simd: Simd, leads: &Leads) -> Result<Run, Stop> {
        let Self { mark: first, position, .. } = *self;
        let mut members = Vec::with_capacity(16);
        let outline = self.walk_record(leads, |member| members.push(member))?;
        let stride = self.mark - first;
        let rows = Rows { text: self.text, start: 0, marks: &self.marks[first..], stride };
        let mut count = if self.position == position { usize::MAX } else { 1 };
        let mut values = [Field::default(); PURPOSES];
        for Member { purpose, grid_opening_len, start, end, next_start, lead, .. } in members {
            values[purpose as usize] = Field {
                start: Anchor { mark: start - first, offset: -i32::from(grid_opening_len) },
                end: Anchor { mark: end - first, offset: lead.closing_len.into() },
            };
            let field = Field::between(end - first, next_start - first);
            count = rows.count_matching(simd, field, &lead.template, count).max(1);
        }
        self.mark = first + count * stride;
        let outline = outline.map(|anchor| Anchor { mark: anchor.mark - first, ..anchor });
        Ok(Run { stride, count, values, outline })
    }

    /// Moves over records one by one until it must stop, and adds a row to `rows` for each.
    #[inline(never)]
    pub fn take_each(&mut self, leads: &Leads, rows: &mut Buffer<u16>) -> Stop {
        // A copy stays in registers.
        let mut walker = *self;
        let marks = walker.marks;
        let mut len = 0;
        let room = rows.room((marks.len() / 2 + 1) * ROW_LEN).as_chunks_mut::<ROW_LEN>().0;
        let stop = loop {
            let row = &mut room[len];
            *row = [0; ROW_LEN];
            let walked = walker.walk_record(
                leads,
                #[inline(always)]
                |member| {
                    let [start, end] = member.value;
                    row.as_chunks_mut().0[member.purpose as usize] =
                        [start - member.grid_opening_len, end + member.lead.closing_len];
                },
            );
            let outline = match walked {
                Ok(outline) => outline,
                Err(stop) => break stop,
            };
            for (place, anchor) in row[OUTLINE..].iter_mut().zip(outline) {
                *place = anchor.place(marks[anchor.mark]) as u16;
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
            outline: std::array::from_fn(|nth| Anchor::at(OUTLINE + nth)),
        }
    }
}
