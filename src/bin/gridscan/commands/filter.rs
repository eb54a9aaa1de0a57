use anyhow::Result;
use gridscan::{FilterFormat, OutputFormat};

use crate::App;
use crate::options::{Files, RuleOptions, grid_format};

/// Keep the true grids, or the false ones
#[derive(clap::Args)]
#[command(after_help = "\
Records that are whole lines or CSV rows come out as they stood. Others come out as lines.

Examples:
  gridscan filter --keep false dump.csv
  gridscan filter --keep true --square black dump.json -o black.g9")]
pub struct Filter {
    /// The verdict of the grids to keep
    #[arg(long, required = true, action = clap::ArgAction::Set, value_name = "VERDICT")]
    keep: bool,
    /// Write only the grids, in this format
    #[arg(long, value_name = "FORMAT", value_parser = grid_format())]
    to: Option<OutputFormat>,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

impl Filter {
    pub fn run(self, app: &App) -> Result<()> {
        let format = match (self.to, app.global.output_format()) {
            (Some(to), _) => FilterFormat::Convert(to),
            (None, Some(extension)) => FilterFormat::OriginalIf(extension),
            (None, None) => FilterFormat::Original,
        };
        let scanner = self.files.reading.scanner(app, self.rule.get());
        app.with_output(&self.files.paths(), |out| {
            scanner.filter(self.files.inputs(), self.keep, format, out)
        })
    }
}
