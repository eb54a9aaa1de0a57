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

#[derive(Subcommand)]
pub enum Command {
    Count(count::Count),
    Classify(classify::Classify),
    Annotate(annotate::Annotate),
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
