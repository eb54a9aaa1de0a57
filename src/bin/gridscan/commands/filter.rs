use anyhow::Result;
use gridscan::{FilterFormat, Keep, OutputFormat};

use crate::app::App;
use crate::job::Job;
use crate::options::{Files, OutDir, RuleOptions, grid_format};

#[derive(clap::Args)]
#[command(after_help = "\
Lines, rows and JSON objects come out whole, in their format. Bare grids come out as lines.

Examples:
  gridscan filter --keep false dump.csv
  gridscan filter --keep true --square black dump.json --to g9 -o black.g9")]
pub struct Filter {
    /// The verdict of the grids to keep, or `invalid` for the bad records
    #[arg(long, required = true, value_name = "VERDICT")]
    keep: Verdict,
    /// Write only the grids, in this format
    #[arg(long, value_name = "FORMAT", value_parser = grid_format(), conflicts_with = "out_dir")]
    to: Option<OutputFormat>,
    /// Write the objects of a JSON document as JSON Lines, and not as an array
    #[arg(long, conflicts_with = "to")]
    records: bool,
    #[command(flatten)]
    out_dir: OutDir,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Verdict {
    True,
    False,
    Invalid,
}

impl Filter {
    pub fn run(self, app: &App) -> Result<()> {
        let keep = match self.keep {
            Verdict::True => Keep::True,
            Verdict::False => Keep::False,
            Verdict::Invalid => Keep::Invalid,
        };
        let format = match (self.to, app.global.output_format()) {
            (Some(to), _) => FilterFormat::Convert(to),
            (None, Some(extension)) => FilterFormat::OriginalIf(extension),
            (None, None) => FilterFormat::Original,
        };
        let out_dir = self.out_dir.get(&app.global)?;
        let job = Job { out_dir, ..Job::of_files(&self.files, self.rule.get()) };
        job.run(app, |scanner, inputs, out| {
            let scanner = scanner.whole_records(self.records);
            match out_dir {
                Some(folder) => scanner.filter_into(inputs, keep, folder),
                None => scanner.filter(inputs, keep, format, out),
            }
        })
    }
}
