//! The type of a leaf: how its values are stored, what they stand for, and what it is called.

use super::thrift::{Id, Struct};
use crate::column::{Element, ElementKind, Logical, TimeUnit};

/// The members of an element of the schema.
pub(super) mod element {
    use super::Id;

    pub const TYPE: Id = 1;
    pub const TYPE_LENGTH: Id = 2;
    pub const REPETITION: Id = 3;
    pub const NAME: Id = 4;
    pub const CHILDREN: Id = 5;
    pub const CONVERTED_TYPE: Id = 6;
    pub const SCALE: Id = 7;
    pub const PRECISION: Id = 8;
    pub const LOGICAL_TYPE: Id = 10;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Physical {
    Boolean = 0,
    Int32 = 1,
    Int64 = 2,
    Int96 = 3,
    Float = 4,
    Double = 5,
    ByteArray = 6,
    FixedLenByteArray = 7,
}

/// What a field stands for, by its logical type or else by the older converted one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LogicalType {
    None,
    List,
    Map,
    /// Bytes that sort as they are.
    Text(&'static str),
    Unsigned(u8),
    Signed(u8),
    Decimal {
        precision: i32,
        scale: i32,
    },
    Date,
    Time(TimeUnit, bool),
    Timestamp(TimeUnit, bool),
    Uuid,
    Float16,
    /// Its values have no order. It has this number as a logical type, or 0 for an interval.
    Unordered(Id),
}

impl LogicalType {
    pub fn of(stored: &Struct) -> Self {
        let logical =
            stored.child(element::LOGICAL_TYPE).and_then(|logical| Self::logical(&logical));
        logical.or_else(|| Self::converted(stored)).unwrap_or(Self::None)
    }

    fn logical(union: &Struct) -> Option<Self> {
        let (variant, details) = union.variant()?;
        let unit = || match details.child(2)?.variant()?.0 {
            1 => Some(TimeUnit::Millisecond),
            2 => Some(TimeUnit::Microsecond),
            _ => Some(TimeUnit::Nanosecond),
        };
        Some(match variant {
            1 => Self::Text("string"),
            2 => Self::Map,
            3 => Self::List,
            4 => Self::Text("enum"),
            5 => Self::Decimal { scale: details.int(1)?, precision: details.int(2)? },
            6 => Self::Date,
            7 => Self::Time(unit()?, details.flag(1)?),
            8 => Self::Timestamp(unit()?, details.flag(1)?),
            10 if details.flag(2)? => Self::Signed(details.int(1)?),
            10 => Self::Unsigned(details.int(1)?),
            12 => Self::Text("json"),
            13 => Self::Text("bson"),
            14 => Self::Uuid,
            15 => Self::Float16,
            other => Self::Unordered(other),
        })
    }

    fn converted(stored: &Struct) -> Option<Self> {
        Some(match stored.int::<u8>(element::CONVERTED_TYPE)? {
            0 => Self::Text("string"),
            1 | 2 => Self::Map,
            3 => Self::List,
            4 => Self::Text("enum"),
            5 => Self::Decimal {
                scale: stored.int(element::SCALE).unwrap_or(0),
                precision: stored.int(element::PRECISION)?,
            },
            6 => Self::Date,
            7 => Self::Time(TimeUnit::Millisecond, true),
            8 => Self::Time(TimeUnit::Microsecond, true),
            9 => Self::Timestamp(TimeUnit::Millisecond, true),
            10 => Self::Timestamp(TimeUnit::Microsecond, true),
            number @ 11..=14 => Self::Unsigned(8 << (number - 11)),
            number @ 15..=18 => Self::Signed(8 << (number - 15)),
            19 => Self::Text("json"),
            20 => Self::Text("bson"),
            _ => Self::Unordered(0),
        })
    }

    /// What it is called, unless it adds nothing.
    pub fn name(self) -> Option<String> {
        let zone = |is_utc| if is_utc { ", UTC" } else { "" };
        Some(match self {
            Self::None | Self::Signed(32 | 64) => return None,
            Self::List => "list".to_owned(),
            Self::Map => "map".to_owned(),
            Self::Text(name) => name.to_owned(),
            Self::Unsigned(bits) => format!("uint{bits}"),
            Self::Signed(bits) => format!("int{bits}"),
            Self::Decimal { precision, scale } => format!("decimal({precision}, {scale})"),
            Self::Date => "date".to_owned(),
            Self::Time(unit, is_utc) => format!("time({unit}{})", zone(is_utc)),
            Self::Timestamp(unit, is_utc) => format!("timestamp({unit}{})", zone(is_utc)),
            Self::Uuid => "uuid".to_owned(),
            Self::Float16 => "float16".to_owned(),
            Self::Unordered(0) => "interval".to_owned(),
            Self::Unordered(11) => "null".to_owned(),
            Self::Unordered(number) => format!("logical type {number}"),
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct LeafType {
    pub physical: Physical,
    pub annotation: LogicalType,
    /// In bytes, unless values differ in length. A boolean is unpacked to one.
    pub size: Option<usize>,
}

impl LeafType {
    pub fn of(stored: &Struct) -> Option<Self> {
        let (physical, size) = match stored.int::<u8>(element::TYPE)? {
            0 => (Physical::Boolean, Some(1)),
            1 => (Physical::Int32, Some(4)),
            2 => (Physical::Int64, Some(8)),
            3 => (Physical::Int96, Some(12)),
            4 => (Physical::Float, Some(4)),
            5 => (Physical::Double, Some(8)),
            6 => (Physical::ByteArray, None),
            7 => (
                Physical::FixedLenByteArray,
                Some(stored.int::<u32>(element::TYPE_LENGTH)? as usize),
            ),
            _ => return None,
        };
        Some(Self { physical, annotation: LogicalType::of(stored), size })
    }

    pub fn name(self) -> String {
        let physical = match (self.physical, self.size) {
            (Physical::FixedLenByteArray, Some(size)) => format!("binary({size})"),
            (Physical::ByteArray, _) => "binary".to_owned(),
            (other, _) => format!("{other:?}").to_lowercase(),
        };
        match (self.annotation, self.physical) {
            (LogicalType::Text(name), Physical::ByteArray) => name.to_owned(),
            _ => self
                .annotation
                .name()
                .map_or(physical.clone(), |name| format!("{name} in {physical}")),
        }
    }

    pub fn element(self) -> Element {
        use Physical::{Boolean, Double, Float, Int32, Int64, Int96};
        let is_integer = matches!(self.physical, Int32 | Int64);
        let kind = match (self.physical, self.annotation) {
            (Boolean, _) => ElementKind::Bool,
            (Float | Double, _) => ElementKind::Float,
            (Int96, _) => ElementKind::Logical(Logical::JulianTimestamp),
            (_, LogicalType::Decimal { scale, .. }) => ElementKind::Logical(
                scale.try_into().map_or(Logical::Opaque, |scale| Logical::Decimal { scale }),
            ),
            (Int32 | Int64, LogicalType::Date) => {
                ElementKind::Logical(Logical::Date(TimeUnit::Day))
            }
            (Int32 | Int64, LogicalType::Time(unit, _)) => {
                ElementKind::Logical(Logical::Time(unit))
            }
            (Int32 | Int64, LogicalType::Timestamp(unit, _)) => {
                ElementKind::Logical(Logical::Timestamp(unit))
            }
            (Int32 | Int64, LogicalType::Unsigned(_)) => ElementKind::Unsigned,
            (Int32 | Int64, _) => ElementKind::Signed,
            (_, LogicalType::Float16) if self.size == Some(2) => ElementKind::Float,
            (_, LogicalType::Uuid) => ElementKind::Logical(Logical::Uuid),
            (_, LogicalType::Unordered(_)) => ElementKind::Logical(Logical::Opaque),
            _ => ElementKind::Text,
        };
        let big_endian =
            matches!(kind, ElementKind::Logical(Logical::Decimal { .. })) && !is_integer;
        Element { kind, size: self.size.unwrap_or(0), big_endian }
    }
}
