//! The methods that write verdicts and grids.

use std::io::Write;

use super::Scanner;
use crate::batch::{Encoding, Layout, Wording};
use crate::board::Table;
use crate::error::{Error, Hint, Result};
use crate::format::{OutputFormat, VerdictFormat};
use crate::sink::{Convert, Encoded, Filter, MaskList, Numbered, OneHeader, Output, Verdicts};
use crate::source::Input;

/// How [`Scanner::filter`] writes the grids that it keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FilterFormat {
    /// Records that are whole lines or CSV rows stay as they are, with their other fields and the
    /// header. Others are written as [`OutputFormat::Lines`].
    Original,
    /// Records that have this format stay as they are, and others are converted to it.
    OriginalIf(OutputFormat),
    /// Only the grids are written, in this format.
    Convert(OutputFormat),
}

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
        if to == VerdictFormat::Npy && self.options.tolerance.skip_invalid {
            let message = "an npy array cannot mark invalid records";
            return Err(Error::invalid(message).hinting(Hint::MARK_INVALID));
        }
        self.write(&mut inputs.into_iter(), to.encoding(&self.table), false, Box::new(out))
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
        let encoding = Encoding { wording: Wording::ByGrid(to.phrases()), frame: to.frame(None) };
        self.write(&mut inputs.into_iter(), encoding, self.tell_dropped, Box::new(out))
    }

    fn write(
        &self,
        inputs: &mut dyn Iterator<Item = Input<'_>>,
        Encoding { wording, frame }: Encoding,
        tell_dropped: bool,
        out: Box<dyn Write + Send + '_>,
    ) -> Result<()> {
        let mut output = Output { frame, out };
        match wording {
            Wording::ByGrid(phrases) => self.scan(
                inputs,
                &Convert { encoded: Encoded::new(phrases), tell_dropped },
                &mut output,
            )?,
            Wording::ByVerdict(words) => {
                self.scan(inputs, &Verdicts::new(words, self.table, self.simd), &mut output)?
            }
            Wording::Numbered { opening, endings } => {
                let mut rows = Numbered { opening, endings, output: &mut output, index: 0 };
                self.scan(inputs, &MaskList::default(), &mut rows)?;
            }
        }
        output.finish()
    }

    /// Writes the records whose verdict is `keep`, and flushes `out`.
    ///
    /// ```
    /// use gridscan::{FilterFormat, Input, Scanner};
    ///
    /// let dump = Input::bytes("dump", b"id,grid\n7,BWBBWWBWB\n8,bwb/wbw/bwb\n");
    /// let mut out = Vec::new();
    /// Scanner::new().filter(dump, false, FilterFormat::Original, &mut out)?;
    /// assert_eq!(out, b"id,grid\n8,bwb/wbw/bwb\n");
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad, or `out` fails; or if CSV rows are to stay as they
    /// are, and the inputs do not share one header.
    pub fn filter<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        keep: bool,
        to: FilterFormat,
        out: impl Write + Send,
    ) -> Result<(), Error> {
        let format = match to {
            FilterFormat::Original => OutputFormat::Lines,
            FilterFormat::OriginalIf(format) | FilterFormat::Convert(format) => format,
        };
        let copies = &|layout: &Layout| {
            let has_lines = matches!(
                layout,
                Layout::Lines
                    | Layout::Masks
                    | Layout::Table(_)
                    | Layout::Json { by_line: true, .. }
            );
            match to {
                FilterFormat::Original => has_lines,
                FilterFormat::OriginalIf(format) => format.fits(layout),
                FilterFormat::Convert(_) => false,
            }
        };
        let sink = Filter {
            table: Table::from_fn(|grid| self.table.get(grid) == keep),
            simd: self.simd,
            copies,
            tell_dropped: !matches!(to, FilterFormat::Convert(_)),
            encoded: Encoded::new(format.phrases()),
            // Only JSON Lines can have such a record.
            among_lines: |grid| OutputFormat::Jsonl.record(grid),
        };
        let mut collector = OneHeader::new(Output { frame: format.frame(None), out }, copies);
        self.scan(inputs, &sink, &mut collector)?;
        collector.output.finish()
    }
}
