//! The kernel for records with gaps, or with several layouts: one record at a time.
//!
//! ```text
//! for each record, try each template in turn:
//!     for each of its pieces:
//!         compare 16 bytes with the black and the white spelling, and gather the cells
//!         if a gap follows, go on to the first byte that the gap does not allow
//! ```
//!
//! Where a record starts depends on the gaps before it, so the loads wait for each other. Gaps that
//! lie close together therefore share one load.

use fearless_simd::{prelude::*, u8x16, u8x32};

use super::prefetch_ahead;
use super::template::{MAX_GAP_LEN, Piece, Template, WIDE, mask_of};

/// After this many records with one template, the next are taken to be like them.
const STREAK: usize = 24;

/// What [`decode_mixed`] found.
pub(crate) struct Mixed {
    pub records: usize,
    /// A template that has matched so often in a row that it should be tried first, as a stride
    /// if it has one.
    pub streak: Option<usize>,
}

/// Decodes records that each match any of the templates, and notes where each ends. The last
/// records of `bytes` may be left, since no load reaches past its end.
pub(crate) fn decode_mixed(
    simd: super::Simd,
    templates: &[Template],
    bytes: &[u8],
    masks: &mut [u16],
    ends: &mut [u32],
) -> Mixed {
    dispatch!(simd, simd => one_by_one(templates, masks, ends, #[inline(always)] |template, at| {
        prefetch_ahead(simd, bytes, at);
        match_vector(simd, &template.pieces, bytes, at)
    }), else one_by_one(templates, masks, ends, |template, at| template.match_scalar(bytes, at)))
}

#[inline(always)]
fn one_by_one(
    templates: &[Template],
    masks: &mut [u16],
    ends: &mut [u32],
    record_at: impl Fn(&Template, usize) -> Option<(u16, usize)>,
) -> Mixed {
    let mut records = 0;
    let mut at = 0;
    // The template that matched last, and the record at which it began to.
    let mut last = 0;
    let mut since = 0;
    'records: for (mask, end) in masks.iter_mut().zip(ends) {
        for (index, template) in templates.iter().enumerate() {
            let Some((found, next)) = record_at(template, at) else { continue };
            *mask = found;
            *end = next as u32;
            at = next;
            records += 1;
            if index != last {
                last = index;
                since = records;
            } else if records - since == STREAK && (index > 0 || template.stride.is_some()) {
                return Mixed { records, streak: Some(index) };
            }
            continue 'records;
        }
        break;
    }
    Mixed { records, streak: None }
}

/// The twin of [`Template::match_scalar`].
#[inline(always)]
fn match_vector<S: Simd>(
    simd: S,
    pieces: &[Piece],
    bytes: &[u8],
    mut at: usize,
) -> Option<(u16, usize)> {
    let (mut cells, mut loaded_at) = (u8x16::splat(simd, 0), at);
    for piece in pieces {
        if piece.len > 0 {
            cells |= piece.cells_in(simd, bytes.get(at..)?.first_chunk()?)?;
            at += piece.len;
        }
        if let Some(gap) = &piece.gap {
            let start = at;
            if !gap.is_near || at - loaded_at >= WIDE {
                // A branch and not a conditional move, which would wait for `at` after all.
                std::hint::black_box(());
                loaded_at = at;
            }
            loop {
                let found = u8x32::from_slice(simd, bytes.get(loaded_at..loaded_at + WIDE)?);
                let outsiders = gap.allowed.outsiders(simd, found) as u32 >> (at - loaded_at);
                if outsiders != 0 {
                    at += outsiders.trailing_zeros() as usize;
                    break;
                }
                loaded_at += WIDE;
                if loaded_at - start >= MAX_GAP_LEN {
                    return None;
                }
                at = loaded_at;
            }
            if !(gap.shortest..MAX_GAP_LEN).contains(&(at - start)) {
                return None;
            }
        }
    }
    Some((mask_of(cells), at))
}
