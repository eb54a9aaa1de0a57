//! Looks for fields that could be a record's answer, besides the one that `verify` would pick.
//!
//! Grading a `label` that stands beside a `prediction` would give every model full marks. So a
//! field whose name [suggests an answer](text::suggested_answer) is a *rival*, and makes the choice
//! an error. Inside a value that holds no grid, a name alone says less, as in `usage.output` or
//! `tags.0.label`. A field there is a rival only if it is *strong*: named as a model's reply is, or
//! with a word such as `yes` for its value.

use std::sync::Arc;

use super::Gatherer;
use crate::error::Parsed;
use crate::format::json::gathered::{Gathered, Rival};
use crate::format::json::nesting::Bracket;
use crate::text::{self, Suggestion};

/// How many records of an input are searched. The scan leaves those to the parser, since each
/// changes its state.
const RECORDS_SEARCHED: u8 = 100;

impl Gatherer<'_, '_> {
    #[inline]
    pub fn looks_for_rivals(&self) -> bool {
        self.out.needs.answers
            && self.json.choice.answer.is_none()
            && self.nesting.seen.searched_records < RECORDS_SEARCHED
    }

    /// Notes the member whose key has just been read, if it is a rival.
    pub fn note_rival(&mut self, key: &[u8]) -> Parsed<()> {
        let Some(suggestion) = text::suggested_answer(key) else { return Ok(()) };
        let value = { *self.lexer }.scalar()?;
        let rival = Rival {
            path: String::from_utf8_lossy(key).into(),
            is_strong: suggestion == Suggestion::Reply
                || value.is_some_and(|value| text::answer_word(&value.text()).is_some()),
            may_be_picked: text::answer_rank(key, None).is_some(),
        };
        if let Some(object) = self.nesting.brackets.last_mut() {
            object.gathered.pending_rival = Some(rival);
        }
        Ok(())
    }

    /// Passes the rival of a closing bracket on to the bracket around it.
    pub fn pass_rival_on(&mut self, inner: &Bracket) {
        let Gathered { rival, strong_rival, .. } = &inner.gathered;
        let rival = if inner.found { rival } else { strong_rival };
        let (Some(rival), Some(outer)) = (rival, self.nesting.brackets.last_mut()) else { return };
        let path: Arc<str> = match &inner.key {
            Some(key) => format!("{}.{rival}", String::from_utf8_lossy(key)).into(),
            None if inner.found => rival.clone(),
            None => format!("{}.{rival}", outer.items).into(),
        };
        outer.gathered.add_rival(Rival { path, is_strong: !inner.found, may_be_picked: false });
    }
}
