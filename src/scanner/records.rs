//! The methods that give records back.

use std::io::Write;
use std::iter::Peekable;
use std::path::Path;

use super::plan::{FilterFormat, Keep, Payload, Target};
use super::planner::Planner;
use super::run::SeenFiles;
use super::{Scanner, context};
use crate::batch::{Collector, Framing, Layout, Ledger};
use crate::board::Table;
use crate::error::{Error, Hint, Policy, Result};
use crate::format::{self, Format, OutputFormat};
use crate::sink::{Joined, OutputFile, Separate, Which, Writing, Written};
use crate::source::{Compression, Cursor, Input, Source, check_for_stale_outputs};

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
        let target = expected.map_or(Target::Any, Target::Named);
        self.write_joined(inputs, Which::All, Payload::Annotated(name), target, out)
    }

    /// Annotates each file into one of its own in `folder`: under its path inside the folder that it
    /// was found in, or else under its name. The `key=value` folders of its path are kept too. Each
    /// has its input's compression, and is whole or absent. An `.npy`, `.npz` or `.g9` file becomes
    /// a `.csv` one, as does JSON of bare grids.
    ///
    /// # Errors
    ///
    /// As for [`Self::annotate`]. If an output is also an input, or two have one name, nothing is
    /// written. Nor is it if an input is a folder and `folder` holds a file that no input accounts for.
    pub fn annotate_into<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        name: &str,
        folder: impl AsRef<Path>,
    ) -> Result<(), Error> {
        let new_extension = |file: &Input<'_>, named| {
            let is_bare = matches!(named, Format::Npy | Format::Npz | Format::G9)
                || named == Format::Json && self.has_bare_grids(file);
            is_bare.then_some(OutputFormat::Csv)
        };
        let files = self.with_outputs(inputs, folder.as_ref(), &new_extension)?;
        self.write_apart(files, Which::All, Payload::Annotated(name))
    }

    /// Whether a regular file holds bare grids, judging by its start. An error is ignored here, and
    /// reported when the file is read.
    fn has_bare_grids(&self, file: &Input<'_>) -> bool {
        let Some(path) = file.as_path().filter(|path| path.is_file()) else { return false };
        let opened = Source::open(Input::path(path), &self.cancel).and_then(|mut source| {
            let mut ledger = Ledger::new(Cursor::new(source.name(), self.simd), Policy::default());
            format::open(&mut source, &mut ledger, &self.options)
        });
        opened.is_ok_and(|(opened, _)| {
            !matches!(
                opened.layout,
                Layout::Empty | Layout::Json { has_objects: true, .. } | Layout::Columns(_)
            )
        })
    }

    /// Writes the records whose verdict is `keep`, or [the bad ones](Keep::Invalid), and flushes
    /// `out`.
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
    /// If an input cannot be read or is bad, or `out` fails; or if records are to stay as they are,
    /// and the inputs differ in format or columns.
    pub fn filter<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        keep: impl Into<Keep>,
        to: FilterFormat,
        out: impl Write + Send,
    ) -> Result<(), Error> {
        let keep = keep.into();
        let (scanner, which, payload) = self.keeping(keep);
        let written = scanner.write_joined(inputs, which, payload, to.into(), out);
        written.map_err(|error| match keep != Keep::Invalid && error.is_about_keeping_records() {
            true => error.also_hinting(Hint::KEEP_ONLY_GRIDS),
            false => error,
        })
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
        keep: impl Into<Keep>,
        folder: impl AsRef<Path>,
    ) -> Result<(), Error> {
        let files = self.with_outputs(inputs, folder.as_ref(), &|_, named| {
            (named == Format::Npz).then_some(OutputFormat::Npy)
        })?;
        let (scanner, which, payload) = self.keeping(keep.into());
        scanner.write_apart(files, which, payload)
    }

    /// The scanner that reads for a filter, which records it writes, and in what form.
    fn keeping(&self, keep: Keep) -> (Self, Which, Payload<'static>) {
        let as_lines = self.whole_records;
        if keep == Keep::Invalid {
            return (self.clone().skip_invalid(true), Which::Bad, Payload::Bad { as_lines });
        }
        let is_kept = Table::from_fn(|grid| Keep::from(self.table.get(grid)) == keep);
        (self.clone(), Which::Matching(is_kept), Payload::Selected { as_lines })
    }

    /// Writes the records of all inputs to one output.
    pub(super) fn write_joined<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        which: Which,
        payload: Payload<'_>,
        target: Target,
        out: impl Write + Send,
    ) -> Result<()> {
        let mut inputs = inputs.into_iter().peekable();
        let mut planner = Planner::new(self, payload, target);
        planner.is_joined = may_be_several(&mut inputs);
        let (mut inputs, paths) = context::survey(inputs);
        planner.keep_context(&paths, &[]);
        let mut output = Joined::new(&planner, out)?;
        self.write_with(&mut inputs, which, &planner, &mut output)?;
        output.finish()
    }

    /// Writes the records of each file to its own output.
    fn write_apart(&self, files: Vec<Input<'_>>, which: Which, payload: Payload<'_>) -> Result<()> {
        let planner = Planner::new(self, payload, Target::Own);
        let mut outputs = Separate::new(&planner, self.threads);
        self.write_with(&mut files.into_iter(), which, &planner, &mut outputs)
    }

    fn write_with(
        &self,
        inputs: &mut dyn Iterator<Item = Input<'_>>,
        which: Which,
        planner: &Planner<'_>,
        output: &mut dyn Collector<Written>,
    ) -> Result<()> {
        let mut scanner = self.clone();
        planner.tell_readers(&mut scanner.options.choice);
        let sink = Writing { which, simd: self.simd, writer: &|input| planner.writer(input) };
        scanner.scan(inputs, &sink, output)
    }

    /// The files of the inputs, each with the path of its output in `folder`.
    fn with_outputs<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        folder: &Path,
        new_extension: &dyn Fn(&Input<'_>, Format) -> Option<OutputFormat>,
    ) -> Result<Vec<Input<'a>>> {
        let mut files = Vec::new();
        let mut seen = SeenFiles::default();
        for input in inputs {
            files.extend(self.files_of(input, &mut seen)?);
        }
        for file in &mut files {
            let path = file.output_in(folder)?;
            let compressor = path.extension().filter(|_| Compression::named_by(&path).is_some());
            let stem = if compressor.is_some() { path.with_extension("") } else { path.clone() };
            // Raw values are written as an archive's are, in a format that the name must show.
            let named = self.options.raw.map(|_| Format::Npz).or(Format::for_path(&path));
            let new = named.and_then(|named| new_extension(file, named));
            let renamed = new.map(|new| stem.with_extension(new.to_string()));
            let renamed =
                renamed.map(|stem| stem.with_added_extension(compressor.unwrap_or_default()));
            file.output = Some(renamed.unwrap_or(path));
        }
        let outputs = files.iter().filter_map(|file| file.output.as_ref());
        OutputFile::check_apart(&Vec::from_iter(outputs.chain(&self.reserved)), &files)?;
        check_for_stale_outputs(folder, &files, &self.reserved, self.options.policy)?;
        Ok(files)
    }
}

fn may_be_several<'a>(inputs: &mut Peekable<impl Iterator<Item = Input<'a>>>) -> bool {
    let is_folder = inputs.peek().and_then(Input::as_path).is_some_and(Path::is_dir);
    is_folder || inputs.size_hint().1 != Some(1)
}
