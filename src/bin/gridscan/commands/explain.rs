use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use gridscan::{Color, Explanation, Format, Grid, Input, Rule, Scanner, Window};
use serde_json::{Value, json};

use crate::App;
use crate::job::Job;
use crate::options::{Reading, RuleOptions, STDIN};
use crate::output::Output;
use crate::style::{Paint, plural, side_by_side};

/// Show why a grid is true or false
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
        let (rule, cells) = (self.rule.get(), self.reading.cells.clone().unwrap_or_default());
        let reads_stdin = self.grids.is_empty() || self.grids == [STDIN];
        let parse = |(index, text): (usize, &String)| {
            let hint = if Path::new(text).is_file() {
                " (a file goes to standard input: explain < FILE)"
            } else {
                ""
            };
            let grid = if self.reading.has_masks() {
                parse_mask(text)
            } else {
                cells.parse_grid(text).map_err(Into::into)
            };
            grid.with_context(|| format!("argument {}{hint}", index + 1))
        };
        let typed: Vec<Grid> = self
            .grids
            .iter()
            .filter(|_| !reads_stdin)
            .enumerate()
            .map(parse)
            .collect::<Result<_>>()?;
        let show = |out: &mut Output, gap: &mut &str, grids: &[Grid]| -> io::Result<()> {
            for &grid in grids {
                if self.json {
                    writeln!(out, "{}", to_json(&rule.explain(grid)))?;
                } else {
                    let drawing = draw(grid, rule, out.paint);
                    write!(out, "{}{drawing}", std::mem::replace(gap, "\n"))?;
                }
            }
            out.flush()
        };
        let mut gap = "";
        if !reads_stdin {
            return app.with_output(|out| show(out, &mut gap, &typed));
        }
        let job = Job {
            reading: &self.reading,
            rule,
            paths: vec![Path::new(STDIN)],
            also_reads: None,
            also_writes: None,
        };
        job.run(app, |scanner, inputs, out| {
            scanner.for_each(inputs, |grids| show(out, &mut gap, grids))
        })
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

/// The reason for a verdict, in a sentence.
pub fn reason(grid: Grid, rule: Rule) -> String {
    let why = rule.explain(grid);
    let color = if why.color() == Color::Black { "black" } else { "white" };
    let square = format!("{color} square at {}", position(why.window().at()));
    let flips: Vec<_> = why.flips().map(position).collect();
    match (why.verdict(), flips.len()) {
        (true, 0) => format!("a {square} stands as it is"),
        (true, _) => {
            format!("changing {} to {} gives a {square}", flips.join(" and "), why.color())
        }
        (false, needed) => format!(
            "no window serves; the nearest, a {square}, needs {} and the limit is {}",
            plural(needed as u64, "change"),
            rule.max_changes(),
        ),
    }
}

fn position((row, column): (usize, usize)) -> String {
    format!("({row},{column})")
}

fn draw(grid: Grid, rule: Rule, paint: Paint) -> String {
    let why = rule.explain(grid);
    let inside = |window: Window, (row, column): (usize, usize)| {
        let (top, left) = window.at();
        (top..top + 2).contains(&row) && (left..left + 2).contains(&column)
    };
    let panel = |title: &str, grid: Grid, cell: &dyn Fn(Color, (usize, usize)) -> String| {
        let row = |row: usize| {
            [0, 1, 2].map(|column| cell(grid.rows()[row][column], (row, column))).concat()
        };
        vec![format!(" {title:8}"), row(0), row(1), row(2)]
    };
    let window = |window: Window| {
        let cell = |color, at| {
            if inside(window, at) { paint.cell(color, false) } else { paint.faint(" · ") }
        };
        let mut lines = panel(&format!("at {}", position(window.at())), grid, &cell);
        lines.push(format!(" {} black ", window.count(Color::Black)));
        lines.push(format!(" {} white ", window.count(Color::White)));
        lines
    };
    let mut board = panel("board", grid, &|color, _| paint.cell(color, false));
    board.resize(6, " ".repeat(9));
    let windows: Vec<_> = [board].into_iter().chain(why.windows().map(window)).collect();

    let before =
        panel("before", grid, &|color, at| paint.cell(color, why.flips().any(|flip| flip == at)));
    let after =
        panel("after", why.after(), &|color, at| paint.cell(color, inside(why.window(), at)));
    let arrow = [" ", " ", "→", " "].map(str::to_owned).to_vec();
    let best = if why.changes() == 0 {
        vec![panel("square", grid, &|color, at| paint.cell(color, inside(why.window(), at)))]
    } else {
        vec![before, arrow, after]
    };

    let verdict = paint.judged(why.verdict(), why.verdict());
    let name = paint.bold(format_args!("{grid:?}"));
    format!(
        "{name} (mask {}) is {verdict}:\n{}.\n\n{}\n{}",
        grid.mask(),
        reason(grid, rule),
        side_by_side(&windows),
        side_by_side(&best)
    )
}
