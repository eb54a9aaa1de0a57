mod by_hand;
mod ladder;
mod report;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use gridscan::{Event, Format, Generator, Input, OutputFormat, Scanner};
use ladder::Ladder;
use report::{Machine, Report};

use crate::app::App;
use crate::job::Job;
use crate::options::{Reading, RuleOptions, is_stdin};
use crate::report::ReportFormat;
use crate::style::grouped;

#[derive(clap::Args)]
#[command(after_help = "\
Every step reads, validates and counts the same file, as it is. The last is what `count` does.

Examples:
  gridscan bench
  gridscan bench --json dump.csv")]
pub struct Bench {
    /// The file or folder to read, instead of random grids on plain lines
    file: Option<PathBuf>,
    /// How many random grids to use
    #[arg(long, value_name = "N", default_value_t = 20_000_000, conflicts_with = "file")]
    grids: u64,
    /// Print the times as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    rule: RuleOptions,
}

/// The input that is timed.
struct Subject {
    name: String,
    /// A path that can be read repeatedly, unlike a pipe.
    path: PathBuf,
    format: Option<Format>,
    bytes: u64,
    /// The reason that this input has no floor, if touching its bytes is no lower bound for a scan.
    no_floor: Option<&'static str>,
    /// The temporary file that holds a pipe's data or the random grids.
    _copy: Option<TemporaryFile>,
}

impl Bench {
    pub fn run(self, app: &App) -> Result<()> {
        let rule = self.rule.get();
        let paths = self.file.as_deref().into_iter().collect();
        let job = Job::new(&self.reading, paths, rule);
        job.run(app, |scanner, _, out| {
            let subject = self.prepare(app, scanner)?;
            // Drawing the progress bar would disturb the times.
            app.console.end_bar();
            let scanner = app
                .scanner(&self.reading, rule)
                .skip_invalid(self.reading.skips_invalid())
                .on_event(|_| {});
            let ladder = Ladder {
                scanner,
                rule,
                path: &subject.path,
                selection: self.reading.selection()?,
                format: subject.format,
                has_usual_cells: self.reading.cells.is_none(),
            };
            let steps = ladder.climb()?;
            let floor = subject.no_floor.is_none().then(|| ladder.floor()).transpose()?;
            let report = Report { steps, floor, machine: Machine::of(app), subject };
            anyhow::Ok(match app.global.report_format(self.json) {
                ReportFormat::Text => out.write_all(report.to_text(out.paint).as_bytes()),
                ReportFormat::Json => out.write_all(report.to_json().as_bytes()),
                ReportFormat::Table(separator) => report.write_table(out, separator),
            }?)
        })
    }

    /// Reads the input once, which reports its notes and errors and brings it into the page cache.
    fn prepare(&self, app: &App, scanner: Scanner) -> Result<Subject> {
        let (name, copy) = match self.file.as_deref() {
            None => {
                let copy = TemporaryFile::with(|file| {
                    Ok(Generator::random(self.grids, 0).write(OutputFormat::Lines, file)?)
                })?;
                (format!("{} random grids", grouped(self.grids)), Some(copy))
            }
            Some(path) if is_stdin(path) => {
                ("<stdin>".to_owned(), Some(TemporaryFile::copy(io::stdin())?))
            }
            Some(path)
                if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) =>
            {
                (path.display().to_string(), Some(TemporaryFile::copy(File::open(path)?)?))
            }
            Some(path) => (path.display().to_string(), None),
        };
        let path =
            copy.as_ref().map(|copy| copy.path.clone()).or(self.file.clone()).unwrap_or_default();
        let input = match copy {
            Some(_) => Input::reader(&name, File::open(&path)?),
            None => Input::path(&path).select(self.reading.selection()?),
        };
        let (first_format, no_floor) = (Arc::new(OnceLock::new()), Arc::new(OnceLock::new()));
        let (console, found, why_not) =
            (app.console.clone(), first_format.clone(), no_floor.clone());
        let listener = move |event: Event<'_>| {
            if let Event::Started { format: Some(format), is_compressed, .. } = event {
                found.get_or_init(|| format);
                if is_compressed {
                    why_not.get_or_init(
                        || "the input is compressed, and undoing that takes most of the time",
                    );
                } else if ["parquet", "arrow", "npz"].contains(&format.names()[0]) {
                    why_not
                        .get_or_init(|| "only some columns are read, and they may be compressed");
                }
            }
            console.tell(event);
        };
        scanner.on_event(listener).count(input)?;
        let size = |file: &Input<'_>| {
            fs::metadata(file.as_path().unwrap_or(&path)).map(|found| found.len())
        };
        let files = Input::path(&path).select(self.reading.selection()?).files()?;
        let bytes = files.iter().map(size).sum::<io::Result<_>>()?;
        Ok(Subject {
            name,
            path,
            format: first_format.get().copied(),
            bytes,
            no_floor: no_floor.get().copied(),
            _copy: copy,
        })
    }
}

/// A temporary file that can be opened by path. On Linux it is unlinked at once and opened through
/// `/proc`, so nothing is left behind however the process ends.
struct TemporaryFile {
    path: PathBuf,
    _file: File,
    _name: Option<tempfile::TempPath>,
}

impl TemporaryFile {
    fn with(fill: impl FnOnce(&mut File) -> Result<()>) -> Result<Self> {
        let blame = || {
            format!(
                "a temporary file in {} is needed, and TMPDIR says where those go",
                std::env::temp_dir().display()
            )
        };
        let (mut file, name) =
            tempfile::NamedTempFile::with_prefix(".gridscan-").with_context(blame)?.into_parts();
        let (path, name) = match path_by_descriptor(&file).filter(|path| path.exists()) {
            Some(path) => {
                name.close()?;
                (path, None)
            }
            None => (name.to_path_buf(), Some(name)),
        };
        if let Some(name) = &name {
            crate::signals::remove_on_signal(name);
        }
        fill(&mut file)?;
        Ok(Self { path, _file: file, _name: name })
    }

    fn copy(mut stream: impl io::Read) -> Result<Self> {
        Self::with(|file| Ok(io::copy(&mut stream, file).map(drop)?))
    }
}

#[cfg(target_os = "linux")]
fn path_by_descriptor(file: &File) -> Option<PathBuf> {
    Some(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into())
}

#[cfg(not(target_os = "linux"))]
fn path_by_descriptor(_: &File) -> Option<PathBuf> {
    None
}
