use std::io::Write;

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
    pub fn run(mut self, app: &App) -> Result<()> {
        self.json = app.global.wants_json(self.json);
        let scanner = self.files.reading.scanner(app, self.rule.get());
        app.with_output(&self.files.paths(), |out| {
            let counts = scanner.count(self.files.inputs())?;
            let text =
                if self.json { format!("{}\n", to_json(counts)) } else { out.paint.totals(counts) };
            anyhow::Ok(out.write_all(text.as_bytes())?)
        })
    }
}

pub fn to_json(counts: Counts) -> Value {
    json!({ "grids": counts.grids(), "true": counts.trues(), "false": counts.falses() })
}
