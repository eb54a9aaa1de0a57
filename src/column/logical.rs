//! Values that are neither numbers nor text. They are never grids, but can name a group.

use std::fmt;

use arrow_array::temporal_conversions::timestamp_s_to_datetime;
use arrow_array::types::{Decimal256Type, DecimalType};
use arrow_buffer::i256;

const SECONDS_A_DAY: i128 = 86_400;
const NANOSECONDS: i128 = 1_000_000_000;
/// The first day of 1970.
const JULIAN_EPOCH: i128 = 2_440_588;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logical {
    Decimal {
        scale: i8,
    },
    Date(TimeUnit),
    Time(TimeUnit),
    Timestamp(TimeUnit),
    /// Parquet's INT96: the nanoseconds of a day, and that day's Julian number.
    JulianTimestamp,
    Uuid,
    /// It is named by its bytes, in hex.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TimeUnit {
    Day,
    Second,
    Millisecond,
    Microsecond,
    Nanosecond,
}

impl TimeUnit {
    fn nanoseconds(self) -> i128 {
        match self {
            Self::Day => SECONDS_A_DAY * NANOSECONDS,
            Self::Second => NANOSECONDS,
            Self::Millisecond => 1_000_000,
            Self::Microsecond => 1_000,
            Self::Nanosecond => 1,
        }
    }
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["d", "s", "ms", "us", "ns"][*self as usize])
    }
}

impl Logical {
    /// A value that the type cannot hold is written in hex.
    pub(super) fn text(self, bytes: &[u8], big_endian: bool) -> String {
        self.written(bytes, big_endian).unwrap_or_else(|| hex(bytes))
    }

    fn written(self, bytes: &[u8], big_endian: bool) -> Option<String> {
        let integer = |bytes| wide_integer(bytes, big_endian)?.to_i128();
        let at = |nanoseconds: i128| {
            let second =
                timestamp_s_to_datetime(nanoseconds.div_euclid(NANOSECONDS).try_into().ok()?)?;
            Some(
                second
                    + std::time::Duration::from_nanos(nanoseconds.rem_euclid(NANOSECONDS) as u64),
            )
        };
        let in_units = |unit: TimeUnit| at(integer(bytes)?.checked_mul(unit.nanoseconds())?);
        Some(match self {
            Self::Decimal { scale } => {
                Decimal256Type::format_decimal(wide_integer(bytes, big_endian)?, u8::MAX, scale)
            }
            Self::Date(unit) => in_units(unit)?.date().to_string(),
            Self::Time(unit) => in_units(unit)?.time().to_string(),
            Self::Timestamp(unit) => in_units(unit)?.to_string(),
            Self::JulianTimestamp => {
                let (time, day) = bytes.split_at_checked(8)?;
                let days = integer(day)? - JULIAN_EPOCH;
                at(days * TimeUnit::Day.nanoseconds() + integer(time)?)?.to_string()
            }
            Self::Uuid if bytes.len() == 16 => {
                [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&bytes[part])).join("-")
            }
            Self::Uuid | Self::Opaque => return None,
        })
    }
}

/// A signed integer of 1 to 32 bytes.
pub(crate) fn wide_integer(bytes: &[u8], big_endian: bool) -> Option<i256> {
    let highest = if big_endian { bytes.first() } else { bytes.last() }?;
    let mut wide = [if *highest < 0x80 { 0 } else { 0xFF }; 32];
    let own = wide.get_mut(..bytes.len())?;
    own.copy_from_slice(bytes);
    if big_endian {
        own.reverse();
    }
    Some(i256::from_le_bytes(wide))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::{Logical, TimeUnit};

    #[test]
    fn values_are_named_as_people_write_them() {
        let last_day = [&0_u64.to_le_bytes()[..], &5_373_484_u32.to_le_bytes()].concat();
        let uuid: Vec<u8> = (0..16).collect();
        for (logical, bytes, name) in [
            (Logical::Decimal { scale: 2 }, &(-125_i32).to_le_bytes()[..], "-1.25"),
            (Logical::Date(TimeUnit::Day), &(-1_i32).to_le_bytes(), "1969-12-31"),
            (Logical::Time(TimeUnit::Millisecond), &61_500_i32.to_le_bytes(), "00:01:01.500"),
            (Logical::Timestamp(TimeUnit::Second), &90_i64.to_le_bytes(), "1970-01-01 00:01:30"),
            (Logical::Timestamp(TimeUnit::Second), &i64::MAX.to_le_bytes(), "ffffffffffffff7f"),
            (Logical::JulianTimestamp, &last_day, "9999-12-31 00:00:00"),
            (Logical::Uuid, &uuid, "00010203-0405-0607-0809-0a0b0c0d0e0f"),
        ] {
            assert_eq!(logical.text(bytes, false), name);
        }
    }
}
