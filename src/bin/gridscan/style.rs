//! How results look to a person: colour, numbers, bars and boards.

use std::fmt::Display;

use anstyle::{Ansi256Color, AnsiColor, Style};
use clap::ColorChoice;
use gridscan::{Color, Counts, Grid, Ink};

/// Applies colour, if that is enabled. No output conveys anything by colour alone.
#[derive(Clone, Copy)]
pub struct Paint {
    on: bool,
}

impl Paint {
    pub fn new(choice: ColorChoice, is_terminal: bool) -> Self {
        let refused = || {
            std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
                || std::env::var_os("TERM").is_some_and(|term| term == "dumb")
        };
        // A Windows console shows escapes as text until it is told otherwise.
        let shows_colour =
            is_terminal && anstyle_query::windows::enable_ansi_colors().unwrap_or(true);
        Self {
            on: choice == ColorChoice::Always
                || choice == ColorChoice::Auto && shows_colour && !refused(),
        }
    }

    fn apply(self, style: Style, text: impl Display) -> String {
        if self.on { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    pub fn bold(self, text: impl Display) -> String {
        self.apply(Style::new().bold(), text)
    }

    pub fn inked(self, ink: Ink, text: &str) -> String {
        match ink {
            Ink::Title => self.bold(text),
            Ink::Verdict(verdict) => self.judged(verdict, text),
            // The greys show on a dark terminal and on a light one.
            Ink::Cell(Color::Black) => self.apply(Ansi256Color(255).on(Ansi256Color(238)), text),
            Ink::Cell(Color::White) => self.apply(Ansi256Color(232).on(Ansi256Color(252)), text),
            _ => self.apply(Style::new().dimmed(), text),
        }
    }

    /// Green for true, red for false.
    pub fn judged(self, verdict: bool, text: impl Display) -> String {
        self.apply(if verdict { AnsiColor::Green } else { AnsiColor::Red }.on_default(), text)
    }

    /// Draws a board above its caption and its verdict. All five lines have the same width.
    pub fn board(self, grid: Grid, caption: &str, verdict: bool) -> Vec<String> {
        let width = (caption.chars().count() + 1).max(9);
        let rows = grid.rows().map(|row| {
            row.map(|cell| self.inked(Ink::Cell(cell), &format!(" {cell} "))).concat()
                + &" ".repeat(width - 9)
        });
        let verdict = self.judged(verdict, format!(" {verdict:0$}", width - 1));
        rows.into_iter().chain([format!(" {caption:0$}", width - 1), verdict]).collect()
    }

    /// The lines that `count` and `stats` start with.
    pub fn totals(self, counts: Counts) -> String {
        let width = grouped(counts.grids()).len();
        let line = |verdict: bool, count| {
            let label = self.judged(verdict, format_args!("{verdict:5}"));
            format!("{label}  {:>width$}  {}\n", grouped(count), percent(count, counts.grids()))
        };
        format!(
            "grids  {}\n{}{}",
            grouped(counts.grids()),
            line(true, counts.trues()),
            line(false, counts.falses())
        )
    }
}

/// Escapes the control and bidirectional characters in users' text, so that a terminal shows them
/// and does not act on them.
pub fn as_text(text: &str) -> String {
    let reorders =
        |character| matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let shown = |character: char| {
        if character.is_control() || reorders(character) {
            character.escape_default().to_string()
        } else {
            character.to_string()
        }
    };
    text.chars().map(shown).collect()
}

/// Formats a number with commas, as in `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

pub fn plural(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Formats `part` as a percentage of `whole`, six columns wide.
pub fn percent(part: u64, whole: u64) -> String {
    format!("{:>6}", as_percent(part as f64 / whole.max(1) as f64))
}

/// Formats a share from 0 to 1 as a percentage with one decimal. Rounding never gives 0% or 100%,
/// so those mean exactly none and all.
pub fn as_percent(share: f64) -> String {
    let shown = if share == 0.0 || share == 1.0 { share } else { share.clamp(0.001, 0.999) };
    format!("{:.1}%", 100.0 * shown)
}

/// A bar that is 32 columns long for a share of 1, and visible for any share above 0.
pub fn bar(share: f64) -> String {
    let eighths = (share * 32.0 * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// Lays blocks of lines side by side. Each line of a block must already have that block's width.
pub fn side_by_side(blocks: &[Vec<String>]) -> String {
    let line = |row: usize| {
        let pieces: Vec<_> = blocks.iter().map(|block| block[row].as_str()).collect();
        format!("  {}", pieces.join("    ")).trim_end().to_owned() + "\n"
    };
    (0..blocks.first().map_or(0, Vec::len)).map(line).collect()
}
