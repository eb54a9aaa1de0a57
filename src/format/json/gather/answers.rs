//! Pairs the grids of a JSON record with their answers.
//!
//! A step does not end while one of its grids waits for an answer. So the state that passes from
//! one chunk to the next never holds a waiting grid.

use super::Gatherer;
use crate::batch::Records;
use crate::error::{Hint, ParseError, Parsed, counted};
use crate::format::json::gathered::{Answer, AnswerValue};
use crate::format::json::nesting::Bracket;
use crate::format::json::short_text::ShortText;
use crate::text::{self, Lexer, Scalar, closer_of, is_closer, titles};

impl<'a> Gatherer<'a, '_> {
    /// Records the next value as a candidate for the answer, if `key` names an answer or leads to
    /// one.
    pub fn note_answer(&mut self, key: &[u8]) -> Parsed<()> {
        let found = match self.json.choice.answer.as_deref() {
            Some(name) => self
                .member(key)
                .value_named(name, self.json.paths.answer.as_ref())?
                .map(|target| (usize::from(!target.is_exact), target.value)),
            None => text::answer_rank(key, None).map(|rank| (rank, *self.lexer)),
        };
        let Some((rank, mut lexer)) = found else { return Ok(()) };
        let is_own_value = lexer.at == self.lexer.at;
        lexer.peek()?;
        let candidate = Answer { rank, value: answer_value(lexer)? };
        match self.nesting.brackets.last_mut() {
            Some(object) if is_own_value => {
                object.gathered.pending = Some(candidate);
                object.gathered.places.pending_at = Some(lexer.at);
                Ok(())
            }
            _ => self.add_candidate(candidate, Some(lexer.at)),
        }
    }

    /// Adds a candidate, whose value starts at `at`, to the innermost object.
    pub fn add_candidate(&mut self, candidate: Answer, at: Option<usize>) -> Parsed<()> {
        let Some(Bracket { gathered, .. }) = self.nesting.brackets.last_mut() else {
            return Ok(());
        };
        match gathered.answer {
            Some(best) if best.rank < candidate.rank => gathered.runner_up = Some(candidate.rank),
            Some(best) if best.rank == candidate.rank => {
                let message = "found a second answer under the same key, expected one";
                return Err(ParseError::bad(at.unwrap_or(self.lexer.at), message));
            }
            worse => {
                gathered.runner_up = worse.map(|worse| worse.rank).or(gathered.runner_up);
                gathered.answer = Some(candidate);
                gathered.places.answer_at = at;
            }
        }
        Ok(())
    }

    /// Gives a closing object's answer to the grids inside it that have none. Returns the answer's
    /// path if an enclosing object of the same record could still have a rival.
    pub fn assign_answers(&mut self, object: &Bracket) -> Parsed<Option<ShortText>> {
        let is_one_record = !object.gathered.via_array && self.nesting.paths_by_id.is_none();
        let inner_answer = object.gathered.inner_answer.as_ref().filter(|_| is_one_record);
        if let (Some(inner), Some(rival)) = (inner_answer, &object.gathered.rival) {
            let at = object.local.opened_at.unwrap_or(self.lexer.at);
            return Err(ParseError::rival_answers(at, inner, &self.path_to_field(object, rival)));
        }
        let Some(Answer { rank, value }) = object.gathered.answer.filter(|_| object.found) else {
            return Ok(None);
        };
        let is_named = self.json.choice.answer.is_some();
        if let Some(inner) = inner_answer {
            let at = object.gathered.places.answer_at.unwrap_or(self.lexer.at);
            return Err(ParseError::rival_answers(at, inner, &self.answer_path(object, rank)));
        }
        if object.gathered.is_too_long {
            return Err(ParseError::too_long(self.lexer.at, "distance from a grid to its answer"));
        }
        let mut waiting = std::mem::take(&mut self.step.unanswered);
        let outside = waiting.partition_point(|&index| index < object.gathered.places.first_grid);
        let inside = &waiting[outside..];
        if !inside.is_empty() {
            self.out.report.has_answer_key = true;
            if let Some(sources) = &mut self.step.sources {
                let at = object.gathered.places.answer_at;
                inside
                    .iter()
                    .for_each(|index| sources.of(index - self.step.first_grid).answer = at);
            }
            if !is_named {
                self.check_answer_key(object, rank)?;
            }
            if self.guards_context() && !self.is_record(object) {
                self.note_dropped(object);
            }
        }
        let mut lexer =
            Lexer { at: object.gathered.places.answer_at.unwrap_or(self.lexer.at), ..*self.lexer };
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
        self.step.unanswered = waiting;
        let is_inner = self
            .nesting
            .brackets
            .len()
            .checked_sub(1)
            .is_some_and(|parent| !self.lists_records(parent));
        Ok((is_inner && !is_named).then(|| self.answer_path(object, rank)))
    }

    /// Fails if the object has a second candidate for the answer, or another one than the first
    /// record had. A record that lacks its `output` must not be graded by its `expected`.
    fn check_answer_key(&mut self, object: &Bracket, rank: usize) -> Parsed<()> {
        let at = object.local.opened_at.unwrap_or(self.lexer.at);
        if self.nesting.seen.answer_rank.is_none() {
            let path = self.answer_path(object, rank);
            self.step.answer_field = Some(String::from_utf8_lossy(&path).into_owned());
        }
        let first = *self.nesting.seen.answer_rank.get_or_insert(rank);
        if let Some(rival) = &object.gathered.rival {
            let rival = self.path_to_field(object, rival);
            return Err(ParseError::rival_answers(at, &self.answer_path(object, rank), &rival));
        }
        if let Some(rival) = object.gathered.runner_up {
            let [one, other] =
                [rank.min(rival), rank.max(rival)].map(|rank| self.answer_path(object, rank));
            return Err(ParseError::rival_answers(at, &one, &other));
        }
        if rank != first {
            let [now, before] = [rank, first].map(|rank| text::ANSWER_NAMES[rank]);
            let message = format!(
                "found the answer in `{now}`, expected it in `{before}` as in the earlier records"
            );
            return Err(ParseError::bad(at, message).hinting(Hint::CHOOSE_ANSWER));
        }
        Ok(())
    }

    fn answer_path(&self, object: &Bracket, rank: usize) -> ShortText {
        self.path_to_field(object, text::ANSWER_NAMES[rank])
    }

    /// The dotted path from the record to a field of an object that is closing.
    fn path_to_field(&self, object: &Bracket, field: &str) -> ShortText {
        let mut path = ShortText::from_slice(field.as_bytes());
        let mut inner = object;
        for (depth, outer) in self.nesting.brackets.iter().enumerate().rev() {
            let mut digits = itoa::Buffer::new();
            let step = match &inner.key {
                _ if self.lists_records(depth) => break,
                Some(key) => key,
                None if outer.is_object => break,
                None => digits.format(outer.items).as_bytes(),
            };
            path.insert(0, b'.');
            path.insert_from_slice(0, step);
            inner = outer;
        }
        path
    }

    /// Called before a bare answer at offset `at`, which belongs to the last record.
    pub fn on_bare_answer(&mut self, answer: bool, at: usize) {
        let last = self.out.len().wrapping_sub(1);
        if self.step.unanswered.last() == Some(&last) {
            self.step.unanswered.pop();
            self.out.answers[last] = Some(answer);
        }
        self.step.dropped_at.get_or_insert(at);
    }

    /// Called before an array of bare answers. If records wait for those, reads them and returns
    /// the lexer after the array.
    pub fn on_bare_answers(&mut self) -> Parsed<Option<Lexer<'a>>> {
        self.step.dropped_at.get_or_insert(self.lexer.at);
        let waiting = std::mem::take(&mut self.step.unanswered);
        (!waiting.is_empty()).then(|| self.read_answers(*self.lexer, &waiting)).transpose()
    }

    /// Reads a list with an answer for each of these records, and returns the lexer after it.
    fn read_answers(&mut self, list: Lexer<'a>, records: &[usize]) -> Parsed<Lexer<'a>> {
        self.for_each_item(list, records, "answer", |out, index, item| match out.is_bad(index) {
            true => Ok(()),
            false => out.read_answer(index, &item.text(), item.token_start()),
        })
    }

    /// Calls `each` with every record and its item in an array, or in an object keyed by row
    /// number. Fails if the two do not match one to one.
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
            // If only one side has row numbers, they must be the positions 0, 1, 2 and so on.
            let mut digits = itoa::Buffer::new();
            let position = digits.format(items).as_bytes();
            let row = record.and_then(|index| self.step.rows.get(index - self.step.first_grid));
            let grid_row = row.map_or(position, |row| row.raw);
            if has_keys {
                let key = lexer.expect_scalar("a row number")?;
                if record.is_some() && key.raw != grid_row || !lexer.eat(b':')? {
                    return Err(key.unexpected("the rows in the order of the grids"));
                }
            } else if let Some(row) = row.filter(|row| row.raw != position) {
                return Err(row.unexpected(&format!(
                    "the row number {items}, since each {noun} is known only by its position"
                )));
            }
            let item = lexer.scalar()?;
            let item = item.ok_or_else(|| lexer.unexpected(&format!("a row's {noun}")))?;
            if let Some(index) = record {
                each(self.out, index, item)?;
            }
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

/// Classifies the next value as one answer, a list of answers, or neither.
fn answer_value(mut lexer: Lexer<'_>) -> Parsed<AnswerValue> {
    if let Some(scalar) = lexer.scalar()? {
        return Ok(
            text::parse_answer(&scalar.text()).map_or(AnswerValue::Unreadable, AnswerValue::One)
        );
    }
    let has_rows = lexer.opens_rows()?;
    if lexer.peek()?.and_then(closer_of).is_none() || !has_rows && lexer.opens_object()? {
        return Ok(AnswerValue::Unreadable);
    }
    lexer.at += 1;
    if has_rows {
        lexer.scalar()?;
        lexer.eat(b':')?;
    }
    let could_answer = |first: Scalar<'_>| {
        has_rows || text::parse_answer(&first.text()).is_some() || titles::is_null(first.raw)
    };
    Ok(if lexer.scalar()?.is_some_and(could_answer) {
        AnswerValue::List
    } else {
        AnswerValue::Unreadable
    })
}
