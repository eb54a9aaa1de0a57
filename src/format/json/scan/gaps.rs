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
use crate::simd::{JsonDialect, Simd, TextCache};
use crate::source::View;
use crate::stream::scan::Memo;
use crate::text::{self, Lexer, PathStep};

/// In a form, the byte for a key that no name mentions, or for a value that the kernel has not
/// marked.
pub(super) const UNWANTED: u8 = 0x80;
/// In a form, the byte for an unwanted key that is all digits. The parser treats those as row
/// numbers.
const ROW_NUMBER: u8 = UNWANTED + 1;
/// In a form, the byte for the first wanted key. Each further spelling gets the next higher byte.
pub(super) const FIRST_WANTED: u8 = UNWANTED + 2;

/// An index into [`Gaps::forms`].
pub(super) type FormId = u32;

/// Maps the text of each gap to its form.
pub(super) struct Gaps {
    cache: TextCache,
    /// The fallback for gaps that are too long for the cache, or have been evicted from it.
    known: Memo<FormId>,
    pub forms: Vec<Vec<u8>>,
    form_ids: HashMap<Vec<u8>, FormId>,
    /// The wanted keys: every name that the user gave, and each part of one. The list may be too
    /// long, since the parser decides where a key counts, but it must not miss any.
    pub names: Vec<String>,
    wanted_spellings: Vec<Vec<u8>>,
    /// The syntax that the kernel must handle, judging by the gaps so far.
    pub dialect: JsonDialect,
    /// Whether single quotes and bare keys are left to the parser, which refuses them.
    is_strict: bool,
    /// The approximate memory that the forms take, in bytes.
    pub size: usize,
}

impl Gaps {
    pub fn new(json: &Json, needs: Needs) -> Self {
        Self {
            cache: TextCache::default(),
            known: Memo::default(),
            forms: Vec::new(),
            form_ids: HashMap::new(),
            names: wanted_names(json, needs),
            wanted_spellings: Vec::new(),
            dialect: JsonDialect::Objects,
            is_strict: needs.strict_json,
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
        let form = self.known.get(0, gap, 0..gap.len()).or_else(|| self.add(window.json, gap))?;
        self.cache.insert(window.text, [start, end], form);
        Some(form)
    }

    /// Widens the dialect if a gap has brackets or quotes that it lacks, and returns whether it
    /// did. The kernel has then missed values, so the gap is not a real one.
    pub fn widen_dialect(&mut self, gap: &[u8]) -> bool {
        let needed = match memchr::memchr2(b'(', b'\'', gap) {
            Some(_) => JsonDialect::Python,
            None if gap.contains(&b'[') => JsonDialect::Arrays,
            None => JsonDialect::Objects,
        };
        let is_wider = needed > self.dialect;
        if !(self.is_strict && needed == JsonDialect::Python) {
            self.dialect = self.dialect.max(needed);
        }
        is_wider
    }

    fn add(&mut self, json: &Json, gap: &[u8]) -> Option<FormId> {
        if self.widen_dialect(gap) {
            return None;
        }
        let form = self.make_form(json, gap)?;
        let id = *self.form_ids.entry(form).or_insert_with_key(|form| {
            self.size += 2 * form.len() + size_of::<[Vec<u8>; 3]>();
            self.forms.push(form.clone());
            self.forms.len() as FormId - 1
        });
        self.known.insert(0, gap, id);
        Some(id)
    }

    fn make_form(&mut self, json: &Json, gap: &[u8]) -> Option<Vec<u8>> {
        let mut form = Vec::with_capacity(gap.len());
        while let Some(&byte) = gap.get(form.len()) {
            if b" \t\r\n,:{}[]()".contains(&byte) {
                form.push(byte);
                continue;
            }
            let starts_scalar = text::PLAIN_WORD.contains(byte) || b"\"'".contains(&byte);
            if !starts_scalar || form.last().is_some_and(|&last| last >= UNWANTED) {
                return None;
            }
            let mut lexer = Lexer { view: View::whole(gap), at: form.len(), cells: &json.cells };
            let scalar = lexer.scalar().ok()??;
            if self.is_strict && scalar.quote.is_none() && { lexer }.eat(b':').ok()? {
                return None;
            }
            let key = scalar.text();
            let leads_to = |name: &String| {
                text::same_name(&key, name) || text::after_key(name, &key).is_some()
            };
            let symbol = match self.names.iter().any(leads_to) {
                true => self.symbol_of(&key)?,
                false if scalar.is_row_number() => ROW_NUMBER,
                false => UNWANTED,
            };
            form.resize(lexer.at, symbol);
        }
        Some(form)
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

fn wanted_names(json: &Json, needs: Needs) -> Vec<String> {
    let choice = &json.choice;
    let mut given = vec![choice.grid()];
    given.extend(choice.added.as_deref());
    if needs.answers {
        given.extend(text::answer_names(choice.answer.as_deref()));
    }
    if needs.groups {
        given.extend(choice.groups.iter().map(String::as_str));
    }
    let mut names = Vec::new();
    for name in given {
        names.extend(text::parse_top_path(name).iter().flatten().filter_map(PathStep::as_part));
        names.extend(name.match_indices('.').map(|(dot, _)| name[dot + 1..].to_owned()));
        names.push(name.to_owned());
    }
    names
}
