//! The report that `verify` prints after all inputs are read.

use std::io::{self, Write};

use gridscan::{Grid, Mismatch, Rule, Score, Verification};
use serde_json::{Value, json};

use crate::output::Output;
use crate::report::{Report, Totals};
use crate::style::{Paint, as_percent, as_text, bar, grouped, plural, side_by_side};
use crate::table::{self, Row};

/// The grids that are most often wrong are drawn in two rows. Five boards fit in 80 columns.
const BOARDS_IN_ROW: usize = 5;
const BOARDS_SHOWN: usize = 2 * BOARDS_IN_ROW;

/// One number of a score.
struct Figure {
    /// Its key in JSON and CSV, and its title in a table for people.
    key: &'static str,
    title: &'static str,
    measure: Measure,
}

enum Measure {
    Count(fn(&Score) -> u64),
    Share(fn(&Score) -> Option<f64>),
}

impl Figure {
    const fn count(key: &'static str, of: fn(&Score) -> u64) -> Self {
        Self { key, title: key, measure: Measure::Count(of) }
    }

    const fn share(key: &'static str, title: &'static str, of: fn(&Score) -> Option<f64>) -> Self {
        Self { key, title, measure: Measure::Share(of) }
    }

    fn value(&self, score: &Score) -> Value {
        match self.measure {
            Measure::Count(of) => of(score).into(),
            Measure::Share(of) => of(score).into(),
        }
    }

    fn text(&self, score: &Score) -> String {
        match self.measure {
            Measure::Count(of) => grouped(of(score)),
            Measure::Share(of) => shown(of(score)),
        }
    }
}

/// The columns of a table of scores.
const FIGURES: [Figure; 8] = [
    Figure::count("grids", Score::grids),
    Figure::count("agree", Score::agree),
    Figure::count("disagree", Score::disagree),
    Figure::count("missing", Score::missing),
    Figure::share("accuracy", "accuracy", Score::accuracy),
    Figure::share("accuracy_true", "on true", Score::accuracy_true),
    Figure::share("accuracy_false", "on false", Score::accuracy_false),
    Figure::share("balanced_accuracy", "balanced", Score::balanced_accuracy),
];

pub fn score_keys() -> [&'static str; FIGURES.len()] {
    FIGURES.map(|figure| figure.key)
}

pub struct Grades<'a> {
    pub rule: Rule,
    pub report: Report<'a>,
}

impl Grades<'_> {
    pub fn write_totals(
        &self,
        out: &mut dyn Write,
        file: Option<&str>,
        totals: &Verification,
        listed: &[Mismatch],
    ) -> io::Result<()> {
        let score = totals.score();
        let mismatch = |wrong: &Mismatch| {
            let stored = (!wrong.is_missing()).then(|| wrong.stored());
            json!({ "place": wrong.place().to_string(), "grid": wrong.grid().to_string(), "stored": stored })
        };
        let wrong_grid = |(grid, wrong): (Grid, u64)| json!({ "grid": grid.to_string(), "seen": totals.histogram().get(grid), "wrong": wrong });
        let (distinct, distinct_false) = self.coverage(totals);
        let mut report = file.map_or(json!({}), |file| json!({ "file": file }));
        report["grids"] = score.grids().into();
        report["agree"] = score.agree().into();
        report["disagree"] = score.disagree().into();
        report["distinct"] = distinct.into();
        report["distinct_false"] = distinct_false.into();
        report["first_wrong"] = listed.iter().map(mismatch).collect();
        report["answer_field"] = totals.answer_fields().first().cloned().into();
        report["missing"] = score.missing().into();
        report["accuracy"] = score.accuracy().into();
        report["wrong_grids"] = totals.wrong_grids().into_iter().map(wrong_grid).collect();
        if self.report.has_invalid {
            report["invalid"] = score.invalid().into();
        }
        report["accuracy_true"] = score.accuracy_true().into();
        report["accuracy_false"] = score.accuracy_false().into();
        report["balanced_accuracy"] = score.balanced_accuracy().into();
        let groups = &|depth| {
            totals
                .nested_groups(depth)
                .map(|(names, score)| (names, score_to_json(score, self.report.has_invalid)))
        };
        self.report.write(out, Totals { file, sums: report, groups })
    }

    pub fn write_text(
        &self,
        out: &mut Output,
        files: &[(String, Score)],
        totals: &Verification,
    ) -> io::Result<()> {
        let titles = FIGURES.map(|figure| figure.title);
        let columns = self.report.with_invalid(&titles);
        let (paint, by) = (out.paint, &self.report.breakdown.by);
        let sum = || [(vec!["total"], totals.score())];
        if !files.is_empty() {
            let files = || files.iter().map(|(name, score)| (vec![name.as_str()], *score));
            let rows = || files().chain(sum()).map(|group| row(group, paint));
            table::write(out, paint, &["file"], &columns, rows)?;
            writeln!(out)?;
        }
        if !by.is_empty() {
            let rows =
                || totals.nested_groups(by.len()).chain(sum()).map(|group| row(group, paint));
            table::write(out, paint, by, &columns, rows)?;
            writeln!(out)?;
        }
        if out.is_terminal {
            out.write_all(self.hardest(totals, paint).as_bytes())?;
        }
        let summary = self.summary(totals, out.is_terminal, paint);
        writeln!(out, "{summary}")
    }

    /// How many different grids were checked, and how many of those are false.
    fn coverage(&self, totals: &Verification) -> (usize, usize) {
        let checked = || totals.histogram().iter().map(|(grid, _)| grid);
        (checked().count(), checked().filter(|&grid| !self.rule.holds(grid)).count())
    }

    fn hardest(&self, totals: &Verification, paint: Paint) -> String {
        let grids = totals.wrong_grids();
        if grids.is_empty() {
            return String::new();
        }
        let board = |&(grid, wrong): &(Grid, u64)| {
            let caption =
                format!("{} of {}", grouped(wrong), grouped(totals.histogram().get(grid)));
            paint.board(grid, &caption, self.rule.holds(grid))
        };
        let boards: Vec<_> = grids.iter().take(BOARDS_SHOWN).map(board).collect();
        // Large counts make wide captions.
        let width = boards.iter().map(|board| board[3].chars().count() + 4).fold(1, usize::max);
        let rows: Vec<_> =
            boards.chunks((82 / width).clamp(1, BOARDS_IN_ROW)).map(side_by_side).collect();
        let title = paint.bold("Most often wrong");
        format!(
            "{title} ({} of {}), with the right answer\n{}\n",
            boards.len(),
            plural(grids.len() as u64, "grid"),
            rows.join("\n")
        )
    }

    fn summary(&self, totals: &Verification, is_terminal: bool, paint: Paint) -> String {
        let score = totals.score();
        let mut outcome = format!(
            "{}: {} agree, {} disagree",
            plural(score.grids(), "grid"),
            grouped(score.agree()),
            grouped(score.disagree())
        );
        if score.missing() > 0 {
            outcome += &format!(", {} missing", grouped(score.missing()));
        }
        let mut text = String::new();
        if let Some(fields) = graded_fields(totals) {
            text += &format!("Graded the answers in {fields}.\n");
        }
        text += &paint.judged(score.wrong() == 0, outcome + ".");
        if is_terminal || score.missing() > 0 {
            text += &format!(
                "\nThe accuracy is {}.\nOn true grids: {}, on false ones: {}, balanced: {}.",
                shown(score.accuracy()),
                shown(score.accuracy_true()),
                shown(score.accuracy_false()),
                shown(score.balanced_accuracy())
            );
        }
        let (distinct, distinct_false) = self.coverage(totals);
        let possible_false = Grid::all().filter(|&grid| !self.rule.holds(grid)).count();
        text += &format!(
            "\nThey cover {distinct} of the 512 grids, and {distinct_false} of the {possible_false} false ones."
        );
        if distinct_false == 0 && possible_false > 0 {
            text += "\nWith no false grid, a program that always answers true would pass.";
        }
        text
    }
}

/// The fields that the answers came from, as words for a sentence.
pub fn graded_fields(totals: &Verification) -> Option<String> {
    let fields: Vec<_> =
        totals.answer_fields().iter().map(|field| format!("`{}`", as_text(field))).collect();
    (!fields.is_empty()).then(|| fields.join(" and "))
}

fn shown(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), as_percent)
}

fn row((names, score): (Vec<&str>, Score), paint: Paint) -> Row<'_> {
    let mut numbers = Vec::from(FIGURES.map(|figure| figure.text(&score)));
    numbers.push(grouped(score.invalid()));
    // The bar shows the balanced accuracy. A quarter of the usual length is what the row has room for.
    let bar = paint.judged(true, bar(score.balanced_accuracy().unwrap_or(0.0) / 4.0));
    Row { names, numbers, bar }
}

fn score_to_json(score: Score, has_invalid: bool) -> Value {
    let values = FIGURES.map(|figure| (figure.key, figure.value(&score)));
    let invalid = has_invalid.then(|| ("invalid", score.invalid().into()));
    values.into_iter().chain(invalid).collect()
}
