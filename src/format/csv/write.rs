//! Writes the rows of a table, with any fields that they gain.

use std::borrow::Cow;
use std::sync::Arc;

use super::insert::{ROOM_TO_SPARE, insert_all};
use crate::batch::{
    Added, Batch, Frame, Headed, Layout, Needs, Original, Picked, Piece, RecordWriter, TableHeader,
    Verdict, VerdictSlot,
};
use crate::board::Grid;
use crate::sink::Phrases;
use crate::source::View;
use crate::text;

/// Copies the rows of a table. Comments and empty lines between them are dropped.
pub(crate) struct TableWriter {
    added: Added,
    /// The text that a row gains, for each [`Verdict`].
    endings: [Vec<u8>; 3],
    /// The separator that a table of one column gains, for which its field may need quotes.
    gained: Option<u8>,
}

impl TableWriter {
    /// `separator` is the table's own, or else the one that it gains, if any.
    pub fn new(header: &TableHeader, separator: Option<u8>, added: Added) -> Self {
        let endings = endings(&added, separator.unwrap_or_default(), header.is_markdown());
        Self { added, endings, gained: separator.filter(|_| header.separator.is_none()) }
    }

    fn annotate(&self, batch: &Batch<'_>, verdicts: &[Verdict], out: &mut Piece) {
        for (sound, bad) in batch.sound_runs() {
            self.push_rows(batch, &batch.originals[sound.clone()], &verdicts[sound], out);
            if let Some(row) = bad.map(|index| batch.originals[index])
                && row.slot != VerdictSlot::None
            {
                self.push_rows(batch, &[row], &[Verdict::Null], out);
            }
        }
    }

    fn push_rows(
        &self,
        batch: &Batch<'_>,
        rows: &[Original],
        verdicts: &[Verdict],
        out: &mut Piece,
    ) {
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return };
        let text = &batch.bytes[first.text().start..last.text().end];
        if let Some(separator) = self.gained.filter(|separator| text.contains(separator)) {
            for (row, &verdict) in rows.iter().zip(verdicts) {
                let field = &batch.bytes[row.text().start..row.insert()];
                out.bytes.extend(&as_one_field(field, separator));
                out.bytes.extend(&self.endings[verdict as usize]);
                out.bytes.extend(&batch.bytes[row.insert()..row.text().end]);
            }
            return;
        }
        let room = out.bytes.room(text.len() + rows.len() * self.longest_ending() + ROOM_TO_SPARE);
        let len = insert_all(self.added.simd, batch.bytes, rows, verdicts, &self.endings, room);
        out.bytes.advance(len);
    }

    fn longest_ending(&self) -> usize {
        self.endings.iter().map(Vec::len).fold(0, usize::max)
    }

    fn changes_rows(&self) -> bool {
        self.gained.is_some() || self.longest_ending() > 0
    }
}

impl RecordWriter for TableWriter {
    fn needs(&self) -> Needs {
        Needs {
            spans: self.added.verdicts.is_none(),
            originals: self.changes_rows(),
            copies_lines: true,
            ..Needs::MASKS
        }
    }

    fn bytes_per_grid(&self) -> usize {
        Layout::Lines.shortest_record() + self.longest_ending()
    }

    fn write(&self, batch: &Batch<'_>, picked: Picked<'_>, out: &mut Piece) {
        let Picked::Only(indices) = picked else {
            return self.annotate(batch, &self.added.verdicts_on(batch), out);
        };
        if !self.changes_rows() {
            indices.iter().for_each(|&index| out.bytes.extend(batch.line(index as usize)));
            return out.end_line();
        }
        let is_damaged = |&index: &u32| batch.originals[index as usize].slot == VerdictSlot::None;
        for run in indices.chunk_by(|one, next| !is_damaged(one) && !is_damaged(next)) {
            if is_damaged(&run[0]) {
                out.bytes.extend(batch.line(run[0] as usize));
            } else {
                let rows = Vec::from_iter(run.iter().map(|&index| batch.originals[index as usize]));
                self.push_rows(batch, &rows, &vec![Verdict::False; rows.len()], out);
            }
        }
        out.end_line();
    }
}

/// Returns the writer that makes a table of bare grids.
pub(crate) fn new_table(separator: u8, added: &Added) -> Arc<dyn RecordWriter> {
    let endings = endings(added, separator, false);
    let row = |grid: &[u8], verdict: Verdict| [grid, &endings[verdict as usize], b"\n"].concat();
    let rows = Grid::all().map(|grid| row(&grid.letters(), added.verdict_on(grid)));
    Arc::new(Phrases::new(rows.chain([row(b"", Verdict::Null)])))
}

/// Returns the frame of a table whose records have this layout: its header with the added names.
pub(crate) fn frame(layout: &Layout, separator: Option<u8>, added: &Added) -> Box<dyn Frame> {
    let (mut header, ends) = match layout {
        Layout::Table(TableHeader { lines, ends, .. }) => (lines.clone(), &ends[..]),
        _ => (b"grid".to_vec(), &[4][..]),
    };
    if let Some(separator) = separator {
        if let (&[names_end, rule_end], b'|') = (ends, separator) {
            debug_assert!(names_end < rule_end);
            header.splice(rule_end..rule_end, added.names().flat_map(|_| *b"|---"));
        } else if let (&[names_end, _], false) = (ends, separator == b' ') {
            // The rule below the header is dropped, since CSV readers would take it for a row.
            let end = text::after_line_end(View::whole(&header), names_end);
            header.truncate(end.unwrap_or(header.len()));
        }
        if let Some(&end) = ends.first() {
            header.splice(end..end, added.names().flat_map(|name| next_field(name, separator)));
        }
    }
    Headed::boxed([layout.byte_order_mark(), &text::with_line_end(header)].concat())
}

/// The text that a row gains, for each [`Verdict`].
fn endings(added: &Added, separator: u8, is_markdown: bool) -> [Vec<u8>; 3] {
    // A run of spaces cannot hold an empty field.
    let null = if separator == b' ' { next_field("", separator) } else { vec![separator] };
    let context = added.context.iter().flat_map(|field| match &field.value {
        None => null.clone(),
        Some(text) if is_markdown => next_field(&as_markdown(text), separator),
        Some(text) => next_field(&text::as_no_formula(text), separator),
    });
    let context: Vec<u8> = context.collect();
    [next_field("false", separator), next_field("true", separator), null].map(|verdict| {
        if added.verdicts.is_some() { [&context[..], &verdict].concat() } else { context.clone() }
    })
}

/// Spells a text so that Markdown shows it as it is, within one cell.
fn as_markdown(text: &str) -> String {
    let spelled = |character: char| match character {
        '|' | '\\' | '<' | '[' | '`' | '*' | '&' | '"' | '\t' | '\r' | '\n' => {
            format!("&#{};", u32::from(character))
        }
        _ => character.to_string(),
    };
    text.chars().map(spelled).collect()
}

/// A separator and a field, in quotes if it needs them.
fn next_field(text: &str, separator: u8) -> Vec<u8> {
    let is_plain = !text.is_empty()
        && text.trim() == text
        && !text.bytes().any(|byte| byte == separator || b"\"\t\r\n".contains(&byte));
    let field = if is_plain { text.into() } else { format!("\"{}\"", text.replace('"', "\"\"")) };
    [&[separator], field.as_bytes()].concat()
}

/// Quotes the row of a one-column table, if it holds the separator that the table is gaining.
fn as_one_field(row: &[u8], separator: u8) -> Cow<'_, [u8]> {
    if !row.contains(&separator) || row.starts_with(b"\"") {
        return row.into();
    }
    let parts: Vec<_> = row.split(|&byte| byte == b'"').collect();
    match text::trimmed(row) {
        padded @ [b'"', ..] => padded.into(),
        _ => [b"\"", &parts.join(&b"\"\""[..])[..], b"\""].concat().into(),
    }
}
