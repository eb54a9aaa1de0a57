use std::cmp::Reverse;
use std::io::{self, Write};

use anyhow::Result;
use gridscan::{Grid, Histogram, Rule, Table};
use serde_json::json;

use super::count;
use crate::app::App;
use crate::job::Job;
use crate::options::{Files, RuleOptions};
use crate::output::Output;
use crate::report::ReportFormat;
use crate::style::{Paint, bar, grouped, percent, side_by_side};

/// How many of the commonest grids are drawn. Five boards fit in 80 columns.
const PATTERNS_SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridscan stats dump.txt
  gridscan stats --json --square white dump.g9")]
pub struct Stats {
    /// Print JSON, with the count of each of the 512 grids
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

impl Stats {
    pub fn run(self, app: &App) -> Result<()> {
        let format = app.global.report_format(self.json);
        let rule = self.rule.get();
        Job::of_files(&self.files, rule).run(app, |scanner, inputs, out| {
            let histogram = scanner.histogram(inputs)?;
            let invalid = self.files.reading.skips_invalid().then(|| app.console.skipped());
            anyhow::Ok(write_report(out, format, &histogram, invalid, rule)?)
        })
    }
}

fn write_report(
    out: &mut Output,
    format: ReportFormat,
    histogram: &Histogram,
    invalid: Option<u64>,
    rule: Rule,
) -> io::Result<()> {
    let (counts, paint) = (histogram.counts(&Table::new(rule)), out.paint);
    let mut changes = [0; 5];
    for (grid, count) in histogram.iter() {
        changes[usize::from(rule.changes_needed(grid))] += count;
    }
    match format {
        ReportFormat::Json => {
            let mut report = count::to_json(None, counts);
            if let Some(invalid) = invalid {
                report["invalid"] = invalid.into();
            }
            report["changes"] = json!(changes);
            report["distinct"] = json!(histogram.iter().count());
            report["histogram"] = Grid::all().map(|grid| histogram.get(grid)).collect();
            writeln!(out, "{report}")
        }
        ReportFormat::Table(separator) => {
            separator.write_header(out, &["changes", "grids"])?;
            let mut rows = (0..).zip(changes);
            rows.try_for_each(|(needed, grids)| {
                separator.write_row(out, [json!(needed), json!(grids)])
            })
        }
        ReportFormat::Text if counts.grids() == 0 => write!(out, "{}", paint.totals(counts)),
        ReportFormat::Text => {
            let parts = [
                paint.totals(counts),
                chart(changes, rule, paint),
                patterns(histogram, rule, paint),
            ];
            write!(out, "{}", parts.join("\n"))
        }
    }
}

fn chart(changes: [u64; 5], rule: Rule, paint: Paint) -> String {
    let (total, most) = (changes.iter().sum(), changes.into_iter().fold(1, u64::max));
    let width = grouped(most).len();
    let mut text = paint.bold("Changes needed") + "\n";
    for (needed, count) in (0..).zip(changes) {
        let bar = paint.judged(needed <= rule.max_changes(), bar(count as f64 / most as f64));
        text += format!("  {needed}  {:>width$}  {}  {bar}", grouped(count), percent(count, total))
            .trim_end();
        text += "\n";
    }
    text
}

fn patterns(histogram: &Histogram, rule: Rule, paint: Paint) -> String {
    let mut common: Vec<_> = histogram.iter().collect();
    common.sort_by_key(|&(_, count)| Reverse(count));
    let board = |&(grid, count): &(Grid, u64)| {
        paint.board(grid, &format!("{}×", grouped(count)), rule.holds(grid))
    };
    let boards: Vec<_> = common.iter().take(PATTERNS_SHOWN).map(board).collect();
    format!(
        "{} ({} of 512 occur)\n{}",
        paint.bold("Commonest patterns"),
        common.len(),
        side_by_side(&boards)
    )
}
