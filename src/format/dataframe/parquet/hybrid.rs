//! Small numbers in runs, which are each repeated or bit-packed: levels, keys and booleans.
//!
//! ```text
//! run         header  bytes
//! 5 × 1       0A      01          the count, doubled; then the value
//! 1 0 0 1 …   03      09          the groups of eight, doubled, plus one; then the bits, lowest first
//! ```

use bytes::Bytes;

use super::thrift::{push_varint, varint};
use crate::format::dataframe::bits::{SPREAD, packed};

/// How many values the encoder looks at a time. Some readers take no longer packed run.
const BLOCK_LEN: usize = 63 * 8;

pub(super) fn bits_for(highest: u32) -> u32 {
    u32::BITS - highest.leading_zeros()
}

/// A level or a key.
pub(super) trait Small: Copy + PartialEq + From<u8> + Into<u32> {
    fn truncated(value: u64) -> Self;
}

impl Small for u8 {
    #[inline(always)]
    fn truncated(value: u64) -> Self {
        value as Self
    }
}

impl Small for u32 {
    #[inline(always)]
    fn truncated(value: u64) -> Self {
        value as Self
    }
}

pub(super) struct Hybrid {
    bytes: Bytes,
    /// At most 32.
    width: u32,
    next_run: usize,
    run: HybridRun,
    /// How many more values the run has.
    left: usize,
}

#[derive(Clone, Copy)]
enum HybridRun {
    Repeated(u64),
    Packed { next_bit: usize },
}

impl Hybrid {
    pub fn new(bytes: Bytes, width: u32) -> Self {
        let left = if width == 0 { usize::MAX } else { 0 };
        Self { bytes, width, next_run: 0, run: HybridRun::Repeated(0), left }
    }

    /// Takes runs that follow their length.
    pub fn take_with_len(rest: &mut Bytes, width: u32) -> Option<Self> {
        let end = 4 + u32::from_le_bytes(*rest.first_chunk()?) as usize;
        (end <= rest.len()).then(|| Self::new(rest.split_to(end).slice(4..), width))
    }

    /// Takes so many packed values that have no header.
    pub fn take_packed(rest: &mut Bytes, width: u32, count: usize) -> Option<Self> {
        let len = (count * width as usize).div_ceil(8);
        let bytes = (len <= rest.len()).then(|| rest.split_to(len))?;
        Some(Self {
            bytes,
            width,
            next_run: len,
            run: HybridRun::Packed { next_bit: 0 },
            left: count,
        })
    }

    /// Fills `out`, unless the runs end before that.
    pub fn read<T: Small>(&mut self, mut out: &mut [T]) -> Option<()> {
        while !out.is_empty() {
            if self.left == 0 {
                self.start_run()?;
            }
            let now = out.split_off_mut(..out.len().min(self.left))?;
            match &mut self.run {
                HybridRun::Repeated(value) => now.fill(T::truncated(*value)),
                HybridRun::Packed { next_bit } => {
                    unpack(&self.bytes, *next_bit, self.width as usize, now);
                    *next_bit += now.len() * self.width as usize;
                }
            }
            self.left -= now.len();
        }
        Some(())
    }

    #[inline]
    fn start_run(&mut self) -> Option<()> {
        let mut rest = self.bytes.get(self.next_run..)?;
        let header = u32::try_from(varint(&mut rest)?).ok()? as usize;
        let (start, width) = (self.bytes.len() - rest.len(), self.width as usize);
        if header.is_multiple_of(2) {
            let value = rest.get(..width.div_ceil(8))?;
            self.run = HybridRun::Repeated(
                value.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)),
            );
            self.left = header / 2;
            self.next_run = start + value.len();
        } else {
            let len = header / 2 * width;
            self.run = HybridRun::Packed { next_bit: 8 * start };
            // Some writers leave out the padding of the last group.
            self.left = if len <= rest.len() { header / 2 * 8 } else { rest.len() * 8 / width };
            self.next_run = start + len;
        }
        Some(())
    }
}

/// The 57 bits or more from this one on, with zeros after the end.
#[inline(always)]
pub(super) fn bits_at(bytes: &[u8], bit: usize) -> u64 {
    let rest = bytes.get(bit / 8..).unwrap_or_default();
    let padded = || std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
    u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(padded)) >> (bit % 8)
}

#[inline(always)]
fn unpack<T: Small>(bytes: &[u8], first_bit: usize, width: usize, out: &mut [T]) {
    let start_of = |nth: usize| first_bit + nth * width;
    let head = (0..out.len()).find(|&nth| start_of(nth).is_multiple_of(8)).unwrap_or(out.len());
    let whole_bytes = bytes.get(start_of(head) / 8..).unwrap_or_default();
    let groups = out[head..].as_chunks_mut().0;
    // The widths of levels, rows and grids get loops with fixed shifts.
    let done = match width {
        1 => unpack_bits(whole_bytes, groups),
        2 => unpack_groups(whole_bytes, 2, groups),
        3 => unpack_groups(whole_bytes, 3, groups),
        9 => unpack_groups(whole_bytes, 9, groups),
        10 => unpack_groups(whole_bytes, 10, groups),
        4..=14 => unpack_groups(whole_bytes, width, groups),
        _ => 0,
    };
    for nth in (0..head).chain(head + 8 * done..out.len()) {
        out[nth] = T::truncated(bits_at(bytes, start_of(nth)) & ((1 << width) - 1));
    }
}

/// Fills a group from each byte, and returns how many.
#[inline(always)]
fn unpack_bits<T: Small>(bytes: &[u8], groups: &mut [[T; 8]]) -> usize {
    for (group, &byte) in groups.iter_mut().zip(bytes) {
        *group = SPREAD[usize::from(byte)].map(T::from);
    }
    groups.len().min(bytes.len())
}

/// Fills each group by two loads, as long as those stay inside `bytes`, and returns how many.
#[inline(always)]
fn unpack_groups<T: Small>(bytes: &[u8], width: usize, groups: &mut [[T; 8]]) -> usize {
    let windows = bytes.windows(16).step_by(width);
    let count = groups.len().min(windows.len());
    for (group, window) in groups.iter_mut().zip(windows) {
        let halves = [bits_at(window, 0), bits_at(window, 4 * width)];
        let value = |at: usize| halves[at / 4] >> (at % 4 * width) & ((1 << width) - 1);
        *group = std::array::from_fn(|at| T::truncated(value(at)));
    }
    count
}

/// Appends these values as runs.
pub(super) fn encode<T: Small>(values: &[T], width: u32, out: &mut Vec<u8>) {
    let is_all =
        |block: &[T], wanted: T| block.iter().fold(true, |all, &value| all & (value == wanted));
    let mut blocks = values.chunks(BLOCK_LEN).peekable();
    while let Some(block) = blocks.next() {
        if is_all(block, block[0]) {
            let alike = std::iter::from_fn(|| blocks.next_if(|next| is_all(next, block[0])));
            push_varint(out, 2 * (block.len() + alike.map(<[T]>::len).sum::<usize>()) as u64);
            out.extend_from_slice(&block[0].into().to_le_bytes()[..width.div_ceil(8) as usize]);
        } else {
            let groups = block.len().div_ceil(8);
            push_varint(out, 2 * groups as u64 + 1);
            let end = out.len() + groups * width as usize;
            pack(block, width, out);
            out.resize(end, 0);
        }
    }
}

/// Appends these values packed, and perhaps some zeros.
fn pack<T: Small>(values: &[T], width: u32, out: &mut Vec<u8>) {
    if width == 1 {
        return out
            .extend(packed(&Vec::from_iter(values.iter().map(|&value| value.into() as u8)), 0));
    }
    let (mut bits, mut filled) = (0_u64, 0);
    for &value in values {
        bits |= u64::from(value.into()) << filled;
        filled += width;
        if filled >= 32 {
            out.extend_from_slice(&(bits as u32).to_le_bytes());
            bits >>= 32;
            filled -= 32;
        }
    }
    out.extend_from_slice(&bits.to_le_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_of_any_width_come_back_in_reads_of_any_length() {
        let mut rng = fastrand::Rng::with_seed(1);
        for width in 1..=32 {
            let mut values = Vec::new();
            while values.len() < 4000 {
                let repeats =
                    rng.choice([1; 200].into_iter().chain([1200]).collect::<Vec<_>>()).unwrap();
                values.extend(std::iter::repeat_n(rng.u32(..) >> (32 - width), repeats));
            }
            let mut bytes = Vec::new();
            encode(&values, width, &mut bytes);
            let mut hybrid = Hybrid::new(bytes.into(), width);
            let mut read = vec![0; values.len()];
            read.chunks_mut(rng.usize(1..300)).for_each(|some| hybrid.read(some).unwrap());
            assert!(read == values, "{width}");
            assert!(hybrid.read(&mut [0_u32; 8]).is_none());
        }
    }
}
