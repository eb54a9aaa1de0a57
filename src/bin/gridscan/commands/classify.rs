use anyhow::{Result, bail};
use clap::ValueEnum;
use gridscan::VerdictFormat;

use crate::App;
use crate::options::{Files, RuleOptions, To};

/// Print true or false for each grid
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridscan classify dump.txt
  gridscan classify grids.npy -o verdicts.npy")]
pub struct Classify {
    /// The output format; csv and jsonl add the index and the grid [default: lines]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Verdicts>,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Verdicts {
    Lines,
    Csv,
    Jsonl,
    Npy,
}

impl Classify {
    pub fn run(self, app: &App) -> Result<()> {
        let format = match (self.to, To::of_output(app)) {
            (Some(Verdicts::Lines), _) | (None, None | Some(To::Lines)) => VerdictFormat::Lines,
            (Some(Verdicts::Csv), _) | (None, Some(To::Csv)) => VerdictFormat::Csv,
            (Some(Verdicts::Jsonl), _) | (None, Some(To::Jsonl)) => VerdictFormat::Jsonl,
            (Some(Verdicts::Npy), _) | (None, Some(To::Npy)) => VerdictFormat::Npy,
            (None, Some(_)) => bail!(
                "verdicts cannot be written in the format that the output's extension names; choose lines, csv, jsonl or npy with --to"
            ),
        };
        let scanner = self.files.reading.scanner(app, self.rule.get());
        app.with_output(&self.files.paths(), |out| {
            scanner.classify(self.files.inputs(), format, out)
        })
    }
}
