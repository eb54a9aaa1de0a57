//! A run that reads files: its inputs, its scanner, and the file of its rejects.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, bail};
use gridscan::{Input, Reject, Rule, Scanner};
use serde_json::json;

use crate::options::{Reading, check_extension, input};
use crate::output::Output;
use crate::style::as_text;
use crate::{App, wildcards};

/// What a command reads, and what it writes besides its results.
pub struct Job<'a> {
    pub reading: &'a Reading,
    pub rule: Rule,
    pub paths: Vec<&'a Path>,
    pub also_reads: Option<&'a Path>,
    pub also_writes: Option<&'a Path>,
}

impl Job<'_> {
    /// Runs `work` on the files. Without an error, all outputs are complete.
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

        let mut scanner = self.reading.scanner(app, self.rule);
        let rejects =
            self.reading.rejects.as_deref().map(|path| app.create_file(path)).transpose()?;
        let has_rejects = rejects.is_some();
        let rejects = Arc::new(Mutex::new(rejects));
        if has_rejects {
            let rejects = rejects.clone();
            scanner = scanner.on_reject(move |reject| {
                let mut file = rejects.lock().unwrap_or_else(PoisonError::into_inner);
                file.as_mut().map_or(Ok(()), |file| write_reject(reject, file))
            });
        }
        app.with_output(|out| {
            app.start_bar(&inputs);
            let outcome = work(scanner, inputs, out).map_err(Into::into)?;
            let rejects = rejects.lock().unwrap_or_else(PoisonError::into_inner).take();
            rejects.map_or(Ok(()), gridscan::OutputFile::finish)?;
            anyhow::Ok(outcome)
        })
    }

    /// The files that the arguments stand for.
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

fn write_reject(reject: &Reject, out: &mut impl Write) -> io::Result<()> {
    let place = reject.error().place();
    let line = json!({
        "file": place.map(|place| place.name()),
        "line": place.and_then(|place| place.line_and_column()).map(|(line, _)| line),
        "index": reject.index(),
        "reason": reject.error().reason(),
        "record": reject.record().map(String::from_utf8_lossy),
    });
    writeln!(out, "{line}")
}
