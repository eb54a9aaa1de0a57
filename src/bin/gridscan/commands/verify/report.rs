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

/// The keys of a score, in the order of a table's columns.
pub const SCORE_KEYS: [&str; 8] = [
    "grids",
    "agree",
    "disagree",
    "missing",
    "accuracy",
    "accuracy_true",
    "accuracy_false",
    "balanced_accuracy",
];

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
        for (key, share) in SCORE_KEYS[5..].iter().zip(&accuracies(score)[1..]) {
            report[key] = json!(share);
        }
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
        const COLUMNS: [&str; 8] = [
            "grids", "agree", "disagree", "missing", "accuracy", "on true", "on false", "balanced",
        ];
        let columns = self.report.with_invalid(&COLUMNS);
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
            let [all, on_true, on_false, balanced] = accuracies(score).map(shown);
            text += &format!("\nThe accuracy is {all}.");
            text += &format!(
                "\nOn true grids: {on_true}, on false ones: {on_false}, balanced: {balanced}."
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

fn counts(score: Score) -> [u64; 4] {
    [score.grids(), score.agree(), score.disagree(), score.missing()]
}

fn accuracies(score: Score) -> [Option<f64>; 4] {
    [score.accuracy(), score.accuracy_true(), score.accuracy_false(), score.balanced_accuracy()]
}

fn shown(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), as_percent)
}

fn row((names, score): (Vec<&str>, Score), paint: Paint) -> Row<'_> {
    let mut numbers = [counts(score).map(grouped), accuracies(score).map(shown)].concat();
    numbers.push(grouped(score.invalid()));
    // The bar shows the balanced accuracy. A quarter of the usual length is what the row has room for.
    let bar = paint.judged(true, bar(score.balanced_accuracy().unwrap_or(0.0) / 4.0));
    Row { names, numbers, bar }
}

fn score_to_json(score: Score, has_invalid: bool) -> Value {
    let values = [counts(score).map(Value::from), accuracies(score).map(Value::from)];
    let invalid = has_invalid.then(|| ("invalid", score.invalid().into()));
    SCORE_KEYS.into_iter().zip(values.into_iter().flatten()).chain(invalid).collect()
}
