//! Pairing the grids of a document with their answers.
//!
//! A step does not end while one of its grids waits for an answer, so no grid is ever waiting in
//! the state that passes from one thread to another.

use crate::batch::Records;
use crate::error::{Finding, FindingKind, ParseError, Parsed, counted};
use crate::format::json::gathered::{Answer, AnswerValue};
use crate::format::json::nesting::Bracket;
use crate::format::json::path;
use crate::format::json::walk::Walk;
use crate::text::{self, Lexer, Scalar, closer_of, is_closer, titles};

impl<'a> Walk<'a, '_> {
    /// Remembers the value ahead if `key` is the best name for an answer that its object has had.
    pub fn note_answer(&mut self, key: &[u8]) -> Parsed<()> {
        let found = match self.json.choice.answer.as_deref() {
            Some(name) => path::in_member(name, key, self.lexer)?
                .map(|target| (usize::from(!target.is_exact), target.value)),
            None => text::answer_rank(key, None).map(|rank| (rank, self.lexer)),
        };
        let Some((rank, mut lexer)) = found else { return Ok(()) };
        self.out.report.has_answer_key = true;
        lexer.peek()?;
        let value = answer_value(lexer)?;
        let Some(object) = self.nesting.brackets.last_mut() else { return Ok(()) };
        match (value, object.gathered.answer) {
            // A key such as `result` may well hold the records themselves.
            (None, _) => object.gathered.may_be_rival = Some(rank),
            (_, Some(best)) if best.rank < rank => object.gathered.rival = Some(rank),
            (_, Some(best)) if best.rank == rank => {
                return Err(ParseError::bad(
                    lexer.at,
                    "found a second answer under the same key, expected one",
                ));
            }
            (Some(value), worse) => {
                object.gathered.rival = worse.map(|worse| worse.rank).or(object.gathered.rival);
                object.gathered.answer = Some(Answer { rank, value });
                object.gathered.places.answer_at = Some(lexer.at);
            }
        }
        Ok(())
    }

    /// Gives the answer of an object that is closing to the grids inside that have none.
    pub fn assign_answers(&mut self, object: &Bracket) -> Parsed<()> {
        let Some(Answer { rank, value }) = object.gathered.answer else { return Ok(()) };
        if object.gathered.is_too_long {
            return Err(ParseError::too_long(self.lexer.at, "stretch from a grid to its answer"));
        }
        let mut waiting = std::mem::take(&mut self.unanswered);
        let outside = waiting.partition_point(|&index| index < object.gathered.places.first_grid);
        let inside = &waiting[outside..];
        if !inside.is_empty() {
            self.check_answer_key(object, rank)?;
        }
        let mut lexer =
            Lexer { at: object.gathered.places.answer_at.unwrap_or(self.lexer.at), ..self.lexer };
        match value {
            AnswerValue::One(answer) => {
                inside.iter().for_each(|&index| self.out.answers[index] = Some(answer))
            }
            AnswerValue::Unreadable => {
                if inside.iter().any(|&index| !self.out.is_bad(index))
                    && !self.out.needs.answers_optional
                {
                    lexer.eat(b'[')?;
                    let word = lexer.expect_scalar("an answer: true or false")?;
                    text::answer(&word.text(), word.token_start())?;
                }
            }
            AnswerValue::List if inside.is_empty() => {}
            AnswerValue::List => _ = self.read_answers(lexer, inside)?,
        }
        waiting.truncate(outside);
        self.unanswered = waiting;
        Ok(())
    }

    /// Checks that no other key could have been meant for the answer, which has this rank.
    fn check_answer_key(&mut self, object: &Bracket, rank: usize) -> Parsed<()> {
        if self.json.choice.answer.is_some() {
            return Ok(());
        }
        let at = object.local.opened_at.unwrap_or(self.lexer.at);
        if self.nesting.seen.answer_rank.is_none() {
            self.answer_field = Some(self.answer_path(object, rank));
        }
        let first = *self.nesting.seen.answer_rank.get_or_insert(rank);
        if let Some(rival) = object.gathered.rival {
            let [one, other] =
                [rank.min(rival), rank.max(rival)].map(|rank| self.answer_path(object, rank));
            return Err(ParseError::rival_answers(at, &one, &other));
        }
        if rank != first {
            let [now, before] = [rank, first].map(|rank| text::ANSWER_NAMES[rank]);
            let detail = format!("took the answer from `{now}`, but at first from `{before}`");
            self.out.findings.push(Finding::new(FindingKind::OtherAnswer, at, detail));
        }
        Ok(())
    }

    /// The dotted path from the record to the key of this rank in an object that is closing.
    fn answer_path(&self, object: &Bracket, rank: usize) -> String {
        let around = self.nesting.brackets.iter().rev().take_while(|open| open.is_object);
        let mut path = text::ANSWER_NAMES[rank].to_owned();
        for (inner, _) in std::iter::once(object).chain(around.clone()).zip(around) {
            let Some(key) = &inner.key else { break };
            path = format!("{}.{path}", String::from_utf8_lossy(key));
        }
        path
    }

    /// Reads a list with an answer for each of these records, and returns the lexer after it.
    pub fn read_answers(&mut self, list: Lexer<'a>, records: &[usize]) -> Parsed<Lexer<'a>> {
        self.for_each_item(list, records, "answer", |out, index, item| match out.is_bad(index) {
            true => Ok(()),
            false => out.read_answer(index, &item.text(), item.token_start()),
        })
    }

    /// Pairs these records with the items of an array, or of an object by row number.
    pub fn for_each_item<'l>(
        &mut self,
        mut lexer: Lexer<'l>,
        records: &[usize],
        noun: &str,
        mut each: impl FnMut(&mut Records, usize, Scalar<'l>) -> Parsed<()>,
    ) -> Parsed<Lexer<'l>> {
        let has_keys = lexer.opens_object()?;
        let start = lexer.at;
        lexer.at += 1;
        let mut items = 0;
        while !lexer.peek()?.is_some_and(is_closer) {
            let record = records.get(items).copied();
            if has_keys {
                let key = lexer.expect_scalar("a row number")?;
                let own = record.and_then(|index| self.rows.get(index - self.first_grid));
                if own.is_some_and(|own| own.raw != key.raw) || !lexer.eat(b':')? {
                    return Err(key.unexpected("the rows in the order of the grids"));
                }
            }
            let item = lexer.expect_scalar(&format!("a row's {noun}"))?;
            record.map_or(Ok(()), |index| each(self.out, index, item))?;
            items += 1;
            lexer.eat(b',')?;
        }
        if items != records.len() {
            let message = format!(
                "found {}, expected {}, one for each grid",
                counted(items, noun),
                records.len()
            );
            return Err(ParseError::bad(start, message));
        }
        lexer.at += 1;
        Ok(lexer)
    }
}

/// What the value ahead is as an answer, unless it holds further arrays or objects.
fn answer_value(mut lexer: Lexer<'_>) -> Parsed<Option<AnswerValue>> {
    if let Some(scalar) = lexer.scalar()? {
        return Ok(Some(
            text::parse_answer(&scalar.text()).map_or(AnswerValue::Unreadable, AnswerValue::One),
        ));
    }
    let has_rows = lexer.opens_rows()?;
    if lexer.peek()?.and_then(closer_of).is_none() || !has_rows && lexer.opens_object()? {
        return Ok(None);
    }
    lexer.at += 1;
    if has_rows {
        lexer.scalar()?;
        lexer.eat(b':')?;
    }
    let could_answer = |first: Scalar<'_>| {
        has_rows || text::parse_answer(&first.text()).is_some() || titles::is_null(first.raw)
    };
    Ok(lexer
        .scalar()?
        .map(|first| if could_answer(first) { AnswerValue::List } else { AnswerValue::Unreadable }))
}
