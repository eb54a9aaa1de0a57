//! The methods that write only verdicts or grids.

use std::io::Write;
use std::sync::Arc;

use super::Scanner;
use super::plan::{Payload, Target};
use crate::batch::{ByPosition, Encoding, Needs, RecordWriter, Wording};
use crate::error::{Error, Hint, Result};
use crate::format::{OutputFormat, VerdictFormat};
use crate::sink::{Backlog, Numbered, Output, Phrases, Verdicts, Which, Writing};
use crate::source::Input;

impl Scanner {
    /// Writes the verdict on each grid, and flushes `out`. A record that is
    /// [passed over](Self::skip_invalid) gets `invalid`.
    ///
    /// ```
    /// use gridscan::{Input, Scanner, VerdictFormat};
    ///
    /// let dump = Input::bytes("dump", b"BWBBWWBWB\nBWBWBWBWB\n");
    /// let mut out = Vec::new();
    /// Scanner::new().classify(dump, VerdictFormat::Lines, &mut out)?;
    /// assert_eq!(out, b"true\nfalse\n");
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad, or `out` fails. It then holds at most the verdicts
    /// before the error. [`VerdictFormat::Npy`] has no `invalid`, and refuses to pass over records.
    pub fn classify<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        to: VerdictFormat,
        out: impl Write + Send,
    ) -> Result<(), Error> {
        if to == VerdictFormat::Npy && self.options.policy.skip_invalid {
            let message = "an npy array cannot mark invalid records";
            return Err(Error::invalid(message).hinting(Hint::MARK_INVALID));
        }
        self.write_verdicts(&mut inputs.into_iter(), to.encoding(&self.table), Box::new(out))
    }

    /// Writes the grids in another format, and flushes `out`.
    ///
    /// ```
    /// use gridscan::{Input, OutputFormat, Scanner};
    ///
    /// let mut out = Vec::new();
    /// Scanner::new().convert(Input::bytes("dump", b"BWB/BWW/BWB"), OutputFormat::Masks, &mut out)?;
    /// assert_eq!(out, b"333\n");
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad, or `out` fails. It then holds at most the grids
    /// before the error.
    pub fn convert<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        to: OutputFormat,
        out: impl Write + Send,
    ) -> Result<(), Error> {
        let payload = Payload::Selected { as_lines: false };
        self.write_joined(inputs, Which::All, payload, Target::Grids(to), out)
    }

    fn write_verdicts(
        &self,
        inputs: &mut dyn Iterator<Item = Input<'_>>,
        Encoding { wording, frame }: Encoding,
        out: Box<dyn Write + Send + '_>,
    ) -> Result<()> {
        let mut output = Output { frame, out };
        match wording {
            Wording::ByGrid(phrases) => {
                let phrases: Arc<dyn RecordWriter> = Arc::new(Phrases::new(phrases));
                let writer = &|_: &_| Ok((phrases.clone(), Needs::MASKS));
                let sink = Writing { which: Which::All, simd: self.simd, writer };
                self.scan(inputs, &ByPosition(&sink), &mut output)?
            }
            Wording::ByVerdict(words) => self.scan(
                inputs,
                &ByPosition(&Verdicts::new(words, self.table, self.simd)),
                &mut output,
            )?,
            Wording::Numbered { opening, endings } => {
                let backlog = &Backlog::new(opening, endings);
                let mut rows = Numbered::new(backlog, &mut output);
                let outcome =
                    backlog.with_sink(|sink| self.scan(inputs, &ByPosition(sink), &mut rows));
                // The rows before a bad record are written too.
                outcome.and(rows.write_down_to(0))?;
            }
        }
        output.finish()
    }
}
