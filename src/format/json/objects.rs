//! Writes JSON objects: in place within their text, or picked out one to a line.

use std::ops::Range;
use std::sync::Arc;

use crate::batch::{
    Added, Batch, Buffer, ContextField, Layout, Needs, Picked, Piece, RecordWriter, Verdict,
    VerdictSlot,
};
use crate::sink::Phrases;
use crate::source::View;
use crate::text::{self, Cells, Lexer};

const LACKS_ROOM: &str =
    "found a record that is no object, expected one that can take its partition";
const VERDICTS: [&str; 3] = ["false", "true", "null"];

pub(crate) struct ObjectWriter {
    added: Added,
    cells: Cells,
    context: Vec<ContextMember>,
    /// The member that an object gains, for each [`Verdict`].
    endings: [Vec<u8>; 3],
    /// The text for a grid that is no object.
    bare: Arc<Phrases>,
}

/// A [`ContextField`] as JSON. The reader looks for these as groups, in the same order.
struct ContextMember {
    /// A comma, the key and its colon.
    opening: String,
    /// The whole member for a record that has no such group. It is empty unless it is a partition.
    from_path: String,
}

impl ContextMember {
    fn new(field: &ContextField) -> Self {
        let opening = next_key(&field.name);
        let value = serde_json::Value::from(field.value.clone());
        let from_path = field.is_partition.then(|| format!("{opening}{value}"));
        Self { opening, from_path: from_path.unwrap_or_default() }
    }
}

impl ObjectWriter {
    pub fn new(added: Added, cells: Cells, bare: Arc<Phrases>) -> Self {
        let context = added.context.iter().map(ContextMember::new).collect();
        let opening = added.verdicts.as_ref().map(|field| next_key(&field.name));
        let ending = |verdict| opening.as_ref().map(|opening| format!("{opening}{verdict}"));
        let endings = VERDICTS.map(|verdict| ending(verdict).unwrap_or_default().into());
        Self { added, cells, context, endings, bare }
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
            match original.slot {
                VerdictSlot::Value => {
                    self.push_partitions(batch, index, &mut out.bytes);
                    push_member(&self.endings[verdict as usize], &mut out.bytes);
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
            self.push_partitions(batch, index, out);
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

    /// Writes a member for each partition that a record has no field for.
    #[inline(always)]
    fn push_partitions(&self, batch: &Batch<'_>, index: usize, out: &mut Buffer<u8>) {
        for (nth, member) in self.context.iter().enumerate() {
            if batch.groups.field(nth).get(index).is_none() {
                push_member(member.from_path.as_bytes(), out);
            }
        }
    }

    /// Writes a member for each group that a record takes from the objects around it.
    fn push_inherited(&self, batch: &Batch<'_>, index: usize, out: &mut Buffer<u8>) {
        for (nth, member) in self.context.iter().enumerate() {
            let is_repeat = self.context[..nth].iter().any(|other| other.opening == member.opening);
            if let Some(value) = batch.inherited.field(nth).get(index).filter(|_| !is_repeat) {
                push_member(member.opening.as_bytes(), out);
                self.push_on_one_line(value, out);
            }
        }
    }

    /// Writes a record as one value on a line of its own.
    fn push_record(&self, batch: &Batch<'_>, index: usize, out: &mut Piece) {
        let (line, original) = (batch.line(index), batch.originals[index]);
        let object = &batch.bytes[original.text()];
        let is_object = original.slot == VerdictSlot::Value;
        let is_whole_line = is_object && line.trim_ascii().len() == object.len();
        if is_whole_line && self.context.is_empty() {
            out.start_record(original.text().start, true);
            out.bytes.extend(line);
            return out.end_line();
        }
        if is_whole_line && original.insert() + 1 == original.text().end {
            out.start_record(original.text().start, true);
            out.bytes.extend(&object[..object.len() - 1]);
            self.push_partitions(batch, index, &mut out.bytes);
            return out.bytes.extend(b"}\n");
        }
        if !is_object && batch.is_bad(index) {
            match line {
                [] => self.push_on_one_line(object, &mut out.bytes),
                line => out.bytes.extend(line),
            }
            return out.end_line();
        }
        let start = out.bytes.len();
        let whole_line = Some(self.value_in(line))
            .filter(|value| !(value.is_empty() || is_object && Self::only_wraps(value, object)));
        let has_keys = whole_line.map_or(is_object, |value| value.contains(&b':'));
        out.start_record(batch.start_of(index), has_keys);
        match whole_line {
            Some(value) => out.bytes.extend(value),
            None if is_object => self.push_on_one_line(object, &mut out.bytes),
            None => self.bare.append(&[batch.masks[index]], &mut out.bytes),
        }
        if let ([b'{', members @ .., b'}'], true) = (&out.bytes[start..], has_keys) {
            if !self.context.is_empty() {
                let len = members.iter().rposition(|byte| !b", \t".contains(byte));
                out.bytes.truncate(start + 1 + len.map_or(0, |last| last + 1));
                self.push_partitions(batch, index, &mut out.bytes);
                if whole_line.is_none() {
                    self.push_inherited(batch, index, &mut out.bytes);
                }
                out.bytes.extend(b"}");
            }
        } else if self.added.context.iter().any(|field| field.tells_inputs_apart) {
            out.refuse(batch.start_of(index), LACKS_ROOM);
        }
        out.end_line();
    }

    /// A line without its comment, and without the comma or semicolon that ends it.
    fn value_in<'a>(&self, line: &'a [u8]) -> &'a [u8] {
        let code = if self.has_comment_sign(line) { self.without_comment(line) } else { line };
        let end = code.iter().rposition(|byte| !b",; \t\r\n".contains(byte));
        code[..end.map_or(0, |last| last + 1)].trim_ascii_start()
    }

    /// Whether `value` is nothing but `object`, perhaps as the only item of an array.
    fn only_wraps(value: &[u8], object: &[u8]) -> bool {
        let is_wrapping = |byte: &&u8| b"[](), \t".contains(byte);
        let before = value.iter().take_while(is_wrapping).count();
        let after = value.iter().rev().take_while(is_wrapping).count();
        before + object.len() + after == value.len()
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
        let (groups, copies_lines) = (!self.context.is_empty(), self.added.verdicts.is_none());
        Needs { spans: true, originals: true, groups, copies_lines, ..Needs::MASKS }
    }

    fn bytes_per_grid(&self) -> usize {
        let context: usize = self.context.iter().map(|member| member.from_path.len()).sum();
        Layout::Lines.shortest_record() + context + self.endings[Verdict::False as usize].len()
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

/// Appends a member that starts with a comma. In an empty object there is no value for that to
/// follow.
#[inline]
fn push_member(member: &[u8], out: &mut Buffer<u8>) {
    let is_first = out.last() == Some(&b'{');
    out.extend(member.get(is_first.into()..).unwrap_or_default());
}

/// A comma, a key and its colon.
fn next_key(name: &str) -> String {
    format!(",{}:", serde_json::Value::from(name))
}

/// Copies a range of the text without the code fences in it.
#[inline(always)]
fn copy(batch: &Batch<'_>, Range { mut start, end }: Range<usize>, out: &mut Buffer<u8>) {
    for fence in batch.fences {
        if start <= fence.start && fence.end <= end {
            out.extend(&batch.bytes[start..fence.start]);
            start = fence.end;
        }
    }
    out.extend(&batch.bytes[start..end]);
}
