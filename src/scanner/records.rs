//! The methods that give records back.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Scanner;
use super::copies::Copies;
use crate::batch::{Collector, Frame, Framing, Layout};
use crate::board::Table;
use crate::error::{Error, Hint, Result};
use crate::format::OutputFormat;
use crate::sink::{Annotate, Filter, Joined, Kept, OutputFile, Separate};
use crate::source::{Compression, Input};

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
    /// Writes every record back with its verdict in a new field `name`, and flushes `out`.
    ///
    /// A table gains a column, and a JSON object a key after its last value. All other bytes of a
    /// record stay as they are. Bare grids become CSV. A bad record that is
    /// [passed over](Self::skip_invalid) gets a null, or is left out if it is too broken for that.
    ///
    /// The output has the input's format. If that is not the `expected` one, this is an error.
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// let dump = Input::bytes("dump", b"id;grid\n007;BWBBWWBWB\n");
    /// let mut out = Vec::new();
    /// Scanner::new().annotate(dump, "result", None, &mut out)?;
    /// assert_eq!(out, b"id;grid;result\n007;BWBBWWBWB;true\n");
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad, or `out` fails; if the name is already there; or if
    /// the inputs differ in format or columns.
    pub fn annotate<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        name: &str,
        expected: Option<OutputFormat>,
        out: impl Write + Send,
    ) -> Result<(), Error> {
        let separator = if expected == Some(OutputFormat::Tsv) { b'\t' } else { b',' };
        let sink = Annotate { table: self.table, simd: self.simd, name, separator };
        let framing = Expecting { sink: &sink, expected };
        let mut output = Joined::new(&framing, out)?;
        self.adding(name).scan(inputs, &sink, &mut output)?;
        output.finish()
    }

    /// Annotates each file into one of its own in `folder`: under its path inside the folder that it
    /// was found in, or else under its name. Each has its input's compression, and is whole or
    /// absent. An `.npy`, `.npz` or `.g9` file becomes a `.csv` one.
    ///
    /// # Errors
    ///
    /// As for [`Self::annotate`]. If an output is also an input, or two have one name, nothing is written.
    pub fn annotate_into<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        name: &str,
        folder: impl AsRef<Path>,
    ) -> Result<(), Error> {
        let (files, paths) =
            outputs(inputs, folder.as_ref(), &[("npy", "csv"), ("npz", "csv"), ("g9", "csv")])?;
        let sink = Annotate { table: self.table, simd: self.simd, name, separator: b',' };
        self.adding(name).scan(files, &sink, &mut Separate::new(&sink, paths, self.threads))
    }

    fn adding(&self, name: &str) -> Self {
        let mut scanner = self.clone();
        scanner.options.choice.added = Some(name.to_owned());
        scanner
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
        let mut copies = Copies::new(Some(to), self.whole_records);
        copies.hint_on_mixing = Some(Hint::KEEP_ONLY_GRIDS);
        let mut output = Joined::new(&copies, out)?;
        self.filter_with(inputs, keep, &copies, &mut output)?;
        output.finish()
    }

    /// Filters each file into one of its own, in its own format, as [`Self::annotate_into`] does.
    /// Problem text becomes `lines`, and an `.npz` file an `.npy` one.
    ///
    /// # Errors
    ///
    /// As for [`Self::annotate_into`].
    pub fn filter_into<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        keep: bool,
        folder: impl AsRef<Path>,
    ) -> Result<(), Error> {
        let (files, paths) = outputs(inputs, folder.as_ref(), &[("npz", "npy")])?;
        let copies = Copies::new(None, self.whole_records);
        self.filter_with(files, keep, &copies, &mut Separate::new(&copies, paths, self.threads))
    }

    fn filter_with<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        keep: bool,
        copies: &Copies,
        output: &mut dyn Collector<Kept>,
    ) -> Result<()> {
        let table = Table::from_fn(|grid| self.table.get(grid) == keep);
        self.scan(
            inputs,
            &Filter { table, simd: self.simd, copier: &|layout| copies.copier(layout) },
            output,
        )
    }
}

/// The files of the inputs, and the path of each one's output, with these changes of extension.
fn outputs<'a>(
    inputs: impl IntoIterator<Item = Input<'a>>,
    folder: &Path,
    renamed: &[(&str, &str)],
) -> Result<(Vec<Input<'a>>, Vec<PathBuf>)> {
    let mut files = Vec::new();
    for input in inputs {
        files.extend(input.files()?);
    }
    let path_of = |file: &Input<'_>| {
        let path = folder.join(file.output_name()?);
        let compressor = path.extension().filter(|_| Compression::named_by(&path).is_some());
        let stem = if compressor.is_some() { path.with_extension("") } else { path.clone() };
        let change = renamed
            .iter()
            .find(|(from, _)| stem.extension().is_some_and(|own| own.eq_ignore_ascii_case(from)));
        Ok(change.map_or(path.clone(), |(_, to)| {
            stem.with_extension(to).with_added_extension(compressor.unwrap_or_default())
        }))
    };
    let paths: Vec<_> = files.iter().map(path_of).collect::<Result<_>>()?;
    OutputFile::check_apart(&paths, &files)?;
    Ok((files, paths))
}

/// Refuses an input that would be annotated in another format than the caller expects.
struct Expecting<'a> {
    sink: &'a Annotate<'a>,
    expected: Option<OutputFormat>,
}

impl Framing for Expecting<'_> {
    fn frame(&self, layout: &Layout) -> Result<Box<dyn Frame>> {
        let is_expected = match (self.expected, layout) {
            (Some(format), Layout::Columns(_)) => format.fits(layout),
            (None | Some(OutputFormat::Lines), _) | (_, Layout::Empty) => true,
            (Some(format), Layout::Table(_)) => format.fits(layout),
            (Some(format), Layout::Json { has_objects: true, .. }) => {
                format == OutputFormat::Json || format.fits(layout)
            }
            (Some(format), _) => matches!(format, OutputFormat::Csv | OutputFormat::Tsv),
        };
        match self.expected {
            Some(format) if !is_expected => Err(Error::invalid(format!(
                "found records that cannot be annotated as {format}: they keep their format, and bare grids become csv"
            ))),
            _ => self.sink.frame(layout),
        }
    }

    fn check_next(&self, first: &Layout, next: &Layout) -> Result<()> {
        self.sink.check_next(first, next)
    }
}
