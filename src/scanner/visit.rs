//! The methods that hand records to the caller.

use std::io;

use super::Scanner;
use crate::batch::Needs;
use crate::board::Grid;
use crate::error::Error;
use crate::sink::{EachRecord, EachSlice, EachValues, GridList, Record, Slices};
use crate::source::Input;

impl Scanner {
    /// Calls `each` with all the grids, a slice at a time and in order.
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// let mut grids = Vec::new();
    /// let dump = Input::bytes("dump", b"[[1,0,1],[1,0,0],[1,0,1]]");
    /// Scanner::new().for_each(dump, |slice| Ok(grids.extend_from_slice(slice)))?;
    /// assert_eq!(grids, ["BWB/BWW/BWB".parse()?]);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad. An error from `each` stops the scan, and comes back
    /// as [`ErrorKind::Write`](crate::error::ErrorKind::Write).
    pub fn for_each<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        each: impl FnMut(&[Grid]) -> io::Result<()> + Send,
    ) -> Result<(), Error> {
        self.scan(inputs, &GridList::new(Needs::MASKS), &mut EachSlice(each))
    }

    /// Calls `each` with the verdicts on all records, a slice at a time and in order. With each slice
    /// come the indices in it of the records that were [passed over](Self::skip_invalid), which are false.
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// let dump = Input::bytes("dump", b"BWBBWWBWB\nBWBBXWBWB\nBWBWBWBWB\n");
    /// let (mut verdicts, mut bad) = (Vec::new(), Vec::new());
    /// Scanner::new().skip_invalid(true).visit_verdicts(dump, |slice, invalid| {
    ///     bad.extend(invalid.iter().map(|index| verdicts.len() + index));
    ///     Ok(verdicts.extend_from_slice(slice))
    /// })?;
    /// assert_eq!((verdicts, bad), (vec![true, false, false], vec![1]));
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::for_each`].
    pub fn visit_verdicts<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        each: impl FnMut(&[bool], &[usize]) -> io::Result<()> + Send,
    ) -> Result<(), Error> {
        let classify = |masks: &[u16], verdicts: &mut [bool]| {
            self.simd.classify(self.table.bits(), masks, verdicts)
        };
        self.scan(inputs, &Slices::new(&classify), &mut EachValues(each))
    }

    /// The same with masks. That of a record which was passed over is 0.
    ///
    /// # Errors
    ///
    /// As for [`Self::for_each`].
    pub fn visit_masks<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        each: impl FnMut(&[u16], &[usize]) -> io::Result<()> + Send,
    ) -> Result<(), Error> {
        let copy = |masks: &[u16], values: &mut [u16]| values.copy_from_slice(masks);
        self.scan(inputs, &Slices::new(&copy), &mut EachValues(each))
    }

    /// Calls `each` with every record in order, also with those that are
    /// [passed over](Self::skip_invalid).
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// let dump = Input::bytes("dump", b"BWBBWWBWB\nBWBBXWBWB\nBWBWBWBWB\n");
    /// let mut seen = Vec::new();
    /// Scanner::new().skip_invalid(true).for_each_record(dump, |record| {
    ///     let what = match record.grid() {
    ///         Ok(grid) => grid.mask().to_string(),
    ///         Err(reject) => reject.error().reason()[..9].to_owned(),
    ///     };
    ///     Ok(seen.push(format!("{}: {what}", record.index())))
    /// })?;
    /// assert_eq!(seen, ["0: 333", "1: found `X`", "2: 341"]);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::for_each`].
    pub fn for_each_record<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        each: impl FnMut(Record<'_>) -> io::Result<()> + Send,
    ) -> Result<(), Error> {
        let sink = GridList::new(Needs { rejects: true, ..Needs::MASKS });
        self.scan(inputs, &sink, &mut EachRecord { each, index: 0 })
    }
}
