//! The method that checks another program's answers.

use std::io;
use std::sync::Mutex;

use super::Scanner;
use crate::error::Error;
use crate::exec::lock;
use crate::format;
use crate::sink::{Checker, Mismatch, Mismatches, Verification};
use crate::source::{Input, Source};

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
        let mut scanner = self.clone();
        let mut file = None;
        scanner.options.choice.has_answers = !matches!(answers, Answers::Separate(_));
        match answers {
            Answers::Stored => {}
            Answers::Named(name) => scanner.options.choice.answer = Some(name),
            Answers::Separate(input) => {
                let source = Source::open(input, &self.cancel)?;
                file = Some(Mutex::new(format::open_answers(source, self.simd, false)?));
            }
        }
        let checker = Checker::new(self.table, file.as_ref());
        let mut mismatches = Mismatches { wrong, totals: Verification::default() };
        scanner.scan(inputs, &checker, &mut mismatches)?;
        file.map_or(Ok(()), |file| lock(&file).finish())?;
        Ok(mismatches.totals)
    }
}
