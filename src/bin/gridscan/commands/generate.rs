use std::io::{self, Write};

use anyhow::{Context, Result};
use gridscan::{Generator, OutputFormat, Table};

use crate::app::App;
use crate::console::Console;
use crate::options::{RuleOptions, grid_format};

#[derive(clap::Args)]
#[group(id = "amount", required = true, multiple = false, args = ["count", "all"])]
#[command(after_help = "\
Examples:
  gridscan generate --count 1000000 --seed 7 --false-share 0.5 -o dump.jsonl
  gridscan generate --all --to blocks")]
pub struct Generate {
    /// How many random grids
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// All 512 grids, in mask order
    #[arg(long, conflicts_with_all = ["seed", "false_share"])]
    all: bool,
    /// The same seed gives the same grids on every machine
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The chance that a grid is false, from 0 to 1 [default: all grids equally likely]
    #[arg(long, value_name = "P")]
    false_share: Option<f64>,
    /// The output format [default: lines]
    #[arg(long, value_name = "FORMAT", value_parser = grid_format())]
    to: Option<OutputFormat>,
    #[command(flatten)]
    rule: RuleOptions,
}

impl Generate {
    pub fn run(self, app: &App) -> Result<()> {
        let format = self.to.or(app.global.output_format()).unwrap_or(OutputFormat::Lines);
        let mut generator =
            self.count.map_or_else(Generator::all, |count| Generator::random(count, self.seed));
        if let Some(share) = self.false_share {
            generator = generator
                .false_share(share, &Table::new(self.rule.get()))
                .context("--false-share")?;
        }
        app.with_output(|out| {
            app.console.start_bar(|| estimate_size(self.count?, format));
            let out = Progress { out, console: &app.console, written: 0 };
            generator.threads(app.global.threads()).write(format, out)
        })
    }
}

fn estimate_size(count: u64, format: OutputFormat) -> Option<u64> {
    const SAMPLE: u64 = 1 << 14;
    let mut sample = Vec::new();
    Generator::random(SAMPLE, 0).write(format, &mut sample).ok()?;
    Some((count as f64 * sample.len() as f64 / SAMPLE as f64) as u64)
}

/// A writer that advances the progress bar by the bytes written.
struct Progress<'a, W> {
    out: W,
    console: &'a Console,
    written: u64,
}

impl<W: Write> Write for Progress<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.out.write(bytes)?;
        self.written += len as u64;
        self.console.advance_bar(self.written);
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
