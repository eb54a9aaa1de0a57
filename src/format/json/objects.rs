//! Writes JSON objects: in place within their text, or picked out one to a line.

use std::ops::Range;
use std::sync::Arc;

use crate::batch::{
    Added, Batch, Buffer, Layout, Needs, Picked, Piece, RecordWriter, Verdict, VerdictSlot,
};
use crate::sink::Phrases;
use crate::source::View;
use crate::text::{self, Cells, Lexer};

const VERDICTS: [&str; 3] = ["false", "true", "null"];

pub(crate) struct ObjectWriter {
    added: Added,
    cells: Cells,
    /// The text that an object gains, for each [`Verdict`].
    endings: [Vec<u8>; 3],
    /// Whether a line that holds one record is copied as it is.
    copies_lines: bool,
    /// The text for a grid that is no object.
    bare: Arc<Phrases>,
}

impl ObjectWriter {
    pub fn new(added: Added, cells: Cells, copies_lines: bool, bare: Arc<Phrases>) -> Self {
        let opening = added.verdicts.as_ref().map(|field| next_key(&field.name));
        let ending = |verdict| opening.as_ref().map(|opening| format!("{opening}{verdict}"));
        let endings = VERDICTS.map(|verdict| ending(verdict).unwrap_or_default().into());
        Self { added, cells, endings, copies_lines, bare }
    }

    /// Copies the text, and adds the verdict's key to each object with a grid. Records that are too
    /// damaged for that are dropped.
    fn annotate(&self, batch: &Batch<'_>, out: &mut Piece) {
        let mut copied = batch.covered.start;
        let records = batch.originals.iter().zip(self.added.verdicts_on(batch));
        for (index, (original, verdict)) in records.enumerate() {
            if original.slot == VerdictSlot::None {
                let span = batch.spans.get(index).unwrap_or_default();
                copy(batch, copied..span.start, &mut out.bytes);
                copied = span.end;
                if verdict != Verdict::Null {
                    let message =
                        "found a bare grid among objects, expected an object to take its verdict";
                    out.refuse(span.start, message);
                }
                continue;
            }
            copy(batch, copied..original.insert(), &mut out.bytes);
            copied = original.insert();
            // An empty object has no value for a comma to follow.
            let is_empty_object = verdict == Verdict::Null && batch.bytes[copied - 1] == b'{';
            match original.slot {
                VerdictSlot::Value => {
                    out.bytes.extend(&self.endings[verdict as usize][is_empty_object.into()..])
                }
                _ => self.push_item(batch, index, verdict, &mut out.bytes),
            }
        }
        copy(batch, copied..batch.covered.end, &mut out.bytes);
    }

    /// Writes one item of the array of verdicts for an object with several grids, or one member if
    /// they are keyed by row number.
    fn push_item(&self, batch: &Batch<'_>, index: usize, verdict: Verdict, out: &mut Buffer<u8>) {
        let original = batch.originals[index];
        let is_sibling = |other: Option<usize>| {
            other
                .and_then(|other| batch.originals.get(other))
                .is_some_and(|other| other.insert() == original.insert())
        };
        let (ending, value) = (&self.endings[verdict as usize], VERDICTS[verdict as usize]);
        let (open, close) =
            if original.slot == VerdictSlot::Row { (b"{", b"}") } else { (b"[", b"]") };
        if is_sibling(index.checked_sub(1)) {
            out.extend(b",");
        } else {
            out.extend(&ending[..ending.len() - value.len()]);
            out.extend(open);
        }
        if original.slot == VerdictSlot::Row {
            for part in [b"\"", &batch.bytes[original.text()], b"\":"] {
                out.extend(part);
            }
        }
        out.extend(value.as_bytes());
        if !is_sibling(Some(index + 1)) {
            out.extend(close);
        }
    }

    fn push_record(&self, batch: &Batch<'_>, index: usize, out: &mut Piece) {
        let original = batch.originals[index];
        match batch.line(index) {
            line @ [_, ..] if self.copies_lines => out.bytes.extend(line),
            _ if original.slot == VerdictSlot::Value => {
                self.push_on_one_line(&batch.bytes[original.text()], &mut out.bytes)
            }
            _ => self.bare.append(&[batch.masks[index]], &mut out.bytes),
        }
        out.end_line();
    }

    /// Writes some JSON without its line ends, its indentation and its comments.
    fn push_on_one_line(&self, json: &[u8], out: &mut Buffer<u8>) {
        if memchr::memchr2(b'\n', b'\r', json).is_none() {
            return out.extend(json);
        }
        let may_have_comments = self.has_comment_sign(json);
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', json).chain([json.len()]) {
            let line = json[start..end].trim_ascii();
            start = end + 1;
            let may_be_comment = may_have_comments && self.has_comment_sign(line);
            let code = if may_be_comment { self.without_comment(line) } else { line };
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
    fn has_comment_sign(&self, json: &[u8]) -> bool {
        let is_sign =
            |at| matches!(text::comment_sign(View::whole(json), at, &self.cells), Ok(Some(_)));
        memchr::memchr3_iter(b'#', b'/', b'`', json).any(is_sign)
    }

    fn without_comment<'a>(&self, line: &'a [u8]) -> &'a [u8] {
        let mut lexer = Lexer { view: View::whole(line), at: 0, cells: &self.cells };
        let mut end = 0;
        while let Ok(Some(_)) = lexer.token() {
            end = lexer.at;
        }
        &line[..end]
    }
}

impl RecordWriter for ObjectWriter {
    fn needs(&self) -> Needs {
        let copies_lines = self.copies_lines && self.added.verdicts.is_none();
        Needs { spans: true, originals: true, copies_lines, ..Needs::MASKS }
    }

    fn bytes_per_grid(&self) -> usize {
        Layout::Lines.shortest_record() + self.endings[Verdict::False as usize].len()
    }

    fn write(&self, batch: &Batch<'_>, picked: Picked<'_>, out: &mut Piece) {
        match picked {
            Picked::All => self.annotate(batch, out),
            Picked::Only(indices) => {
                indices.iter().for_each(|&index| self.push_record(batch, index as usize, out))
            }
        }
    }
}

/// A comma, a key and its colon.
fn next_key(name: &str) -> String {
    format!(",{}:", serde_json::Value::from(name))
}

/// Copies a range of the text without the code fences in it.
#[inline]
fn copy(batch: &Batch<'_>, Range { mut start, end }: Range<usize>, out: &mut Buffer<u8>) {
    for fence in batch.fences {
        if start <= fence.start && fence.end <= end {
            out.extend(&batch.bytes[start..fence.start]);
            start = fence.end;
        }
    }
    out.extend(&batch.bytes[start..end]);
}
