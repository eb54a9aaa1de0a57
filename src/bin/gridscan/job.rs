//! A run that reads files: its inputs, its scanner, and the file of its rejects.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, absolute};

use anyhow::{Context, Result, bail};
use gridscan::{Event, Input, Rule, Scanner};

use crate::app::App;
use crate::options::{Files, Reading, check_extension, input};
use crate::output::Output;
use crate::rejects::Rejects;
use crate::report::ReportFormat;
use crate::style::as_text;
use crate::wildcards;

/// What a command reads, and what it writes besides its results.
pub struct Job<'a> {
    pub reading: &'a Reading,
    pub rule: Rule,
    pub paths: Vec<&'a Path>,
    pub also_reads: Option<&'a Path>,
    pub also_writes: Option<&'a Path>,
    /// The folder in which each input has its own output, which is kept even if a later input
    /// fails.
    pub out_dir: Option<&'a Path>,
}

impl<'a> Job<'a> {
    /// A job that reads only these paths, and writes only its results.
    pub fn new(reading: &'a Reading, paths: Vec<&'a Path>, rule: Rule) -> Self {
        Self { reading, rule, paths, also_reads: None, also_writes: None, out_dir: None }
    }

    pub fn of_files(files: &'a Files, rule: Rule) -> Self {
        Self::new(&files.reading, files.paths(), rule)
    }

    /// Checks the outputs, expands the inputs, and runs `work`. All outputs are complete if this
    /// returns `Ok`.
    pub fn run<T, E: Into<anyhow::Error>>(
        self,
        app: &App,
        work: impl FnOnce(Scanner, Vec<Input<'static>>, &mut Output) -> Result<T, E>,
    ) -> Result<T> {
        check_extension(self.reading.rejects.as_deref(), false)?;
        check_extension(self.also_writes, true)?;
        let mut inputs = self.inputs()?;
        let scanned = inputs.len();
        inputs.extend(self.also_reads.map(input));
        let written: Vec<_> =
            self.reading.rejects.as_deref().into_iter().chain(self.also_writes).collect();
        app.check_outputs(&written, &inputs)?;
        inputs.truncate(scanned);

        if inputs.iter().any(Input::is_stdin) && io::stdin().is_terminal() {
            app.console
                .note("waiting for grids from the terminal; end them with Ctrl-D, or name a file");
        }

        let mut scanner = app.scanner(self.reading, self.rule);
        let mut rejects = None;
        if let Some(path) = &self.reading.rejects {
            self.make_room_for(path)?;
            let file = Rejects::new(
                app.create_side_file(path)?,
                ReportFormat::named_by(path),
                self.out_dir.is_some(),
            )?;
            let (writer, marker, console) = (file.clone(), file.clone(), app.console.clone());
            scanner = scanner
                .reserve_output(path)
                .on_reject(move |reject| writer.write(reject))
                .on_event(move |event| {
                    if let Event::Finished { .. } = event {
                        marker.end_input();
                    }
                    console.tell(event);
                });
            rejects = Some(file);
        }
        app.with_output(|out| {
            out.outlives_reader = !written.is_empty();
            app.start_bar(&inputs);
            let outcome = work(scanner, inputs, out).map_err(Into::into);
            let finished = rejects.map_or(Ok(()), |rejects| rejects.finish(outcome.is_ok()));
            let outcome = outcome?;
            finished?;
            anyhow::Ok(outcome)
        })
    }

    /// Creates the folder of a file that lies inside the folder of outputs.
    fn make_room_for(&self, file: &Path) -> Result<()> {
        if let (Some(out_dir), Some(folder)) = (self.out_dir, file.parent())
            && absolute(file)?.starts_with(absolute(out_dir)?)
        {
            fs::create_dir_all(folder).with_context(|| as_text(&folder.to_string_lossy()))?;
        }
        Ok(())
    }

    /// Expands the arguments, which may be folders or wildcards, into files.
    fn inputs(&self) -> Result<Vec<Input<'static>>> {
        let selection = self.reading.selection()?;
        let mut inputs = Vec::new();
        for path in &self.paths {
            self.check_is_no_grid(path)?;
            for path in wildcards::expand(path)? {
                inputs.extend(input(&path).select(selection.clone()).files()?);
            }
        }
        Ok(inputs)
    }

    fn check_is_no_grid(&self, path: &Path) -> Result<()> {
        let cells = self.reading.cells.clone().unwrap_or_default();
        match path.to_str().filter(|text| cells.parse_grid(text).is_ok()) {
            Some(text) if !path.exists() => bail!(
                "{}: found a grid, expected the name of a file; `gridscan explain` takes grids",
                as_text(text)
            ),
            _ => Ok(()),
        }
    }
}
