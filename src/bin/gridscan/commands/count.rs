use std::io::{self, Write};

use anyhow::Result;
use gridscan::{Counts, Tally};
use serde_json::{Value, json};

use crate::app::App;
use crate::job::Job;
use crate::options::{Files, RuleOptions};
use crate::output::Output;
use crate::report::{Breakdown, Report, ReportFormat, Totals};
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
        let format = app.global.report_format(self.json);
        let report = Report {
            format,
            breakdown: &self.breakdown,
            columns: &["grids", "true", "false"],
            has_invalid: self.files.reading.skips_invalid(),
        };
        Job::of_files(&self.files, self.rule.get()).run(app, |scanner, inputs, out| {
            // Nothing is printed before all is read, so that an error leaves no part of a report.
            let (mut files, mut lines) = (Vec::new(), Vec::new());
            let mut each_file = |name: &str, tally: &Tally| {
                files.push((name.to_owned(), tally.counts()));
                self.write_totals(report, &mut lines, Some(name), tally)
            };
            let total = self
                .breakdown
                .apply(scanner)
                .tally(inputs, self.breakdown.per_file.then_some(&mut each_file))?;
            report.write_header(out)?;
            match (format, self.breakdown.per_file) {
                (ReportFormat::Text, _) => self.write_text(report, out, &files, &total)?,
                (_, true) => out.write_all(&lines)?,
                (_, false) => self.write_totals(report, out, None, &total)?,
            }
            anyhow::Ok(())
        })
    }

    fn write_totals(
        &self,
        report: Report<'_>,
        out: &mut dyn Write,
        file: Option<&str>,
        tally: &Tally,
    ) -> io::Result<()> {
        let sums_of = |file, counts: Counts| {
            let mut sums = to_json(file, counts);
            if report.has_invalid {
                sums["invalid"] = counts.invalid().into();
            }
            sums
        };
        let sums = sums_of(file, tally.counts());
        let groups = &|depth| {
            tally.nested_groups(depth).map(|(names, counts)| (names, sums_of(None, counts)))
        };
        report.write(out, Totals { file, sums, groups })
    }

    fn write_text(
        &self,
        report: Report<'_>,
        out: &mut Output,
        files: &[(String, Counts)],
        total: &Tally,
    ) -> io::Result<()> {
        let columns = report.with_invalid(&["grids", "true", "false", "% true"]);
        let Breakdown { per_file, by } = &self.breakdown;
        let (paint, sum) = (out.paint, || [(vec!["total"], total.counts())]);
        if *per_file {
            let files = || files.iter().map(|(name, counts)| (vec![name.as_str()], *counts));
            table::write(out, paint, &["file"], &columns, || files().chain(sum()).map(row))?;
        }
        match (by.len(), per_file) {
            (0, false) => out.write_all(paint.totals(total.counts()).as_bytes()),
            (0, true) => Ok(()),
            (depth, _) => {
                write!(out, "{}", if *per_file { "\n" } else { "" })?;
                let rows = || total.nested_groups(depth).chain(sum()).map(row);
                table::write(out, paint, by, &columns, rows)
            }
        }
    }
}

fn row((names, counts): (Vec<&str>, Counts)) -> Row<'_> {
    let mut numbers = [counts.grids(), counts.trues(), counts.falses()].map(grouped).to_vec();
    numbers.push(percent(counts.trues(), counts.grids()));
    numbers.push(grouped(counts.invalid()));
    Row { names, numbers, bar: String::new() }
}

pub fn to_json(file: Option<&str>, counts: Counts) -> Value {
    let mut report = file.map_or(json!({}), |file| json!({ "file": file }));
    report["grids"] = counts.grids().into();
    report["true"] = counts.trues().into();
    report["false"] = counts.falses().into();
    report
}
