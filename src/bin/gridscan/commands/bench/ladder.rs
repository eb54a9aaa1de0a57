//! The steps from the naive scanner to the engine, and their times.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gridscan::{Color, Format, Grid, Input, Rule, Scanner, Selection, Simd, Table};

use super::by_hand::SimpleFormat;

/// A step is repeated for this long, within the limits on repeats below.
const REPEAT_FOR: Duration = Duration::from_millis(300);
const MIN_REPEATS: usize = 3;
const MAX_REPEATS: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub grids: u64,
    pub trues: u64,
}

impl Totals {
    fn add(&mut self, verdict: bool) {
        self.grids += 1;
        self.trues += u64::from(verdict);
    }
}

pub struct Step {
    pub name: &'static str,
    pub description: &'static str,
    /// The time of each repeat, in ascending order.
    pub seconds: Vec<f64>,
    pub totals: Totals,
}

impl Step {
    fn time(
        name: &'static str,
        description: &'static str,
        work: impl Fn() -> Result<Totals>,
    ) -> Result<Self> {
        let mut step = Self { name, description, seconds: Vec::new(), totals: Totals::default() };
        let began = Instant::now();
        while step.seconds.len() < MIN_REPEATS
            || step.seconds.len() < MAX_REPEATS && began.elapsed() < REPEAT_FOR
        {
            let started = Instant::now();
            step.totals = work()?;
            step.seconds.push(started.elapsed().as_secs_f64());
        }
        step.seconds.sort_by(f64::total_cmp);
        Ok(step)
    }

    pub fn best(&self) -> f64 {
        self.seconds[0]
    }

    pub fn median(&self) -> f64 {
        self.seconds[self.seconds.len() / 2]
    }

    pub fn slowest(&self) -> f64 {
        self.seconds[self.seconds.len() - 1]
    }

    /// Whether the slowest repeat took over a fifth longer than the fastest.
    pub fn is_unsteady(&self) -> bool {
        self.slowest() > 1.2 * self.best()
    }
}

pub struct Ladder<'a> {
    /// The scanner, configured as `count` would use it.
    pub scanner: Scanner,
    pub rule: Rule,
    pub path: &'a Path,
    pub selection: Selection,
    pub format: Option<Format>,
    /// Whether the cells are the default ones, without `--cells`.
    pub has_usual_cells: bool,
}

/// How the first three steps read the file.
enum Reader {
    ByHand(SimpleFormat),
    Library(Box<Scanner>),
}

impl Ladder<'_> {
    /// Times every step, and checks that all of them give the same counts. Each step differs from
    /// the one before in one respect.
    pub fn climb(&self) -> Result<Vec<Step>> {
        let (rule, table) = (self.rule, Table::new(self.rule));
        let engine = |scanner: Scanner| {
            let counts = scanner.count(self.input())?;
            Ok(Totals { grids: counts.grids(), trues: counts.trues() })
        };
        // The library's readers yield masks. The naive scanner needs letters, and looks them up
        // here so that its time does not include the conversion.
        let spelled: Vec<_> = Grid::all().map(letters).collect();
        let reader = &self.ordinary_reader()?;
        let [naive, scalar] = self.descriptions(reader);
        let one_thread = self.scanner.clone().threads(1);
        let steps = vec![
            Step::time("naive", naive, || {
                self.read_plainly(
                    reader,
                    |rows| rule.holds_in(rows),
                    |grid| rule.holds_in(&spelled[usize::from(grid.mask())]),
                )
            })?,
            Step::time(
                "popcount",
                "the same reader; a grid is nine bits, and a window a popcount",
                || {
                    self.read_plainly(
                        reader,
                        |rows| rule.holds(bitboard(rows)),
                        |grid| rule.holds(grid),
                    )
                },
            )?,
            Step::time("table", "the same reader; looks each grid up among the 512", || {
                self.read_plainly(reader, |rows| table.get(bitboard(rows)), |grid| table.get(grid))
            })?,
            Step::time("scalar", scalar, || {
                engine(one_thread.clone().simd(Simd::at_most("scalar")?))
            })?,
            Step::time("vectors", "the same engine, with vector instructions", || {
                engine(one_thread.clone())
            })?,
            Step::time("threads", "the engine on all threads, which is what `count` does", || {
                engine(self.scanner.clone())
            })?,
        ];
        for Step { name, totals, .. } in &steps {
            let naive = steps[0].totals;
            ensure!(
                *totals == naive,
                "the step `{name}` counted {totals:?}, but the naive scanner {naive:?}"
            );
        }
        Ok(steps)
    }

    pub fn floor(&self) -> Result<Step> {
        let touch = || Ok(self.scanner.touch(self.input()).map(|_| Totals::default())?);
        Step::time("floor", "maps the file on all threads, and only touches each cache line", touch)
    }

    /// Returns the descriptions of the steps `naive` and `scalar`, which depend on the format.
    fn descriptions(&self, reader: &Reader) -> [&'static str; 2] {
        match self.format.map(|format| format.names()[0]) {
            _ if matches!(reader, Reader::ByHand(SimpleFormat::Lines)) => [
                "a line at a time on one thread; counts the cells of each window",
                "the engine on one thread without vectors; matches lines against a template",
            ],
            Some("parquet" | "arrow") => [
                "reads the column on one thread; counts the cells of each window",
                "the engine on one thread without vectors; typed loops, and no string parsed twice",
            ],
            Some("g9") => [
                "unpacks the masks on one thread; counts the cells of each window",
                "the engine on one thread without vectors; looks up the packed grids in bulk",
            ],
            Some("npy" | "npz") => [
                "reads the array on one thread; counts the cells of each window",
                "the engine on one thread without vectors; compares and looks up in bulk",
            ],
            _ => [
                "reads without vectors on one thread; counts the cells of each window",
                "the engine on one thread without vectors; parses no spelling twice",
            ],
        }
    }

    fn input(&self) -> Input<'static> {
        Input::path(self.path).select(self.selection.clone())
    }

    /// The quickest way to read the file on one thread without vector instructions: by hand, or
    /// else by the library, a record at a time or in bulk. A slow reader would make the engine's
    /// gain look larger than it is.
    fn ordinary_reader(&self) -> Result<Reader> {
        let simple = match self.format {
            Some(Format::Lines) if self.has_usual_cells => Some(SimpleFormat::Lines),
            Some(Format::Npy) if self.has_usual_cells => Some(SimpleFormat::Bytes),
            _ => None,
        };
        if let Some(format) = simple.filter(|format| format.read(self.path, |_| {}).is_ok()) {
            return Ok(Reader::ByHand(format));
        }
        let in_bulk = self.scanner.clone().simd(Simd::at_most("scalar")?).threads(1).mmap(false);
        let by_record = in_bulk.clone().fast_paths(false);
        let time = |reader: &Scanner| {
            let started = Instant::now();
            reader.for_each(self.input(), |_| Ok(())).map(|()| started.elapsed())
        };
        let quicker = if time(&in_bulk)? <= time(&by_record)? { in_bulk } else { by_record };
        Ok(Reader::Library(Box::new(quicker)))
    }

    /// Counts with the classifier that suits what the reader gives: rows of letters, or grids.
    fn read_plainly(
        &self,
        reader: &Reader,
        of_letters: impl Fn(&[[u8; 3]]) -> bool,
        of_grid: impl Fn(Grid) -> bool + Sync,
    ) -> Result<Totals> {
        let mut totals = Totals::default();
        match reader {
            Reader::ByHand(format) => {
                format.read(self.path, |rows| totals.add(of_letters(rows)))?
            }
            Reader::Library(scanner) => scanner.for_each(self.input(), |grids| {
                totals.grids += grids.len() as u64;
                totals.trues += grids.iter().filter(|&&grid| of_grid(grid)).count() as u64;
                Ok(())
            })?,
        }
        Ok(totals)
    }
}

fn bitboard(rows: &[[u8; 3]]) -> Grid {
    let mask =
        rows.as_flattened().iter().rfold(0, |mask, &cell| mask << 1 | u16::from(cell == b'B'));
    Grid::from_mask(mask).expect("nine cells")
}

fn letters(grid: Grid) -> [[u8; 3]; 3] {
    grid.rows().map(|row| row.map(|cell| if cell == Color::Black { b'B' } else { b'W' }))
}
