use anyhow::{Result, bail};
use gridscan::VerdictFormat;

use crate::app::App;
use crate::job::Job;
use crate::options::{Files, RuleOptions, extension, one_of};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridscan classify dump.txt
  gridscan classify grids.npy -o verdicts.npy")]
pub struct Classify {
    /// The output format; csv and jsonl add the index and the grid [default: lines]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(VerdictFormat::all(), VerdictFormat::names))]
    to: Option<VerdictFormat>,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

impl Classify {
    pub fn run(self, app: &App) -> Result<()> {
        let named = app.global.output_path().and_then(extension).and_then(|name| name.parse().ok());
        let format = match self.to.or(named) {
            Some(format) => format,
            None if app.global.output_format().is_none() => VerdictFormat::Lines,
            None => bail!(
                "verdicts cannot be written in the format that the output's extension names; choose one with --to"
            ),
        };
        Job::of_files(&self.files, self.rule.get())
            .run(app, |scanner, inputs, out| scanner.classify(inputs, format, out))
    }
}
