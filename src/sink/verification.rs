//! The results of checking answers.

use std::cmp::Reverse;

use super::GroupTotals;
use crate::board::{Grid, Histogram};
use crate::error::{Place, Result};

/// What an absent, null or unreadable answer counts as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Missing {
    /// A missing answer ends the scan with an error.
    #[default]
    Error,
    /// A missing answer counts as wrong.
    Wrong,
    /// A missing answer is counted as missing, and left out of the accuracy.
    Skip,
}

/// A grid whose stored answer is wrong.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub(super) place: Place,
    pub(super) grid: Grid,
    pub(super) stored: bool,
    pub(super) is_missing: bool,
}

impl Mismatch {
    /// Where the record is.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The grid.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// The stored answer, or what a missing one counts as. The right one is its opposite.
    pub fn stored(&self) -> bool {
        self.stored
    }

    /// Whether the answer is wrong because it is [missing](Missing::Wrong).
    pub fn is_missing(&self) -> bool {
        self.is_missing
    }
}

/// How a stored answer compares with the verdict.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Agrees,
    Disagrees,
    IsMissing,
}

/// The number of counts in a [`Score`]: three outcomes on false grids, three on true grids, and the
/// bad records.
pub(super) const CASES: usize = 7;
pub(super) const INVALID: usize = CASES - 1;

impl Outcome {
    #[inline]
    pub fn of(verdict: bool, stored: Option<bool>) -> Self {
        let judged = if stored == Some(verdict) { Self::Agrees } else { Self::Disagrees };
        std::hint::select_unpredictable(stored.is_none(), Self::IsMissing, judged)
    }

    /// The index of this outcome's count, for a grid with this verdict.
    #[inline]
    pub fn case(self, verdict: bool) -> usize {
        3 * usize::from(verdict) + self as usize
    }
}

/// How many answers are right, wrong and missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub(super) counts: [u64; CASES],
    pub(super) policy: Missing,
}

impl Score {
    /// How many grids there are, with or without an answer.
    pub fn grids(&self) -> u64 {
        self.counts[..INVALID].iter().sum()
    }

    /// How many bad records were passed over. They are not among the grids.
    pub fn invalid(&self) -> u64 {
        self.counts[INVALID]
    }

    /// How many answers are right.
    pub fn agree(&self) -> u64 {
        self.count(Outcome::Agrees)
    }

    /// How many answers are present and wrong.
    pub fn disagree(&self) -> u64 {
        self.count(Outcome::Disagrees)
    }

    /// How many answers are absent, null or unreadable.
    pub fn missing(&self) -> u64 {
        self.count(Outcome::IsMissing)
    }

    /// How many answers count as wrong: those that disagree, and under [`Missing::Wrong`] also the
    /// missing ones.
    pub fn wrong(&self) -> u64 {
        self.disagree() + if self.policy == Missing::Wrong { self.missing() } else { 0 }
    }

    /// The share of right answers among those that count as right or wrong. `None` if there are
    /// none.
    pub fn accuracy(&self) -> Option<f64> {
        let counted = self.agree() + self.wrong();
        (counted > 0).then(|| self.agree() as f64 / counted as f64)
    }

    /// The accuracy on the true grids alone.
    pub fn accuracy_true(&self) -> Option<f64> {
        self.on(true).accuracy()
    }

    /// The accuracy on the false grids alone.
    pub fn accuracy_false(&self) -> Option<f64> {
        self.on(false).accuracy()
    }

    /// The mean of the accuracies on true and on false grids. 97% of all grids are true, so always
    /// answering true has a high accuracy, but a balanced one of 0.5.
    pub fn balanced_accuracy(&self) -> Option<f64> {
        Some(self.accuracy_true()?.midpoint(self.accuracy_false()?))
    }

    fn count(&self, outcome: Outcome) -> u64 {
        self.counts[outcome.case(false)] + self.counts[outcome.case(true)]
    }

    /// The score on the grids that have this verdict.
    fn on(mut self, verdict: bool) -> Self {
        self.counts.as_chunks_mut::<3>().0[usize::from(!verdict)].fill(0);
        self
    }
}

/// The totals of checking the answers of one input, or of several.
#[derive(Clone, Debug, Default)]
pub struct Verification {
    pub(super) score: Score,
    pub(super) checked: Histogram,
    pub(super) wrong: Histogram,
    pub(super) groups: GroupTotals<CASES>,
    pub(super) answer_fields: Vec<String>,
}

impl Verification {
    /// How many answers are right.
    pub fn agree(&self) -> u64 {
        self.score.agree()
    }

    /// How many answers are present and wrong.
    pub fn disagree(&self) -> u64 {
        self.score.disagree()
    }

    /// All the counts, and the accuracy.
    pub fn score(&self) -> Score {
        self.score
    }

    /// The grids that were checked, which shows how much the answers prove.
    pub fn histogram(&self) -> &Histogram {
        &self.checked
    }

    /// Each grid that was answered wrongly, and how often. The most frequent come first, and ties
    /// go to the grid with fewer black cells.
    pub fn wrong_grids(&self) -> Vec<(Grid, u64)> {
        let mut grids: Vec<_> = self.wrong.iter().collect();
        grids.sort_by_key(|&(grid, times)| (Reverse(times), grid.mask().count_ones()));
        grids
    }

    /// Each value of the first grouping field with its score, in sorted order.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = (&str, Score)> {
        self.nested_groups(1).map(|(names, score)| (names[0], score))
    }

    /// Each combination of values of the first `depth` grouping fields with its score, in sorted
    /// order.
    pub fn nested_groups(&self, depth: usize) -> impl ExactSizeIterator<Item = (Vec<&str>, Score)> {
        self.groups.sorted(depth).map(|(names, counts)| (names, Score { counts, ..self.score }))
    }

    /// The columns or key paths that the answers came from. There are several if the inputs differ.
    pub fn answer_fields(&self) -> &[String] {
        &self.answer_fields
    }

    pub(super) fn new(policy: Missing) -> Self {
        Self { score: Score { policy, ..Score::default() }, ..Self::default() }
    }

    /// Adds how often each answer was given for one grid.
    pub(super) fn record(&mut self, grid: Grid, verdict: bool, given: [(Option<bool>, u64); 3]) {
        let mut counts = [0; CASES];
        for (answer, times) in given {
            counts[Outcome::of(verdict, answer).case(verdict)] = times;
        }
        let score = Score { counts, ..self.score };
        self.checked.record(grid, score.agree() + score.wrong());
        self.wrong.record(grid, score.wrong());
        self.add_counts(counts);
    }

    pub(super) fn absorb(&mut self, other: Self) -> Result<()> {
        self.add_counts(other.score.counts);
        self.checked += &other.checked;
        self.wrong += &other.wrong;
        for field in other.answer_fields {
            if !self.answer_fields.contains(&field) {
                self.answer_fields.push(field);
            }
        }
        self.groups.absorb(other.groups)
    }

    fn add_counts(&mut self, counts: [u64; CASES]) {
        self.score.counts.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }
}
