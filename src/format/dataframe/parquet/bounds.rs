//! The least and the greatest value of a chunk, by which readers skip it.

use super::plain::Plain;
use super::thrift::{Id, Struct};
use super::types::{LeafType, LogicalType, Physical};
use crate::column::{Element, ElementKind, Extents, wide_integer};

const OLD_GREATEST: Id = 1;
const OLD_LEAST: Id = 2;
const NULLS: Id = 3;
const GREATEST: Id = 5;
const LEAST: Id = 6;
/// Longer bounds are left out, as other writers do.
const MAX_LEN: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Signed,
    Unsigned,
    Float(Element),
    Bytes,
    BigEndianSigned,
    None,
}

pub(super) struct Bounds {
    order: Order,
    extremes: Option<[Vec<u8>; 2]>,
}

impl Bounds {
    pub fn new(kind: LeafType) -> Self {
        let element = kind.element();
        let order = match (kind.physical, kind.annotation) {
            (Physical::Int96, _) | (_, LogicalType::Unordered(_)) => Order::None,
            _ if element.kind == ElementKind::Float => Order::Float(element),
            (Physical::Boolean, _)
            | (Physical::Int32 | Physical::Int64, LogicalType::Unsigned(_)) => Order::Unsigned,
            (Physical::Int32 | Physical::Int64, _) => Order::Signed,
            (_, LogicalType::Decimal { .. }) => Order::BigEndianSigned,
            _ => Order::Bytes,
        };
        Self { order, extremes: None }
    }

    /// Takes in the values at these indices.
    pub fn add(&mut self, plain: &Plain, indices: &[u32]) {
        let by_type = match (self.order, &plain.extents) {
            (Order::Signed, Extents::Even { stride: 8, .. }) => {
                integers(plain, indices, i64::from_le_bytes, i64::to_le_bytes)
            }
            (Order::Signed, Extents::Even { stride: 4, .. }) => {
                integers(plain, indices, i32::from_le_bytes, i32::to_le_bytes)
            }
            (Order::Unsigned, Extents::Even { stride: 1, .. }) => {
                integers(plain, indices, u8::from_le_bytes, u8::to_le_bytes)
            }
            _ => None,
        };
        let values = indices.iter().map(|&index| plain.value(index as usize));
        let new = by_type.as_ref().map(|new| new.each_ref().map(Vec::as_slice));
        let Some(new) = new.or_else(|| self.extremes_of(values)) else { return };
        let both: Vec<&[u8]> =
            self.extremes.iter().flatten().map(Vec::as_slice).chain(new).collect();
        // This much of a long value keeps its place in the order, and shows that it is too long.
        let kept = |value: &[u8]| value[..value.len().min(MAX_LEN + 1)].to_vec();
        self.extremes = self.extremes_of(both.into_iter()).map(|extremes| extremes.map(kept));
    }

    fn extremes_of<'a>(&self, values: impl Iterator<Item = &'a [u8]>) -> Option<[&'a [u8]; 2]> {
        match self.order {
            Order::Signed => extremes(values, |value| Some(left_aligned(value).cast_signed())),
            Order::Unsigned => extremes(values, |value| Some(left_aligned(value))),
            Order::Float(element) => {
                extremes(values, |value| element.number(value).filter(|number| !number.is_nan()))
            }
            // The first bytes mostly decide, and comparing them as a number spares a call.
            Order::Bytes => extremes(values, |value| {
                Some((first_bytes(value), value.len().min(8), value.get(8..)))
            }),
            Order::BigEndianSigned => extremes(values, |value| wide_integer(value, true)),
            Order::None => None,
        }
    }

    pub fn into_statistics(self, nulls: u64) -> Struct {
        let statistics = Struct::default().with_u64(NULLS, nulls);
        let is_short =
            |extremes: &[Vec<u8>; 2]| extremes.iter().all(|value| value.len() <= MAX_LEN);
        let Some([mut least, mut greatest]) = self.extremes.filter(is_short) else {
            return statistics;
        };
        if let Order::Float(element) = self.order {
            // The two zeros are equal, and the bounds must hold for both.
            for (bound, sign) in [(&mut least, 0x80), (&mut greatest, 0)] {
                if element.number(bound) == Some(0.0) {
                    bound[element.size - 1] = sign;
                }
            }
        }
        let statistics = statistics.with_binary(GREATEST, &greatest).with_binary(LEAST, &least);
        match self.order {
            // A file without column orders has only these read.
            Order::Signed | Order::Float(Element { size: 4 | 8, .. }) => {
                statistics.with_binary(OLD_GREATEST, &greatest).with_binary(OLD_LEAST, &least)
            }
            _ => statistics,
        }
    }
}

/// The least and the greatest of the usual types, without a branch on any value.
fn integers<const N: usize, T: Ord + Copy>(
    plain: &Plain,
    indices: &[u32],
    read: impl Fn([u8; N]) -> T,
    write: impl Fn(T) -> [u8; N],
) -> Option<[Vec<u8>; 2]> {
    let all = plain.bytes.as_chunks().0;
    let mut values = indices.iter().map(|&index| read(all[index as usize]));
    let first = values.next()?;
    let extremes =
        values.fold([first; 2], |[least, greatest], value| [least.min(value), greatest.max(value)]);
    Some(extremes.map(|value| write(value).into()))
}

/// The values with the least and the greatest key. Some may have none.
#[inline(always)]
fn extremes<'a, K: PartialOrd + Copy>(
    values: impl Iterator<Item = &'a [u8]>,
    key: impl Fn(&'a [u8]) -> Option<K>,
) -> Option<[&'a [u8]; 2]> {
    let mut keyed = values.filter_map(|value| Some((key(value)?, value)));
    let mut least = keyed.next()?;
    let mut greatest = least;
    for next in keyed {
        if next.0 < least.0 {
            least = next;
        } else if next.0 > greatest.0 {
            greatest = next;
        }
    }
    Some([least.1, greatest.1])
}

/// An integer of 1, 4 or 8 bytes, in the highest bits.
#[inline(always)]
fn left_aligned(value: &[u8]) -> u64 {
    match (value.first_chunk(), value.first_chunk()) {
        (Some(&long), _) => u64::from_le_bytes(long),
        (_, Some(&short)) => u64::from(u32::from_le_bytes(short)) << 32,
        _ => u64::from(value[0]) << 56,
    }
}

#[inline(always)]
fn first_bytes(value: &[u8]) -> u64 {
    let padded =
        || (0..).zip(value).fold(0, |bits, (at, &byte)| bits | u64::from(byte) << (56 - 8 * at));
    value.first_chunk().copied().map_or_else(padded, u64::from_be_bytes)
}
