//! The leads that an input has had, and where each leads: an automaton that grows as it is used.
//!
//! A file has few different leads, in whatever order its keys come. So one lookup checks all the
//! punctuation between two values, and tells what the key means.

use std::ops::Range;

use super::context::{Context, PURPOSES, Purpose};
use super::grammar::{Ending, Grammar};
use crate::simd::Template;
use crate::stream::scan::Head;

const SLOT_BITS: u32 = 12;
const SLOTS: usize = 1 << SLOT_BITS;
/// Few enough that most are in the first slot that is tried. With more, keys are data.
const MAX_LEADS: usize = SLOTS / 8;
const MAX_LEAD_LEN: usize = 1024;

/// What is known at the start of a value. The default is that between records.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct LeadState {
    /// The number of the context after the value.
    pub context: u16,
    pub purpose: Purpose,
    /// How many marks after its first the value ends. A grid in brackets is one value.
    pub reach: u8,
    /// The bytes before its first mark that belong to it.
    pub grid_opening_len: u16,
    /// If it is the first in its record's object: the bytes from the brace to it.
    pub opening_len: u16,
}

pub(super) struct Lead {
    /// The context that it was read in.
    from: u16,
    head: Head,
    text: Box<[u8]>,
    /// The record is left to the parser.
    pub is_declined: bool,
    /// How many of its bytes belong to the value before it.
    pub closing_len: u16,
    pub to: LeadState,
    pub insert: Option<u16>,
    pub ending: Option<Ending>,
    pub template: Template,
}

pub(super) struct Leads {
    /// By open addressing.
    slots: Box<[Option<Box<Lead>>; SLOTS]>,
    len: usize,
    contexts: Vec<Context>,
    pub have_empty_lines: bool,
    /// For each purpose, whether one of them comes before such a value.
    served: [bool; PURPOSES],
    pub have_lists_or_single_quotes: bool,
}

impl Default for Leads {
    fn default() -> Self {
        Self {
            slots: Box::new([const { None }; SLOTS]),
            len: 0,
            contexts: vec![Context::default()],
            have_empty_lines: false,
            served: [false; PURPOSES],
            have_lists_or_single_quotes: false,
        }
    }
}

impl Leads {
    pub fn serve(&self, purpose: Purpose) -> bool {
        self.served[purpose as usize]
    }

    /// The lead `text[range]` in this context, if it is known.
    #[inline(always)]
    pub fn find(&self, context: u16, text: &[u8], range: Range<usize>) -> Option<&Lead> {
        let head = Head::of(text, range.clone())?;
        let mut slot = first_slot(head, context);
        loop {
            let lead = self.slots[slot % SLOTS].as_deref()?;
            let has_same_head = lead.head == head && lead.from == context;
            if has_same_head && (head.is_whole() || lead.is_at(text, range.start)) {
                return Some(lead);
            }
            slot += 1;
        }
    }

    /// Adds the lead `text[range]`, if that can be done.
    #[cold]
    pub fn learn(
        &mut self,
        from: u16,
        text: &[u8],
        range: Range<usize>,
        grammar: &Grammar<'_>,
    ) -> Option<()> {
        let head = Head::of(text, range.clone())?;
        if self.len == MAX_LEADS || range.len() > MAX_LEAD_LEN {
            return None;
        }
        let text = &text[range];
        let mut context = self.contexts[usize::from(from)].clone();
        let read = grammar.read(text, &mut context);
        let meaning = read.unwrap_or_default();
        self.have_empty_lines |= meaning.has_empty_lines;
        self.served[meaning.purpose as usize] = true;
        self.have_lists_or_single_quotes |= memchr::memchr3(b'[', b'(', b'\'', text).is_some();
        let to = LeadState {
            context: self.number(context),
            purpose: meaning.purpose,
            // Each row in brackets is a token. A wrong guess leaves no grid.
            reach: if meaning.grid_depth == 2 { 5 } else { 1 },
            grid_opening_len: meaning.grid_opening_len as u16,
            opening_len: meaning.opening_len as u16,
        };
        let lead = Lead {
            from,
            head,
            text: text.into(),
            is_declined: read.is_none(),
            closing_len: meaning.grid_closing_len as u16,
            to,
            insert: meaning.insert,
            ending: meaning.ending,
            template: Template::literal(text),
        };
        let free = (first_slot(head, from)..).find(|slot| self.slots[slot % SLOTS].is_none())?;
        self.slots[free % SLOTS] = Some(Box::new(lead));
        self.len += 1;
        Some(())
    }

    fn number(&mut self, context: Context) -> u16 {
        let known = self.contexts.iter().position(|known| *known == context);
        let number = known.unwrap_or(self.contexts.len());
        self.contexts.extend(known.is_none().then_some(context));
        number as u16
    }
}

impl Lead {
    /// It is kept out of line so that the lookup's values stay in registers.
    #[inline(never)]
    fn is_at(&self, text: &[u8], at: usize) -> bool {
        text[at..].starts_with(&self.text)
    }
}

/// The context comes last, since it waits for the lookup before this one.
#[inline(always)]
fn first_slot(head: Head, context: u16) -> usize {
    head.hash(SLOT_BITS) + usize::from(context)
}
