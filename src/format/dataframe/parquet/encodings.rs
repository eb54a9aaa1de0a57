//! The encodings of values. A page in one of the rarer ones is made plain as a whole.

use std::io;

use super::hybrid::bits_at;
use super::plain::push_byte_array;
use super::thrift::{varint, zigzag};
use crate::format::dataframe::fault::{refused, unsound_page};
use crate::source::reserve;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PageEncoding {
    Plain = 0,
    Hybrid = 3,
    BitPacked = 4,
    Deltas = 5,
    /// Byte arrays, after all their lengths.
    DeltaLengths = 6,
    /// Byte arrays, each without what it shares with the one before.
    DeltaPrefixes = 7,
    Dictionary = 8,
    /// The first byte of every value, then the second of every value, and so on.
    ByteStreams = 9,
    /// Floats, as integers and powers of ten.
    Alp = 10,
}

impl PageEncoding {
    pub fn of(number: Option<u32>) -> io::Result<Self> {
        Ok(match number.ok_or_else(unsound_page)? {
            0 => Self::Plain,
            2 | 8 => Self::Dictionary,
            3 => Self::Hybrid,
            4 => Self::BitPacked,
            5 => Self::Deltas,
            6 => Self::DeltaLengths,
            7 => Self::DeltaPrefixes,
            9 => Self::ByteStreams,
            10 => Self::Alp,
            other => {
                return Err(refused(format!(
                    "found a page in Parquet's encoding {other}, which is newer than this program"
                )));
            }
        })
    }

    /// The values of a page as plain ones. They have this `size`, and are at most so many.
    pub fn to_plain(
        self,
        mut bytes: &[u8],
        size: Option<usize>,
        at_most: usize,
    ) -> io::Result<Vec<u8>> {
        let mut plain = Vec::new();
        match (self, size) {
            _ if bytes.is_empty() => {}
            (Self::Deltas, Some(size @ (4 | 8))) => {
                let numbers = take_deltas(&mut bytes, at_most)?;
                reserve(&mut plain, numbers.len() * size + 8)?;
                for number in numbers {
                    plain.extend_from_slice(&number.to_le_bytes());
                    plain.truncate(plain.len() - 8 + size);
                }
            }
            (Self::DeltaLengths | Self::DeltaPrefixes, _) => {
                let shared = if self == Self::DeltaPrefixes {
                    take_deltas(&mut bytes, at_most)?
                } else {
                    Vec::new()
                };
                let mut value = Vec::new();
                for (index, len) in take_deltas(&mut bytes, at_most)?.into_iter().enumerate() {
                    value.truncate(shared.get(index).map_or(0, |&len| len as u32 as usize));
                    value.extend_from_slice(
                        bytes.split_off(..len as u32 as usize).ok_or_else(unsound_page)?,
                    );
                    reserve(&mut plain, 4 + value.len())?;
                    match size {
                        None => push_byte_array(&mut plain, &value),
                        Some(size) if size == value.len() => plain.extend_from_slice(&value),
                        Some(_) => return Err(unsound_page()),
                    }
                }
            }
            (Self::ByteStreams, Some(size @ 1..)) if bytes.len().is_multiple_of(size) => {
                reserve(&mut plain, bytes.len())?;
                plain.resize(bytes.len(), 0);
                for (nth, stream) in bytes.chunks(bytes.len() / size).enumerate() {
                    plain
                        .chunks_exact_mut(size)
                        .zip(stream)
                        .for_each(|(value, &byte)| value[nth] = byte);
                }
            }
            (Self::Alp, Some(size @ (4 | 8))) => {
                reserve(&mut plain, at_most * size)?;
                push_alp_page(bytes, size, at_most, &mut plain).ok_or_else(unsound_page)?;
            }
            _ => return Err(unsound_page()),
        }
        Ok(plain)
    }
}

/// Packed number `index` of this width, which is at most 64.
#[inline(always)]
fn packed_at(bytes: &[u8], index: usize, width: usize) -> i64 {
    let bit = index * width;
    let high = if width > 32 { bits_at(bytes, bit + 32) << 32 } else { 0 };
    let mask = u64::MAX.checked_shr(64 - width as u32).unwrap_or(0);
    ((bits_at(bytes, bit) | high) & mask).cast_signed()
}

/// Takes integers that are stored as blocks of differences. Those of 32 bits are the lower halves.
fn take_deltas(rest: &mut &[u8], at_most: usize) -> io::Result<Vec<i64>> {
    let mut size = || {
        varint(rest)
            .and_then(|size| u32::try_from(size).ok())
            .map(|size| size as usize)
            .ok_or_else(unsound_page)
    };
    let (block_len, parts, count) = (size()?, size()?, size()?);
    let part_len =
        block_len.checked_div(parts).filter(|&len| len > 0 && len % 8 == 0 && count <= at_most);
    let part_len = part_len.ok_or_else(unsound_page)?;
    let mut numbers = Vec::new();
    reserve(&mut numbers, count)?;
    let mut number = zigzag(rest).ok_or_else(unsound_page)?;
    numbers.extend((count > 0).then_some(number));
    while numbers.len() < count {
        let least = zigzag(rest).ok_or_else(unsound_page)?;
        for width in rest
            .split_off(..parts)
            .ok_or_else(unsound_page)?
            .iter()
            .map(|&width| usize::from(width))
        {
            let len = part_len.min(count - numbers.len());
            if len == 0 {
                break;
            } else if width > 64 || len * width > 8 * rest.len() {
                return Err(unsound_page());
            }
            numbers.extend((0..len).map(|index| {
                number = number.wrapping_add(least).wrapping_add(packed_at(rest, index, width));
                number
            }));
            *rest = rest.get(part_len / 8 * width..).unwrap_or_default();
        }
    }
    Ok(numbers)
}

fn push_alp_page(page: &[u8], size: usize, at_most: usize, plain: &mut Vec<u8>) -> Option<()> {
    let [0, 0, log_len @ 3..=15, a, b, c, d, ref body @ ..] = *page else { return None };
    let count =
        Some(u32::from_le_bytes([a, b, c, d]) as usize).filter(|&count| count <= at_most)?;
    for (nth, first) in (0..count).step_by(1 << log_len).enumerate() {
        let start = u32::from_le_bytes(*body.get(4 * nth..)?.first_chunk()?) as usize;
        push_alp_vector(body.get(start..)?, size, (count - first).min(1 << log_len), plain)?;
    }
    Some(())
}

fn push_alp_vector(vector: &[u8], size: usize, len: usize, plain: &mut Vec<u8>) -> Option<()> {
    let [exponent, factor, low, high, ref rest @ ..] = *vector else { return None };
    let mut rest = rest;
    let least = packed_at(rest.split_off(..size)?, 0, 8 * size);
    let width = Some(usize::from(*rest.split_off_first()?)).filter(|&width| width <= 8 * size)?;
    let packed = rest.split_off(..(len * width).div_ceil(8))?;
    let integers = (0..len).map(|index| least.wrapping_add(packed_at(packed, index, width)));
    // The format asks for just these two products, with each power rounded as its literal is.
    let (up, down) = (format!("1e{factor}"), format!("1e-{exponent}"));
    let start = plain.len();
    if size == 4 {
        let (up, down): (f32, f32) = (up.parse().ok()?, down.parse().ok()?);
        plain
            .extend(integers.flat_map(|integer| (integer as i32 as f32 * up * down).to_le_bytes()));
    } else {
        let (up, down): (f64, f64) = (up.parse().ok()?, down.parse().ok()?);
        plain.extend(integers.flat_map(|integer| (integer as f64 * up * down).to_le_bytes()));
    }
    let exceptions = usize::from(u16::from_le_bytes([low, high]));
    for &index in rest.split_off(..2 * exceptions)?.as_chunks().0 {
        let at = start + usize::from(u16::from_le_bytes(index)) * size;
        plain.get_mut(at..at + size)?.copy_from_slice(rest.split_off(..size)?);
    }
    Some(())
}
