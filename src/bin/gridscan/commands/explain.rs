use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use gridscan::{Color, Explanation, Format, Grid, Input, Scanner, Window};
use serde_json::{Value, json};

use crate::app::App;
use crate::job::Job;
use crate::options::{Reading, RuleOptions, STDIN};
use crate::output::Output;
use crate::report::ReportFormat;
use crate::style::as_text;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridscan explain BWB/BWW/BWB
  gridscan filter --keep false dump.txt | gridscan explain --json")]
pub struct Explain {
    /// Grids in any one-line spelling; without any, standard input is read
    #[arg(value_name = "GRID")]
    grids: Vec<String>,
    /// Print a line of JSON for each grid
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    rule: RuleOptions,
}

impl Explain {
    pub fn run(self, app: &App) -> Result<()> {
        let rule = self.rule.get();
        let is_json = match app.global.report_format(self.json) {
            ReportFormat::Table(_) => bail!(
                "explanations cannot be written as a table; choose another name, such as one with .jsonl"
            ),
            format => format == ReportFormat::Json,
        };
        let reads_stdin = self.grids.is_empty() || self.grids == [STDIN];
        let arguments = if reads_stdin { 0 } else { self.grids.len() };
        let typed: Vec<Grid> =
            (0..arguments).map(|index| self.parse_argument(index)).collect::<Result<_>>()?;
        let show = |out: &mut Output, gap: &mut &str, grids: &[Grid]| -> io::Result<()> {
            for &grid in grids {
                if is_json {
                    writeln!(out, "{}", to_json(&rule.explain(grid)))?;
                } else {
                    let drawing = rule.draw(grid, |ink, text| out.paint.inked(ink, text));
                    write!(out, "{}{drawing}", std::mem::replace(gap, "\n"))?;
                }
            }
            out.flush()
        };
        let mut gap = "";
        if !reads_stdin {
            return app.with_output(|out| show(out, &mut gap, &typed));
        }
        let job = Job::new(&self.reading, vec![Path::new(STDIN)], rule);
        job.run(app, |scanner, inputs, out| {
            scanner.for_each(inputs, |grids| show(out, &mut gap, grids))
        })
    }

    fn parse_argument(&self, index: usize) -> Result<Grid> {
        let (text, cells) = (&self.grids[index], self.reading.cells.clone().unwrap_or_default());
        let grid = if self.reading.has_masks() {
            parse_mask(text)
        } else {
            cells.parse_grid(text).map_err(Into::into)
        };
        let Err(error) = grid else { return grid };
        // Without quotes, the shell splits a grid into its three rows or its nine cells.
        for words in [3, 9].into_iter().filter_map(|count| self.grids.get(index..index + count)) {
            let joined = words.join(" ");
            if cells.parse_grid(&joined).is_ok() {
                bail!(
                    "found a grid in {} arguments, expected it in one; put it in quotes: '{}'",
                    words.len(),
                    as_text(&joined)
                );
            }
        }
        let hint = if Path::new(text).is_file() {
            " (a file goes to standard input: explain < FILE)"
        } else {
            ""
        };
        Err(error).context(format!("argument {}{hint}", index + 1))
    }
}

fn parse_mask(text: &str) -> Result<Grid> {
    let mut grids = Vec::new();
    let read = Scanner::new().format(Format::Masks).strict(true).for_each(
        Input::bytes("", text.as_bytes()),
        |slice| {
            grids.extend_from_slice(slice);
            Ok(())
        },
    );
    match (read, &grids[..]) {
        (Ok(()), &[grid]) => Ok(grid),
        _ => bail!("found {text:?}, expected a number from 0 to 511"),
    }
}

fn to_json(why: &Explanation) -> Value {
    let window = |window: Window| json!({ "at": window.at(), "black": window.count(Color::Black), "white": window.count(Color::White) });
    json!({
        "grid": why.grid().to_string(),
        "mask": why.grid().mask(),
        "result": why.verdict(),
        "changes": why.changes(),
        "window": why.window().at(),
        "color": why.color().to_string(),
        "flips": why.flips().collect::<Vec<_>>(),
        "windows": why.windows().map(window),
    })
}
