//! What `verify` prints when all is read.

use std::io::{self, Write};

use gridscan::{Grid, Mismatch, Rule, Score, Verification};
use serde_json::{Value, json};

use crate::output::Output;
use crate::style::{Paint, as_text, bar, grouped, plural, side_by_side};
use crate::table::{self, Row};

/// Two rows of as many boards as fit in 80 columns.
const BOARDS_IN_ROW: usize = 5;
const BOARDS_SHOWN: usize = 2 * BOARDS_IN_ROW;

pub struct Report<'a> {
    pub rule: Rule,
    pub has_invalid: bool,
    /// The field that records are grouped by.
    pub by: Option<&'a str>,
}

impl Report<'_> {
    pub fn write_json(
        &self,
        out: &mut impl Write,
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
        report["answer_field"] = totals.answer_field().into();
        report["missing"] = score.missing().into();
        report["accuracy"] = score.accuracy().into();
        report["wrong_grids"] = totals.wrong_grids().into_iter().map(wrong_grid).collect();
        if self.has_invalid {
            report["invalid"] = totals.invalid().into();
        }
        let groups = || totals.groups().map(|(name, score)| (name, score_to_json(score)));
        table::write_json(out, &report, self.by.is_some().then(groups))
    }

    pub fn write_text(
        &self,
        out: &mut Output,
        files: &[(String, Score)],
        totals: &Verification,
    ) -> io::Result<()> {
        const COLUMNS: [&str; 5] = ["grids", "agree", "disagree", "missing", "accuracy"];
        let paint = out.paint;
        let row = |(name, score): (&str, Score)| {
            let numbers =
                [score.grids(), score.agree(), score.disagree(), score.missing()].map(grouped);
            // Half the usual length keeps the row within 80 columns.
            let bar = paint.judged(true, bar(score.accuracy().unwrap_or(0.0) / 2.0));
            Row {
                name: name.to_owned(),
                numbers: numbers.into_iter().chain([accuracy(score)]).collect(),
                bar,
            }
        };
        let sum = [("total", totals.score())];
        if !files.is_empty() {
            let files =
                || files.iter().map(|(name, score)| (name.as_str(), *score)).chain(sum).map(row);
            table::write(out, paint, "file", &COLUMNS, files)?;
            writeln!(out)?;
        }
        if let Some(field) = self.by {
            table::write(out, paint, field, &COLUMNS, || totals.groups().chain(sum).map(row))?;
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
        let mut text = paint.judged(score.wrong() == 0, outcome + ".");
        if (is_terminal || score.missing() > 0) && score.accuracy().is_some() {
            let field = totals
                .answer_field()
                .map(|field| format!(" of `{}`", as_text(field)))
                .unwrap_or_default();
            text += &format!("\nThe accuracy{field} is {}.", accuracy(score));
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

/// It is rounded down, so that only a perfect score shows as 100%.
fn accuracy(score: Score) -> String {
    let tenths =
        (u128::from(score.agree()) * 1000).checked_div((score.agree() + score.wrong()).into());
    tenths.map_or("-".to_owned(), |tenths| format!("{}.{}%", tenths / 10, tenths % 10))
}

fn score_to_json(score: Score) -> Value {
    json!({ "grids": score.grids(), "agree": score.agree(), "disagree": score.disagree(), "missing": score.missing(), "accuracy": score.accuracy() })
}
