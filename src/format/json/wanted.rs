//! The keys that the parser may take notice of.

use crate::column::Choice;
use crate::text::{self, PathStep};

/// Every name that is looked for, and each part of one. There may be too many, since the parser
/// decides where a key counts, but none may be missing.
#[derive(Clone, PartialEq)]
pub(super) struct WantedKeys {
    pub names: Vec<String>,
    /// A bit for the length of each name, modulo 64.
    lengths: u64,
}

impl WantedKeys {
    pub fn new(choice: &Choice, with_answers: bool) -> Self {
        let answers = text::answer_names(choice.answer.as_deref()).filter(|_| with_answers);
        let groups = choice.groups.iter().chain(&choice.added).map(String::as_str);
        let mut names = Vec::new();
        for name in [choice.grid()].into_iter().chain(answers).chain(groups) {
            names.extend(text::parse_top_path(name).iter().flatten().filter_map(PathStep::as_part));
            // A key may have any run of a dotted name's parts.
            let parts: Vec<_> = name.split('.').collect();
            for first in 0..parts.len() {
                names.extend((first..parts.len()).map(|last| parts[first..=last].join(".")));
            }
        }
        names.sort_unstable();
        names.dedup();
        let lengths = names.iter().fold(0, |bits, name| bits | 1 << (name.len() % 64));
        Self { names, lengths }
    }

    #[inline(always)]
    pub fn contains(&self, key: &[u8]) -> bool {
        // Beyond ASCII, a letter can have another length in its other case.
        let may_be_one = self.lengths >> (key.len() % 64) & 1 == 1 || !key.is_ascii();
        may_be_one && self.names.iter().any(|name| text::same_name(key, name))
    }
}
