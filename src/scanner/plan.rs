//! The output plan: what is written for the records of an input. It is decided before any output is
//! opened.
//!
//! # How it works
//!
//! `annotate`, `filter`, `convert` and `verify --wrong` all ask [`OutputPlan::new`], which looks at
//! three things:
//!
//! - the [`Payload`], which says whether records gain a verdict or are selected;
//! - the [`Target`], which is the format that the user asked for, if any;
//! - the input's [`Layout`], and the format that its name promises.
//!
//! The [planner](super::planner) adds the fields of the [context](super::context), and gives the
//! format's writer, the frame around the records, and the check that several inputs fit one output.
//!
//! # Example
//!
//! ```text
//! filter ids.csv                    Table            the header, then the rows unchanged
//! filter ids.csv --to g9            Grids(G9)        only the grids, as the user asked
//! filter ids.csv -o kept.parquet    Grids(Parquet)   refused, since the ids would be lost
//! annotate grids.txt                NewTable(b',')   a new table with `grid` and `result`
//! annotate log.jsonl -o out.csv     none             refused, since objects stay JSON
//! ```
//!
//! # Why it is right
//!
//! The writer and the frame come from the same plan, so they cannot disagree. The plan does not know
//! which fields the records have. Unless the user asked for the grids alone,
//! the reader reports any field that the writer has no place for, and the policy turns that report
//! into a refusal.

use crate::batch::{ColumnTable, Container, InputInfo, Layout, TableHeader};
use crate::error::{Error, Hint, Result};
use crate::format::OutputFormat;
use crate::text;

/// How [`Scanner::filter`](super::Scanner::filter) writes the grids that it keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FilterFormat {
    /// Lines, rows and JSON objects stay as they are, with their other fields and the header. Other
    /// records are written as [`OutputFormat::Lines`].
    Original,
    /// Records that have this format stay as they are, and others are converted to it. Both this
    /// and [`Self::Original`] refuse to drop a field, unless that is [allowed](super::Scanner::allow).
    OriginalIf(OutputFormat),
    /// Only the grids are written, in this format.
    Convert(OutputFormat),
}

/// Which records [`Scanner::filter`](super::Scanner::filter) keeps. A `bool` converts to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Keep {
    /// Those whose verdict is true.
    True,
    /// Those whose verdict is false.
    False,
    /// The bad records, in the input's format. They are then no errors.
    Invalid,
}

impl From<bool> for Keep {
    fn from(verdict: bool) -> Self {
        if verdict { Self::True } else { Self::False }
    }
}

/// What a command writes for each record.
#[derive(Clone, Copy)]
pub(super) enum Payload<'a> {
    /// The record, with its verdict in a field of this name.
    Annotated(&'a str),
    /// The unchanged record, if it is selected. The objects of a JSON document become an array, or
    /// JSON Lines with `as_lines`.
    Selected { as_lines: bool },
    /// The same for a bad record, which has no grid that could be converted.
    Bad { as_lines: bool },
}

/// The format that the user wants.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    /// Whatever format the records have, as for standard output.
    Any,
    /// The format that the output's extension names. Records in that format stay as they are.
    Named(OutputFormat),
    /// Only the grids, in this format.
    Grids(OutputFormat),
    /// Each input has an output to itself, in its own format.
    Own,
}

impl From<FilterFormat> for Target {
    fn from(format: FilterFormat) -> Self {
        match format {
            FilterFormat::Original => Self::Any,
            FilterFormat::OriginalIf(format) => Self::Named(format),
            FilterFormat::Convert(format) => Self::Grids(format),
        }
    }
}

/// What is written.
#[derive(Clone, Copy)]
pub(super) enum OutputPlan<'a> {
    /// Only the grids.
    Grids(OutputFormat),
    /// Each grid and the added fields, as a table with this separator.
    NewTable(u8),
    /// Whole lines, unchanged. A grid that shares its line with others is written in this format.
    Lines(OutputFormat),
    /// JSON objects: in place within the text if they are annotated, and otherwise one on each
    /// line.
    Objects,
    /// JSON objects in one array.
    Items,
    /// A table's header and rows, with its own separator or the one that a single column gains.
    Table(&'a TableHeader, Option<u8>),
    /// Parquet or Arrow rows, which the frame copies from the input.
    Rows(&'a ColumnTable, Container),
    /// An empty file of this format, because there are no records to annotate.
    Blank(Option<OutputFormat>),
}

impl<'a> OutputPlan<'a> {
    /// What is written for an input, or an error that says why its records cannot go there.
    pub fn new(payload: Payload<'_>, target: Target, input: &'a InputInfo) -> Result<Self> {
        let layout = &input.layout;
        let named = match target {
            Target::Grids(format) if matches!(payload, Payload::Bad { .. }) => Some(format),
            Target::Grids(format) => return Ok(Self::Grids(format)),
            Target::Named(format) => Some(format),
            Target::Any => None,
            Target::Own => input.output.as_deref().and_then(OutputFormat::for_path),
        };
        if let Layout::Table(TableHeader { separator: Some(b'\t'), .. }) = layout
            && (input.named, named) == (Some(OutputFormat::Tsv), Some(OutputFormat::Csv))
        {
            let message = "found a table with tabs, which it keeps; name the output .tsv";
            return Err(Error::invalid(message));
        }
        // With `--out-dir`, an input whose extension does not match its content keeps both.
        let is_own = target == Target::Own;
        let wanted = named.filter(|&format| !is_own || suits(format, layout));
        let is_named_lines = is_own && named == Some(OutputFormat::Jsonl);
        match payload {
            Payload::Annotated(name) => Self::annotating(input, wanted, name),
            Payload::Selected { as_lines } => {
                Ok(Self::selecting(layout, wanted, is_own, as_lines || is_named_lines))
            }
            Payload::Bad { as_lines } => {
                Self::selecting(layout, wanted, is_own, as_lines || is_named_lines)
                    .unconverted(layout, wanted)
            }
        }
    }

    /// Turns a plan that writes only grids into one that copies the records, if there is one.
    fn unconverted(self, layout: &Layout, wanted: Option<OutputFormat>) -> Result<Self> {
        use OutputFormat::{Json, Jsonl};
        match (self, layout, wanted) {
            (Self::Grids(_), Layout::Json { .. }, None | Some(Json)) => Ok(Self::Items),
            (Self::Grids(_), Layout::Json { .. }, Some(Jsonl)) => Ok(Self::Objects),
            // These have no bad records that could be passed over.
            (_, Layout::Empty | Layout::Packed | Layout::Blocks | Layout::Cases, _) => Ok(self),
            (Self::Grids(format), ..) => {
                let message = format!("found records whose bad ones cannot be written as {format}");
                Err(Error::invalid(message).hinting(Hint::LIST_REJECTS))
            }
            _ => Ok(self),
        }
    }

    fn selecting(
        layout: &'a Layout,
        wanted: Option<OutputFormat>,
        is_own: bool,
        as_lines: bool,
    ) -> Self {
        use OutputFormat::{Blocks, G9, Json, Jsonl, Lines, Masks, Npy};
        if let Some(plan) = Self::as_a_table(layout, wanted) {
            return plan;
        }
        match (layout, wanted.filter(|_| !is_own || matches!(layout, Layout::Empty))) {
            (Layout::Json { has_objects: true, .. }, Some(Json)) if !as_lines => Self::Items,
            (Layout::Json { has_objects: true, by_line, is_array, .. }, None)
                if !as_lines && (!by_line || *is_array) =>
            {
                Self::Items
            }
            (Layout::Json { has_objects: true, .. }, None | Some(Json | Jsonl)) => Self::Objects,
            (Layout::Json { by_line: true, .. }, None | Some(Jsonl)) => Self::Lines(Jsonl),
            (Layout::Lines | Layout::Log, None | Some(Lines)) => Self::Lines(Lines),
            (Layout::Masks, None | Some(Masks)) => Self::Lines(Masks),
            (_, Some(format)) => Self::Grids(format),
            (Layout::Json { .. }, None) if is_own => Self::Grids(Json),
            (Layout::Blocks, None) if is_own => Self::Grids(Blocks),
            (Layout::Array { .. }, None) if is_own => Self::Grids(Npy),
            (Layout::Packed, None) if is_own => Self::Grids(G9),
            (_, None) => Self::Grids(Lines),
        }
    }

    fn annotating(input: &'a InputInfo, wanted: Option<OutputFormat>, name: &str) -> Result<Self> {
        use OutputFormat::{Csv, Json, Jsonl, Lines, Tsv};
        let layout = &input.layout;
        // Any text may be called `.txt`.
        let wanted =
            wanted.filter(|&format| format != Lines || matches!(layout, Layout::Columns(_)));
        let plan = match (layout, wanted) {
            (Layout::Table(_) | Layout::Columns(_), _) => Self::as_a_table(layout, wanted),
            (Layout::Json { has_objects: true, by_line, is_array, .. }, _) => {
                let is_lines = match input.named {
                    Some(Jsonl) => true,
                    // An array of one object looks like a line, and is a document.
                    Some(Json) => *by_line && !is_array,
                    _ => *by_line,
                };
                let fits = |format| format == Json || format == Jsonl && is_lines;
                wanted.is_none_or(fits).then_some(Self::Objects)
            }
            (_, Some(Tsv)) => Some(Self::NewTable(b'\t')),
            (Layout::Empty, _) if wanted != Some(Csv) => Some(Self::Blank(wanted)),
            (_, None | Some(Csv)) => Some(Self::NewTable(b',')),
            _ => None,
        };
        match plan {
            Some(Self::NewTable(_))
                if text::same_name(b"grid", name) && !matches!(layout, Layout::Empty) =>
            {
                Err(Error::invalid("found `grid`, expected a new name for the verdicts")
                    .hinting(Hint::CHOOSE_NAME))
            }
            Some(Self::Table(header, None)) => Ok(Self::Table(header, Some(b','))),
            Some(plan) => Ok(plan),
            None => Err(Error::invalid(format!(
                "found records that cannot be annotated as {}: they keep their format, and bare grids become csv",
                wanted.unwrap_or(Lines)
            ))),
        }
    }

    /// The plan for a table whose rows can stay as they are in the wanted format.
    fn as_a_table(layout: &'a Layout, wanted: Option<OutputFormat>) -> Option<Self> {
        match (layout, wanted) {
            (Layout::Columns(table), None) => Some(Self::Rows(table, table.container)),
            (Layout::Columns(table), Some(format)) => {
                Some(Self::Rows(table, format.container_for(table.container)?))
            }
            (Layout::Table(header), None) => Some(Self::Table(header, header.separator)),
            (Layout::Table(header), Some(format)) => match (format, header.separator) {
                (OutputFormat::Csv, Some(b' ' | b'|')) => None,
                (OutputFormat::Csv, own) => Some(Self::Table(header, own.or(Some(b',')))),
                (OutputFormat::Tsv, None | Some(b'\t')) => Some(Self::Table(header, Some(b'\t'))),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether the records that are written can gain fields.
    pub fn has_fields(self) -> bool {
        !matches!(self, Self::Grids(_) | Self::Lines(_) | Self::Blank(_))
    }

    /// Returns why these records cannot follow those of the `first` plan in one output, if they
    /// cannot. The text completes a sentence that starts with "found".
    pub fn difference(self, first: Self) -> Option<String> {
        let is_parquet = |container| container == Container::Parquet;
        let is_alike = match (first, self) {
            (Self::Table(first, _), Self::Table(next, _)) => return next.difference(first),
            // The frame compares their columns.
            (Self::Rows(_, first), Self::Rows(_, next)) => is_parquet(first) == is_parquet(next),
            (Self::NewTable(_), Self::NewTable(_)) => true,
            (Self::Objects | Self::Items, Self::Objects | Self::Items) => true,
            (Self::Grids(first) | Self::Lines(first), Self::Grids(next) | Self::Lines(next)) => {
                first == next
            }
            _ => false,
        };
        (!is_alike).then(|| "another format than in the first file".to_owned())
    }
}

/// Whether the extension of `format` is a truthful name for the output of an input with this
/// layout.
fn suits(format: OutputFormat, layout: &Layout) -> bool {
    match layout {
        Layout::Empty => true,
        Layout::Table(_) | Layout::Columns(_) => {
            OutputPlan::as_a_table(layout, Some(format)).is_some()
        }
        Layout::Json { has_objects: true, .. } => false,
        _ => matches!(format, OutputFormat::Csv | OutputFormat::Tsv),
    }
}
