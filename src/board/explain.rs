//! Why a grid is true or false.

use super::rule::WINDOWS;
use super::{Color, Grid, Rule};

/// One of the four 2×2 windows of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    grid: Grid,
    cells: u16,
}

impl Window {
    /// The row and column of the top left cell, counted from 0.
    pub fn at(self) -> (usize, usize) {
        row_and_column(self.cells.trailing_zeros() as usize)
    }

    /// How many of the four cells have this colour.
    pub fn count(self, color: Color) -> u8 {
        4 - self.other_than(color).count_ones() as u8
    }

    fn other_than(self, color: Color) -> u16 {
        match color {
            Color::Black => self.cells & !self.grid.mask(),
            Color::White => self.cells & self.grid.mask(),
        }
    }
}

/// A verdict with its reason: the best square, and the cells to change for it.
///
/// The best square needs the fewest changes. Ties go to the first window in reading order, then
/// to black. A false grid has a best square too; it needs more changes than the rule allows.
///
/// ```
/// use gridscan::{Color, Rule};
///
/// // B W B      B W W
/// // B W W  ->  B W W
/// // B W B      B W B
/// let why = Rule::default().explain("BWB/BWW/BWB".parse()?);
/// assert!(why.verdict());
/// assert_eq!((why.window().at(), why.color()), ((0, 1), Color::White));
/// assert_eq!(why.flips().collect::<Vec<_>>(), [(0, 2)]);
/// assert_eq!(why.after(), "BWW/BWW/BWB".parse()?);
/// # Ok::<(), gridscan::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Explanation {
    verdict: bool,
    window: Window,
    color: Color,
}

impl Rule {
    /// The verdict on a grid, with its reason.
    pub fn explain(self, grid: Grid) -> Explanation {
        let verdict = self.holds(grid);
        windows(grid)
            .into_iter()
            .flat_map(|window| {
                [Color::Black, Color::White].map(|color| Explanation { verdict, window, color })
            })
            .filter(|square| self.allows(square.color))
            .min_by_key(Explanation::changes)
            .expect("every rule allows a colour")
    }
}

impl Explanation {
    /// The grid before any change.
    pub fn grid(&self) -> Grid {
        self.window.grid
    }

    /// Whether the grid is true.
    pub fn verdict(&self) -> bool {
        self.verdict
    }

    /// All four windows, in reading order.
    pub fn windows(&self) -> [Window; 4] {
        windows(self.grid())
    }

    /// The window of the best square.
    pub fn window(&self) -> Window {
        self.window
    }

    /// The colour of the best square.
    pub fn color(&self) -> Color {
        self.color
    }

    /// How many cells must change for the best square.
    pub fn changes(&self) -> u8 {
        4 - self.window.count(self.color)
    }

    /// The row and column of each cell that must change, in reading order.
    pub fn flips(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let flips = self.window.other_than(self.color);
        (0..9).filter(move |bit| flips >> bit & 1 == 1).map(row_and_column)
    }

    /// The grid after the cells of [`Self::flips`] have changed.
    pub fn after(&self) -> Grid {
        Grid::from_low_bits(self.grid().mask() ^ self.window.other_than(self.color))
    }
}

fn windows(grid: Grid) -> [Window; 4] {
    WINDOWS.map(|cells| Window { grid, cells })
}

fn row_and_column(bit: usize) -> (usize, usize) {
    (bit / 3, bit % 3)
}
