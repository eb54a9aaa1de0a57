//! The options that several commands share.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, ValueEnum};
use gridscan::{
    Allow, Cells, Color, Format, Input, OutputFormat, RawType, Rule, Scanner, Selection,
};

use crate::report::ReportFormat;

/// The extensions of binary files that gridscan neither reads nor writes.
const FOREIGN_EXTENSIONS: &str = "orc avro h5 hdf5 pkl pickle \
    xlsx xls xlsm ods sqlite duckdb pdf zip 7z rar tar tgz xz lzma bz2 lz4 br sz zstd";

#[derive(Args)]
#[command(next_help_heading = "General")]
pub struct Global {
    /// Write to FILE, whole or not at all. Its extension picks the format; .gz or .zst compresses
    #[arg(short, long, global = true, value_name = "FILE", display_order = 90)]
    pub output: Option<PathBuf>,
    /// Use N threads [default: all cores]
    #[arg(short = 'j', long, global = true, value_name = "N", display_order = 91)]
    pub threads: Option<usize>,
    /// Print no notes and no progress bar
    #[arg(short, long, global = true, display_order = 92)]
    pub quiet: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 93)]
    pub color: ColorChoice,
}

impl Global {
    /// The number of threads for the library, where 0 means all cores.
    pub fn threads(&self) -> usize {
        self.threads.unwrap_or(0)
    }

    pub fn output_path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_stdin(path))
    }

    /// The format that the name after `-o` asks for.
    pub fn output_format(&self) -> Option<OutputFormat> {
        OutputFormat::for_path(self.output_path()?)
    }

    /// The format of a report: JSON if `--json` is given, and otherwise what the output's extension
    /// names.
    pub fn report_format(&self, is_json: bool) -> ReportFormat {
        match self.output_path() {
            Some(path) if !is_json => ReportFormat::named_by(path),
            _ if is_json => ReportFormat::Json,
            _ => ReportFormat::Text,
        }
    }
}

/// Returns a file's extension in lower case, ignoring a final `.gz` or `.zst`.
pub fn extension(path: &Path) -> Option<String> {
    let last = path.extension()?.to_str()?.to_ascii_lowercase();
    if last != "gz" && last != "zst" {
        return Some(last);
    }
    Some(Path::new(path.file_stem()?).extension()?.to_str()?.to_ascii_lowercase())
}

/// Refuses an output whose extension names a binary format or a compressor that the command cannot
/// write. Otherwise the user would get text under a misleading name.
pub fn check_extension(path: Option<&Path>, takes_grids: bool) -> Result<()> {
    let Some(name) = path.and_then(extension) else { return Ok(()) };
    let is_written = takes_grids && name.parse::<OutputFormat>().is_ok();
    let is_binary = path.and_then(Format::for_path).is_some_and(Format::is_binary)
        || FOREIGN_EXTENSIONS.split(' ').any(|foreign| foreign == name);
    if is_binary && !is_written {
        bail!("this command cannot write a .{name} file; choose another name");
    }
    Ok(())
}

#[derive(Args)]
pub struct Files {
    /// Files and folders to read as one sequence; none, or -, is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

impl Files {
    pub fn paths(&self) -> Vec<&Path> {
        if self.files.is_empty() {
            vec![Path::new(STDIN)]
        } else {
            self.files.iter().map(PathBuf::as_path).collect()
        }
    }
}

#[derive(Args)]
pub struct OutDir {
    /// Write a file for each input into DIR, in its format and compression
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

impl OutDir {
    pub fn get(&self, global: &Global) -> Result<Option<&Path>> {
        if self.out_dir.is_some() && global.output.is_some() {
            bail!("--out-dir and -o cannot be used together");
        }
        Ok(self.out_dir.as_deref())
    }
}

pub const STDIN: &str = "-";

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == STDIN
}

pub fn input(path: &Path) -> Input<'static> {
    if is_stdin(path) { Input::stdin() } else { Input::path(path) }
}

#[derive(Args)]
pub struct Reading {
    /// Read as this format, without detection
    #[arg(long, value_name = "NAME", value_parser = one_of(Format::all(), Format::names), help_heading = "Input")]
    format: Option<Format>,
    /// Read values of this NumPy type without a header, such as uint8, int32, '>u2' or S1
    #[arg(long, value_name = "TYPE", conflicts_with = "format", help_heading = "Input")]
    raw: Option<RawType>,
    /// The key, path (a.b, or .a[].b from the top) or column (name or number) of the grid [default: grid]
    #[arg(long, alias = "column", value_name = "NAME", help_heading = "Input")]
    field: Option<String>,
    /// The characters for black and white, such as '#.' or xo
    #[arg(long, value_name = "XY", allow_hyphen_values = true, help_heading = "Input")]
    pub cells: Option<Cells>,
    /// The grid's field holds a mask from 0 to 511
    #[arg(long, help_heading = "Input")]
    masks: bool,
    /// The first row of a table is a record
    #[arg(long, help_heading = "Input")]
    no_header: bool,
    /// Make an error of every note, such as one on a title or an inferred column
    #[arg(long, help_heading = "Input")]
    strict: bool,

    /// Lift a refusal, and accept that the result may be wrong or incomplete; can be repeated
    #[arg(long, value_name = "KIND", value_parser = refusal(), help_heading = "Input")]
    allow: Vec<Allow>,
    /// Pass over bad records, and report them
    #[arg(long, help_heading = "Input")]
    skip_invalid: bool,
    /// Pass over bad records, and write each to FILE: as a line of JSON, or a row of a .csv or .tsv
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub rejects: Option<PathBuf>,
    /// In folders, read only what matches GLOB, such as '*.parquet' or 'train/*'
    #[arg(long, value_name = "GLOB", help_heading = "Input")]
    include: Vec<String>,
    /// In folders, leave out what matches GLOB
    #[arg(long, value_name = "GLOB", help_heading = "Input")]
    exclude: Vec<String>,
    /// Read files instead of mapping them
    #[arg(long, help_heading = "Input")]
    pub no_mmap: bool,
}

impl Reading {
    pub fn skips_invalid(&self) -> bool {
        self.skip_invalid || self.rejects.is_some()
    }

    pub fn has_masks(&self) -> bool {
        self.masks || self.format == Some(Format::Masks)
    }

    pub fn selection(&self) -> Result<Selection> {
        let included =
            self.include.iter().try_fold(Selection::new(), |all, glob| all.include(glob));
        let included = included.context("--include")?;
        self.exclude.iter().try_fold(included, |all, glob| all.exclude(glob)).context("--exclude")
    }

    /// Returns a scanner with the options for reading set, and no others.
    pub fn scanner(&self) -> Scanner {
        let mut scanner = Scanner::new()
            .cells(self.cells.clone().unwrap_or_default())
            .masks(self.masks)
            .no_header(self.no_header)
            .strict(self.strict)
            .skip_invalid(self.skip_invalid)
            .mmap(!self.no_mmap);
        for &refusal in &self.allow {
            scanner = scanner.allow(refusal);
        }
        if let Some(format) = self.format {
            scanner = scanner.format(format);
        }
        if let Some(raw) = self.raw {
            scanner = scanner.raw(raw);
        }
        if let Some(field) = &self.field {
            scanner = scanner.field(field);
        }
        scanner
    }
}

#[derive(Args)]
pub struct RuleOptions {
    /// How many cells may change, 0 to 4
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(0..=4), help_heading = "Rule")]
    max_changes: u8,
    /// The colour that the square must have
    #[arg(long, value_name = "COLOR", default_value = "any", help_heading = "Rule")]
    square: Square,
}

#[derive(Clone, Copy, ValueEnum)]
enum Square {
    Any,
    Black,
    White,
}

impl RuleOptions {
    pub fn get(&self) -> Rule {
        let rule = Rule::new(self.max_changes);
        match self.square {
            Square::Any => rule,
            Square::Black => rule.only(Color::Black),
            Square::White => rule.only(Color::White),
        }
    }
}

/// Returns a parser of arguments that accepts the names of these formats, with their aliases.
pub fn one_of<F>(
    formats: impl Iterator<Item = F>,
    names: fn(F) -> &'static [&'static str],
) -> impl TypedValueParser<Value = F>
where
    F: FromStr<Err = gridscan::Error> + Clone + Send + Sync + 'static,
{
    let values = formats.map(names).map(|names| PossibleValue::new(names[0]).aliases(&names[1..]));
    PossibleValuesParser::new(values).try_map(|name| name.parse())
}

fn refusal() -> impl TypedValueParser<Value = Allow> {
    PossibleValuesParser::new(Allow::ALL.map(Allow::name)).try_map(|name| name.parse())
}

pub fn grid_format() -> impl TypedValueParser<Value = OutputFormat> {
    one_of(OutputFormat::all(), OutputFormat::names)
}
