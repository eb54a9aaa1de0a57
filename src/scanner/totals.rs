//! The methods that add grids up.

use super::Scanner;
use crate::board::{Counts, Histogram};
use crate::error::Error;
use crate::sink::{Bins, Counter};
use crate::source::Input;

impl Scanner {
    /// Counts the true and the false grids.
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad.
    pub fn count<'a>(&self, inputs: impl IntoIterator<Item = Input<'a>>) -> Result<Counts, Error> {
        let mut counts = Counts::default();
        self.scan(inputs, &Counter::new(self.table, self.simd), &mut counts)?;
        Ok(counts)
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
