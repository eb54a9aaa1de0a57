//! Splitting a row into fields, as RFC 4180 has it.

use std::borrow::Cow;
use std::ops::Range;

use crate::batch::NULL_GROUP;
use crate::error::{ParseError, Parsed, quoted_character};
use crate::simd::Separator;
use crate::source::{MAX_RECORD_LEN, View};
use crate::text::{self, Line};

/// A field as it is written, without its quotes.
#[derive(Clone, Default)]
pub(super) struct RawField {
    pub range: Range<usize>,
    pub quoted: bool,
    /// Where the separator after it, or the line end, starts.
    pub end: usize,
}

impl Separator {
    /// Whether tables with this separator are laid out for people, with rules and padding.
    pub fn is_drawn(self) -> bool {
        matches!(self.byte(), Some(b'|' | b' '))
    }

    /// Whether the programs that write this separator reliably quote a field that holds a quote.
    pub fn always_quotes(self) -> bool {
        matches!(self, Self::None | Self::Byte(b',' | b';'))
    }

    /// Splits the row at `start`, and calls `each` with every field. Returns the whole row as a
    /// [`Line`], although quotes may make it span several.
    #[inline]
    pub(super) fn split(
        self,
        view: View<'_>,
        start: usize,
        mut each: impl FnMut(RawField),
    ) -> Parsed<Line> {
        let bytes = &view.bytes[..view.bytes.len().min(start + MAX_RECORD_LEN + 1)];
        let mut at = start;
        if self == Self::Bars && bytes.get(self.after_padding(bytes, at)) == Some(&b'|') {
            at = self.after_padding(bytes, at) + 1;
        }
        loop {
            let first = self.after_padding(bytes, at);
            let field = self.quoted_field(view, start, first)?.unwrap_or_else(|| {
                let end = self.end_of_field(bytes, first);
                RawField { range: at..end, quoted: false, end }
            });
            let end = field.end;
            at = if self == Self::Spaces { self.after_padding(bytes, end) } else { end };
            if at - start > MAX_RECORD_LEN {
                return Err(ParseError::too_long(start, "row"));
            }
            let next = view.get(at)?;
            let ends_row = matches!(next, None | Some(b'\n' | b'\r'));
            let is_after_last_bar = self == Self::Bars && ends_row && first == at;
            if !is_after_last_bar {
                each(field);
            }
            if ends_row {
                return Ok(Line { start, end: at, next: text::after_line_end(view, at)? });
            } else if at == end && next == self.byte() {
                at += 1;
            } else if at == end {
                view.get(at + 3)?;
                let found = quoted_character(&view.bytes[at..]);
                let message =
                    format!("found {found} after a closing quote, expected the end of the field");
                return Err(ParseError::bad(at, message));
            }
        }
    }

    /// Returns the field at `first` if it is in quotes. Its row starts at `row`.
    ///
    /// jq and sqlite3 never quote between tabs, so there a field that goes on after its closing
    /// quote is plain text.
    #[inline]
    fn quoted_field(self, view: View<'_>, row: usize, first: usize) -> Parsed<Option<RawField>> {
        let bytes = &view.bytes[..view.bytes.len().min(row + MAX_RECORD_LEN + 1)];
        if bytes.get(first) != Some(&b'"') {
            return Ok(None);
        }
        let close =
            closing_quote(bytes, first + 1).ok_or_else(|| never_closed(view, row, first))?;
        let end =
            if self == Self::Spaces { close + 1 } else { self.after_padding(bytes, close + 1) };
        let is_text = self == Self::Byte(b'\t')
            && view.get(end)?.is_some_and(|byte| !b"\t\r\n".contains(&byte));
        Ok((!is_text).then_some(RawField { range: first + 1..close, quoted: true, end }))
    }

    #[inline]
    fn after_padding(self, bytes: &[u8], at: usize) -> usize {
        at + bytes[at..].iter().take_while(|&&byte| self.is_padding(byte)).count()
    }

    #[inline]
    fn end_of_field(self, bytes: &[u8], mut at: usize) -> usize {
        let separator = self.byte().unwrap_or(b'\n');
        let also = if self == Self::Spaces { b'\t' } else { separator };
        let is_end =
            |byte: u8| (byte == separator) | (byte == also) | (byte == b'\n') | (byte == b'\r');
        loop {
            at += bytes[at..].iter().take_while(|&&byte| !is_end(byte)).count();
            // Markdown writes `\|` for a bar inside a field.
            if self != Self::Bars || bytes.get(at) != Some(&b'|') || !bytes[..at].ends_with(b"\\") {
                return at;
            }
            at += 1;
        }
    }
}

#[cold]
fn never_closed(view: View<'_>, row: usize, quote: usize) -> ParseError {
    if view.bytes.len() - row > MAX_RECORD_LEN {
        ParseError::too_long(row, "row")
    } else if view.last {
        ParseError::bad(quote, "found a quote that is never closed, expected `\"`")
    } else {
        ParseError::Incomplete
    }
}

fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

impl RawField {
    /// The name of the group that this field's value stands for. An empty field is null.
    #[inline]
    pub fn group<'a>(&self, view: View<'a>) -> Cow<'a, [u8]> {
        let value = match self.quoted {
            true => self.text(view),
            false => Cow::Borrowed(text::trimmed(&view.bytes[self.range.clone()])),
        };
        if value.is_empty() { NULL_GROUP.into() } else { value }
    }

    /// The text, with doubled quotes made single.
    #[inline]
    pub fn text<'a>(&self, view: View<'a>) -> Cow<'a, [u8]> {
        let raw = &view.bytes[self.range.clone()];
        if self.quoted && raw.contains(&b'"') {
            return Cow::Owned(self.offsets(view).map(|at| view.bytes[at]).collect());
        }
        Cow::Borrowed(raw)
    }

    /// Parses the field's text, and maps an error's offset back into the view.
    #[inline]
    pub fn parse<T>(&self, view: View<'_>, parse: impl FnOnce(&[u8]) -> Parsed<T>) -> Parsed<T> {
        parse(&self.text(view)).map_err(|stop| {
            stop.edit(|error| error.at = self.offsets(view).nth(error.at).unwrap_or(self.range.end))
        })
    }

    /// The offset in the view of each byte of [`Self::text`].
    fn offsets(&self, view: View<'_>) -> impl Iterator<Item = usize> {
        let mut second_quote = false;
        self.range.clone().filter(move |&at| {
            let keep = !second_quote;
            second_quote = keep && self.quoted && view.bytes[at] == b'"';
            keep
        })
    }
}
