//! The commands, one in each file.

mod annotate;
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

use crate::App;
use crate::options::check_extension;

// Building the options of all commands would be a fifth of the time of a small run.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Count the true and the false grids
    Count(count::Count),
    /// Print true or false for each grid
    Classify(classify::Classify),
    /// Write every record back with its verdict
    Annotate(annotate::Annotate),
    /// Show why a grid is true or false
    Explain(explain::Explain),
    /// Keep the true grids, or the false ones
    Filter(filter::Filter),
    /// Show totals, the changes that grids need, and the commonest patterns
    Stats(stats::Stats),
    /// Grade stored answers; the exit status is 1 if any is wrong
    Verify(verify::Verify),
    /// Write the same grids in another format
    Convert(convert::Convert),
    /// Write random grids, or all 512
    Generate(generate::Generate),
    /// Time the naive scanner against each step of the engine
    Bench(bench::Bench),
    /// Print completions for a shell
    Completions(manual::Completions),
    /// Print the manual page
    Man(manual::Man),
}

impl Command {
    pub fn run(self, app: &App) -> Result<ExitCode> {
        let writes_grids = matches!(
            self,
            Self::Classify(_)
                | Self::Annotate(_)
                | Self::Filter(_)
                | Self::Convert(_)
                | Self::Generate(_)
        );
        check_extension(app.global.output_path(), writes_grids)?;
        match self {
            Self::Count(command) => command.run(app)?,
            Self::Classify(command) => command.run(app)?,
            Self::Annotate(command) => command.run(app)?,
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
