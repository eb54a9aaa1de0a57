//! Standard error: notes, errors and the progress bar.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use gridscan::Event;
use indicatif::{ProgressBar, ProgressStyle};

use crate::signals;
use crate::style::plural;

/// A shorter run shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(500);

pub fn say(message: impl Display) {
    // If this fails, there is nobody left to tell.
    let _ = io::stderr().write_all(format!("gridscan: {message}\n").as_bytes());
}

#[derive(Clone)]
pub struct Console(Arc<Shared>);

struct Shared {
    quiet: bool,
    started: Instant,
    /// Set if a bar is wanted: the total bytes, if they are known.
    total: OnceLock<Option<u64>>,
    bar: OnceLock<ProgressBar>,
    earlier_inputs: AtomicU64,
    this_input: AtomicU64,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self(Arc::new(Shared {
            quiet,
            started: Instant::now(),
            total: OnceLock::new(),
            bar: OnceLock::new(),
            earlier_inputs: AtomicU64::new(0),
            this_input: AtomicU64::new(0),
        }))
    }

    pub fn note(&self, message: impl Display) {
        match self.0.bar.get() {
            _ if self.0.quiet => {}
            Some(bar) => bar.suspend(|| say(message)),
            None => say(message),
        }
    }

    /// Shows a bar if the run turns out long and someone is watching.
    pub fn want_bar(&self, total: impl FnOnce() -> Option<u64>) {
        if !self.0.quiet && io::stderr().is_terminal() {
            self.0.total.get_or_init(total);
        }
    }

    /// Moves the bar to so many bytes of the current input.
    pub fn progress(&self, bytes: u64) {
        let Some(&total) = self.0.total.get() else { return };
        self.0.this_input.store(bytes, Relaxed);
        let (bytes, elapsed) =
            (self.0.earlier_inputs.load(Relaxed) + bytes, self.0.started.elapsed());
        if elapsed >= BAR_DELAY {
            self.0.bar.get_or_init(|| new_bar(total, bytes)).set_position(bytes);
        }
    }

    pub fn clear_bar(&self) {
        if let Some(bar) = self.0.bar.get() {
            bar.finish_and_clear();
        }
    }

    pub fn tell(&self, event: Event<'_>) {
        match event {
            Event::Started { name, .. } => {
                signals::now_reading(name);
                self.0.earlier_inputs.fetch_add(self.0.this_input.swap(0, Relaxed), Relaxed);
            }
            Event::Progress { bytes, .. } => self.progress(bytes),
            Event::Titles { name, lines, .. } => self.note(format_args!(
                "{name}: note: passed over {}",
                plural(lines as u64, "title line")
            )),
            Event::Invalid { error, .. } => self.note(error),
            Event::Skipped { name, records, .. } => self
                .note(format_args!("{name}: note: skipped {}", plural(records, "invalid record"))),
            _ => {}
        }
    }
}

fn new_bar(total: Option<u64>, bytes: u64) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (
            ProgressBar::new(total),
            "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
        ),
        None => (ProgressBar::no_length(), "{bytes}, {bytes_per_sec}"),
    };
    let bar = bar
        .with_style(ProgressStyle::with_template(template).expect("a valid template"))
        .with_position(bytes);
    // Otherwise the bytes so far would seem to have taken no time.
    bar.reset_eta();
    bar
}
