use anyhow::Result;
use gridscan::FilterFormat;

use crate::App;
use crate::options::{Files, RuleOptions, To};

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
    #[arg(long, value_name = "FORMAT")]
    to: Option<To>,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

impl Filter {
    pub fn run(self, app: &App) -> Result<()> {
        let format = match (self.to, To::of_output(app)) {
            (Some(to), _) => FilterFormat::Convert(to.into()),
            (None, Some(extension)) => FilterFormat::OriginalIf(extension.into()),
            (None, None) => FilterFormat::Original,
        };
        let scanner = self.files.reading.scanner(app, self.rule.get());
        app.with_output(&self.files.paths(), |out| {
            scanner.filter(self.files.inputs(), self.keep, format, out)
        })
    }
}
