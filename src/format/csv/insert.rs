//! The inner loop of annotating a table: copies rows, and inserts a text into each.

use crate::batch::{Original, Verdict};
use crate::simd::Simd;

/// Most rows are copied at fixed widths, without a branch on their length: so many bytes before the
/// inserted text, and after it.
const HEAD_WIDTH: usize = 64;
const TAIL_WIDTH: usize = 16;
/// The widths at which the inserted text is copied. A verdict alone fits the first.
const NARROW: usize = 16;
const WIDE: usize = 64;
/// How far past the end of its output [`insert_all`] may write.
pub(super) const ROOM_TO_SPARE: usize = HEAD_WIDTH + WIDE + TAIL_WIDTH;

/// Writes each row with the text for its verdict to the start of `room`, and returns the bytes
/// written.
pub(super) fn insert_all(
    simd: Simd,
    bytes: &[u8],
    rows: &[Original],
    verdicts: &[Verdict],
    texts: &[Vec<u8>; 3],
    room: &mut [u8],
) -> usize {
    simd.vectorized(
        #[inline(always)]
        || match texts.iter().all(|text| text.len() < NARROW) {
            true => insert_at_width::<NARROW>(bytes, rows, verdicts, texts, room),
            false => insert_at_width::<WIDE>(bytes, rows, verdicts, texts, room),
        },
    )
}

#[inline(always)]
fn insert_at_width<const WIDTH: usize>(
    bytes: &[u8],
    rows: &[Original],
    verdicts: &[Verdict],
    texts: &[Vec<u8>; 3],
    room: &mut [u8],
) -> usize {
    let padded = texts.each_ref().map(|text| {
        (std::array::from_fn::<_, WIDTH, _>(|at| text.get(at).copied().unwrap_or(0)), text.len())
    });
    let mut len = 0;
    for (row, &verdict) in rows.iter().zip(verdicts) {
        let &(ref inserted, added) = &padded[verdict as usize];
        let text = row.text();
        let head = row.insert().wrapping_sub(text.start);
        let tail = text.end.wrapping_sub(row.insert());
        let is_usual = head < HEAD_WIDTH && added < WIDTH && tail < TAIL_WIDTH;
        len += match (
            bytes.get(text.start..text.start + HEAD_WIDTH + TAIL_WIDTH),
            room.get_mut(len..len + ROOM_TO_SPARE),
        ) {
            (Some(from), Some(to)) if is_usual => {
                let after = head + added;
                to[..HEAD_WIDTH].copy_from_slice(&from[..HEAD_WIDTH]);
                to[head..head + WIDTH].copy_from_slice(inserted);
                to[after..after + TAIL_WIDTH].copy_from_slice(&from[head..head + TAIL_WIDTH]);
                after + tail
            }
            _ => insert_exactly(bytes, row, &texts[verdict as usize], &mut room[len..]),
        };
    }
    len
}

/// Writes a row of any length with this text to the start of `room`, and returns its length.
#[cold]
fn insert_exactly(bytes: &[u8], row: &Original, text: &[u8], room: &mut [u8]) -> usize {
    let mut len = 0;
    for part in [&bytes[row.text().start..row.insert()], text, &bytes[row.insert()..row.text().end]]
    {
        room[len..len + part.len()].copy_from_slice(part);
        len += part.len();
    }
    len
}
