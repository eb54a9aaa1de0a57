//! The tests that reach inside: chunk sizes, templates and kernels. All randomness is seeded.

mod accounting;
mod binary;
#[cfg(feature = "columns")]
mod columns;
mod equality;
mod events;
mod io_errors;
mod kernels;
#[cfg(unix)]
mod lakes;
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
mod round_trips;
mod rules;
mod scan;
mod spellings;
mod threads;
mod trees;

use std::sync::LazyLock;
use std::time::Instant;

use fastrand::Rng;

use crate::board::{Grid, Table};
use crate::error::Error;
use crate::format::OutputFormat;
use crate::scanner::Scanner;
use crate::source::Input;

/// The seeds of a property test: the first `quick` ones, or with `GRIDSCAN_SECONDS` as many fresh
/// ones as fit into that time. `GRIDSCAN_SEED` repeats one.
fn seeds(quick: u64) -> impl Iterator<Item = u64> {
    let number = |name| std::env::var(name).ok().map(|number| number.parse::<u64>().unwrap());
    let seconds = number("GRIDSCAN_SECONDS");
    let seeds = match (number("GRIDSCAN_SEED"), seconds) {
        (Some(seed), _) => seed..seed + 1,
        (None, Some(_)) => fastrand::u64(..1 << 40)..u64::MAX,
        (None, None) => 0..quick,
    };
    let start = Instant::now();
    seeds.take_while(move |_| seconds.is_none_or(|seconds| start.elapsed().as_secs() < seconds))
}

/// Half of them false, since random grids are nearly all true.
fn random_grids(rng: &mut Rng, count: usize) -> Vec<Grid> {
    static POOLS: LazyLock<[Vec<Grid>; 2]> = LazyLock::new(|| {
        let table = Table::default();
        [false, true]
            .map(|verdict| Grid::all().filter(|&grid| table.get(grid) == verdict).collect())
    });
    (0..count)
        .map(|_| {
            let pool = &POOLS[rng.usize(..2)];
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
