use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use gridscan::{Answers, Grid, Mismatch, Rule, Verification};
use serde_json::{Value, json};

use super::explain::reason;
use crate::options::{Files, RuleOptions, input, is_stdin};
use crate::style::{Paint, grouped, plural};
use crate::{App, is_closed_pipe};

/// How many wrong answers the JSON report lists.
const WRONG_IN_JSON: usize = 100;

/// Check stored answers; the exit status is 1 if any is wrong
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridscan verify cases.jsonl
  my-solver < dump.txt | gridscan verify dump.txt --answers -")]
pub struct Verify {
    /// The key or column of the answers [default: expected, output, answer, result or label]
    #[arg(long, value_name = "NAME")]
    expected: Option<String>,
    /// Take the answers from FILE: one on each line, or one JSON array
    #[arg(long, value_name = "FILE", conflicts_with = "expected")]
    answers: Option<PathBuf>,
    /// Print the totals and the first 100 wrong answers as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

impl Verify {
    pub fn run(mut self, app: &App) -> Result<ExitCode> {
        self.json = app.global.wants_json(self.json);
        let (rule, mut paths) = (self.rule.get(), self.files.paths());
        let answers = match (&self.answers, &self.expected) {
            (Some(path), _) if is_stdin(path) && paths.iter().copied().any(is_stdin) => {
                bail!("the grids and the answers cannot both come from standard input");
            }
            (Some(path), _) => Answers::Separate(input(path)),
            (None, Some(name)) => Answers::Named(name.clone()),
            (None, None) => Answers::Stored,
        };
        paths.extend(self.answers.as_deref());
        let scanner = self.files.reading.scanner(app, rule);
        let (mut any_wrong, mut listed) = (false, Vec::new());
        let outcome = app.with_output(&paths, |out| -> Result<()> {
            let paint = out.paint;
            let reasons: Vec<_> = Grid::all().map(|grid| reason(grid, rule)).collect();
            let totals = scanner.verify(self.files.inputs(), answers, |wrong| {
                any_wrong = true;
                if !self.json {
                    writeln!(out, "{}: {}", describe(&wrong, paint), reasons[usize::from(wrong.grid().mask())])?;
                } else if listed.len() < WRONG_IN_JSON {
                    listed.push(json!({ "place": wrong.place().to_string(), "grid": wrong.grid().to_string(), "stored": wrong.stored() }));
                }
                Ok(())
            })?;
            let coverage = Coverage::of(&totals, rule);
            let text = if self.json { to_json(&totals, &coverage, &listed) } else { summary(&totals, &coverage, paint) };
            Ok(writeln!(out, "{text}")?)
        });
        match outcome {
            Err(error) if !is_closed_pipe(&error) => Err(error),
            _ => Ok(ExitCode::from(u8::from(any_wrong))),
        }
    }
}

fn describe(wrong: &Mismatch, paint: Paint) -> String {
    let (place, grid, stored) = (wrong.place(), wrong.grid(), wrong.stored());
    format!("{}: {grid} is {}, but the answer says {stored}", paint.bold(place), !stored)
}

/// How many different grids were checked.
struct Coverage {
    distinct: usize,
    distinct_false: usize,
    possible_false: usize,
}

impl Coverage {
    fn of(totals: &Verification, rule: Rule) -> Self {
        let checked = || totals.histogram().iter().map(|(grid, _)| grid);
        Self {
            distinct: checked().count(),
            distinct_false: checked().filter(|&grid| !rule.holds(grid)).count(),
            possible_false: Grid::all().filter(|&grid| !rule.holds(grid)).count(),
        }
    }
}

fn to_json(totals: &Verification, coverage: &Coverage, listed: &[Value]) -> String {
    let report = json!({
        "grids": totals.agree() + totals.disagree(),
        "agree": totals.agree(),
        "disagree": totals.disagree(),
        "distinct": coverage.distinct,
        "distinct_false": coverage.distinct_false,
        "first_wrong": listed,
    });
    report.to_string()
}

fn summary(totals: &Verification, coverage: &Coverage, paint: Paint) -> String {
    let Coverage { distinct, distinct_false, possible_false } = *coverage;
    let (agree, disagree) = (totals.agree(), totals.disagree());
    let outcome = format!(
        "{}: {} agree, {} disagree.",
        plural(agree + disagree, "grid"),
        grouped(agree),
        grouped(disagree)
    );
    let warning = if distinct_false == 0 && possible_false > 0 {
        "\nWith no false grid, a program that always answers true would pass."
    } else {
        ""
    };
    format!(
        "{}\nThey cover {distinct} of the 512 grids, and {distinct_false} of the {possible_false} false ones.{warning}",
        paint.judged(disagree == 0, outcome),
    )
}
