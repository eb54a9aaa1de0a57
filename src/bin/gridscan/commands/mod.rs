//! The commands, one in each file.

mod bench;
mod classify;
mod convert;
mod count;
mod explain;
mod filter;
mod generate;
mod manual;
mod stats;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use gridscan::OutputFormat;

use crate::App;

#[derive(Subcommand)]
pub enum Command {
    Count(count::Count),
    Classify(classify::Classify),
    Explain(explain::Explain),
    Filter(filter::Filter),
    Stats(stats::Stats),
    Verify(verify::Verify),
    Convert(convert::Convert),
    Generate(generate::Generate),
    Bench(bench::Bench),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    pub fn run(self, app: &App) -> Result<ExitCode> {
        app.global.check_extension(|name| match self {
            // `classify` has a message of its own for a format that holds no verdicts.
            Self::Classify(_) | Self::Filter(_) | Self::Convert(_) | Self::Generate(_) => {
                name.parse::<OutputFormat>().is_ok()
            }
            _ => false,
        })?;
        match self {
            Self::Count(command) => command.run(app)?,
            Self::Classify(command) => command.run(app)?,
            Self::Explain(command) => command.run(app)?,
            Self::Filter(command) => command.run(app)?,
            Self::Stats(command) => command.run(app)?,
            Self::Verify(command) => return command.run(app),
            Self::Convert(command) => command.run(app)?,
            Self::Generate(command) => command.run(app)?,
            Self::Bench(command) => command.run(app)?,
            Self::Completions(command) => command.run(app)?,
            Self::Man(command) => command.run(app)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
