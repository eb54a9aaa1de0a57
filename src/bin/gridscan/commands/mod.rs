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
use clap::{Parser, Subcommand};

use crate::app::App;
use crate::options::{Global, check_extension};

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
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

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
