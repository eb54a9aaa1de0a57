//! Writes selected records: unchanged where that is possible, and otherwise only their grids.

use std::borrow::Cow;
use std::ops::Range;

use super::Encoded;
use crate::batch::{Batch, Buffer, InputInfo, Needs, Original, VerdictSlot};
use crate::error::Result;
use crate::text;

/// Returns the copier for an input, as the output plan decides.
pub(crate) type CopierFor<'a> = dyn Fn(&InputInfo) -> Result<Copier> + Sync + 'a;

/// What is written for a record.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Copying {
    Grids,
    /// The record's whole line or row.
    Lines,
    /// The record's row of one field, in quotes if it holds this separator.
    Fields(u8),
    /// The record's line if it has one to itself, and otherwise its object joined into one line.
    Objects,
    /// The record's object joined into one line, for a frame that makes an array of such lines.
    Items,
    /// One byte for each row, which tells the frame whether to copy that row.
    Rows,
}

#[derive(Clone)]
pub(crate) struct Copier {
    pub copying: Copying,
    /// The output buffer. It also encodes the grid of a record that has no text to copy.
    pub encoded: Encoded,
    finds_dropped: bool,
    /// The number of rows announced by [`Self::begin`].
    begun: usize,
}

impl Copier {
    pub fn new(copying: Copying, encoded: Encoded, finds_dropped: bool) -> Self {
        Self { copying, encoded, finds_dropped, begun: 0 }
    }

    pub fn needs(&self) -> Needs {
        let copies_lines = !matches!(self.copying, Copying::Grids | Copying::Items);
        Needs {
            spans: copies_lines,
            originals: matches!(self.copying, Copying::Objects | Copying::Items),
            finds_dropped: self.finds_dropped,
            copies_lines,
            ..Needs::MASKS
        }
    }

    /// The text to copy for a record of the batch. It is empty if there is none.
    #[inline]
    pub fn text_of(&self, batch: &Batch<'_>, index: usize) -> Range<usize> {
        let line = batch.spans.get(index).filter(|line| {
            !matches!(self.copying, Copying::Grids | Copying::Items) && !line.is_empty()
        });
        let object = || {
            batch
                .originals
                .get(index)
                .filter(|original| original.slot == VerdictSlot::Value)
                .map(Original::text)
        };
        line.or_else(object).unwrap_or_default()
    }

    /// For [`Copying::Rows`], records whether each of the next rows is kept.
    pub fn push_rows(&mut self, are_kept: &[bool]) {
        let room = self.encoded.bytes.room(are_kept.len());
        room.iter_mut().zip(are_kept).for_each(|(byte, &is_kept)| *byte = is_kept.into());
        self.encoded.bytes.advance(are_kept.len());
    }

    /// Announces the next `records` records, of which some may be passed to [`Self::push`].
    pub fn begin(&mut self, records: usize) {
        if self.copying == Copying::Rows {
            self.encoded.bytes.room(records).fill(0);
            self.begun = records;
        }
    }

    /// Ends the records that [`Self::begin`] announced.
    pub fn end(&mut self) {
        self.encoded.bytes.advance(std::mem::take(&mut self.begun));
    }

    /// Writes a record. `index` is its position among those that [`Self::begin`] announced.
    #[inline]
    pub fn push(&mut self, index: usize, mask: u16, text: &[u8]) {
        let out = &mut self.encoded.bytes;
        match text.last() {
            None if self.copying == Copying::Rows => out.room(self.begun)[index] = 1,
            None => self.encoded.push(&[mask]),
            Some(_) if matches!(self.copying, Copying::Fields(_)) => self.push_field(text),
            Some(b'\n' | b'\r') => out.extend(text),
            Some(_) => {
                if matches!(self.copying, Copying::Objects | Copying::Items) {
                    push_on_one_line(text, out)
                } else {
                    out.extend(text)
                }
                out.extend(b"\n");
            }
        }
    }

    fn push_field(&mut self, row: &[u8]) {
        let Copying::Fields(separator) = self.copying else { return };
        let field = text::without_line_end(row);
        self.encoded.bytes.extend(&as_one_field(field, separator));
        self.encoded.bytes.extend(if field.len() < row.len() {
            &row[field.len()..]
        } else {
            b"\n"
        });
    }
}

/// Quotes the row of a one-column table, if it holds the separator that the table is gaining.
pub(super) fn as_one_field(row: &[u8], separator: u8) -> Cow<'_, [u8]> {
    if !row.contains(&separator) || row.starts_with(b"\"") {
        return row.into();
    }
    let parts: Vec<_> = row.split(|&byte| byte == b'"').collect();
    match text::trimmed(row) {
        padded @ [b'"', ..] => padded.into(),
        _ => [b"\"", &parts.join(&b"\"\""[..])[..], b"\""].concat().into(),
    }
}

/// Writes an object on one line, without its line ends, its indentation and its comments.
fn push_on_one_line(object: &[u8], out: &mut Buffer<u8>) {
    if memchr::memchr2(b'\n', b'\r', object).is_none() {
        return out.extend(object);
    }
    let may_have_comments = has_comment_sign(object);
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', object).chain([object.len()]) {
        let line = object[start..end].trim_ascii();
        start = end + 1;
        let may_be_comment = may_have_comments && has_comment_sign(line);
        let code = if may_be_comment { &line[..comment_start(line)] } else { line };
        // In text without commas, the line end was all that separated two words.
        if out.last().is_some_and(u8::is_ascii_alphanumeric)
            && code.first().is_some_and(u8::is_ascii_alphanumeric)
        {
            out.extend(b" ");
        }
        out.extend(code);
    }
}

/// A quick test that rules out comments. A sign that it finds may still be inside a string.
fn has_comment_sign(text: &[u8]) -> bool {
    let is_sign = |at: usize| matches!(text[at..], [b'#', b' ', ..] | [b'/', b'/', ..]);
    memchr::memchr2_iter(b'#', b'/', text).any(is_sign)
}

fn comment_start(line: &[u8]) -> usize {
    let mut quote = None;
    let mut at = 0;
    while at < line.len() {
        match (quote, &line[at..]) {
            (None, [b'#', b' ', ..] | [b'/', b'/', ..]) => return at,
            (None, [byte @ (b'"' | b'\''), ..]) => quote = Some(*byte),
            (Some(_), [b'\\', ..]) => at += 1,
            (Some(open), [byte, ..]) if *byte == open => quote = None,
            _ => {}
        }
        at += 1;
    }
    line.len()
}
