//! Recognising *gaps*: the keys and the punctuation from one marked value to the next.
//!
//! A gap's *form* is its text with one repeated byte in place of each key, which only says whether
//! and how the key is wanted. However its keys are ordered, a file has few gaps and fewer forms.
//!
//! ```text
//! gap     ], "usage": {"grid":
//! form    ], ·······: {GGGGGG:
//! ```

use hashbrown::HashMap;

use super::roles::MarkedText;
use crate::batch::Needs;
use crate::format::json::Json;
use crate::simd::{ByteSet, JsonDialect, Simd, TextCache};
use crate::source::View;
use crate::stream::scan::Memo;
use crate::text::{self, Lexer};

/// In a form, the byte for a key that no name mentions, or for a value that the kernel has not
/// marked.
pub(super) const UNWANTED: u8 = 0x80;
/// In a form, the byte for an unwanted key that is all digits. The parser treats those as row
/// numbers.
const ROW_NUMBER: u8 = UNWANTED + 1;
/// In a form, the byte for the first wanted key. Each further spelling gets the next higher byte.
pub(super) const FIRST_WANTED: u8 = UNWANTED + 2;

const PUNCTUATION: [bool; 256] = ByteSet::only(b" \t\r\n,:{}[]()").table();
/// How many new gaps are all remembered, and one of how many after those.
const ALWAYS_REMEMBERED: usize = 512;
const REMEMBERED_EVERY: usize = 61;

/// An index into [`Gaps::forms`].
pub(super) type FormId = u32;

/// Maps the text of each gap to its form.
pub(super) struct Gaps {
    cache: TextCache,
    /// The fallback for gaps that are too long for the cache, or have been evicted from it.
    known: Memo<FormId>,
    /// How many gaps have been in neither.
    misses: usize,
    /// Room for the form of one gap.
    form: Vec<u8>,
    pub forms: Vec<Vec<u8>>,
    form_ids: HashMap<Vec<u8>, FormId>,
    wanted_spellings: Vec<Vec<u8>>,
    /// The syntax that the kernel must handle, judging by the gaps so far.
    pub dialect: JsonDialect,
    /// These decide which keys are wanted. Where they ask for strict JSON, single quotes and bare
    /// keys are left to the parser, which refuses them.
    needs: Needs,
    /// The approximate memory that the forms take, in bytes.
    pub size: usize,
}

impl Gaps {
    pub fn new(needs: Needs) -> Self {
        Self {
            cache: TextCache::default(),
            known: Memo::default(),
            misses: 0,
            form: Vec::new(),
            forms: Vec::new(),
            form_ids: HashMap::new(),
            wanted_spellings: Vec::new(),
            dialect: JsonDialect::Objects,
            needs,
            size: 0,
        }
    }

    /// Looks up the form of each gap, given as a pair of marks. Stops at the first gap that must be
    /// left to the parser, and returns how many forms it filled in.
    pub fn read(
        &mut self,
        simd: Simd,
        window: &MarkedText<'_>,
        gaps: &[[u16; 2]],
        forms: &mut [FormId],
    ) -> usize {
        let mut done = 0;
        loop {
            done += self.cache.read(simd, window.text, &gaps[done..], &mut forms[done..]);
            let Some(form) = gaps.get(done).and_then(|&gap| self.read_other(window, gap)) else {
                return done;
            };
            forms[done] = form;
            done += 1;
        }
    }

    fn read_other(&mut self, window: &MarkedText<'_>, [start, end]: [u16; 2]) -> Option<FormId> {
        let gap = &window.text[start.into()..end.into()];
        if let Some(form) = self.known.get(0, gap, 0..gap.len()) {
            self.cache.insert(window.text, [start, end], form);
            return Some(form);
        }
        let form = self.form_of(window.json, &window.text[start.into()..], gap.len())?;
        // A gap with an id or a free-form key may never come again, and must not crowd out those
        // that do. So a new gap is remembered only now and then, which a frequent one soon is.
        self.misses += 1;
        if self.misses < ALWAYS_REMEMBERED || self.misses.is_multiple_of(REMEMBERED_EVERY) {
            self.known.insert(0, gap, form);
        }
        Some(form)
    }

    /// Widens the dialect if a gap has brackets or quotes that it lacks, and returns whether it
    /// did. The kernel has then missed values, so the gap is not a real one.
    pub fn widen_dialect(&mut self, gap: &[u8]) -> bool {
        let needed = match self.dialect {
            JsonDialect::Python => return false,
            _ if memchr::memchr2(b'(', b'\'', gap).is_some() => JsonDialect::Python,
            JsonDialect::Objects if gap.contains(&b'[') => JsonDialect::Arrays,
            _ => return false,
        };
        if !(self.needs.strict_json && needed == JsonDialect::Python) {
            self.dialect = needed;
        }
        true
    }

    /// The form of the gap that is the first `len` bytes of `text`.
    fn form_of(&mut self, json: &Json, text: &[u8], len: usize) -> Option<FormId> {
        if self.widen_dialect(&text[..len]) {
            return None;
        }
        self.blank_keys(json, text, len)?;
        if let Some(&known) = self.form_ids.get(&self.form) {
            return Some(known);
        }
        let id = self.forms.len() as FormId;
        self.size += 2 * len + size_of::<[Vec<u8>; 3]>();
        self.forms.push(self.form.clone());
        self.form_ids.insert(self.form.clone(), id);
        Some(id)
    }

    /// Makes a gap's form in `self.form`. The lexer is shown the text after the gap too, since it is
    /// quicker where it can load whole words.
    fn blank_keys(&mut self, json: &Json, text: &[u8], len: usize) -> Option<()> {
        let gap = &text[..len];
        self.form.clear();
        self.form.extend_from_slice(gap);
        let mut lexer = Lexer { view: View::whole(text), at: 0, cells: &json.cells };
        let mut last_end = None;
        while let Some(&byte) = gap.get(lexer.at) {
            if PUNCTUATION[usize::from(byte)] {
                lexer.at += 1;
                continue;
            }
            let start = lexer.at;
            let starts_scalar = matches!(byte, b'"' | b'\'') || text::PLAIN_WORD.contains(byte);
            if !starts_scalar || last_end == Some(start) {
                return None;
            }
            let scalar = lexer.scalar().ok()??;
            if self.needs.strict_json && scalar.quote.is_none() && { lexer }.eat(b':').ok()? {
                return None;
            }
            let key = scalar.text();
            let symbol = match json.wanted_keys(self.needs).contains(&key) {
                true => self.symbol_of(&key)?,
                false if scalar.is_row_number() => ROW_NUMBER,
                false => UNWANTED,
            };
            self.form.get_mut(start..lexer.at)?.fill(symbol);
            last_end = Some(lexer.at);
        }
        Some(())
    }

    /// Returns the byte for a wanted key, or `None` if there are more spellings than bytes.
    fn symbol_of(&mut self, key: &[u8]) -> Option<u8> {
        let known = self.wanted_spellings.iter().position(|spelling| spelling == key);
        let nth = known.unwrap_or(self.wanted_spellings.len());
        let symbol = FIRST_WANTED.checked_add(nth.try_into().ok()?)?;
        if known.is_none() {
            self.wanted_spellings.push(key.to_vec());
        }
        Some(symbol)
    }
}
