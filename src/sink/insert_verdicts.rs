//! Copies every record to the output, and inserts its verdict.

use std::ops::Range;

use super::copier::as_one_field;
use super::{Encoded, Written};
use crate::batch::{Batch, Buffer, ChunkResult, Original, VerdictSlot};
use crate::board::{Grid, Table};
use crate::error::{Error, Result};
use crate::simd::Simd;
use crate::source::Locator;

/// The code for the verdict on a bad record. False is 0, and true is 1.
pub(super) const NULL: u8 = 2;
/// Most rows are copied at fixed widths, without a branch on their length: `HEAD_WIDTH` bytes
/// before the new field, and `TAIL_WIDTH` bytes each for the field and for the rest.
const HEAD_WIDTH: usize = 64;
const TAIL_WIDTH: usize = 16;
const ROW_WIDTH: usize = HEAD_WIDTH + 2 * TAIL_WIDTH;

#[derive(Clone)]
pub(super) enum Writing {
    /// No text is copied, and each record is written as a ready-made phrase.
    Phrases(Encoded),
    Rows,
    /// Rows of one field, which get quotes if they hold this separator.
    Fields(u8),
    Objects,
}

#[derive(Clone)]
pub(crate) struct Annotated {
    table: Table,
    simd: Simd,
    writing: Writing,
    verdicts: Buffer<bool>,
    /// The text that is inserted for each verdict code.
    fields: [Vec<u8>; 3],
    /// How many bytes of each entry in `fields` come before the value.
    opening_len: usize,
    bytes: Buffer<u8>,
    /// The offset of the first bare grid among objects, and the output's length at that point. Such
    /// a grid cannot take a verdict.
    outside: Option<(usize, usize)>,
}

impl Annotated {
    pub(super) fn new(
        table: Table,
        simd: Simd,
        writing: Writing,
        fields: [Vec<u8>; 3],
        opening_len: usize,
    ) -> Self {
        Self {
            table,
            simd,
            verdicts: Buffer::default(),
            writing,
            fields,
            opening_len,
            bytes: Buffer::default(),
            outside: None,
        }
    }

    /// Copies each row and adds the verdict's field. Comments and empty lines between rows are
    /// dropped.
    fn take_rows(&mut self, batch: &Batch<'_>) {
        let fields = self.fields.each_ref().map(|text| VerdictField::new(text));
        let longest = fields.iter().map(|field| field.text.len()).fold(0, usize::max);
        let room = self.bytes.room(batch.covered.len() + batch.masks.len() * longest + ROW_WIDTH);
        let verdicts = self.verdicts.room(batch.masks.len());
        self.simd.classify(self.table.bits(), batch.masks, verdicts);
        let mut len = 0;
        for (sound, bad) in batch.sound_runs() {
            let (rows, verdicts) = (&batch.originals[sound.clone()], &verdicts[sound]);
            len += self.simd.vectorized(
                #[inline(always)]
                || insert_all(batch.bytes, rows, verdicts, &fields, &mut room[len..]),
            );
            if let Some(row) =
                bad.map(|index| &batch.originals[index]).filter(|row| row.slot != VerdictSlot::None)
            {
                len += fields[usize::from(NULL)].insert_exactly(batch.bytes, row, &mut room[len..]);
            }
        }
        self.bytes.advance(len);
    }

    fn take_fields(&mut self, batch: &Batch<'_>, separator: u8) {
        for (row, verdict) in batch.originals.iter().zip(verdicts(&self.table, batch)) {
            if row.slot != VerdictSlot::None {
                self.bytes
                    .extend(&as_one_field(&batch.bytes[row.text().start..row.insert()], separator));
                self.bytes.extend(&self.fields[usize::from(verdict)]);
                self.bytes.extend(&batch.bytes[row.insert()..row.text().end]);
            }
        }
    }

    /// Copies the text, and adds the verdict's key to each object with a grid. Records that are too
    /// damaged for that are dropped.
    fn take_objects(&mut self, batch: &Batch<'_>) {
        let mut copied = batch.covered.start;
        let table = self.table;
        for (index, (original, verdict)) in
            batch.originals.iter().zip(verdicts(&table, batch)).enumerate()
        {
            if original.slot == VerdictSlot::None {
                let span = batch.spans.get(index).unwrap_or_default();
                self.copy(batch, copied..span.start);
                copied = span.end;
                if verdict != NULL {
                    self.outside.get_or_insert((span.start, self.bytes.len()));
                }
                continue;
            }
            let insert = original.insert();
            self.copy(batch, copied..insert);
            copied = insert;
            // An empty object has no value for a comma to follow.
            let is_empty_object = verdict == NULL && batch.bytes[insert - 1] == b'{';
            match original.slot {
                VerdictSlot::Value => {
                    self.bytes.extend(&self.fields[usize::from(verdict)][is_empty_object.into()..])
                }
                _ => self.push_item(batch, index, verdict),
            }
        }
        self.copy(batch, copied..batch.covered.end);
    }

    /// Copies a range of the text without the code fences in it.
    #[inline]
    fn copy(&mut self, batch: &Batch<'_>, Range { mut start, end }: Range<usize>) {
        for fence in batch.fences {
            if start <= fence.start && fence.end <= end {
                self.bytes.extend(&batch.bytes[start..fence.start]);
                start = fence.end;
            }
        }
        self.bytes.extend(&batch.bytes[start..end]);
    }

    /// Writes one item of the array of verdicts for an object with several grids, or one member if
    /// they are keyed by row number.
    fn push_item(&mut self, batch: &Batch<'_>, index: usize, verdict: u8) {
        let original = batch.originals[index];
        let is_sibling = |other: Option<usize>| {
            other
                .and_then(|other| batch.originals.get(other))
                .is_some_and(|other| other.insert() == original.insert())
        };
        let (opening, value) = self.fields[usize::from(verdict)].split_at(self.opening_len);
        let (open, close) =
            if original.slot == VerdictSlot::Row { (b"{", b"}") } else { (b"[", b"]") };
        if is_sibling(index.checked_sub(1)) {
            self.bytes.extend(b",");
        } else {
            self.bytes.extend(opening);
            self.bytes.extend(open);
        }
        if original.slot == VerdictSlot::Row {
            for part in [b"\"", &batch.bytes[original.text()], b"\":"] {
                self.bytes.extend(part);
            }
        }
        self.bytes.extend(value);
        if !is_sibling(Some(index + 1)) {
            self.bytes.extend(close);
        }
    }
}

/// The verdict code of each record: 0, 1 or [`NULL`].
#[inline]
fn verdicts(table: &Table, batch: &Batch<'_>) -> impl Iterator<Item = u8> {
    let mut bad = batch.invalid.iter().peekable();
    (0..).zip(batch.masks).map(move |(index, &mask)| match bad.next_if_eq(&&index) {
        Some(_) => NULL,
        None => table.get(Grid::from_low_bits(mask)).into(),
    })
}

/// Writes each row with its verdict's field to the start of `room`, and returns the bytes written.
#[inline(always)]
fn insert_all(
    bytes: &[u8],
    rows: &[Original],
    verdicts: &[bool],
    fields: &[VerdictField<'_>; 3],
    room: &mut [u8],
) -> usize {
    let mut len = 0;
    for (row, &verdict) in rows.iter().zip(verdicts) {
        let field = &fields[usize::from(verdict)];
        let text = row.text();
        let head = row.insert().wrapping_sub(text.start);
        let tail = text.end.wrapping_sub(row.insert());
        let added = field.text.len();
        let is_usual = head < HEAD_WIDTH && (added | tail) < TAIL_WIDTH;
        len += match (
            bytes.get(text.start..text.start + ROW_WIDTH),
            room.get_mut(len..len + ROW_WIDTH),
        ) {
            (Some(from), Some(to)) if is_usual => {
                let after = head + added % TAIL_WIDTH;
                to[..HEAD_WIDTH].copy_from_slice(&from[..HEAD_WIDTH]);
                to[head..head + TAIL_WIDTH].copy_from_slice(&field.padded);
                to[after..after + TAIL_WIDTH].copy_from_slice(&from[head..head + TAIL_WIDTH]);
                after + tail
            }
            _ => field.insert_exactly(bytes, row, &mut room[len..]),
        };
    }
    len
}

/// A verdict with the separator before it.
struct VerdictField<'a> {
    text: &'a [u8],
    padded: [u8; TAIL_WIDTH],
}

impl<'a> VerdictField<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { text, padded: std::array::from_fn(|at| text.get(at).copied().unwrap_or(0)) }
    }

    /// Writes a row of any length with this field to the start of `room`, and returns its length.
    #[cold]
    fn insert_exactly(&self, bytes: &[u8], row: &Original, room: &mut [u8]) -> usize {
        let mut len = 0;
        for part in [
            &bytes[row.text().start..row.insert()],
            self.text,
            &bytes[row.insert()..row.text().end],
        ] {
            room[len..len + part.len()].copy_from_slice(part);
            len += part.len();
        }
        len
    }
}

impl ChunkResult for Annotated {
    fn clear(&mut self) {
        if let Writing::Phrases(encoded) = &mut self.writing {
            encoded.clear();
        }
        self.bytes.truncate(0);
        self.outside = None;
    }

    fn take(&mut self, batch: &Batch<'_>) {
        match &mut self.writing {
            Writing::Phrases(encoded) => encoded.take(batch),
            &mut Writing::Fields(separator)
                if batch.bytes[batch.covered.clone()].contains(&separator) =>
            {
                self.take_fields(batch, separator)
            }
            Writing::Rows | Writing::Fields(_) => self.take_rows(batch),
            Writing::Objects => self.take_objects(batch),
        }
    }

    fn settle(&mut self, locator: &mut Locator<'_>) -> Result<()> {
        let Some((at, len)) = self.outside else { return Ok(()) };
        self.bytes.truncate(len);
        let message = "found a bare grid among objects, expected an object to take its verdict";
        Err(Error::invalid(message).at(locator.place(at)))
    }

    fn size(&self) -> usize {
        self.bytes().len()
    }
}

impl Written for Annotated {
    fn bytes(&self) -> &[u8] {
        match &self.writing {
            Writing::Phrases(encoded) => encoded.bytes(),
            _ => &self.bytes,
        }
    }
}
