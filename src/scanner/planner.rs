//! Turns the [output plan](super::plan) of each input into a format's writer and frame.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::Scanner;
use super::plan::{OutputPlan, Payload, Target};
use crate::batch::{
    Added, Frame, Framing, Headed, InputInfo, Layout, Needs, RecordWriter, VerdictField,
};
use crate::column::Choice;
use crate::error::{Error, FindingKind, Hint, Result, quoted};
use crate::exec::{Pool, lock};
use crate::format::{LineWriter, ObjectWriter, OutputFormat, csv, dataframe};
use crate::sink::Phrases;
use crate::source::Partition;

pub(super) struct Planner<'a> {
    scanner: &'a Scanner,
    payload: Payload<'a>,
    target: Target,
    /// Whether several files may go into the one output.
    pub is_joined: bool,
    /// The pool on which a frame encodes. The scan's own threads are occupied while a frame writes.
    pool: Arc<Pool>,
    phrases: Mutex<HashMap<OutputFormat, Arc<Phrases>>>,
}

impl<'a> Planner<'a> {
    pub fn new(scanner: &'a Scanner, payload: Payload<'a>, target: Target) -> Self {
        let pool = Arc::new(Pool::new(scanner.threads));
        Self { scanner, payload, target, is_joined: false, pool, phrases: Mutex::default() }
    }

    /// Names the fields that records gain, for a reader to look out for.
    pub fn tell_readers(&self, choice: &mut Choice) {
        choice.added = self.added().verdicts.map(|field| field.name);
    }

    fn plan<'i>(&self, input: &'i InputInfo) -> Result<OutputPlan<'i>> {
        OutputPlan::new(self.payload, self.target, input)
    }

    /// Whether a field that the output would lack stops the run. Asking for only the grids drops
    /// fields on purpose.
    fn finds_dropped(&self) -> bool {
        !matches!(self.target, Target::Grids(_))
            && self.scanner.options.policy.refuses(FindingKind::DroppedFields)
    }

    fn added(&self) -> Added {
        let verdicts = match self.payload {
            Payload::Annotated(name) => {
                Some(VerdictField { name: name.to_owned(), table: self.scanner.table })
            }
            Payload::Selected { .. } => None,
        };
        Added { verdicts, simd: self.scanner.simd }
    }

    fn phrases(&self, format: OutputFormat) -> Arc<Phrases> {
        let new = || Arc::new(Phrases::new(format.phrases()));
        lock(&self.phrases).entry(format).or_insert_with(new).clone()
    }
}

/// The partitions in an input's path that its columns do not keep.
fn lost_partitions(input: &InputInfo) -> Vec<&Partition> {
    input.partitions.iter().filter(|partition| !input.layout.has_column(&partition.key)).collect()
}

impl Framing for Planner<'_> {
    fn writer(&self, input: &InputInfo) -> Result<(Arc<dyn RecordWriter>, Needs)> {
        let (plan, added) = (self.plan(input)?, self.added());
        let keeps_all = added.verdicts.is_some() && matches!(plan, OutputPlan::Objects);
        let writer: Arc<dyn RecordWriter> = match plan {
            OutputPlan::Grids(format) => self.phrases(format),
            OutputPlan::Blank(_) => self.phrases(OutputFormat::Lines),
            OutputPlan::NewTable(separator) => csv::new_table(separator, &added),
            OutputPlan::Lines(format) => Arc::new(LineWriter { bare: self.phrases(format) }),
            OutputPlan::Objects | OutputPlan::Items => Arc::new(ObjectWriter::new(
                added,
                self.scanner.options.cells.clone(),
                matches!(plan, OutputPlan::Objects),
                self.phrases(OutputFormat::Jsonl),
            )),
            OutputPlan::Table(header, separator) => {
                Arc::new(csv::TableWriter::new(header, separator, added))
            }
            OutputPlan::Rows(table, _) => dataframe::row_marker(table, added),
        };
        let needs = Needs { finds_dropped: self.finds_dropped() && !keeps_all, ..writer.needs() };
        Ok((writer, needs))
    }

    fn frame(&self, input: &InputInfo) -> Result<Box<dyn Frame>> {
        let added = self.added();
        Ok(match self.plan(input)? {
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
            None => return Ok(self.added()),
        };
        Err(Error::invalid(message).hinting(Hint::WRITE_APART))
    }
}

impl Planner<'_> {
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
                let hint = Hint::WRITE_APART;
                let policy = self.scanner.options.policy;
                policy.check(FindingKind::DroppedFields, || Error::invalid(message).hinting(hint))
            }
            _ => Ok(()),
        }
    }
}
