//! The tests that reach inside: chunk sizes, templates and kernels. All randomness is seeded.

mod accounting;
mod binary;
#[cfg(feature = "columns")]
mod columns;
mod equality;
mod events;
mod io_errors;
mod kernels;
mod live;
mod many;
mod memory;
mod messages;
mod oracles;
mod outputs;
mod paths;
mod random_records;
mod reading;
mod records;
mod rules;
mod scan;
mod spellings;
mod threads;

use fastrand::Rng;

use crate::board::{Grid, Table};
use crate::error::Error;
use crate::format::OutputFormat;
use crate::scanner::Scanner;
use crate::source::Input;

/// Half of them false, since random grids are nearly all true.
fn random_grids(rng: &mut Rng, count: usize) -> Vec<Grid> {
    let pools = [false, true].map(|verdict| {
        Grid::all().filter(|&grid| Table::default().get(grid) == verdict).collect::<Vec<_>>()
    });
    (0..count)
        .map(|_| {
            let pool = &pools[rng.usize(..2)];
            pool[rng.usize(..pool.len())]
        })
        .collect()
}

fn read(scanner: &Scanner, input: Input<'_>) -> Result<Vec<Grid>, Error> {
    let mut grids = Vec::new();
    scanner.for_each(input, |slice| {
        grids.extend_from_slice(slice);
        Ok(())
    })?;
    Ok(grids)
}

fn written(grids: &[Grid], format: OutputFormat) -> Vec<u8> {
    let (lines, mut out): (String, _) =
        (grids.iter().map(|grid| format!("{grid}\n")).collect(), Vec::new());
    Scanner::new().convert(Input::bytes("in", lines.as_bytes()), format, &mut out).unwrap();
    out
}
