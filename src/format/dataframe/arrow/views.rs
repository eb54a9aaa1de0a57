//! Strings as views: 16 bytes that hold a short one, or say where a long one is.

use std::io;
use std::ops::Range;

use bytes::Bytes;
use hashbrown::HashMap;

use super::array::Array;
use crate::column::Extents;
use crate::format::dataframe::fault::damaged;
use crate::source::{Stretch, reserve};

pub(super) const VIEW_LEN: usize = 16;
const MAX_INLINE_LEN: usize = 12;
/// Longer strings that several views share stay shared.
const MAX_REPEATED_LEN: usize = 64;

pub(super) type StringView = [u8; VIEW_LEN];

/// The length, the first four bytes, the buffer, and the offset in that.
fn word(view: &StringView, nth: usize) -> usize {
    u32::from_le_bytes(view.as_chunks().0[nth]) as usize
}

/// Where each string is, in bytes that have the long ones and then, from `views_start` on, the views.
fn extents_of(views: &[StringView], views_start: usize) -> Extents {
    let extent = |(row, view)| {
        let len = word(view, 0);
        let start =
            if len > MAX_INLINE_LEN { word(view, 3) } else { views_start + row * VIEW_LEN + 4 };
        start..start + len
    };
    Extents::Listed(views.iter().enumerate().map(extent).collect())
}

/// Copies the long strings of these views into one buffer, and points the views there.
pub(super) fn compact(
    views: &mut [StringView],
    array: &Array,
    body: &Stretch,
) -> io::Result<Vec<u8>> {
    let is_long = |view: &&mut StringView| word(view, 0) > MAX_INLINE_LEN;
    let place = |view: &StringView| (word(view, 2), word(view, 3)..word(view, 3) + word(view, 0));
    // Each buffer is read once, as far as it is needed.
    let mut spans: HashMap<usize, Range<usize>> = HashMap::new();
    for (buffer, string) in views.iter_mut().filter(is_long).map(|view| place(view)) {
        let span = spans.entry(buffer).or_insert(string.clone());
        *span = span.start.min(string.start)..span.end.max(string.end);
    }
    let mut buffers = HashMap::new();
    for (buffer, span) in spans {
        let region =
            array.buffers[1..].get(buffer).ok_or_else(|| damaged("a view has no buffer"))?;
        buffers.insert(buffer, (span.start, region.read(span, body)?));
    }
    let mut text = Vec::new();
    let mut shared = HashMap::new();
    for view in views.iter_mut().filter(is_long) {
        let (buffer, string) = place(view);
        let is_short = string.len() <= MAX_REPEATED_LEN;
        let start = if is_short { text.len() } else { *shared.entry(*view).or_insert(text.len()) };
        if start == text.len() {
            let (first, bytes) = &buffers[&buffer];
            reserve(&mut text, string.len())?;
            text.extend_from_slice(&bytes[string.start - first..string.end - first]);
        }
        view[8..].copy_from_slice(&((start as u64) << 32).to_le_bytes());
    }
    Ok(text)
}

/// Bytes that hold the strings of these views, and where each is in them.
pub(super) fn strings(
    views: Bytes,
    nulls: &[u32],
    array: &Array,
    body: &Stretch,
) -> io::Result<(Bytes, Extents)> {
    let all: &[StringView] = views.as_chunks().0;
    let len = all.first().map_or(0, |view| word(view, 0));
    if len <= MAX_INLINE_LEN && all.iter().fold(0, |odd, view| odd | word(view, 0) ^ len) == 0 {
        return Ok((views, Extents::Even { stride: VIEW_LEN, used: 4..4 + len }));
    }
    if all.iter().all(|view| word(view, 0) <= MAX_INLINE_LEN) {
        let extents = extents_of(all, 0);
        return Ok((views, extents));
    }
    let mut all = all.to_vec();
    nulls.iter().for_each(|&row| all[row as usize] = StringView::default());
    let mut bytes = compact(&mut all, array, body)?;
    let extents = extents_of(&all, bytes.len());
    bytes.extend_from_slice(all.as_flattened());
    Ok((bytes.into(), extents))
}
