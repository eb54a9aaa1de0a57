use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use gridscan::{Generator, Grid, Input, OutputFormat, Scanner, Table};
use serde_json::json;
use tempfile::TempPath;

use crate::App;
use crate::options::{Reading, RuleOptions, input, is_stdin};
use crate::signals;
use crate::style::{Paint, bar, grouped};

/// A step is repeated for this long, and its best time counts.
const REPEAT_FOR: Duration = Duration::from_millis(300);
const MAX_REPEATS: usize = 20;

/// Time the naive scanner against each step of the engine
#[derive(clap::Args)]
#[command(after_help = "\
Every step reads, validates and counts the same file of plain lines. A FILE in another
spelling is first converted to a temporary one.

Examples:
  gridscan bench
  gridscan bench --json dump.txt")]
pub struct Bench {
    /// The grids to use, instead of random ones
    file: Option<PathBuf>,
    /// How many random grids to use
    #[arg(long, value_name = "N", default_value_t = 20_000_000, conflicts_with = "file")]
    grids: u64,
    /// Print the times as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    rule: RuleOptions,
}

/// How many grids there are, and how many are true.
type Totals = (u64, u64);

struct Timing {
    name: &'static str,
    seconds: f64,
    totals: Totals,
}

impl Bench {
    pub fn run(mut self, app: &App) -> Result<()> {
        self.json = app.global.wants_json(self.json);
        app.check_outputs(&[], self.file.as_deref().map(input).as_slice())?;
        app.with_output(|out| {
            let made = self.make_input(app)?;
            // Drawing it would disturb the times.
            app.console.end_bar();
            let steps =
                self.ladder(app, made.as_deref().or(self.file.as_deref()).context("no input")?)?;
            if let Some(odd) = steps.iter().find(|step| step.totals != steps[0].totals) {
                bail!(
                    "the step `{}` counted {:?}, but the naive scanner {:?}",
                    odd.name,
                    odd.totals,
                    steps[0].totals
                );
            }
            let text = if self.json { to_json(&steps) } else { chart(&steps, out.paint) };
            Ok(out.write_all(text.as_bytes())?)
        })
    }

    /// A file of plain lines, unless the user's file is one.
    fn make_input(&self, app: &App) -> Result<Option<TempPath>> {
        let is_plain = |path: &Path| {
            !is_stdin(path)
                && path.is_file()
                && self.reading.cells.is_none()
                && each_line(path, |_| true).is_ok()
        };
        if self.file.as_deref().is_some_and(is_plain) {
            return Ok(None);
        }
        let (file, path) = tempfile::NamedTempFile::with_prefix(".gridscan-")?.into_parts();
        signals::remove_on_signal(&path);
        match &self.file {
            Some(original) => {
                self.reading.scanner(app, self.rule.get()).convert(
                    input(original),
                    OutputFormat::Lines,
                    file,
                )?;
                app.console
                    .note("note: timing these grids as plain lines, which the naive scanner reads");
            }
            None => Generator::random(self.grids, 0).write(OutputFormat::Lines, file)?,
        }
        Ok(Some(path))
    }

    /// Each step changes one thing in the step before.
    fn ladder(&self, app: &App, path: &Path) -> Result<Vec<Timing>> {
        let rule = self.rule.get();
        let table = Table::new(rule);
        let engine = |threads| {
            let scanner = Scanner::new()
                .table(table)
                .simd(app.simd)
                .mmap(!self.reading.no_mmap)
                .threads(threads);
            let counts = scanner.count(Input::path(path))?;
            Ok((counts.grids(), counts.trues()))
        };
        signals::now_reading(&path.display().to_string());
        Ok(vec![
            time("naive", || each_line(path, |rows| rule.holds_in(rows)))?,
            time("popcount", || each_line(path, |rows| rule.holds(bitboard(rows))))?,
            time("table", || each_line(path, |rows| table.get(bitboard(rows))))?,
            time("vectors", || engine(1))?,
            time("threads", || engine(app.global.threads()))?,
        ])
    }
}

/// Reads as a plain program would: a line at a time through a buffer, checking every cell.
fn each_line(path: &Path, verdict: impl Fn(&[[u8; 3]]) -> bool) -> Result<Totals> {
    let mut reader = BufReader::with_capacity(64 << 10, File::open(path)?);
    let (mut line, mut grids, mut trues) = (Vec::new(), 0, 0);
    while reader.by_ref().take(64).read_until(b'\n', &mut line)? > 0 {
        let cells = line.trim_ascii_end();
        ensure!(
            cells.len() == 9
                && cells.iter().filter(|cell| matches!(cell, b'B' | b'W')).count() == 9,
            "not a grid"
        );
        grids += 1;
        trues += u64::from(verdict(cells.as_chunks().0));
        line.clear();
    }
    Ok((grids, trues))
}

fn bitboard(rows: &[[u8; 3]]) -> Grid {
    let mask =
        rows.as_flattened().iter().rfold(0, |mask, &cell| mask << 1 | u16::from(cell == b'B'));
    Grid::from_mask(mask).expect("nine cells")
}

fn time(name: &'static str, step: impl Fn() -> Result<Totals>) -> Result<Timing> {
    let (mut best, began) =
        (Timing { name, seconds: f64::INFINITY, totals: (0, 0) }, Instant::now());
    for _ in (0..MAX_REPEATS).take_while(|&repeat| repeat == 0 || began.elapsed() < REPEAT_FOR) {
        let started = Instant::now();
        best.totals = step()?;
        best.seconds = best.seconds.min(started.elapsed().as_secs_f64());
    }
    Ok(best)
}

fn to_json(steps: &[Timing]) -> String {
    let step = |step: &Timing| json!({ "name": step.name, "seconds": step.seconds, "true": step.totals.1 });
    format!(
        "{}\n",
        json!({ "grids": steps[0].totals.0, "steps": steps.iter().map(step).collect::<Vec<_>>() })
    )
}

fn chart(steps: &[Timing], paint: Paint) -> String {
    let (grids, trues) = steps[0].totals;
    let fastest = steps.iter().map(|step| step.seconds).fold(f64::INFINITY, f64::min);
    let mut text =
        format!("{} grids; every step finds {} true.\n\n", grouped(grids), grouped(trues));
    text += &paint.bold("step       million grids/s  to naive");
    for Timing { name, seconds, .. } in steps {
        let (rate, ratio) = (grids as f64 / seconds / 1e6, steps[0].seconds / seconds);
        text += &format!(
            "\n{name:10} {rate:15.1} {ratio:8.1}×  {}",
            paint.judged(true, bar(fastest / seconds))
        );
    }
    text + "\n"
}
