//! What all commands share: the global options, the console, and the creation of outputs.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::Result;
use gridscan::{Input, OutputFile, Rule, Scanner, Simd, Table};

use crate::console::Console;
use crate::options::{Global, Reading, is_stdin};
use crate::output::{Output, SideFile};
use crate::signals;

/// The library takes this for standard output on every system.
const STDOUT_PATH: &str = "/dev/stdout";

/// The state of one run of the program, which every command is given.
pub struct App {
    pub global: Global,
    pub simd: Simd,
    pub console: Console,
}

impl App {
    /// Returns a scanner with all the options set, which reports its events on standard error.
    pub fn scanner(&self, reading: &Reading, rule: Rule) -> Scanner {
        let console = self.console.clone();
        reading
            .scanner()
            .table(Table::new(rule))
            .threads(self.global.threads())
            .simd(self.simd)
            .on_event(move |event| console.tell(event))
    }

    /// Runs a command that has no input files. The output is complete if this returns `Ok`.
    pub fn with_output<T, E: Into<anyhow::Error>>(
        &self,
        work: impl FnOnce(&mut Output) -> Result<T, E>,
    ) -> Result<T> {
        let file = self.global.output_path().map(|path| self.create_file(path)).transpose()?;
        let mut out = Output::new(file, &self.console, self.global.color)?;
        let outcome = work(&mut out);
        self.console.end_bar();
        let outcome = outcome.map_err(Into::into)?;
        out.finish()?;
        Ok(outcome)
    }

    /// Checks that the main output and the `others` overwrite neither each other nor an input.
    pub fn check_outputs(&self, others: &[&Path], inputs: &[Input<'_>]) -> Result<()> {
        let mut outputs: Vec<_> = others.iter().copied().filter(|path| !is_stdin(path)).collect();
        let results = self.global.output_path();
        // Every output named `-` goes to the same standard output.
        if results.is_none() || outputs.len() < others.len() {
            outputs.push(Path::new(STDOUT_PATH));
        }
        outputs.extend(results);
        Ok(OutputFile::check_apart(&outputs, inputs)?)
    }

    /// Starts the progress bar for all the inputs, unless the user is typing one of them.
    pub fn start_bar(&self, inputs: &[Input<'_>]) {
        let size = |input: &Input<'_>| {
            let metadata = fs::metadata(input.as_path().unwrap_or(Path::new("/dev/stdin")));
            metadata.ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
        };
        if !(inputs.iter().any(Input::is_stdin) && io::stdin().is_terminal()) {
            self.console.start_bar(|| inputs.iter().map(size).sum());
        }
    }

    pub fn create_side_file(&self, path: &Path) -> Result<SideFile> {
        self.create_file(path).map(SideFile)
    }

    fn create_file(&self, path: &Path) -> Result<OutputFile> {
        let path = if is_stdin(path) { Path::new(STDOUT_PATH) } else { path };
        let file = OutputFile::create(path, self.global.threads())?;
        if let Some(temporary) = file.temporary_path() {
            signals::remove_on_signal(temporary);
        }
        Ok(file)
    }
}
