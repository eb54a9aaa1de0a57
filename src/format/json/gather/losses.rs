//! Notices what is lost when records are picked out of the values around them.
//!
//! ```text
//! {"model": "a", "tries": [R, R]}␊{…}␊     `model` is lost, unless the records gain it as a group
//! [{"model": "a", "tries": [R, R]}]        the same
//! {"model": "a", "tries": [R, R]}          nothing: in one document, it describes the file
//! ```

use super::Gatherer;
use crate::error::Parsed;
use crate::format::json::nesting::{Bracket, Role};
use crate::text::Lexer;

impl Gatherer<'_, '_> {
    /// Whether the output takes whole objects out of the text, and must not drop a field.
    #[inline]
    pub fn guards_context(&self) -> bool {
        let needs = self.out.needs;
        needs.finds_dropped && needs.originals && needs.copies_lines
    }

    /// Reports the other values of a closing bracket as dropped, or passes the question on to the
    /// bracket around it.
    pub fn check_context(&mut self, bracket: &Bracket) -> Parsed<()> {
        let is_record = bracket.is_object && self.is_record(bracket);
        if !bracket.found
            || !bracket.gathered.has_context
            || is_record
            || bracket.role != Role::Search
        {
            return Ok(());
        }
        let is_lost = match self.nesting.brackets.len().checked_sub(1) {
            Some(parent) if self.lists_records(parent) => true,
            Some(parent) => {
                self.nesting.brackets[parent].gathered.has_context = true;
                false
            }
            None => !self.is_whole_document(bracket)?,
        };
        if is_lost {
            self.note_dropped(bracket);
        }
        Ok(())
    }

    /// Whether a closing top-level bracket is the only value of a file that is not made of lines.
    fn is_whole_document(&self, bracket: &Bracket) -> Parsed<bool> {
        if self.json.by_line || self.json.is_named_lines || bracket.gathered.follows_record {
            return Ok(false);
        }
        let mut after = Lexer { at: self.lexer.at + 1, ..*self.lexer };
        after.eat(b';')?;
        Ok(after.peek()?.is_none())
    }

    /// Notes that the output would lack some of a closing bracket's values.
    pub fn note_dropped(&mut self, bracket: &Bracket) {
        self.step.dropped_at.get_or_insert(bracket.local.opened_at.unwrap_or(self.lexer.at));
    }
}
