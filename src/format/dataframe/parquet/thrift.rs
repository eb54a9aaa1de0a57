//! Thrift's compact protocol, in which Parquet writes its footer and its page headers.
//!
//! A [`Struct`] keeps each member as the bytes that it was, so that it can be changed in a few
//! places and written back with all the others.

use bytes::Bytes;

use crate::format::dataframe::table::MAX_DEPTH;

/// The number of a member.
pub(super) type Id = i16;

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I32: u8 = 5;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const SET: u8 = 10;
const MAP: u8 = 11;
const STRUCT: u8 = 12;
const UUID: u8 = 13;

#[derive(Clone, Default)]
pub(super) struct Struct(Vec<StructMember>);

#[derive(Clone)]
struct StructMember {
    id: Id,
    kind: u8,
    value: Bytes,
}

impl Struct {
    /// The one that these bytes start with, and its length.
    pub fn read(bytes: &Bytes) -> Option<(Self, usize)> {
        let mut rest = &bytes[..];
        let mut members = Vec::new();
        each_member(&mut rest, 0, &mut |id, kind, value| {
            members.push(StructMember { id, kind, value: bytes.slice_ref(value) })
        })?;
        Some((Self(members), bytes.len() - rest.len()))
    }

    pub fn of(bytes: &Bytes) -> Option<Self> {
        Self::read(bytes).map(|(read, _)| read)
    }

    fn member(&self, id: Id) -> Option<&StructMember> {
        self.0.iter().find(|member| member.id == id)
    }

    fn value(&self, id: Id, kind: u8) -> Option<&Bytes> {
        self.member(id).filter(|member| member.kind == kind).map(|member| &member.value)
    }

    pub fn has(&self, id: Id) -> bool {
        self.member(id).is_some()
    }

    /// The member of a union, which is a struct.
    pub fn variant(&self) -> Option<(Id, Self)> {
        let id = self.0.first()?.id;
        Some((id, self.child(id)?))
    }

    pub fn flag(&self, id: Id) -> Option<bool> {
        self.member(id).map(|member| member.kind == TRUE)
    }

    /// An integer of any size, if it fits.
    pub fn int<T: TryFrom<i64>>(&self, id: Id) -> Option<T> {
        let StructMember { kind, value, .. } = self.member(id)?;
        match *kind {
            BYTE => i64::from(value[0].cast_signed()),
            I16 | I32 | I64 => zigzag(&mut &value[..])?,
            _ => return None,
        }
        .try_into()
        .ok()
    }

    pub fn binary(&self, id: Id) -> Option<Bytes> {
        let value = self.value(id, BINARY)?;
        let mut rest = &value[..];
        varint(&mut rest)?;
        Some(value.slice_ref(rest))
    }

    pub fn child(&self, id: Id) -> Option<Self> {
        Self::of(self.value(id, STRUCT)?)
    }

    /// The encoded items of a list.
    pub fn items(&self, id: Id) -> Option<Vec<Bytes>> {
        let value = self.value(id, LIST)?;
        let mut rest = &value[..];
        let (len, kind) = list_header(&mut rest)?;
        (0..len).map(|_| take_item(&mut rest, kind, 0).map(|item| value.slice_ref(item))).collect()
    }

    pub fn children(&self, id: Id) -> Option<Vec<Self>> {
        self.items(id)?.iter().map(Self::of).collect()
    }

    pub fn without(mut self, ids: &[Id]) -> Self {
        self.0.retain(|member| !ids.contains(&member.id));
        self
    }

    fn with(self, id: Id, kind: u8, value: Vec<u8>) -> Self {
        let Self(mut members) = self.without(&[id]);
        members.insert(
            members.partition_point(|member| member.id < id),
            StructMember { id, kind, value: value.into() },
        );
        Self(members)
    }

    pub fn with_i32(self, id: Id, value: i32) -> Self {
        self.with(id, I32, encoded_int(value.into()))
    }

    pub fn with_u64(self, id: Id, value: u64) -> Self {
        self.with(id, I64, encoded_int(value.cast_signed()))
    }

    pub fn with_binary(self, id: Id, value: &[u8]) -> Self {
        self.with(id, BINARY, encoded_binary(value))
    }

    pub fn with_child(self, id: Id, child: &Self) -> Self {
        self.with(id, STRUCT, child.encoded())
    }

    /// With a list of structs that have been encoded.
    pub fn with_items(self, id: Id, items: &[impl AsRef<[u8]>]) -> Self {
        self.with(id, LIST, encoded_list(STRUCT, items))
    }

    pub fn with_children(self, id: Id, children: &[Self]) -> Self {
        self.with_items(id, &Vec::from_iter(children.iter().map(Self::encoded)))
    }

    pub fn with_i32s(self, id: Id, values: &[i32]) -> Self {
        let items: Vec<_> = values.iter().map(|&value| encoded_int(value.into())).collect();
        self.with(id, LIST, encoded_list(I32, &items))
    }

    pub fn with_binaries(self, id: Id, values: &[Bytes]) -> Self {
        let items: Vec<_> = values.iter().map(|value| encoded_binary(value)).collect();
        self.with(id, LIST, encoded_list(BINARY, &items))
    }

    pub fn encoded(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut last = 0;
        for StructMember { id, kind, value } in &self.0 {
            match id.checked_sub(last) {
                Some(step @ 1..=15) => bytes.push((step as u8) << 4 | kind),
                _ => bytes.extend([*kind].into_iter().chain(encoded_int((*id).into()))),
            }
            bytes.extend_from_slice(value);
            last = *id;
        }
        bytes.push(0);
        bytes
    }
}

/// Takes a number of seven bits a byte, the lowest first.
#[inline]
pub(super) fn varint(rest: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *rest.split_off_first()?;
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// Takes a [`varint`] whose lowest bit is the sign.
pub(super) fn zigzag(rest: &mut &[u8]) -> Option<i64> {
    varint(rest).map(|number| (number >> 1).cast_signed() ^ -(number & 1).cast_signed())
}

pub(super) fn push_varint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn encoded_int(number: i64) -> Vec<u8> {
    let mut bytes = Vec::new();
    push_varint(&mut bytes, (number << 1 ^ number >> 63).cast_unsigned());
    bytes
}

fn encoded_binary(value: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    push_varint(&mut bytes, value.len() as u64);
    bytes.extend_from_slice(value);
    bytes
}

/// An empty list also has its kind, which older readers insist on.
fn encoded_list(kind: u8, items: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut bytes = vec![(items.len().min(15) as u8) << 4 | kind];
    if items.len() >= 15 {
        push_varint(&mut bytes, items.len() as u64);
    }
    items.iter().for_each(|item| bytes.extend_from_slice(item.as_ref()));
    bytes
}

fn list_header(rest: &mut &[u8]) -> Option<(u64, u8)> {
    let header = *rest.split_off_first()?;
    let len = if header >> 4 == 15 { varint(rest)? } else { (header >> 4).into() };
    Some((len, header & 15))
}

fn each_member<'a>(
    rest: &mut &'a [u8],
    depth: usize,
    each: &mut dyn FnMut(Id, u8, &'a [u8]),
) -> Option<()> {
    let mut id: Id = 0;
    loop {
        let header = *rest.split_off_first()?;
        let kind = header & 15;
        id = match header >> 4 {
            _ if header == 0 => return Some(()),
            0 => zigzag(rest)?.try_into().ok()?,
            step => id.checked_add(step.into())?,
        };
        each(
            id,
            kind,
            if matches!(kind, TRUE | FALSE) { &[] } else { take_item(rest, kind, depth)? },
        );
    }
}

/// Takes a value as it would stand in a list. Each has at least one byte.
fn take_item<'a>(rest: &mut &'a [u8], kind: u8, depth: usize) -> Option<&'a [u8]> {
    let start = *rest;
    let skip = |rest: &mut &'a [u8], kind| take_item(rest, kind, depth + 1).map(drop);
    match kind {
        _ if depth > MAX_DEPTH => return None,
        TRUE | FALSE | BYTE => _ = rest.split_off(..1)?,
        I16 | I32 | I64 => _ = varint(rest)?,
        DOUBLE => _ = rest.split_off(..8)?,
        UUID => _ = rest.split_off(..16)?,
        BINARY => {
            let len = varint(rest)?.try_into().ok()?;
            rest.split_off(..len)?;
        }
        LIST | SET => {
            let (len, kind) = list_header(rest)?;
            (0..len).try_for_each(|_| skip(rest, kind))?;
        }
        MAP => {
            let len = varint(rest)?;
            let kinds = if len > 0 { *rest.split_off_first()? } else { 0 };
            (0..len)
                .try_for_each(|_| skip(rest, kinds >> 4).and_then(|()| skip(rest, kinds & 15)))?;
        }
        STRUCT => each_member(rest, depth + 1, &mut |_, _, _| {})?,
        _ => return None,
    }
    Some(&start[..start.len() - rest.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_that_are_not_understood_survive_an_edit() {
        // A flag, a double, a map from a byte to a string, and member 300.
        let stored = b"\x11\x17abcdefgh\x1B\x01\x38\x07\x01x\x05\xD8\x04\x03\x00";
        let (read, len) = Struct::read(&Bytes::from_static(stored)).unwrap();
        assert_eq!((len, read.flag(1), read.int(300)), (stored.len(), Some(true), Some(-2)));
        let edited = Struct::of(&read.with_binary(20, b"new").encoded().into()).unwrap();
        assert_eq!(edited.binary(20).unwrap(), &b"new"[..]);
        assert_eq!(edited.without(&[20]).encoded(), stored);
        assert!((0..len).all(|cut| Struct::read(&Bytes::from_static(&stored[..cut])).is_none()));
    }
}
