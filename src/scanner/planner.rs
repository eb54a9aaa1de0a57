//! Turns the [output plan](super::plan) of each input into a format's writer and frame.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::plan::{OutputPlan, Payload, Target};
use super::{Scanner, context};
use crate::batch::{
    Added, ContextField, Frame, Framing, Headed, InputInfo, Layout, Needs, RecordWriter,
    VerdictField,
};
use crate::column::Choice;
use crate::error::{Error, FindingKind, Hint, Result, quoted};
use crate::exec::{Pool, lock};
use crate::format::{LineWriter, ObjectWriter, OutputFormat, csv, dataframe};
use crate::sink::Phrases;
use crate::source::Partition;
use crate::text;

pub(super) struct Planner<'a> {
    scanner: &'a Scanner,
    payload: Payload<'a>,
    target: Target,
    /// Whether several files may go into the one output.
    pub is_joined: bool,
    /// The fields that tell where a record came from, without their values.
    context: Vec<ContextField>,
    /// The pool on which a frame encodes. The scan's own threads are occupied while a frame writes.
    pool: Arc<Pool>,
    phrases: Mutex<HashMap<OutputFormat, Arc<Phrases>>>,
}

impl<'a> Planner<'a> {
    pub fn new(scanner: &'a Scanner, payload: Payload<'a>, target: Target) -> Self {
        let pool = Arc::new(Pool::new(scanner.threads));
        let (context, phrases) = Default::default();
        Self { scanner, payload, target, is_joined: false, context, pool, phrases }
    }

    /// Lets records gain the partitions in which these `paths` differ, and these `groups`.
    pub fn keep_context(&mut self, paths: &[InputInfo], groups: &[String]) {
        self.context = context::fields(groups, paths, !self.finds_dropped());
    }

    /// Names the fields that records gain, for a reader to look out for.
    pub fn tell_readers(&self, choice: &mut Choice) {
        choice.added = self.verdict_name().map(str::to_owned);
        let partitions = self.context.iter().skip(choice.groups.len());
        choice.gained = partitions.map(|field| field.name.clone()).collect();
    }

    fn verdict_name(&self) -> Option<&str> {
        match self.payload {
            Payload::Annotated(name) => Some(name),
            Payload::Selected { .. } | Payload::Bad { .. } => None,
        }
    }

    fn plan<'i>(&self, input: &'i InputInfo) -> Result<OutputPlan<'i>> {
        let gains_column = |field: &ContextField| {
            field.is_partition && !input.layout.has_column(field.name.as_bytes())
        };
        Ok(match OutputPlan::new(self.payload, self.target, input)? {
            OutputPlan::Table(header, None) if self.context.iter().any(gains_column) => {
                OutputPlan::Table(header, Some(b','))
            }
            plan => plan,
        })
    }

    /// Whether a field that the output would lack stops the run. Asking for only the grids drops
    /// fields on purpose.
    fn finds_dropped(&self) -> bool {
        !matches!(self.target, Target::Grids(_))
            && self.scanner.options.policy.refuses(FindingKind::DroppedFields)
    }

    /// The fields that the records of an input gain under this plan.
    fn added(&self, plan: OutputPlan<'_>, input: &InputInfo) -> Result<Added> {
        let is_gained = |field: &&ContextField| match plan {
            // Only the reader can tell whether an object has the field.
            OutputPlan::Objects | OutputPlan::Items => true,
            _ => field.is_partition && !input.layout.has_column(field.name.as_bytes()),
        };
        let gained = self.context.iter().filter(is_gained);
        let context: Vec<_> = gained.map(|field| context::valued(field, input)).collect();
        let name = self.verdict_name();
        let is_new_table = matches!(plan, OutputPlan::NewTable(_));
        for field in &context {
            let is_named = |name| text::same_name(field.name.as_bytes(), name);
            if name.is_some_and(is_named) {
                let name = quoted(field.name.as_bytes());
                let message =
                    format!("found the partition {name}, expected a new name for the verdicts");
                return Err(Error::invalid(message).hinting(Hint::CHOOSE_NAME));
            } else if is_new_table && is_named("grid") {
                return Err(lost(field.name.as_bytes()));
            }
        }
        let verdicts =
            name.map(|name| VerdictField { name: name.to_owned(), table: self.scanner.table });
        Ok(Added { context, verdicts, may_drop: !self.finds_dropped(), simd: self.scanner.simd })
    }

    /// Refuses two inputs whose paths differ in a partition that their records would not keep.
    fn check_partitions(&self, first: &InputInfo, next: &InputInfo) -> Result<()> {
        let has_fields = self.plan(next)?.has_fields();
        let is_lost = |Partition { key, .. }: &&Partition| {
            let name = String::from_utf8_lossy(key);
            let is_gained =
                self.context.iter().any(|field| text::same_name(name.as_bytes(), &field.name));
            first.partition(&name) != next.partition(&name)
                && !(has_fields && is_gained || next.layout.has_column(key))
        };
        match next.partitions.iter().chain(&first.partitions).find(is_lost) {
            Some(partition) if self.finds_dropped() => Err(lost(&partition.key)),
            _ => Ok(()),
        }
    }

    fn phrases(&self, format: OutputFormat) -> Arc<Phrases> {
        let new = || Arc::new(Phrases::new(format.phrases()));
        lock(&self.phrases).entry(format).or_insert_with(new).clone()
    }
}

/// The error for a partition that the output has no place for.
fn lost(key: &[u8]) -> Error {
    let message = format!(
        "found another {} than in the first file, which only the path has and the output would drop",
        quoted(key)
    );
    Error::invalid(message).hinting(Hint::WRITE_APART).also_hinting(Hint::ALLOW_DROPPED_FIELDS)
}

impl Framing for Planner<'_> {
    fn writer(&self, input: &InputInfo) -> Result<(Arc<dyn RecordWriter>, Needs)> {
        let plan = self.plan(input)?;
        let added = self.added(plan, input)?;
        let keeps_all = added.verdicts.is_some() && matches!(plan, OutputPlan::Objects);
        let writer: Arc<dyn RecordWriter> = match plan {
            OutputPlan::Grids(format) => self.phrases(format),
            OutputPlan::Blank(_) => self.phrases(OutputFormat::Lines),
            OutputPlan::NewTable(separator) => csv::new_table(separator, &added),
            OutputPlan::Lines(format) => Arc::new(LineWriter { bare: self.phrases(format) }),
            OutputPlan::Objects | OutputPlan::Items => Arc::new(ObjectWriter::new(
                added,
                self.scanner.options.cells.clone(),
                self.phrases(OutputFormat::Jsonl),
            )),
            OutputPlan::Table(header, separator) => {
                Arc::new(csv::TableWriter::new(header, separator, added))
            }
            OutputPlan::Rows(table, _) => dataframe::row_marker(table, added),
        };
        let is_json = |format| matches!(format, OutputFormat::Json | OutputFormat::Jsonl);
        let needs = Needs {
            finds_dropped: self.finds_dropped() && !keeps_all,
            strict_json: matches!(self.target, Target::Named(format) if is_json(format))
                && !matches!(plan, OutputPlan::Grids(_))
                && !input.named.is_some_and(is_json),
            ..writer.needs()
        };
        Ok((writer, needs))
    }

    fn frame(&self, input: &InputInfo) -> Result<Box<dyn Frame>> {
        let plan = self.plan(input)?;
        let added = self.added(plan, input)?;
        Ok(match plan {
            OutputPlan::Grids(format) => format.frame(None),
            OutputPlan::Blank(Some(format)) => format.blank_verdicts(&self.scanner.table),
            OutputPlan::Blank(None) | OutputPlan::Lines(_) | OutputPlan::Objects => {
                Headed::boxed("")
            }
            OutputPlan::Items => OutputFormat::Json.frame(None),
            OutputPlan::NewTable(separator) => csv::frame(&input.layout, Some(separator), &added),
            OutputPlan::Table(_, separator) => csv::frame(&input.layout, separator, &added),
            OutputPlan::Rows(table, to) => {
                dataframe::row_copier(table, &added, self.is_joined, to, self.pool.clone())?
            }
        })
    }

    fn check_next(&self, first: &InputInfo, next: &InputInfo) -> Result<Added> {
        self.check_partitions(first, next)?;
        let is_document = |input: &InputInfo| {
            !matches!(input.layout, Layout::Json { by_line: true, is_array: false, .. })
        };
        let is_one_document = self.target == Target::Named(OutputFormat::Json)
            && matches!(self.payload, Payload::Annotated(_))
            && (is_document(first) || is_document(next));
        let message = match self.plan(next)?.difference(self.plan(first)?) {
            Some(difference) => {
                format!("found {difference}, expected one format and schema for all")
            }
            None if is_one_document => {
                "found a second JSON document, expected one for a .json file".to_owned()
            }
            None => return self.added(self.plan(next)?, next),
        };
        Err(Error::invalid(message).hinting(Hint::WRITE_APART))
    }
}
