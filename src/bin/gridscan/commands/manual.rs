//! `completions` and `man`, which are generated from the argument definitions.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man as Page;

use super::Cli;
use crate::app::App;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  gridscan completions bash > ~/.local/share/bash-completion/completions/gridscan")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, app: &App) -> Result<()> {
        // The generator panics if its writer fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "gridscan", &mut script);
        app.with_output(|out| out.write_all(&script))
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  gridscan man | man -l -")]
pub struct Man;

impl Man {
    /// Writes a single page for all commands, since the output is one file.
    pub fn run(self, app: &App) -> Result<()> {
        let cli = Cli::command().version(env!("CARGO_PKG_VERSION")).disable_help_subcommand(true);
        app.with_output(|out| {
            let page = Page::new(cli.clone());
            page.render_title(out)?;
            page.render_name_section(out)?;
            page.render_synopsis_section(out)?;
            page.render_options_section(out)?;
            writeln!(out, ".SH COMMANDS")?;
            for command in cli.get_subcommands() {
                let name = format!("gridscan {}", command.get_name());
                let help = command
                    .clone()
                    .bin_name(&name)
                    .term_width(72)
                    .disable_help_flag(true)
                    .render_help();
                writeln!(out, ".SS \"{name}\"\n{}", verbatim(&help.to_string()))?;
            }
            let notes = cli.get_after_help().map(ToString::to_string).unwrap_or_default();
            writeln!(out, ".SH NOTES\n{}", verbatim(&notes))
        })
    }
}

/// Returns roff source that displays `text` unchanged.
fn verbatim(text: &str) -> String {
    let escape = |line: &str| {
        format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq"))
    };
    format!(".nf\n{}.fi", text.lines().map(escape).collect::<String>())
}
