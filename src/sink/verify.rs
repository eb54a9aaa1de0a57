//! Checking another program's answers.

use std::io;

use super::{ChunkResult, Masks, Sink};
use crate::batch::{Batch, Needs};
use crate::board::{Grid, Histogram, Table};
use crate::error::{Error, Hint, NO_ANSWER, Place, Result};
use crate::format::{AnswerFile, Layout};
use crate::scanner::Scanner;
use crate::source::{Cursor, Input, Locator, Source};

/// Where [`Scanner::verify`] finds the answers. Each is true/false, yes/no or 1/0.
#[derive(Debug)]
#[non_exhaustive]
pub enum Answers<'a> {
    /// With the grids: in the first there is of the keys or columns `expected`, `output`,
    /// `answer`, `result` and `label`, bare after a JSON grid, or after `Output:`.
    Stored,
    /// With the grids, in the key or column of this name.
    Named(String),
    /// In an input of their own: one on each line, or one JSON array.
    Separate(Input<'a>),
}

/// A grid whose stored answer is wrong.
#[derive(Clone, Debug)]
pub struct Mismatch {
    place: Place,
    grid: Grid,
    stored: bool,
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

    /// The stored answer. The right one is its opposite.
    pub fn stored(&self) -> bool {
        self.stored
    }
}

/// The totals of [`Scanner::verify`].
#[derive(Clone, Debug, Default)]
pub struct Verification {
    agree: u64,
    disagree: u64,
    histogram: Histogram,
}

impl Verification {
    /// How many answers are right.
    pub fn agree(&self) -> u64 {
        self.agree
    }

    /// How many answers are wrong.
    pub fn disagree(&self) -> u64 {
        self.disagree
    }

    /// The grids that were checked, which shows how much the answers prove.
    pub fn histogram(&self) -> &Histogram {
        &self.histogram
    }
}

impl Scanner {
    /// Compares stored answers with the verdicts, and calls `wrong` for each that differs.
    ///
    /// ```
    /// use gridscan::{Answers, Input, Scanner};
    ///
    /// let cases = Input::bytes("cases", b"grid,expected\nBWBBWWBWB,yes\nBWBWBWBWB,yes\n");
    /// let mut places = Vec::new();
    /// let totals = Scanner::new().verify(cases, Answers::Stored, |wrong| {
    ///     Ok(places.push(wrong.place().to_string()))
    /// })?;
    /// assert_eq!((totals.agree(), places), (1, vec!["cases:3:1".to_owned()]));
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad, or an answer is missing, spare or unreadable. An
    /// error from `wrong` stops the scan, and comes back as
    /// [`ErrorKind::Write`](crate::ErrorKind::Write).
    pub fn verify<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        answers: Answers<'_>,
        wrong: impl FnMut(Mismatch) -> io::Result<()> + Send,
    ) -> Result<Verification, Error> {
        let (mut scanner, mut file) = (self.clone(), None);
        match answers {
            Answers::Stored => {}
            Answers::Named(name) => scanner.options.expected = Some(name),
            Answers::Separate(input) => {
                let source = Source::open(input)?;
                let cursor = Cursor::new(source.name(), self.simd);
                file = Some(AnswerFile::new(source, cursor)?);
            }
        }
        let mut verifier =
            Verifier { table: self.table, file, wrong, totals: Verification::default(), index: 0 };
        scanner.scan(inputs, &mut verifier)?;
        verifier.file.map_or(Ok(()), AnswerFile::finish)?;
        Ok(verifier.totals)
    }
}

struct Verifier<'a, F> {
    table: Table,
    file: Option<AnswerFile<'a>>,
    wrong: F,
    totals: Verification,
    /// The number of the next grid in its input.
    index: u64,
}

/// The records of a chunk. A format that has no offsets or no answers leaves those empty.
#[derive(Clone, Default)]
struct Cases {
    masks: Masks,
    starts: Vec<u32>,
    answers: Vec<Option<bool>>,
}

impl ChunkResult for Cases {
    fn clear(&mut self) {
        self.masks.clear();
        self.starts.clear();
        self.answers.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        self.masks.take(batch);
        let spans = (0..batch.masks.len()).map_while(|index| batch.spans.get(index));
        self.starts.extend(spans.map(|span| span.start as u32));
        self.answers.extend(batch.answers);
    }

    fn skip(&mut self, at: usize) {
        self.masks.skip(at);
        self.starts.push(at as u32);
        self.answers.push(None);
    }
}

impl<F: FnMut(Mismatch) -> io::Result<()> + Send> Sink for Verifier<'_, F> {
    type ChunkResult = Cases;

    fn open(&mut self, _: &Layout) -> Result<()> {
        self.index = 0;
        Ok(())
    }

    fn needs(&self) -> Needs {
        if self.file.is_some() { Needs::Spans } else { Needs::Answers }
    }

    fn bytes_per_grid(&self) -> usize {
        size_of::<(u16, u32, Option<bool>)>()
    }

    fn part(&self) -> Cases {
        Cases::default()
    }

    fn commit(&mut self, part: &mut Cases, locator: &mut Locator<'_>) -> Result<()> {
        for (nth, &mask) in part.masks.0.iter().enumerate() {
            let mut place = || match part.starts.get(nth) {
                Some(&start) => locator.place(start as usize),
                None => locator.grid(self.index + nth as u64),
            };
            let grid = Grid::from_mask(mask);
            let stored = match &mut self.file {
                Some(file) => Some(file.next(grid.is_none(), &mut place)?),
                None => part.answers.get(nth).copied().flatten(),
            };
            let Some(grid) = grid else { continue };
            let stored = stored
                .ok_or_else(|| Error::invalid(NO_ANSWER).hinting(Hint::FIND_ANSWERS).at(place()))?;
            self.totals.histogram.record(grid, 1);
            if stored == self.table.get(grid) {
                self.totals.agree += 1;
            } else {
                self.totals.disagree += 1;
                (self.wrong)(Mismatch { place: place(), grid, stored }).map_err(Error::write)?;
            }
        }
        self.index += part.masks.0.len() as u64;
        Ok(())
    }
}
