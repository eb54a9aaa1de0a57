//! Recognising a key, with the punctuation before it, in one comparison.
//!
//! The *lead* of a member is the text from the end of the value before it, or from the opening
//! brace, to its colon: `{"id":` or `, "grid":`. However its keys are ordered, a file has few.

use super::keys::Symbol;
use crate::simd::{STRIDE, Search, Stride};

const SLOTS: usize = 256;

/// Leads that have been checked. Each slot has the last that was added to it.
pub(super) struct Leads(Box<[Lead; SLOTS]>);

#[derive(Clone, Copy)]
struct Lead {
    literal: Stride,
    /// A bit for each byte of the literal.
    used: u32,
    symbol: Symbol,
}

impl Leads {
    pub fn new() -> Self {
        // No text that has a colon is equal to this.
        Self(Box::new([Lead { literal: [0; STRIDE], used: u32::MAX, symbol: 0 }; SLOTS]))
    }

    /// The symbol of the known lead that `text` starts with, and the text after its colon.
    #[inline(always)]
    pub fn after<'a>(
        &self,
        search: impl Search,
        text: &'a [u8],
        is_first: bool,
    ) -> Option<(Symbol, &'a [u8])> {
        let bytes = text.first_chunk()?;
        search.prefetch(bytes);
        let colon = first_colon(search, bytes)?;
        let lead = &self.0[slot(bytes, colon, is_first)];
        let is_same = search.differing(bytes, &lead.literal) & lead.used == 0;
        is_same.then(|| (lead.symbol, &text[colon + 1..]))
    }

    /// Adds the sound lead of `len` bytes that `text` starts with, unless it is long or has a
    /// colon in its key.
    #[inline(always)]
    pub fn add(&mut self, search: impl Search, text: &[u8], len: usize, symbol: Symbol) {
        if let Some(bytes) = text.first_chunk()
            && first_colon(search, bytes) == Some(len - 1)
        {
            let lead = Lead { literal: *bytes, used: u32::MAX >> (STRIDE - len), symbol };
            self.0[slot(bytes, len - 1, bytes[0] == b'{')] = lead;
        }
    }
}

#[inline(always)]
fn first_colon(search: impl Search, bytes: &Stride) -> Option<usize> {
    let colons = search.equal_to(bytes, b':');
    (colons != 0).then(|| colons.trailing_zeros() as usize)
}

/// By the lead's length and the last two letters of its key. The first lead of an object never
/// shares a slot with a later one, so a brace cannot pass for a comma.
#[inline(always)]
fn slot(bytes: &Stride, colon: usize, is_first: bool) -> usize {
    let letter = |back: usize| usize::from(bytes[colon.wrapping_sub(back) % STRIDE]);
    (2 * (colon + 5 * letter(2) + 9 * letter(3)) + usize::from(is_first)) % SLOTS
}
