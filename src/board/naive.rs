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
    windows(rows).any(|window| ['B', 'W'].into_iter().any(|color| count(window, color) >= 3))
}

impl Rule {
    /// The verdict on rows of `B` and `W` of any size, from the naive scanner that counts black
    /// and white in each window. It takes rows as [`can_make_square`] does.
    pub fn holds_in<C: Copy + Into<char>>(self, rows: &[impl AsRef<[C]>]) -> bool {
        let enough = 4_usize.saturating_sub(self.max_changes().into());
        windows(rows).any(|window| {
            let (black, white) = (count(window, 'B'), count(window, 'W'));
            (self.allows(Color::Black) && black >= enough)
                || (self.allows(Color::White) && white >= enough)
        })
    }
}

fn windows<'a, C: Copy + Into<char> + 'a>(
    rows: &'a [impl AsRef<[C]>],
) -> impl Iterator<Item = [char; 4]> {
    rows.windows(2).flat_map(|pair| {
        let (upper, lower) = (pair[0].as_ref().windows(2), pair[1].as_ref().windows(2));
        upper.zip(lower).map(|(top, bottom)| [top[0], top[1], bottom[0], bottom[1]].map(Into::into))
    })
}

fn count(window: [char; 4], color: char) -> usize {
    window.into_iter().filter(|&cell| cell == color).count()
}
