mod report;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};
use clap::ValueEnum;
use gridscan::{
    Answers, FilterFormat, Grading, Grid, Input, Mismatch, Missing, OutputFormat, Scanner,
};
use report::{Grades, score_keys};

use crate::app::App;
use crate::exit::is_closed_pipe;
use crate::job::Job;
use crate::options::{Files, RuleOptions, input, is_stdin};
use crate::output::{Output, SideFile};
use crate::report::{Breakdown, Report, ReportFormat};
use crate::style::Paint;

/// How many wrong answers the JSON report lists.
const WRONG_IN_JSON: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridscan verify log.jsonl --expected parsed.answer --missing wrong --by model
  my-solver < dump.txt | gridscan verify dump.txt --answers -")]
pub struct Verify {
    /// The key or column of the answers [default: the only one named expected, output, answer, result or label]
    #[arg(long, value_name = "NAME")]
    expected: Option<String>,
    /// Take the answers from FILE: one on each line, one JSON array, or npy
    #[arg(long, value_name = "FILE", conflicts_with = "expected")]
    answers: Option<PathBuf>,
    /// What an absent, null or unreadable answer is
    #[arg(long, value_name = "WHAT", default_value = "error")]
    missing: IfMissing,
    /// Write the wrong records to FILE, whole
    #[arg(long, value_name = "FILE")]
    wrong: Option<PathBuf>,
    /// Print the totals, the wrong grids and the first 100 wrong answers as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    breakdown: Breakdown,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    rule: RuleOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum IfMissing {
    Error,
    Wrong,
    Skip,
}

impl Verify {
    pub fn run(self, app: &App) -> Result<ExitCode> {
        if self.answers.as_deref().is_some_and(is_stdin)
            && self.files.paths().into_iter().any(is_stdin)
        {
            bail!("the grids and the answers cannot both come from standard input");
        }
        let job = Job {
            also_reads: self.answers.as_deref(),
            also_writes: self.wrong.as_deref(),
            ..Job::of_files(&self.files, self.rule.get())
        };
        let any_wrong = AtomicBool::new(false);
        let outcome = job.run(app, |scanner, inputs, out| {
            self.grade(app, self.breakdown.apply(scanner), inputs, out, &any_wrong)
        });
        match outcome {
            Err(error) if !is_closed_pipe(&error) => Err(error),
            _ => Ok(ExitCode::from(u8::from(any_wrong.into_inner()))),
        }
    }

    fn grading<'a>(&self, wrong: Option<&'a mut SideFile>) -> Grading<'a> {
        let answers = match (&self.answers, &self.expected) {
            (Some(path), _) => Answers::Separate(input(path)),
            (None, Some(name)) => Answers::Named(name.clone()),
            (None, None) => Answers::Stored,
        };
        let grading = Grading::new(answers).missing(match self.missing {
            IfMissing::Error => Missing::Error,
            IfMissing::Wrong => Missing::Wrong,
            IfMissing::Skip => Missing::Skip,
        });
        let to = self
            .wrong
            .as_deref()
            .and_then(OutputFormat::for_path)
            .map_or(FilterFormat::Original, FilterFormat::OriginalIf);
        match wrong {
            Some(file) => grading.write_wrong(to, file),
            None => grading,
        }
    }

    fn grade(
        &self,
        app: &App,
        scanner: Scanner,
        inputs: Vec<Input<'_>>,
        out: &mut Output,
        any_wrong: &AtomicBool,
    ) -> Result<()> {
        let (rule, format, paint) =
            (self.rule.get(), app.global.report_format(self.json), out.paint);
        let report = Report {
            format,
            breakdown: &self.breakdown,
            columns: &score_keys(),
            has_invalid: self.files.reading.skips_invalid(),
        };
        let grades = Grades { rule, report };
        let mut wrong_file =
            self.wrong.as_deref().map(|path| app.create_side_file(path)).transpose()?;
        let listed = Mutex::new(Vec::new());
        let take_listed =
            || std::mem::take(&mut *listed.lock().unwrap_or_else(PoisonError::into_inner));
        let (mut files, mut lines) = (Vec::new(), Vec::new());

        let is_terminal = out.is_terminal;
        let shared_out = Mutex::new(&mut *out);
        let lock_out = || shared_out.lock().unwrap_or_else(PoisonError::into_inner);
        let mut grading = self.grading(wrong_file.as_mut()).on_wait(|| lock_out().flush());
        if format == ReportFormat::Json {
            grading = grading.on_mismatch(WRONG_IN_JSON, |wrong| {
                listed.lock().unwrap_or_else(PoisonError::into_inner).push(wrong);
                Ok(())
            });
        } else if format == ReportFormat::Text && !is_terminal {
            let reasons: Vec<_> = Grid::all().map(|grid| rule.reason(grid)).collect();

            grading = grading.on_mismatch(usize::MAX, move |wrong| {
                any_wrong.store(true, Ordering::Relaxed);
                describe(&mut lock_out(), &wrong, &reasons[usize::from(wrong.grid().mask())], paint)
            });
        }
        if self.breakdown.per_file {
            grading = grading.on_input(|name, totals| {
                files.push((name.to_owned(), totals.score()));
                grades.write_totals(&mut lines, Some(name), totals, &take_listed())
            });
        }
        let totals = scanner.grade(inputs, grading)?;
        any_wrong.store(totals.score().wrong() > 0, Ordering::Relaxed);
        if let Some(file) = wrong_file {
            file.finish()?;
        }
        if self.expected.is_none()
            && app.global.output_path().is_some()
            && let Some(fields) = report::graded_fields(&totals)
        {
            app.console.note(format_args!("graded the answers in {fields}"));
        }
        report.write_header(out)?;
        match (format, self.breakdown.per_file) {
            (ReportFormat::Text, _) => grades.write_text(out, &files, &totals)?,
            (_, true) => out.write_all(&lines)?,
            (_, false) => grades.write_totals(out, None, &totals, &take_listed())?,
        }
        Ok(())
    }
}

fn describe(out: &mut Output, wrong: &Mismatch, reason: &str, paint: Paint) -> io::Result<()> {
    let answer = match (wrong.is_missing(), wrong.stored()) {
        (true, _) => "is missing",
        (false, true) => "says true",
        (false, false) => "says false",
    };
    writeln!(
        out,
        "{}: {} is {}, but the answer {answer}: {reason}",
        paint.bold(wrong.place()),
        wrong.grid(),
        !wrong.stored()
    )
}
