use anyhow::Result;

use crate::app::App;
use crate::job::Job;
use crate::options::{Files, OutDir, RuleOptions};

#[derive(clap::Args)]
#[command(after_help = "\
A table gains a column and a JSON object a key. Bare grids become CSV.

Examples:
  gridscan annotate boards.csv -o labelled.csv
  gridscan annotate lake/ --out-dir labelled/ --rejects bad.jsonl")]
pub struct Annotate {
    /// The name of the new field
    #[arg(long, value_name = "NAME", default_value = "result")]
    name: String,
    #[command(flatten)]
    out_dir: OutDir,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

impl Annotate {
    pub fn run(self, app: &App) -> Result<()> {
        let out_dir = self.out_dir.get(&app.global)?;
        let job = Job { out_dir, ..Job::of_files(&self.files, self.rule.get()) };
        job.run(app, |scanner, inputs, out| match out_dir {
            Some(folder) => scanner.annotate_into(inputs, &self.name, folder),
            None => scanner.annotate(inputs, &self.name, app.global.output_format(), out),
        })
    }
}
