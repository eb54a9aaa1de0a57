//! The methods that add grids up.

use super::Scanner;

use crate::board::{Counts, Histogram};
use crate::error::Error;
use crate::sink::{Bins, Counter, EachTally, Tallies, Tally};
use crate::source::Input;

impl Scanner {
    /// Counts the true and the false grids.
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad.
    pub fn count<'a>(&self, inputs: impl IntoIterator<Item = Input<'a>>) -> Result<Counts, Error> {
        let mut tallies = Tallies::new(None, &[]);
        self.scan(inputs, &Counter::new(self.table, self.simd, 0), &mut tallies)?;
        Ok(tallies.total.counts())
    }

    /// Counts the grids, the bad records, and the grids of each [group](Self::group_by). It calls
    /// `each_input`, if there is one, with the name and the counts of each input.
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// let dump = Input::bytes("dump", b"day,grid\n1,BWBWBWBWB\n2,BBBBBBBBB\n1,BBBBBBBBB\n");
    /// let tally = Scanner::new().group_by("day").tally(dump, None)?;
    /// let days: Vec<_> = tally.groups().map(|(day, counts)| (day, counts.falses())).collect();
    /// assert_eq!(days, [("1", 1), ("2", 0)]);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad, if there are more than a million groups, if no
    /// record has a field to group by, or if
    /// `each_input` fails.
    pub fn tally<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        each_input: Option<EachTally<'_>>,
    ) -> Result<Tally, Error> {
        let mut tallies = Tallies::new(each_input, &self.groups);
        self.grouping().scan(
            inputs,
            &Counter::new(self.table, self.simd, self.groups.len()),
            &mut tallies,
        )?;
        if tallies.total.counts().grids() > 0 {
            tallies.fallback.check_all_found()?;
        }
        Ok(tallies.total)
    }

    /// Returns a copy of the scanner that reads the grouping fields, which other methods ignore.
    pub(super) fn grouping(&self) -> Self {
        let mut scanner = self.clone();
        scanner.options.choice.groups.clone_from(&self.groups);
        scanner
    }

    /// Counts how often each grid occurs.
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// let dump = Input::bytes("dump", b"BWBWBWBWB\nWWWWWWWWW\nBWBWBWBWB\n");
    /// let histogram = Scanner::new().histogram(dump)?;
    /// assert_eq!(histogram.get("BWB/WBW/BWB".parse()?), 2);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad.
    pub fn histogram<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
    ) -> Result<Histogram, Error> {
        let mut histogram = Histogram::default();
        self.scan(inputs, &Bins::default(), &mut histogram)?;
        Ok(histogram)
    }
}
