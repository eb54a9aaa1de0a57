use std::io::{self, Write};

use anyhow::Result;
use gridscan::{Counts, Tally};
use serde_json::{Value, json};

use crate::App;
use crate::options::{Breakdown, Files, RuleOptions};
use crate::output::Output;
use crate::style::{grouped, percent};
use crate::table::{self, Row};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridscan count dump.txt
  gridscan count --json --by day --max-changes 0 shards/")]
pub struct Count {
    /// Print the totals as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    breakdown: Breakdown,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

impl Count {
    pub fn run(self, app: &App) -> Result<()> {
        let is_json = app.global.wants_json(self.json);
        self.files.job(self.rule.get()).run(app, |scanner, inputs, out| {
            // Nothing is printed before all is read, so that an error leaves no part of a report.
            let (mut files, mut lines) = (Vec::new(), Vec::new());
            let mut each_file = |name: &str, tally: &Tally| {
                files.push((name.to_owned(), tally.counts()));
                if is_json { self.write_json(&mut lines, Some(name), tally) } else { Ok(()) }
            };
            let total = self
                .breakdown
                .apply(scanner)
                .tally(inputs, self.breakdown.per_file.then_some(&mut each_file))?;
            match (is_json, self.breakdown.per_file) {
                (true, true) => out.write_all(&lines)?,
                (true, false) => self.write_json(out, None, &total)?,
                (false, _) => self.write_text(out, &files, &total)?,
            }
            anyhow::Ok(())
        })
    }

    fn write_json(
        &self,
        out: &mut impl Write,
        file: Option<&str>,
        tally: &Tally,
    ) -> io::Result<()> {
        let mut report = to_json(file, tally.counts());
        if self.files.reading.skips_invalid() {
            report["invalid"] = tally.invalid().into();
        }
        let groups = || tally.groups().map(|(name, counts)| (name, to_json(None, counts)));
        table::write_json(out, &report, self.breakdown.by.is_some().then(groups))
    }

    fn write_text(
        &self,
        out: &mut Output,
        files: &[(String, Counts)],
        total: &Tally,
    ) -> io::Result<()> {
        const COLUMNS: [&str; 4] = ["grids", "true", "false", "% true"];
        let row = |(name, counts): (&str, Counts)| {
            let numbers = [counts.grids(), counts.trues(), counts.falses()].map(grouped);
            let numbers =
                numbers.into_iter().chain([percent(counts.trues(), counts.grids())]).collect();
            Row { name: name.to_owned(), numbers, bar: String::new() }
        };
        let (paint, sum) = (out.paint, [("total", total.counts())]);
        if self.breakdown.per_file {
            let files =
                || files.iter().map(|(name, counts)| (name.as_str(), *counts)).chain(sum).map(row);
            table::write(out, paint, "file", &COLUMNS, files)?;
        }
        match (&self.breakdown.by, self.breakdown.per_file) {
            (Some(field), has_files) => {
                write!(out, "{}", if has_files { "\n" } else { "" })?;
                table::write(out, paint, field, &COLUMNS, || total.groups().chain(sum).map(row))
            }
            (None, false) => out.write_all(paint.totals(total.counts()).as_bytes()),
            (None, true) => Ok(()),
        }
    }
}

pub fn to_json(file: Option<&str>, counts: Counts) -> Value {
    let mut report = file.map_or(json!({}), |file| json!({ "file": file }));
    report["grids"] = counts.grids().into();
    report["true"] = counts.trues().into();
    report["false"] = counts.falses().into();
    report
}
