//! The plain scanners, for a grid of any size: the oracle of the tests and the baseline of the
//! benchmarks. They share no code with the bitboard.

use super::{Color, Rule};

/// Whether changing at most one cell gives a 2×2 square of `B` or of `W`.
///
/// This is the naive scanner that tries each colour in each window and stops at the first that
/// serves. The rows hold `char`s or bytes and may have any size. A cell that is neither `B` nor
/// `W` has to change for either colour; [`Grid::from_rows`](crate::Grid::from_rows) refuses it.
///
/// ```
/// assert!(gridscan::can_make_square(&[
///     vec!['B', 'W', 'B'],
///     vec!['B', 'W', 'W'],
///     vec!['B', 'W', 'B'],
/// ]));
/// assert!(!gridscan::can_make_square(&[b"BWBW", b"WBWB"]));
/// ```
pub fn can_make_square<C: Copy + Into<char>>(rows: &[impl AsRef<[C]>]) -> bool {
    any_window(rows, |window| count(window, 'B') >= 3 || count(window, 'W') >= 3)
}

impl Rule {
    /// The verdict on rows of `B` and `W` of any size, from the naive scanner that counts black
    /// and white in each window. It takes rows as [`can_make_square`] does.
    #[inline]
    pub fn holds_in<C: Copy + Into<char>>(self, rows: &[impl AsRef<[C]>]) -> bool {
        let enough = 4_usize.saturating_sub(self.max_changes().into());
        any_window(rows, |window| {
            let (black, white) = (count(window, 'B'), count(window, 'W'));
            (self.allows(Color::Black) & (black >= enough))
                | (self.allows(Color::White) & (white >= enough))
        })
    }
}

/// Whether the four cells of some 2×2 window pass the test.
#[inline]
fn any_window<C: Copy + Into<char>>(
    rows: &[impl AsRef<[C]>],
    test: impl Fn([char; 4]) -> bool,
) -> bool {
    for [upper, lower] in rows.array_windows() {
        let (upper, lower) = (upper.as_ref(), lower.as_ref());
        for right in 1..upper.len().min(lower.len()) {
            let left = right - 1;
            if test([
                upper[left].into(),
                upper[right].into(),
                lower[left].into(),
                lower[right].into(),
            ]) {
                return true;
            }
        }
    }
    false
}

#[inline]
fn count(window: [char; 4], color: char) -> usize {
    window.into_iter().filter(|&cell| cell == color).count()
}
