use anyhow::Result;
use gridscan::Counts;
use serde_json::{Value, json};

use crate::App;
use crate::options::{Files, RuleOptions};

/// Count the true and the false grids
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridscan count dump.txt
  gridscan count --json --max-changes 0 shards/*.jsonl.zst")]
pub struct Count {
    /// Print the totals as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

impl Count {
    pub fn run(self, app: &App) -> Result<()> {
        app.report(&self.files.paths(), |paint| {
            let counts =
                self.files.reading.scanner(app, self.rule.get()).count(self.files.inputs())?;
            Ok(if self.json { format!("{}\n", to_json(counts)) } else { paint.totals(counts) })
        })
    }
}

pub fn to_json(counts: Counts) -> Value {
    json!({ "grids": counts.grids(), "true": counts.trues(), "false": counts.falses() })
}
