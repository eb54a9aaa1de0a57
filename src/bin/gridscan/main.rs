//! The command line.

mod commands;
mod console;
mod job;
mod options;
mod output;
mod rejects;
mod report;
#[cfg_attr(unix, path = "signals/unix.rs")]
#[cfg_attr(windows, path = "signals/windows.rs")]
mod signals;
mod style;
mod table;
mod wildcards;

use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::{io, panic};

use anyhow::{Context, Result, anyhow};
use clap::{CommandFactory, FromArgMatches, Parser};
use gridscan::Simd;

use commands::Command;
use console::Console;
use options::Global;

const ERROR: u8 = 2;

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Can changing at most one cell give a 3×3 grid a 2×2 square of one colour? Answers that for
/// files of any size.
#[derive(Parser)]
#[command(
    name = "gridscan",
    max_term_width = 100,
    after_help = "\
Examples:
  gridscan explain BWB/BWW/BWB
  gridscan count dump.txt.gz

Exit status: 0 done, 1 verify found a wrong answer, 2 any error.
GRIDSCAN_SIMD=scalar|sse4.2|neon|avx2|avx512 caps the vector instructions.
NO_COLOR turns colour off."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

/// What every command works with.
struct App {
    global: Global,
    simd: Simd,
    console: Console,
}

fn main() -> ExitCode {
    signals::install();
    // A panic is told as any other error is, once all threads have ended.
    panic::set_hook(Box::new(|panic| {
        *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) = panic.to_string()
    }));
    let outcome = panic::catch_unwind(run).unwrap_or_else(|_| {
        Err(anyhow!("this is a bug: {}", LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner)))
    });
    match outcome {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            console::say(describe(&error));
            ExitCode::from(ERROR)
        }
    }
}

fn run() -> Result<ExitCode> {
    let simd = match std::env::var_os("GRIDSCAN_SIMD").filter(|cap| !cap.is_empty()) {
        Some(cap) => Simd::at_most(&cap.to_string_lossy()).context("GRIDSCAN_SIMD")?,
        None => Simd::best(),
    };
    let version = format!("{} ({simd})", env!("CARGO_PKG_VERSION"));
    let Cli { command, global } =
        Cli::from_arg_matches(&Cli::command().version(version).get_matches())?;
    command.run(&App { console: Console::new(global.quiet), global, simd })
}

/// The error with its causes. One of the library already tells its own.
fn describe(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        parts.push(cause.to_string());
        if cause.is::<gridscan::Error>() {
            break;
        }
    }
    parts.join(": ")
}

/// Whether the reader of the results has gone, as `head` does when it has enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref::<gridscan::Error>() {
        Some(error) if error.kind() == gridscan::ErrorKind::Write => error.io_error(),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
