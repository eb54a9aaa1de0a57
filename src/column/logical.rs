//! Dates, times, decimals and UUIDs. Each can name a group, and a decimal can be a cell or a mask.

use arrow_array::temporal_conversions::timestamp_s_to_datetime;
use arrow_array::types::{Decimal256Type, DecimalType};
use arrow_buffer::i256;
use arrow_schema::TimeUnit;

/// A second, in nanoseconds.
const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;
/// The Julian day number of 1970-01-01.
const JULIAN_EPOCH: i128 = 2_440_588;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logical {
    Decimal {
        scale: i8,
    },
    Days,
    Date(TimeUnit),
    Time(TimeUnit),
    /// A date and a time of day, without a zone.
    Timestamp(TimeUnit),
    /// A timestamp with a zone. It is stored, and named, in UTC.
    Instant(TimeUnit),
    /// Parquet's INT96: the nanoseconds of a day, and that day's Julian number.
    JulianTimestamp,
    Uuid,
    /// Any other type. A value is named by its bytes, in hex.
    Opaque,
}

impl Logical {
    /// Formats a value. Bytes that are not valid for the type are written in hex.
    pub(super) fn text(self, bytes: &[u8]) -> String {
        self.written(bytes).unwrap_or_else(|| hex(bytes))
    }

    /// The value of a decimal that has no fraction.
    pub(super) fn whole_number(self, bytes: &[u8]) -> Option<f64> {
        let text = self.written(bytes).filter(|_| matches!(self, Self::Decimal { .. }))?;
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
    }

    fn written(self, bytes: &[u8]) -> Option<String> {
        let integer = |bytes| wide_integer(bytes)?.to_i128();
        let at = |nanoseconds: i128| {
            let second = timestamp_s_to_datetime(nanoseconds.div_euclid(SECOND).try_into().ok()?)?;
            Some(second + std::time::Duration::from_nanos(nanoseconds.rem_euclid(SECOND) as u64))
        };
        let in_units = |unit| at(integer(bytes)?.checked_mul(nanoseconds_in(unit))?);
        Some(match self {
            Self::Decimal { scale } => {
                Decimal256Type::format_decimal(wide_integer(bytes)?, u8::MAX, scale)
            }
            Self::Days => at(integer(bytes)? * DAY)?.date().to_string(),
            Self::Date(unit) => in_units(unit)?.date().to_string(),
            Self::Time(unit) => in_units(unit)?.time().to_string(),
            Self::Timestamp(unit) => in_units(unit)?.to_string(),
            Self::Instant(unit) => in_units(unit)?.to_string().replace(' ', "T") + "Z",
            Self::JulianTimestamp => {
                let (time, day) = bytes.split_at_checked(8)?;
                at((integer(day)? - JULIAN_EPOCH) * DAY + integer(time)?)?.to_string()
            }
            Self::Uuid if bytes.len() == 16 => {
                [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&bytes[part])).join("-")
            }
            Self::Uuid | Self::Opaque => return None,
        })
    }
}

fn nanoseconds_in(unit: TimeUnit) -> i128 {
    match unit {
        TimeUnit::Second => SECOND,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    }
}

/// Decodes a signed little-endian integer of 1 to 32 bytes.
fn wide_integer(bytes: &[u8]) -> Option<i256> {
    let mut wide = [if *bytes.last()? < 0x80 { 0 } else { 0xFF }; 32];
    wide.get_mut(..bytes.len())?.copy_from_slice(bytes);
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
            (Logical::Instant(TimeUnit::Second), &90_i64.to_le_bytes(), "1970-01-01T00:01:30Z"),
            (Logical::Days, &(-1_i32).to_le_bytes(), "1969-12-31"),
            (Logical::Time(TimeUnit::Millisecond), &61_500_i32.to_le_bytes(), "00:01:01.500"),
            (Logical::Timestamp(TimeUnit::Second), &90_i64.to_le_bytes(), "1970-01-01 00:01:30"),
            (Logical::Timestamp(TimeUnit::Second), &i64::MAX.to_le_bytes(), "ffffffffffffff7f"),
            (Logical::JulianTimestamp, &last_day, "9999-12-31 00:00:00"),
            (Logical::Uuid, &uuid, "00010203-0405-0607-0809-0a0b0c0d0e0f"),
        ] {
            assert_eq!(logical.text(bytes), name);
        }
    }
}
