//! The command line.

mod app;
mod commands;
mod console;
mod exit;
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

use std::panic;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use clap::{CommandFactory, FromArgMatches};
use gridscan::Simd;

use app::App;
use commands::Cli;
use console::Console;
use exit::{ERROR_STATUS, describe, is_closed_pipe};

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

fn main() -> ExitCode {
    signals::install();
    // The hook only records a panic. It is reported like any other error, once all threads have
    // ended.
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
            ExitCode::from(ERROR_STATUS)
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
