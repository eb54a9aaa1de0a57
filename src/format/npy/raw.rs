//! Values without a header, as `fwrite` and NumPy's `tofile` leave them. They are read as the data
//! of an npy file is.

use std::str::FromStr;

use super::header::{NpyHeader, element_of};
use super::parser::{Npy, is_one_cell};
use crate::batch::Ledger;
use crate::column::Element;
use crate::error::{Error, ParseError, Parsed, Result, quoted};
use crate::format::{Opened, Options, look_ahead};
use crate::source::{Addressing, Source, View};

/// How many values show whether their type is too narrow, and how many of those must not be zero.
const VALUES_SAMPLED: usize = 4096;
const ENOUGH_NONZERO: usize = 64;

/// The type of the values in a file without a header, for [`Scanner::raw`](crate::Scanner::raw).
///
/// It is parsed from NumPy's name for it, such as `uint8`, `bool`, `>u2` or `S10`. Without a mark,
/// it is little-endian.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RawType(Element);

impl FromStr for RawType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let sized = |(word, letter)| {
            let bits: usize = name.strip_prefix(word)?.parse().ok()?;
            bits.is_multiple_of(8).then(|| format!("{letter}{}", bits / 8))
        };
        let short = [("uint", 'u'), ("int", 'i'), ("float", 'f')].into_iter().find_map(sized);
        let short = short.as_deref().unwrap_or(if name == "bool" { "?" } else { name });
        element_of(short).map(Self).map_err(|_| {
            let found = quoted(name.as_bytes());
            let examples = "uint8, int32, float64, bool, '>u2', S1 or S10";
            Error::invalid(format!("found {found}, expected a type of NumPy, such as {examples}"))
        })
    }
}

pub(in crate::format) fn open(
    RawType(element): RawType,
    source: &mut Source<'_>,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Opened> {
    ledger.cursor.addressing = Addressing::Bytes;
    let npy = look_ahead(source, &ledger.cursor, |view| {
        check_width(view, element)?;
        let shape = shape_of(view, element, options)?;
        let header = NpyHeader { element, fortran_order: false, shape, len: 0 };
        let mut npy = Npy::new(&header, view, options)?;
        npy.end = None;
        Ok(npy)
    })?;
    ledger.cursor.addressing = Addressing::Grids { start: 0, size: npy.record_len() as u64 };
    Ok(super::opened(npy))
}

/// The shape of an array of these values that has no grids yet.
fn shape_of(view: View<'_>, element: Element, options: &Options) -> Parsed<Vec<u64>> {
    Ok(match element.max_characters() {
        _ if options.choice.masks && !element.is_integer() => {
            return Err(ParseError::bad(0, "found a type that holds no masks, expected integers"));
        }
        _ if options.choice.masks => vec![0],
        9.. => vec![0],
        3.. if !is_one_cell(view, 0, element, &options.cells)? => vec![0, 3],
        _ => vec![0, 9],
    })
}

/// Refuses numbers of which every second is zero. They are the parts of wider ones, and would be
/// read as valid grids, several times too many.
fn check_width(view: View<'_>, element: Element) -> Parsed<()> {
    if element.is_text() {
        return Ok(());
    }
    let mut nonzero = [0; 2];
    for index in 0..VALUES_SAMPLED {
        let value = index * element.size..(index + 1) * element.size;
        if nonzero.iter().all(|&count| count > 0) || view.get(value.end - 1)?.is_none() {
            break;
        }
        nonzero[index % 2] += usize::from(view.bytes[value].iter().any(|&byte| byte != 0));
    }
    if let (0, ENOUGH_NONZERO..) | (ENOUGH_NONZERO.., 0) = nonzero.into() {
        let message = "found values of which every second is zero, expected a wider type, such as \
                       uint16, int32 or int64: the one that the program wrote";
        return Err(ParseError::bad(0, message));
    }
    Ok(())
}
