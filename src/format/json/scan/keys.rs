//! Which keys could matter to the parser, and the symbol of each in a skeleton.

use crate::batch::Needs;
use crate::format::json::Json;
use crate::stream::scan::Memo;
use crate::text::{self, Scalar};

/// What stands for a key, an item or a bracket in a skeleton.
pub(super) type Symbol = u8;

/// The symbol of a key that no name mentions. It is left out of a skeleton.
pub(super) const UNWANTED: Symbol = 0;
/// Symbols from here on stand for a key or an item, and so for a value. Lower ones are ASCII.
pub(super) const FIRST_VALUE: Symbol = 0x80;
/// An item whose index some path may have.
pub(super) const ITEM: Symbol = FIRST_VALUE;
/// Symbols from here on stand for the grid's own key, in some spelling.
pub(super) const FIRST_GRID: Symbol = 0xC0;
/// A record, which may be a bare grid. Its symbol tells what it stands under.
pub(super) const UNDER_NO_KEY: Symbol = Symbol::MAX;
pub(super) const UNDER_ID: Symbol = Symbol::MAX - 1;
pub(super) const UNDER_ROW_NUMBER: Symbol = Symbol::MAX - 2;
/// How many spellings of wanted keys there are symbols for.
const MAX_KEYS: u8 = UNDER_ROW_NUMBER - FIRST_GRID;

/// The parts of all the names that a scan was given. This says nothing of where a key counts: it
/// only has to include every key that does.
pub(super) struct WantedKeys {
    /// The grid's name comes first.
    names: Vec<String>,
    /// The first bytes of the keys that may be wanted, as they are written.
    may_start: [bool; 256],
    symbols: Memo<Symbol>,
    /// How many symbols have been given to keys.
    given: u8,
    /// How many items of an array can be reached by an index in a name.
    pub counted_items: usize,
}

impl WantedKeys {
    pub fn new(json: &Json, needs: Needs) -> Self {
        let choice = &json.choice;
        let answers = text::answer_names(choice.answer.as_deref()).filter(|_| needs.answers);
        let groups = choice.groups.iter().map(String::as_str).filter(|_| needs.groups);
        let names =
            [choice.grid()].into_iter().chain(answers).chain(groups).chain(choice.added.as_deref());
        let dotted = |name: &str| match text::parse_top_path(name) {
            // The name for the verdicts is never a path, so it is kept as well.
            Some(steps) => steps
                .iter()
                .filter_map(text::PathStep::as_part)
                .fold(name.to_owned(), |all, part| format!("{all}.{part}")),
            None => name.to_owned(),
        };
        let names: Vec<_> = names.map(dotted).collect();
        let parts = || names.iter().flat_map(|name| tails(name));
        // An escape or a letter beyond ASCII may turn out to be any letter, and a key may be empty.
        let may_start = std::array::from_fn(|byte| {
            let byte = byte as u8;
            !byte.is_ascii()
                || b"\\\"'".contains(&byte)
                || parts().any(|part| {
                    part.to_lowercase().bytes().next() == Some(byte.to_ascii_lowercase())
                })
        });
        let indices = parts().filter_map(text::first_index);
        let counted_items = indices.map(|(index, _)| index.saturating_add(1)).max().unwrap_or(0);
        Self { names, may_start, symbols: Memo::default(), given: 0, counted_items }
    }

    /// The symbol of the key `text[..len]`, which includes its quotes. It is `None` if there
    /// are too many spellings of wanted keys to tell apart.
    #[inline(always)]
    pub fn symbol(&mut self, text: &[u8], len: usize) -> Option<Symbol> {
        if !self.may_start[usize::from(*text.get(1)?)] {
            return Some(UNWANTED);
        }
        self.symbols.get(0, text, 0..len).or_else(|| self.add(&text[..len]))
    }

    #[cold]
    #[inline(never)]
    fn add(&mut self, written: &[u8]) -> Option<Symbol> {
        let key = Scalar::of(written).text();
        let mentions =
            |tail: &str| text::same_name(&key, tail) || text::after_key(tail, &key).is_some();
        let symbol = if self.names.iter().any(|name| tails(name).any(mentions)) {
            let is_grid = tails(&self.names[0]).any(|tail| text::same_name(&key, tail));
            self.new_symbol(is_grid)?
        } else {
            UNWANTED
        };
        // A full memo would start afresh, and forget the symbols that skeletons are known by.
        if !self.symbols.is_full() {
            self.symbols.insert(0, written, symbol);
        }
        Some(symbol)
    }

    fn new_symbol(&mut self, is_grid: bool) -> Option<Symbol> {
        self.given = self.given.saturating_add(1);
        (self.given < MAX_KEYS).then(|| self.given + if is_grid { FIRST_GRID } else { FIRST_VALUE })
    }
}

/// A dotted name, and what is left of it after each full stop.
fn tails(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once(name).chain(name.match_indices('.').map(|(dot, _)| &name[dot + 1..]))
}
