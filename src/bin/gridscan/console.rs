//! Standard error: notes, errors and the progress bar.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gridscan::Event;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::signals;
use crate::style::{as_text, plural};

/// The progress bar appears only after a run has lasted this long.
const BAR_DELAY: Duration = Duration::from_millis(500);
const BAR_INTERVAL: Duration = Duration::from_millis(100);

pub fn say(message: impl Display) {
    // If standard error fails, there is nowhere left to report it.
    let _ = io::stderr().write_all(format!("gridscan: {message}\n").as_bytes());
}

#[derive(Clone)]
pub struct Console {
    quiet: bool,
    progress: Arc<Mutex<Progress>>,
}

#[derive(Default)]
struct Progress {
    bar: Option<ProgressBar>,
    /// Whether the bar has been removed for good.
    ended: bool,
    earlier_inputs: u64,
    this_input: u64,
    skipped: u64,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, progress: Arc::default() }
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note(&self, message: impl Display) {
        match &self.progress().bar {
            _ if self.quiet => {}
            Some(bar) => bar.suspend(|| say(message)),
            None => say(message),
        }
    }

    /// Shows a progress bar once the run has lasted a while, if standard error is a terminal.
    pub fn start_bar(&self, total: impl FnOnce() -> Option<u64>) {
        if self.quiet || !io::stderr().is_terminal() {
            return;
        }
        // The bar is made now and shown later, since it measures the speed from when it is made.
        let (console, bar) = (self.clone(), hidden_bar(total()));
        // The bar has its own thread, so that it is redrawn while the input stalls. If no thread
        // can start, the run goes on without a bar.
        let _ = std::thread::Builder::new().spawn(move || {
            std::thread::sleep(BAR_DELAY);
            while console.draw_bar(&bar) {
                std::thread::sleep(BAR_INTERVAL);
            }
        });
    }

    fn draw_bar(&self, bar: &ProgressBar) -> bool {
        let mut progress = self.progress();
        if progress.ended {
            return false;
        }
        if progress.bar.is_none() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
            progress.bar = Some(bar.clone());
        }
        bar.update(|bar| bar.set_pos(progress.earlier_inputs + progress.this_input));
        true
    }

    /// Sets the progress within the current input, in bytes.
    pub fn advance_bar(&self, bytes: u64) {
        self.progress().this_input = bytes;
    }

    pub fn end_bar(&self) {
        let mut progress = self.progress();
        progress.ended = true;
        if let Some(bar) = progress.bar.take() {
            bar.finish_and_clear();
        }
    }

    /// The number of bad records in the inputs that have ended.
    pub fn skipped(&self) -> u64 {
        self.progress().skipped
    }

    pub fn tell(&self, event: Event<'_>) {
        match event {
            Event::Started { name, .. } => {
                signals::now_reading(&as_text(name));
                let mut progress = self.progress();
                progress.earlier_inputs += std::mem::take(&mut progress.this_input);
            }
            Event::Progress { bytes, .. } => self.advance_bar(bytes),
            Event::Noted { note, .. } => self.note(note),
            Event::Invalid { error, .. } => self.note(error),
            Event::Finished { name, skipped: records @ 1.., .. } => {
                self.progress().skipped += records;
                self.note(format_args!(
                    "{}: note: skipped {}",
                    as_text(name),
                    plural(records, "invalid record")
                ));
            }
            _ => {}
        }
    }
}

fn hidden_bar(total: Option<u64>) -> ProgressBar {
    let template = match total {
        Some(_) => "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
        None => "{bytes}, {bytes_per_sec}",
    };
    let style = ProgressStyle::with_template(template).expect("a valid template");
    ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden()).with_style(style)
}
