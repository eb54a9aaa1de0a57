//! An array of answers.

use super::header::{Element, NpyHeader};
use crate::batch::AnswerSource;
use crate::error::{Error, Place, Result, quoted};
use crate::format::look_ahead;
use crate::source::{Addressing, Cursor, Source};
use crate::text;

pub(in crate::format) struct NpyAnswers<'a> {
    source: Source<'a>,
    cursor: Cursor,
    element: Element,
    left: u64,
    is_optional: bool,
}

impl<'a> NpyAnswers<'a> {
    pub fn new(mut source: Source<'a>, mut cursor: Cursor, is_optional: bool) -> Result<Self> {
        cursor.addressing = Addressing::Bytes;
        let header = look_ahead(&mut source, &cursor, NpyHeader::parse)?;
        let ([left] | [left, 1]) = header.shape[..] else {
            let message = format!(
                "found the shape {}, expected (N,): an answer for each grid",
                header.shape_text()
            );
            return Err(Error::invalid(message).at(cursor.place()));
        };
        source.consume(header.len, &mut cursor);
        cursor.addressing =
            Addressing::Grids { start: header.len as u64, size: header.element.size as u64 };
        Ok(Self { source, cursor, element: header.element, left, is_optional })
    }

    fn invalid(&self, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.cursor.place())
    }
}

impl AnswerSource for NpyAnswers<'_> {
    fn next(&mut self, unused: bool, place: &mut dyn FnMut() -> Place) -> Result<Option<bool>> {
        if self.left == 0 {
            return Err(crate::format::answers::too_few(&self.cursor.name).at(place()));
        }
        let element = self.element;
        let Some(bytes) = self.source.peek(element.size)?.bytes.get(..element.size) else {
            return Err(
                self.invalid("found the end of the file, expected more answers: it is cut short")
            );
        };
        let answer = match element.is_text() {
            true => {
                text::parse_answer(&element.text(bytes)).ok_or_else(|| quoted(&element.text(bytes)))
            }
            false => element.zero_or_one(bytes),
        };
        if let Err(found) = &answer
            && !unused
            && !self.is_optional
        {
            return Err(
                self.invalid(format!("found {found}, expected an answer: true, false, 1 or 0"))
            );
        }
        self.source.consume(element.size, &mut self.cursor);
        self.left -= 1;
        Ok(answer.ok())
    }

    fn finish(&mut self) -> Result<()> {
        if self.left > 0 || !self.source.peek(1)?.bytes.is_empty() {
            return Err(self.invalid(crate::format::answers::TOO_MANY));
        }
        Ok(())
    }
}
