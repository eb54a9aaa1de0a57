//! An array with one value for each grid, such as its answer.

use super::header::NpyHeader;
use crate::batch::AnswerSource;
use crate::column::Element;
use crate::error::{Error, Place, Result, SPARE_ANSWER, too_few_answers};
use crate::format::look_ahead;
use crate::simd::Simd;
use crate::source::{Addressing, Cursor, Source};
use crate::text;

pub(super) struct Elements<'a> {
    source: Source<'a>,
    cursor: Cursor,
    pub element: Element,
    left: u64,
}

impl<'a> Elements<'a> {
    pub fn new(mut source: Source<'a>) -> Result<Self> {
        let mut cursor = Cursor::new(source.name(), Simd::best());
        cursor.addressing = Addressing::Bytes;
        let header = look_ahead(&mut source, &cursor, NpyHeader::parse)?;
        let ([left] | [left, 1]) = header.shape[..] else {
            let message = format!(
                "found the shape {}, expected (N,): a value for each grid",
                header.shape_text()
            );
            return Err(Error::invalid(message).at(cursor.place()));
        };
        source.consume(header.len, &mut cursor);
        cursor.addressing =
            Addressing::Grids { start: header.len as u64, size: header.element.size as u64 };
        Ok(Self { source, cursor, element: header.element, left })
    }

    pub fn left(&self) -> u64 {
        self.left
    }

    /// Reads the bytes of the next `count` values.
    pub fn take(&mut self, count: usize) -> Result<Vec<u8>> {
        let len = count * self.element.size;
        let Some(bytes) = self.source.peek(len)?.bytes.get(..len).map(<[u8]>::to_vec) else {
            let message = "found the end of the file, expected more values: it is cut short";
            return Err(Error::invalid(message).at(self.cursor.place()));
        };
        self.source.consume(len, &mut self.cursor);
        self.left -= count as u64;
        Ok(bytes)
    }

    pub fn check_end(&mut self) -> Result<()> {
        if self.left > 0 || !self.source.peek(1)?.bytes.is_empty() {
            return Err(Error::invalid(SPARE_ANSWER).at(self.cursor.place()));
        }
        Ok(())
    }
}

/// Opens an array of answers. If they are optional, any other value is a missing one.
pub(in crate::format) fn open_answers<'a>(
    source: Source<'a>,
    is_optional: bool,
) -> Result<Box<dyn AnswerSource + 'a>> {
    Ok(Box::new(NpyAnswers { elements: Elements::new(source)?, is_optional }))
}

struct NpyAnswers<'a> {
    elements: Elements<'a>,
    is_optional: bool,
}

impl AnswerSource for NpyAnswers<'_> {
    fn next(&mut self, unused: bool, place: &mut dyn FnMut() -> Place) -> Result<Option<bool>> {
        if self.elements.left() == 0 && self.is_optional {
            return Ok(None);
        } else if self.elements.left() == 0 {
            return Err(too_few_answers(&self.elements.cursor.name).at(place()));
        }
        let own_place = self.elements.cursor.place();
        let value = self.elements.take(1)?;
        match text::answer(&self.elements.element.text(&value), 0) {
            Err(error) if !unused && !self.is_optional => Err(error.into_error(own_place)),
            answer => Ok(answer.ok()),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.elements.check_end()
    }
}
