//! Making grids.

use std::io::Write;

use crate::batch::Buffer;
use crate::board::{Grid, Table};
use crate::error::Error;
use crate::exec::{Pool, pipeline};
use crate::format::OutputFormat;
use crate::sink::{Output, Phrases};

/// How many grids a thread makes at a time.
const CHUNK_GRIDS: u64 = 1 << 15;

/// Writes random grids, or all 512. A seed gives the same grids on every machine.
///
/// ```
/// use gridscan::{Generator, Input, OutputFormat, Scanner, Table};
///
/// let mut dump = Vec::new();
/// let generator = Generator::random(1000, 7).false_share(1.0, &Table::default())?;
/// generator.write(OutputFormat::G9, &mut dump)?;
/// assert_eq!(Scanner::new().count(Input::bytes("dump", &dump))?.falses(), 1000);
/// # Ok::<(), gridscan::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator {
    count: u64,
    /// Without a seed, the grids come in mask order.
    seed: Option<u64>,
    mix: Option<Mix>,
    threads: usize,
}

#[derive(Clone, Debug)]
struct Mix {
    /// The chance of a false grid, out of 2³².
    threshold: u64,
    /// The false masks, and the true ones.
    pools: [Vec<u16>; 2],
}

impl Generator {
    /// `count` grids, each of the 512 as likely as any other. A larger count gives the same grids,
    /// and then more.
    pub fn random(count: u64, seed: u64) -> Self {
        Self { count, seed: Some(seed), mix: None, threads: 0 }
    }

    /// All 512 grids, in mask order.
    pub fn all() -> Self {
        Self { count: Grid::COUNT as u64, seed: None, mix: None, threads: 0 }
    }

    /// Makes each random grid false under `table` with the probability `share`. Each grid is drawn
    /// independently, so the number of false grids is only close to that share.
    ///
    /// # Errors
    ///
    /// If the share is not from 0 to 1, or asks for grids that the table does not have.
    pub fn false_share(self, share: f64, table: &Table) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&share) {
            return Err(Error::invalid(format!(
                "found the share {share}, expected a number from 0 to 1"
            )));
        }
        let pools = [false, true].map(|verdict| {
            Grid::all()
                .filter(|&grid| table.get(grid) == verdict)
                .map(Grid::mask)
                .collect::<Vec<_>>()
        });
        if pools[0].is_empty() && share > 0.0 || pools[1].is_empty() && share < 1.0 {
            return Err(Error::invalid(format!(
                "every grid is {} under this rule, so that share cannot be met",
                pools[0].is_empty()
            )));
        }
        let threshold = (share * (1_u64 << 32) as f64) as u64;
        Ok(Self { mix: Some(Mix { threshold, pools }), ..self })
    }

    /// Uses this many threads, or all cores for 0. The output is the same with any number.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Writes the grids, and flushes `out`.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write(&self, to: OutputFormat, out: impl Write + Send) -> Result<(), Error> {
        let mut output = Output { frame: to.frame(Some(self.count)), out };
        let phrases = Phrases::new(to.phrases());
        let mut next = 0;
        pipeline::run(
            &Pool::new(self.threads),
            if self.count > CHUNK_GRIDS { usize::MAX } else { 1 },
            || (0..0, Vec::new(), Buffer::default()),
            |(indices, _, _)| {
                *indices = next..next + CHUNK_GRIDS.min(self.count - next);
                next = indices.end;
                (!indices.is_empty()).into()
            },
            |(indices, masks, encoded), _| {
                masks.clear();
                masks.extend(indices.map(|index| self.mask(index)));
                encoded.truncate(0);
                phrases.append(masks, encoded);
            },
            |(_, _, encoded)| output.write(encoded),
        )?;
        output.finish()
    }

    /// Each grid depends only on the seed and its index, so threads need not share a state. The
    /// grids of a seed are part of the output that releases keep: this must not change.
    fn mask(&self, index: u64) -> u16 {
        let Some(seed) = self.seed else { return index as u16 };
        let random = split_mix(split_mix(seed, 0), index);
        let Some(Mix { threshold, pools }) = &self.mix else { return (random >> 55) as u16 };
        let pool = &pools[usize::from(random & 0xFFFF_FFFF >= *threshold)];
        pool[(((random >> 32) * pool.len() as u64) >> 32) as usize]
    }
}

/// Output number `index` of the SplitMix64 generator.
fn split_mix(seed: u64, index: u64) -> u64 {
    let state = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let state = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let state = (state ^ state >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ state >> 31
}
