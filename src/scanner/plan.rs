//! The output plan: decides what is written for the records of an input, before any output is
//! opened.
//!
//! # How it works
//!
//! `annotate`, `filter` and `verify --wrong` all ask [`Planner::plan`], which looks at three
//! things:
//!
//! - the [`Payload`], which says whether records gain a verdict or are selected;
//! - the [`Target`], which is the format that the user asked for, if any;
//! - the input's [`Layout`].
//!
//! The result is an [`OutputPlan`]. The sink's way of writing each record, the frame around the
//! records, and the check that several inputs fit one output are all derived from it.
//!
//! # Example
//!
//! ```text
//! filter ids.csv                    Table            the header, then the rows unchanged
//! filter ids.csv --to g9            Grids(G9)        only the grids, as the user asked
//! filter ids.csv -o kept.parquet    Grids(Parquet)   refused, since the ids would be lost
//! annotate grids.txt                Verdicts(b',')   a new table with `grid` and `result`
//! annotate log.jsonl -o out.csv     none             refused, since objects stay JSON
//! ```
//!
//! # Why it is right
//!
//! The plan is a pure function of those three things, so the parts of an output cannot disagree. It
//! does not have to know which fields the records have. Unless the user asked for the grids alone,
//! [`Planner::finds_dropped`] makes the reader report any field that the plan has no place for, and
//! the policy turns that report into a refusal.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::Scanner;
use crate::batch::{
    Change, Container, Frame, Framing, Headed, InputInfo, Layout, RowStore, TableHeader,
};
use crate::board::Table;
use crate::error::{Error, FindingKind, Hint, Policy, Result, quoted};
use crate::exec::{Pool, lock};
use crate::format::OutputFormat;
use crate::sink::{Annotation, Copier, Copying, Encoded};
use crate::source::Partition;
use crate::text;

/// How [`Scanner::filter`] writes the grids that it keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FilterFormat {
    /// Lines, rows and JSON objects stay as they are, with their other fields and the header. Other
    /// records are written as [`OutputFormat::Lines`].
    Original,
    /// Records that have this format stay as they are, and others are converted to it. Both this
    /// and [`Self::Original`] refuse to drop a field, unless that is [allowed](Scanner::allow).
    OriginalIf(OutputFormat),
    /// Only the grids are written, in this format.
    Convert(OutputFormat),
}

/// What a command writes for each record.
#[derive(Clone, Copy)]
pub(super) enum Payload<'a> {
    /// The record, with its verdict in a field of this name.
    Annotated(&'a str),
    /// The unchanged record, if it is selected. The objects of a JSON document become an array, or
    /// JSON Lines with `as_lines`.
    Selected { as_lines: bool },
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

enum OutputPlan<'a> {
    /// Only the grids.
    Grids(OutputFormat),
    /// Each grid and its verdict, as a table with this separator.
    Verdicts(u8),
    /// Whole lines, unchanged. A grid that shares its line with others is written in this format.
    Lines(OutputFormat),
    /// JSON objects: in place within the text if they are annotated, and otherwise one on each
    /// line.
    Objects,
    /// JSON objects in one array.
    Items,
    /// A table's header and rows. A table of one column gains this separator, if there is one.
    Table(&'a TableHeader, Option<u8>),
    /// Parquet or Arrow rows, which the frame copies from the input.
    Rows(&'a Arc<dyn RowStore>, Container),
    /// An empty file of this format, because there are no records to annotate.
    Blank(Option<OutputFormat>),
}

pub(super) struct Planner<'a> {
    payload: Payload<'a>,
    target: Target,
    table: Table,
    policy: Policy,
    /// The hint to give if the inputs cannot share one output.
    pub hint_on_mixing: Option<Hint>,
    /// Whether several files may go into the one output.
    pub is_joined: bool,
    /// The pool on which a frame encodes. The scan's own threads are occupied while a frame writes.
    pool: Arc<Pool>,
    encoded: Mutex<HashMap<OutputFormat, Encoded>>,
}

impl<'a> Planner<'a> {
    pub fn new(scanner: &Scanner, payload: Payload<'a>, target: Target) -> Self {
        Self {
            payload,
            target,
            table: scanner.table,
            policy: scanner.options.policy,
            hint_on_mixing: matches!(payload, Payload::Annotated(_)).then_some(Hint::WRITE_APART),
            is_joined: false,
            pool: Arc::new(Pool::new(scanner.threads)),
            encoded: Mutex::default(),
        }
    }

    /// Whether readers must report fields that the output would lack. Asking for only the grids
    /// drops them on purpose.
    pub fn finds_dropped(&self) -> bool {
        !matches!(self.target, Target::Grids(_)) && self.policy.refuses(FindingKind::DroppedFields)
    }

    /// What is written for an input, or an error that says why its records cannot go there.
    fn plan<'i>(&self, input: &'i InputInfo) -> Result<OutputPlan<'i>> {
        let named = match self.target {
            Target::Grids(format) => return Ok(OutputPlan::Grids(format)),
            Target::Named(format) => Some(format),
            Target::Any => None,
            Target::Own => input.output.as_deref().and_then(OutputFormat::for_path),
        };
        // With `--out-dir`, an input whose extension does not match its content keeps both.
        let wanted =
            named.filter(|&format| self.target != Target::Own || suits(format, &input.layout));
        match self.payload {
            Payload::Annotated(name) => annotating(&input.layout, wanted, name),
            Payload::Selected { as_lines } => {
                Ok(self.selecting(&input.layout, wanted, named, as_lines))
            }
        }
    }

    fn selecting<'i>(
        &self,
        layout: &'i Layout,
        wanted: Option<OutputFormat>,
        own_name: Option<OutputFormat>,
        as_lines: bool,
    ) -> OutputPlan<'i> {
        use OutputFormat::{Blocks, G9, Json, Jsonl, Lines, Masks, Npy};
        if let Some(plan) = as_a_table(layout, wanted) {
            return plan;
        }
        let is_own = self.target == Target::Own;
        let as_lines = as_lines || is_own && own_name == Some(Jsonl);
        match (layout, wanted.filter(|_| !is_own || matches!(layout, Layout::Empty))) {
            (Layout::Json { has_objects: true, .. }, Some(Json)) if !as_lines => OutputPlan::Items,
            (Layout::Json { has_objects: true, by_line, is_array }, None)
                if !as_lines && (!by_line || *is_array) =>
            {
                OutputPlan::Items
            }
            (Layout::Json { has_objects: true, .. }, None | Some(Json | Jsonl)) => {
                OutputPlan::Objects
            }
            (Layout::Json { by_line: true, .. }, None | Some(Jsonl)) => OutputPlan::Lines(Jsonl),
            (Layout::Lines, None | Some(Lines)) | (Layout::Masks, None) => OutputPlan::Lines(Lines),
            (Layout::Masks, Some(Masks)) => OutputPlan::Lines(Masks),
            (_, Some(format)) => OutputPlan::Grids(format),
            (Layout::Json { .. }, None) if is_own => OutputPlan::Grids(Json),
            (Layout::Blocks, None) if is_own => OutputPlan::Grids(Blocks),
            (Layout::Array { .. }, None) if is_own => OutputPlan::Grids(Npy),
            (Layout::Packed, None) if is_own => OutputPlan::Grids(G9),
            (_, None) => OutputPlan::Grids(Lines),
        }
    }

    /// How the selected records of an input are written.
    pub fn copier(&self, input: &InputInfo) -> Result<Copier> {
        let (copying, format) = match self.plan(input)? {
            OutputPlan::Grids(format) => (Copying::Grids, format),
            OutputPlan::Lines(format) => (Copying::Lines, format),
            OutputPlan::Objects => (Copying::Objects, OutputFormat::Jsonl),
            OutputPlan::Items => (Copying::Items, OutputFormat::Json),
            OutputPlan::Table(_, Some(separator)) => {
                (Copying::Fields(separator), OutputFormat::Lines)
            }
            OutputPlan::Rows(..) => (Copying::Rows, OutputFormat::Lines),
            _ => (Copying::Lines, OutputFormat::Lines),
        };
        let encoded = lock(&self.encoded)
            .entry(format)
            .or_insert_with(|| Encoded::new(format.phrases()))
            .clone();
        Ok(Copier::new(copying, encoded, self.finds_dropped()))
    }

    /// How the records of an input take their verdicts.
    pub fn annotation(&self, input: &InputInfo) -> Result<Annotation> {
        Ok(match self.plan(input)? {
            OutputPlan::Table(TableHeader { separator: Some(own), .. }, _) => Annotation::Row(*own),
            OutputPlan::Table(_, gained) => Annotation::Field(gained.unwrap_or(b',')),
            OutputPlan::Objects => Annotation::Key,
            OutputPlan::Rows(..) => Annotation::Column,
            OutputPlan::Verdicts(separator) => Annotation::Bare(separator),
            _ => Annotation::Bare(b','),
        })
    }
}

/// The partitions in an input's path that neither its columns nor the path of its output keep.
fn lost_partitions(input: &InputInfo) -> Vec<&Partition> {
    let kept = input.output.as_deref().map(Partition::all_of).unwrap_or_default();
    let is_lost = |partition: &&Partition| {
        !kept.contains(partition) && !input.layout.has_column(&partition.key)
    };
    input.partitions.iter().filter(is_lost).collect()
}

/// Whether the extension of `format` is a truthful name for the output of an input with this
/// layout.
fn suits(format: OutputFormat, layout: &Layout) -> bool {
    match layout {
        Layout::Empty => true,
        Layout::Table(_) | Layout::Columns(_) => as_a_table(layout, Some(format)).is_some(),
        Layout::Json { has_objects: true, .. } => false,
        _ => matches!(format, OutputFormat::Csv | OutputFormat::Tsv),
    }
}

/// The plan for a table whose rows can stay as they are in the wanted format.
fn as_a_table(layout: &Layout, wanted: Option<OutputFormat>) -> Option<OutputPlan<'_>> {
    match (layout, wanted) {
        (Layout::Columns(store), None) => Some(OutputPlan::Rows(store, store.container())),
        (Layout::Columns(store), Some(format)) => {
            Some(OutputPlan::Rows(store, format.container_for(store.container())?))
        }
        (Layout::Table(header), None) => Some(OutputPlan::Table(header, None)),
        (Layout::Table(header), Some(format)) => match (format, header.separator) {
            (OutputFormat::Csv, None) => Some(OutputPlan::Table(header, Some(b','))),
            (OutputFormat::Tsv, None) => Some(OutputPlan::Table(header, Some(b'\t'))),
            (OutputFormat::Csv, Some(b' ' | b'|')) => None,
            (OutputFormat::Csv, _) | (OutputFormat::Tsv, Some(b'\t')) => {
                Some(OutputPlan::Table(header, None))
            }
            _ => None,
        },
        _ => None,
    }
}

fn annotating<'i>(
    layout: &'i Layout,
    wanted: Option<OutputFormat>,
    name: &str,
) -> Result<OutputPlan<'i>> {
    use OutputFormat::{Csv, Json, Jsonl, Lines, Tsv};
    // Any text may be called `.txt`.
    let wanted = wanted.filter(|&format| format != Lines || matches!(layout, Layout::Columns(_)));
    let plan = match (layout, wanted) {
        (Layout::Table(_) | Layout::Columns(_), _) => as_a_table(layout, wanted),
        (Layout::Json { has_objects: true, by_line, .. }, _) => wanted
            .is_none_or(|format| format == Json || format == Jsonl && *by_line)
            .then_some(OutputPlan::Objects),
        (_, Some(Tsv)) => Some(OutputPlan::Verdicts(b'\t')),
        (Layout::Empty, _) if wanted != Some(Csv) => Some(OutputPlan::Blank(wanted)),
        (_, None | Some(Csv)) => Some(OutputPlan::Verdicts(b',')),
        _ => None,
    };
    match plan {
        Some(OutputPlan::Verdicts(_))
            if text::same_name(b"grid", name) && !matches!(layout, Layout::Empty) =>
        {
            Err(Error::invalid("found `grid`, expected a new name for the verdicts")
                .hinting(Hint::CHOOSE_NAME))
        }
        Some(plan) => Ok(plan),
        None => Err(Error::invalid(format!(
            "found records that cannot be annotated as {}: they keep their format, and bare grids become csv",
            wanted.unwrap_or(Lines)
        ))),
    }
}

impl Framing for Planner<'_> {
    fn frame(&self, input: &InputInfo) -> Result<Box<dyn Frame>> {
        Ok(match (self.plan(input)?, self.payload) {
            (OutputPlan::Rows(store, to), payload) => {
                let change = match payload {
                    Payload::Annotated(name) => Change::Annotate(name.to_owned()),
                    Payload::Selected { .. } => Change::Filter,
                };
                store.clone().frame(change, self.is_joined, to, self.pool.clone())?
            }
            (OutputPlan::Blank(Some(format)), _) => format.blank_verdicts(&self.table),
            (OutputPlan::Blank(None), _) => Box::new(Headed(Vec::new())),
            (_, Payload::Annotated(name)) => self.annotation(input)?.frame(&input.layout, name),
            (OutputPlan::Grids(format), _) => format.frame(None),
            (OutputPlan::Items, _) => OutputFormat::Json.frame(None),
            (OutputPlan::Table(header, _), _) => {
                let lines = text::with_line_end(header.lines.clone());
                Box::new(Headed([input.layout.byte_order_mark(), &lines].concat()))
            }
            _ => Box::new(Headed(Vec::new())),
        })
    }

    fn check_next(&self, first: &InputInfo, next: &InputInfo) -> Result<()> {
        let is_document = |input: &InputInfo| {
            !matches!(input.layout, Layout::Json { by_line: true, is_array: false, .. })
        };
        let is_one_document = self.target == Target::Named(OutputFormat::Json)
            && (is_document(first) || is_document(next));
        let is_annotated = matches!(self.payload, Payload::Annotated(_));
        let difference = match (self.plan(first)?, self.plan(next)?) {
            (OutputPlan::Table(first, _), OutputPlan::Table(next, _)) => next.difference(first),
            (OutputPlan::Rows(first, to), OutputPlan::Rows(next, other))
                if (to == Container::Parquet) == (other == Container::Parquet) =>
            {
                next.difference(&**first)?
            }
            (
                OutputPlan::Items | OutputPlan::Grids(OutputFormat::Json),
                OutputPlan::Items | OutputPlan::Grids(OutputFormat::Json),
            )
            | (OutputPlan::Items, OutputPlan::Objects) => None,
            (OutputPlan::Objects, OutputPlan::Objects) if is_one_document && is_annotated => {
                let message = "found a second JSON document, expected one for a .json file";
                return Err(Error::invalid(message).hinting(Hint::WRITE_APART));
            }
            (OutputPlan::Objects, OutputPlan::Objects)
            | (OutputPlan::Verdicts(_), OutputPlan::Verdicts(_)) => None,
            (
                OutputPlan::Grids(_) | OutputPlan::Lines(_) | OutputPlan::Objects,
                OutputPlan::Grids(_)
                | OutputPlan::Lines(_)
                | OutputPlan::Objects
                | OutputPlan::Items,
            ) if !is_annotated => None,
            _ => Some("another format than in the first file".to_owned()),
        };
        let Some(difference) = difference else { return Ok(()) };
        let expected = match (&first.layout, &next.layout) {
            (Layout::Table(_), _) | (_, Layout::Table(_)) if !is_annotated => "one CSV header",
            _ => "one format and schema",
        };
        Err(Error::invalid(format!("found {difference}, expected {expected} for all"))
            .hinting(self.hint_on_mixing))
    }

    fn check_partitions(&self, first: &InputInfo, next: &InputInfo) -> Result<()> {
        let (lost_first, lost_next) = (lost_partitions(first), lost_partitions(next));
        let differs = |partition: &&&Partition| {
            !(lost_first.contains(partition) && lost_next.contains(partition))
        };
        match lost_next.iter().chain(&lost_first).find(differs) {
            Some(Partition { key, .. }) if self.finds_dropped() => {
                let message = format!(
                    "found another {} than in the first file, which only the path has and the output would drop",
                    quoted(key)
                );
                let hint =
                    if self.target == Target::Own { Hint::NAME_PARENT } else { Hint::WRITE_APART };
                self.policy
                    .check(FindingKind::DroppedFields, || Error::invalid(message).hinting(hint))
            }
            _ => Ok(()),
        }
    }
}
