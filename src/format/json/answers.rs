//! Pairing the grids of a document with their answers.
//!
//! A step does not end while one of its grids waits for an answer, so no grid is ever waiting in
//! the state that passes from one thread to another.

use super::nesting::{Answer, AnswerValue, Bracket};
use super::walk::Walk;
use crate::error::{ParseError, Parsed, counted};
use crate::text::{self, Lexer, closer_of, is_closer};

impl Lexer<'_> {
    /// The place and the meaning of the next token, if it is a bare answer. A digit is not taken
    /// for one: it may be a grid that lost its zeros.
    pub fn answer_word(&mut self) -> Parsed<Option<(usize, bool)>> {
        if !self.peek()?.is_some_and(|byte| byte.is_ascii_alphabetic()) {
            return Ok(None);
        }
        Ok(self.scalar()?.and_then(|word| Some((word.start, text::parse_answer(word.raw)?))))
    }
}

impl Walk<'_, '_> {
    /// Whether the step has to go on for the sake of an answer.
    pub fn must_hold(&self) -> bool {
        let has_list = |bracket: &Bracket| {
            bracket.answer.is_some_and(|answer| answer.value == AnswerValue::List)
        };
        self.waiting > 0 || self.out.needs.answers && self.nesting.brackets.iter().any(has_list)
    }

    /// Takes a `true` or `false` that stands after a grid.
    pub fn bare_answer(&mut self) -> Parsed<bool> {
        let mut ahead = self.lexer;
        let Some((at, answer)) = ahead.answer_word()? else { return Ok(false) };
        if !self.nesting.after_grid {
            return Err(ParseError::bad(
                at,
                "found an answer without a grid, expected a grid before it",
            ));
        }
        if self.waiting > 0
            && let Some(last @ None) = self.out.answers(self.first_grid).last_mut()
        {
            *last = Some(answer);
            self.waiting -= 1;
        }
        self.lexer = ahead;
        (self.nesting.after_value, self.nesting.after_grid) = (true, false);
        Ok(true)
    }

    /// Remembers the value ahead if `key` is the best name for an answer that its object has had.
    pub fn note_answer(&mut self, key: &[u8]) -> Parsed<()> {
        let Some(rank) = text::answer_rank(key, self.json.expected.as_deref()) else {
            return Ok(());
        };
        let mut ahead = self.lexer;
        let (first, at) = (ahead.peek()?, ahead.at);
        let value = match ahead.scalar()? {
            Some(scalar) => {
                text::parse_answer(&scalar.text()).map_or(AnswerValue::Unreadable, AnswerValue::One)
            }
            None if first.and_then(closer_of).is_none() || ahead.opens_object()? => return Ok(()),
            None => match (Lexer { at: at + 1, ..ahead }).scalar()? {
                Some(_) => AnswerValue::List,
                // A key such as `result` may well hold the records themselves.
                None => return Ok(()),
            },
        };
        let Some(bracket) = self.nesting.brackets.last_mut() else { return Ok(()) };
        match bracket.answer {
            Some(best) if best.rank < rank => {}
            Some(best) if best.rank == rank => {
                return Err(ParseError::bad(
                    at,
                    "found a second answer under the same key, expected one",
                ));
            }
            _ => {
                (bracket.answer, bracket.local.answer_at) = (Some(Answer { rank, value }), Some(at))
            }
        }
        Ok(())
    }

    /// Gives the answer of an object that is closing to the grids inside that have none.
    pub fn assign_answers(&mut self, bracket: &Bracket) -> Parsed<()> {
        let Some(Answer { value, .. }) = bracket.answer else { return Ok(()) };
        let inside = self.out.answers(bracket.local.first_grid.max(self.first_grid));
        let mut waiting: Vec<_> = inside.iter_mut().filter(|answer| answer.is_none()).collect();
        let (grids, at) = (waiting.len(), bracket.local.answer_at.unwrap_or(self.lexer.at));
        let mut lexer = Lexer { at, ..self.lexer };
        let next_answer = |lexer: &mut Lexer<'_>| {
            let scalar = lexer.expect_scalar("an answer: true or false")?;
            text::answer(&scalar.text(), scalar.token_start())
        };
        match value {
            _ if grids == 0 => {}
            AnswerValue::One(answer) => waiting.iter_mut().for_each(|slot| **slot = Some(answer)),
            AnswerValue::Unreadable => return next_answer(&mut lexer).map(drop),
            AnswerValue::List => {
                lexer.at += 1;
                let mut answers = 0;
                while !lexer.peek()?.is_some_and(is_closer) {
                    let answer = next_answer(&mut lexer)?;
                    if let Some(slot) = waiting.get_mut(answers) {
                        **slot = Some(answer);
                    }
                    answers += 1;
                    lexer.eat(b',')?;
                }
                if answers != grids {
                    return Err(ParseError::bad(
                        at,
                        format!(
                            "found {}, expected {grids}, one for each grid",
                            counted(answers, "answer")
                        ),
                    ));
                }
            }
        }
        self.waiting -= grids;
        Ok(())
    }
}
