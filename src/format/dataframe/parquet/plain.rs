//! Values in the plain encoding: side by side, each after its length if they differ in that.

use std::io;
use std::ops::Range;

use bytes::Bytes;

use crate::column::Extents;
use crate::format::dataframe::writing::gather;

/// The length before a byte array takes so many bytes.
const PREFIX_LEN: usize = 4;

#[derive(Clone)]
pub(super) struct Plain {
    pub count: usize,
    pub bytes: Bytes,
    pub extents: Extents,
    prefix_len: usize,
}

impl Plain {
    /// Takes so many values, which have this `size` or else a length before each.
    pub fn take(rest: &mut Bytes, size: Option<usize>, count: usize) -> Option<Self> {
        let (len, extents) = match size {
            Some(size) => (size.checked_mul(count)?, Extents::of_len(size)),
            None => evenly(rest, count).or_else(|| one_by_one(rest, count))?,
        };
        let bytes = (len <= rest.len()).then(|| rest.split_to(len))?;
        Some(Self {
            count,
            bytes,
            extents,
            prefix_len: if size.is_some() { 0 } else { PREFIX_LEN },
        })
    }

    #[inline(always)]
    pub fn value(&self, index: usize) -> &[u8] {
        &self.bytes[self.extents.get(index)]
    }

    /// Appends the values at these indices.
    pub fn gather(&self, indices: &[u32], out: &mut Vec<u8>) -> io::Result<()> {
        gather(out, &self.bytes, &self.extents, self.prefix_len, indices)
    }

    /// Where a value is, with its length.
    #[inline(always)]
    pub fn stored(&self, index: usize) -> Range<usize> {
        let value = self.extents.get(index);
        value.start - self.prefix_len..value.end
    }
}

pub(super) fn push_byte_array(out: &mut Vec<u8>, value: &[u8]) {
    out.extend_from_slice(&(value.len() as u32).to_le_bytes());
    out.extend_from_slice(value);
}

/// For byte arrays that are as long as the first. No load here has to wait for the one before.
fn evenly(bytes: &[u8], count: usize) -> Option<(usize, Extents)> {
    let prefix: &[u8; PREFIX_LEN] = bytes.first_chunk()?;
    let stride = PREFIX_LEN + u32::from_le_bytes(*prefix) as usize;
    let all = bytes.get(..stride.checked_mul(count)?)?;
    let is_even = all.chunks_exact(stride).all(|value| value.first_chunk() == Some(prefix));
    is_even.then_some((all.len(), Extents::Even { stride, used: PREFIX_LEN..stride }))
}

fn one_by_one(bytes: &[u8], count: usize) -> Option<(usize, Extents)> {
    let mut extents = Vec::with_capacity(count.min(bytes.len() / PREFIX_LEN));
    let mut end = 0;
    for _ in 0..count {
        let len = u32::from_le_bytes(*bytes.get(end..)?.first_chunk()?) as usize;
        let start = end + PREFIX_LEN;
        end = start + len;
        extents.push(start..end);
    }
    Some((end, Extents::Listed(extents)))
}
