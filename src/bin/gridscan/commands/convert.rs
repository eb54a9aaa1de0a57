use anyhow::{Context, Result};
use gridscan::{OutputFormat, Rule};

use crate::app::App;
use crate::job::Job;
use crate::options::{Files, grid_format};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridscan convert --to jsonl dump.txt
  gridscan convert dump.csv.gz -o dump.g9")]
pub struct Convert {
    /// The output format, unless the extension after -o names it
    #[arg(long, value_name = "FORMAT", value_parser = grid_format())]
    to: Option<OutputFormat>,
    #[command(flatten)]
    files: Files,
}

impl Convert {
    pub fn run(self, app: &App) -> Result<()> {
        let to = self.to.or(app.global.output_format()).context(
            "name the output format with --to, or with an extension such as -o grids.jsonl",
        )?;
        Job::of_files(&self.files, Rule::default())
            .run(app, |scanner, inputs, out| scanner.convert(inputs, to, out))
    }
}
