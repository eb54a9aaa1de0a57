//! The methods that hand records to the caller.

use std::io;

use super::Scanner;
use crate::batch::{ByPosition, Reject};
use crate::board::Grid;
use crate::error::Error;
use crate::sink::{EachList, Record, ValueList};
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
        mut each: impl FnMut(&[Grid]) -> io::Result<()> + Send,
    ) -> Result<(), Error> {
        let mut grids = Vec::new();
        let mut visit = |masks: &[u16], invalid: &[usize], _: &[_]| {
            grids.clear();
            let mut start = 0;
            for &end in invalid.iter().chain([&masks.len()]) {
                grids.extend(masks[start..end].iter().map(|&mask| Grid::from_low_bits(mask)));
                start = end + 1;
            }
            if grids.is_empty() { Ok(()) } else { each(&grids) }
        };
        self.scan(inputs, &ValueList::new(&copy), &mut EachList(&mut visit))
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
    #[doc(hidden)]
    pub fn visit_verdicts<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        mut each: impl FnMut(&[bool], &[usize]) -> io::Result<()> + Send,
    ) -> Result<(), Error> {
        let classify = |masks: &[u16], verdicts: &mut [bool]| {
            self.simd.classify(self.table.bits(), masks, verdicts)
        };
        self.scan(
            inputs,
            &ByPosition(&ValueList::new(&classify)),
            &mut EachList(&mut |verdicts, invalid, _| each(verdicts, invalid)),
        )
    }

    /// Calls `each` with the masks of all records, a slice at a time and in order. With each slice
    /// come the indices in it of the records that were passed over, whose mask is 0.
    ///
    /// # Errors
    ///
    /// As for [`Self::for_each`].
    #[doc(hidden)]
    pub fn visit_masks<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        mut each: impl FnMut(&[u16], &[usize]) -> io::Result<()> + Send,
    ) -> Result<(), Error> {
        self.scan(
            inputs,
            &ByPosition(&ValueList::new(&copy)),
            &mut EachList(&mut |masks, invalid, _| each(masks, invalid)),
        )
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
        mut each: impl FnMut(Record<'_>) -> io::Result<()> + Send,
    ) -> Result<(), Error> {
        let mut list = ValueList::new(&copy);
        list.needs_rejects = true;
        let mut indices = 0..;
        let mut visit = |masks: &[u16], invalid: &[usize], rejects: &[Reject]| {
            let mut bad = invalid.iter().zip(rejects).peekable();
            for ((at, &mask), index) in masks.iter().enumerate().zip(&mut indices) {
                let reject = bad.next_if(|bad| *bad.0 == at).map(|(_, reject)| reject);
                each(Record { index, grid: reject.map_or(Ok(Grid::from_low_bits(mask)), Err) })?;
            }
            Ok(())
        };
        self.scan(inputs, &ByPosition(&list), &mut EachList(&mut visit))
    }
}

fn copy(masks: &[u16], values: &mut [u16]) {
    values.copy_from_slice(masks);
}
