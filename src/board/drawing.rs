//! An explanation in words and in pictures.

use super::{Color, Explanation, Grid, Rule, Window};
use crate::error::counted;

/// The role of some text in a [drawing](Rule::draw), by which a caller can colour it. The drawing
/// is complete without colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Ink {
    /// The grid's name.
    Title,
    /// The word `true` or `false`.
    Verdict(bool),
    /// A cell, three columns wide.
    Cell(Color),
    /// A cell outside the window that is shown.
    Faint,
}

/// A row and a column.
type At = (usize, usize);
/// The lines of one board in a drawing, each nine columns wide.
type Panel = Vec<String>;

impl Rule {
    /// The reason for the verdict on a grid, in a sentence without its full stop.
    ///
    /// ```
    /// let reason = gridscan::Rule::default().reason("BWB/BWW/BWB".parse()?);
    /// assert_eq!(reason, "changing (0,2) to W gives a white square at (0,1)");
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    pub fn reason(self, grid: Grid) -> String {
        let why = self.explain(grid);
        let color = if why.color() == Color::Black { "black" } else { "white" };
        let square = format!("{color} square at {}", position(why.window().at()));
        let flips: Vec<_> = why.flips().map(position).collect();
        match (why.verdict(), flips.len()) {
            (true, 0) => format!("a {square} stands as it is"),
            (true, _) => {
                format!("changing {} to {} gives a {square}", flips.join(" and "), why.color())
            }
            (false, needed) => format!(
                "the closest is a {square}, which needs {}, and the limit is {}",
                counted(needed, "change"),
                self.max_changes(),
            ),
        }
    }

    /// Draws the verdict, its reason, the four windows and the best square, as `gridscan explain`
    /// prints them. `paint` may wrap each piece of text in colour codes.
    #[doc(hidden)]
    pub fn draw(self, grid: Grid, paint: impl Fn(Ink, &str) -> String) -> String {
        let why = self.explain(grid);
        let pen = Pen { why, paint: &paint };
        let name = paint(Ink::Title, &format!("{grid:?}"));
        let verdict = paint(Ink::Verdict(why.verdict()), &why.verdict().to_string());
        let (windows, best) = (side_by_side(&pen.windows()), side_by_side(&pen.best()));
        format!(
            "{name} (mask {}) is {verdict}:\n{}.\n\n{windows}\n{best}",
            grid.mask(),
            self.reason(grid)
        )
    }
}

struct Pen<'a> {
    why: Explanation,
    paint: &'a dyn Fn(Ink, &str) -> String,
}

impl Pen<'_> {
    fn cell(&self, color: Color, is_marked: bool) -> String {
        let text = if is_marked { format!("[{color}]") } else { format!(" {color} ") };
        (self.paint)(Ink::Cell(color), &text)
    }

    fn windows(&self) -> Vec<Panel> {
        let grid = self.why.grid();
        let window = |window: Window| {
            let cell = |color, at| {
                if is_inside(window, at) {
                    self.cell(color, false)
                } else {
                    (self.paint)(Ink::Faint, " · ")
                }
            };
            let mut lines = panel(&format!("at {}", position(window.at())), grid, cell);
            lines.push(format!(" {} black ", window.count(Color::Black)));
            lines.push(format!(" {} white ", window.count(Color::White)));
            lines
        };
        let mut board = panel("board", grid, |color, _| self.cell(color, false));
        board.resize(6, " ".repeat(9));
        [board].into_iter().chain(self.why.windows().map(window)).collect()
    }

    fn best(&self) -> Vec<Panel> {
        let why = self.why;
        let square = |title| {
            panel(title, why.after(), |color, at| self.cell(color, is_inside(why.window(), at)))
        };
        if why.changes() == 0 {
            return vec![square("square")];
        }
        let before = panel("before", why.grid(), |color, at| {
            self.cell(color, why.flips().any(|flip| flip == at))
        });
        let arrow = [" ", " ", "→", " "].map(str::to_owned).to_vec();
        vec![before, arrow, square("after")]
    }
}

fn panel(title: &str, grid: Grid, cell: impl Fn(Color, At) -> String) -> Panel {
    let row =
        |row: usize| [0, 1, 2].map(|column| cell(grid.rows()[row][column], (row, column))).concat();
    vec![format!(" {title:8}"), row(0), row(1), row(2)]
}

fn side_by_side(panels: &[Panel]) -> String {
    let line =
        |row: usize| panels.iter().map(|panel| format!("  {}  ", panel[row])).collect::<String>();
    (0..panels[0].len()).map(|row| line(row).trim_end().to_owned() + "\n").collect()
}

fn is_inside(window: Window, (row, column): At) -> bool {
    let (top, left) = window.at();
    (top..top + 2).contains(&row) && (left..left + 2).contains(&column)
}

fn position((row, column): At) -> String {
    format!("({row},{column})")
}
