//! Handing the grids to the caller.

use std::io;

use super::{ChunkResult, Masks, Sink};
use crate::board::Grid;
use crate::error::{Error, Result};
use crate::scanner::Scanner;
use crate::source::{Input, Locator};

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
    /// as [`ErrorKind::Write`](crate::ErrorKind::Write).
    pub fn for_each<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        each: impl FnMut(&[Grid]) -> io::Result<()> + Send,
    ) -> Result<(), Error> {
        self.scan(inputs, &mut Collector { each, grids: Vec::new() })
    }
}

struct Collector<F> {
    each: F,
    grids: Vec<Grid>,
}

impl<F: FnMut(&[Grid]) -> io::Result<()> + Send> Sink for Collector<F> {
    type ChunkResult = Masks;

    fn bytes_per_grid(&self) -> usize {
        size_of::<u16>()
    }

    fn part(&self) -> Masks {
        Masks::default()
    }

    fn commit(&mut self, part: &mut Masks, _: &mut Locator<'_>) -> Result<()> {
        self.grids.clear();
        self.grids.extend(part.0.iter().copied().filter_map(Grid::from_mask));
        if self.grids.is_empty() { Ok(()) } else { (self.each)(&self.grids).map_err(Error::write) }
    }
}
