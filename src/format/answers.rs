//! A file of answers: one on each line, or one JSON array.

use std::ops::Range;

use super::look_ahead;
use crate::batch::AnswerSource;
use crate::error::{
    Error, ParseError, Parsed, Place, Result, SPARE_ANSWER, quoted, quoted_character,
    too_few_answers,
};
use crate::simd::Simd;
use crate::source::{Cursor, Source, View};
use crate::text::{self, Cells, Line};

use super::npy;

/// How many answers are read ahead.
const BATCH: usize = 4096;

/// How the answers are laid out, as far as the text so far shows.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// No answer has been read yet. Here and in `Lines`, `after_gap` is set after an empty line.
    Unknown {
        after_gap: bool,
    },
    Lines {
        after_gap: bool,
    },
    Array {
        after_answer: bool,
    },
    Closed,
}

/// Opens a text or npy file of answers. If `is_optional`, an unreadable word counts as a missing
/// answer, and so does every answer past the end of the file.
pub(crate) fn open_answers<'a>(
    mut source: Source<'a>,
    simd: Simd,
    is_optional: bool,
) -> Result<Box<dyn AnswerSource + 'a>> {
    let cursor = Cursor::new(source.name(), simd);
    if source.peek_head(npy::MAGIC.len())?.starts_with(npy::MAGIC) {
        return npy::open_answers(source, is_optional);
    }
    source.expect_text()?;
    let words = Vec::new().into_iter();
    Ok(Box::new(AnswerFile {
        source,
        cursor,
        is_optional,
        shape: Shape::Unknown { after_gap: false },
        words,
        read: 0,
        has_gap: false,
        odd_line: None,
        is_odd_line_followed: false,
    }))
}

/// Reads answers as they are asked for.
struct AnswerFile<'a> {
    is_optional: bool,
    source: Source<'a>,
    cursor: Cursor,
    shape: Shape,
    /// The words that were read ahead: the range of each in the source, and its value.
    words: std::vec::IntoIter<(Range<usize>, Option<bool>)>,
    /// How many bytes of the source those words took.
    read: usize,
    /// Whether an empty line has come before some answer.
    has_gap: bool,
    /// The error for the first line that is neither an answer nor a null. Such a line may be a
    /// banner and not a failed answer, which would shift all answers after it.
    odd_line: Option<Error>,
    is_odd_line_followed: bool,
}

impl AnswerFile<'_> {
    fn next_word(&mut self) -> Result<Option<(Range<usize>, Option<bool>)>> {
        while self.words.len() == 0 {
            self.source.consume(self.read, &mut self.cursor);
            let (cells, mut words) = (Cells::default(), Vec::new());
            (self.read, self.shape) =
                look_ahead(&mut self.source, &self.cursor, |view| {
                    let (mut at, mut shape) = (0, self.shape);
                    for _ in 0..BATCH {
                        match token(view, at, shape, &cells) {
                            Ok((next, new_shape, word)) => {
                                self.has_gap |= word.is_some()
                                    && matches!(
                                        shape,
                                        Shape::Unknown { after_gap: true }
                                            | Shape::Lines { after_gap: true }
                                    );
                                words.extend(word.map(|word| {
                                    (word.clone(), text::parse_answer(&view.bytes[word]))
                                }));
                                (at, shape) = (next, new_shape);
                            }
                            Err(stop) if at == 0 => return Err(stop),
                            Err(_) => break,
                        }
                        if at == view.bytes.len() {
                            break;
                        }
                    }
                    Ok((at, shape))
                })?;
            if self.read == 0 {
                break;
            }
            self.words = words.into_iter();
        }
        Ok(self.words.next())
    }

    fn note_if_odd(&mut self, word: Range<usize>) {
        let is_line = matches!(self.shape, Shape::Lines { .. });
        let check = |view: View<'_>| match &view.bytes[word.clone()] {
            b"null" | b"None" => Ok(()),
            line => {
                let message = format!(
                    "found too few answers, and {} among them, which may or may not stand for \
                     one; delete the line, or write `null` there",
                    quoted(line)
                );
                Err(ParseError::bad(word.start, message))
            }
        };
        if is_line && self.odd_line.is_none() {
            self.odd_line = look_ahead(&mut self.source, &self.cursor, check).err();
        }
    }
}

impl AnswerSource for AnswerFile<'_> {
    fn next(&mut self, unused: bool, place: &mut dyn FnMut() -> Place) -> Result<Option<bool>> {
        let (word, answer) = match self.next_word()? {
            Some(found) => found,
            None if self.is_odd_line_followed => return self.odd_line.take().map_or(Ok(None), Err),
            None if self.is_optional && self.has_gap => {
                let message = "found too few answers, and an empty line among them that may be a missing one; write a word such as `null` there";
                return Err(Error::invalid(message).at(Place::whole(&self.cursor.name)));
            }
            None if self.is_optional => return Ok(None),
            None => return Err(too_few_answers(&self.cursor.name).at(place())),
        };
        match answer {
            Some(_) => self.is_odd_line_followed = self.odd_line.is_some(),
            None => self.note_if_odd(word.clone()),
        }
        if unused || self.is_optional || answer.is_some() {
            return Ok(answer);
        }
        let read = |view: View<'_>| text::answer(&view.bytes[word.clone()], word.start);
        look_ahead(&mut self.source, &self.cursor, read).map(Some)
    }

    fn finish(&mut self) -> Result<()> {
        let Some((word, _)) = self.next_word()? else { return Ok(()) };
        look_ahead(&mut self.source, &self.cursor, |_| {
            Err(ParseError::bad(word.start, SPARE_ANSWER))
        })
    }
}

/// Reads one token. Returns where it ends, the shape after it, and its range if it is an answer.
fn token(
    view: View<'_>,
    at: usize,
    shape: Shape,
    cells: &Cells,
) -> Parsed<(usize, Shape, Option<Range<usize>>)> {
    if text::comment_sign(view, at, cells)?.is_some() {
        return Ok((Line::at(view, at)?.next, shape, None));
    }
    let (next, shape) = match (view.get(at)?, shape) {
        (None, Shape::Array { .. }) => {
            return Err(ParseError::bad(at, "found the end of the text, expected `]`"));
        }
        (None, _) => (at, shape),
        (Some(b'\n' | b'\r'), Shape::Unknown { .. }) => {
            (text::after_line_end(view, at)?, Shape::Unknown { after_gap: true })
        }
        (Some(b'\n' | b'\r'), Shape::Lines { .. }) => {
            (text::after_line_end(view, at)?, Shape::Lines { after_gap: true })
        }
        (Some(b'\n' | b'\r'), _) => (text::after_line_end(view, at)?, shape),
        (Some(b' ' | b'\t'), _) => (at + 1, shape),
        (Some(b'['), Shape::Unknown { .. }) | (Some(b','), Shape::Array { after_answer: true }) => {
            (at + 1, Shape::Array { after_answer: false })
        }
        (Some(b']'), Shape::Array { .. }) => (at + 1, Shape::Closed),
        (Some(b',' | b'['), Shape::Array { .. }) | (Some(_), Shape::Closed) => {
            let expected =
                if shape == Shape::Closed { "nothing after the array" } else { "an answer" };
            return Err(ParseError::bad(
                at,
                format!("found {}, expected {expected}", quoted_character(&view.bytes[at..])),
            ));
        }
        (Some(_), Shape::Array { .. }) => {
            let mut end = at;
            while view.get(end)?.is_some_and(|byte| !b" \t\r\n,]".contains(&byte)) {
                end += 1;
            }
            return Ok((end, Shape::Array { after_answer: true }, Some(unquoted(view, at, end))));
        }
        (Some(_), Shape::Unknown { .. } | Shape::Lines { .. }) => {
            let line = Line::at(view, at)?;
            return Ok((
                line.next,
                Shape::Lines { after_gap: false },
                Some(unquoted(view, at, at + text::trim(line.text(view)).end)),
            ));
        }
    };
    Ok((next, shape, None))
}

fn unquoted(view: View<'_>, start: usize, end: usize) -> Range<usize> {
    match view.bytes[start..end] {
        [open @ (b'"' | b'\''), .., close] if open == close => start + 1..end - 1,
        _ => start..end,
    }
}
