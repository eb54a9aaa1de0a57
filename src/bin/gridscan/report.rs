//! Reports for programs: JSON, and tables with separators.

use std::io::{self, Write};
use std::iter::Peekable;
use std::path::Path;

use clap::Args;
use gridscan::{OutputFormat, Scanner};
use serde_json::Value;

// The options that split a report into rows.
#[derive(Args)]
pub struct Breakdown {
    /// Add a row for each file
    #[arg(long)]
    pub per_file: bool,
    /// Add a row for each value of this key, column or partition; repeat it for groups in groups
    #[arg(long, value_name = "FIELD")]
    pub by: Vec<String>,
}

impl Breakdown {
    pub fn is_split(&self) -> bool {
        self.per_file || !self.by.is_empty()
    }

    pub fn apply(&self, scanner: Scanner) -> Scanner {
        self.by.iter().fold(scanner, Scanner::then_by)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum ReportFormat {
    Text,
    Json,
    Table(Separator),
}

impl ReportFormat {
    pub fn named_by(path: &Path) -> Self {
        match OutputFormat::for_path(path) {
            Some(OutputFormat::Json | OutputFormat::Jsonl) => Self::Json,
            Some(OutputFormat::Csv) => Self::Table(Separator(',')),
            Some(OutputFormat::Tsv) => Self::Table(Separator('\t')),
            _ => Self::Text,
        }
    }
}

/// The character between the fields of a CSV or TSV report.
#[derive(Clone, Copy, PartialEq)]
pub struct Separator(char);

impl Separator {
    pub fn write_header(self, out: &mut dyn Write, names: &[&str]) -> io::Result<()> {
        self.write_row(out, names.iter().map(|&name| name.into()))
    }

    pub fn write_row(
        self,
        out: &mut dyn Write,
        values: impl IntoIterator<Item = Value>,
    ) -> io::Result<()> {
        let fields: Vec<_> = values.into_iter().map(|value| self.field(value)).collect();
        writeln!(out, "{}", fields.join(self.0.encode_utf8(&mut [0; 4])))
    }

    fn field(self, value: Value) -> String {
        let text = match value {
            Value::Null => return String::new(),
            Value::String(text) => gridscan::as_no_formula(&text),
            other => return other.to_string(),
        };
        if text.is_empty() || text.contains([self.0, '"', '\r', '\n']) {
            return format!("\"{}\"", text.replace('"', "\"\""));
        }
        text
    }
}

/// A group's name in each field, and its totals as a JSON object.
pub type Group<'a> = (Vec<&'a str>, Value);

/// The totals of a file, or of all files.
pub struct Totals<'a, I> {
    pub file: Option<&'a str>,
    pub sums: Value,
    /// Returns the groups at a depth: 1 for the first `--by` field, 2 for the first two, and so on.
    pub groups: &'a dyn Fn(usize) -> I,
}

/// The report of a command that has totals for each file and group.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    pub format: ReportFormat,
    pub breakdown: &'a Breakdown,
    /// The keys of the totals that become a table's columns.
    pub columns: &'a [&'a str],
    /// Whether bad records are skipped, so that the report counts them.
    pub has_invalid: bool,
}

impl<'a> Report<'a> {
    /// Returns `columns`, and a column `invalid` if the report is split and counts bad records.
    pub fn with_invalid(self, columns: &[&'a str]) -> Vec<&'a str> {
        let invalid = (self.has_invalid && self.breakdown.is_split()).then_some("invalid");
        columns.iter().copied().chain(invalid).collect()
    }
    pub fn write_header(self, out: &mut dyn Write) -> io::Result<()> {
        let ReportFormat::Table(separator) = self.format else { return Ok(()) };
        let file = self.breakdown.per_file.then_some("file");
        let names = file.into_iter().chain(self.breakdown.by.iter().map(String::as_str));
        separator
            .write_header(out, &names.chain(self.with_invalid(self.columns)).collect::<Vec<_>>())
    }

    /// Writes the totals as a line of JSON, or as a table row for each innermost group. Writes
    /// nothing in the text format, which each command lays out itself.
    pub fn write<'g, I: Iterator<Item = Group<'g>>>(
        self,
        out: &mut dyn Write,
        Totals { file, sums, groups }: Totals<'_, I>,
    ) -> io::Result<()> {
        let depth = self.breakdown.by.len();
        let separator = match self.format {
            ReportFormat::Text => return Ok(()),
            ReportFormat::Table(separator) => separator,
            ReportFormat::Json => {
                let mut levels: Vec<_> =
                    (1..=depth).map(|depth| groups(depth).peekable()).collect();
                write_nested(out, &(Vec::new(), sums), &mut levels)?;
                return writeln!(out);
            }
        };
        let columns = self.with_invalid(self.columns);
        let mut write_row = |(names, sums): Group<'_>| {
            let names =
                names.into_iter().map(|name| Some(name).filter(|&name| name != "null").into());
            let numbers = columns.iter().map(|&key| sums[key].clone());
            separator.write_row(out, file.map(Value::from).into_iter().chain(names).chain(numbers))
        };
        if depth == 0 {
            write_row((Vec::new(), sums))
        } else {
            groups(depth).try_for_each(write_row)
        }
    }
}

/// Writes a group as a JSON object, with its subgroups under a final key `groups`. They are
/// streamed, since there may be a million.
fn write_nested<'g>(
    out: &mut dyn Write,
    (names, sums): &Group<'_>,
    levels: &mut [Peekable<impl Iterator<Item = Group<'g>>>],
) -> io::Result<()> {
    let Some((level, deeper)) = levels.split_first_mut() else { return write!(out, "{sums}") };
    let sums = sums.to_string();
    write!(out, "{},\"groups\":{{", sums.strip_suffix('}').unwrap_or(&sums))?;
    let mut comma = "";
    while let Some(group) = level.next_if(|(own, _)| own.starts_with(names)) {
        write!(out, "{comma}{}:", Value::from(group.0[names.len()]))?;
        write_nested(out, &group, deeper)?;
        comma = ",";
    }
    write!(out, "}}}}")
}
