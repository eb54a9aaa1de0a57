//! One input, from its source through its format into a sink.

use super::chunked::Chunked;
use super::delivery::Delivery;
use super::flow::Flow;
use super::segmented::Segmented;
use super::{Event, Scanner};
use crate::batch::{ChunkResult, Deliver, InputInfo, Layout, Ledger, Plan, Sink};
use crate::error::{Error, ErrorKind, Finding, FindingKind, Note, Place, Result};
use crate::exec::{Pool, pipeline};
use crate::format::{self, Body, Format, Opened, Options, OutputFormat};
use crate::source::{Chunk, Compression, Cursor, Input, Meter, Partition, SizeCheck, Source};
use crate::stream::{Scratch, Worker};

/// An input is read ahead of its turn until it has this much output, or this many rejects.
const MAX_HELD_LEN: usize = 12 << 20;
const MAX_HELD_REJECTS: usize = 4096;

/// The buffers that a thread reuses from one input to the next.
pub(super) struct Tools<'a> {
    pub scratch: Scratch,
    pub chunk: Chunk<'a>,
}

/// An input that has been opened.
pub(super) struct Reading<'a, C> {
    name: String,
    size_check: SizeCheck,
    /// A note about the input's folder, which the folder's first file carries.
    folder_note: Option<Note>,
    /// The result of detection. An error is kept until the input's turn, so that errors come in
    /// order.
    detected: Result<OpenInput<'a, C>>,
}

struct OpenInput<'a, C> {
    format: Option<Format>,
    info: InputInfo,
    /// Whether the input was found in a folder, and not named by the user.
    is_found: bool,
    first_record: Place,
    plan: Plan<C>,
    /// The results that have been read ahead and not yet delivered.
    result: C,
    meter: Meter,
    flow: Box<dyn Flow<'a, C> + 'a>,
    /// Set when the reading has ended.
    outcome: Option<Result<()>>,
}

impl<'a, C: ChunkResult + Clone> Reading<'a, C> {
    pub fn open(
        scanner: &Scanner,
        mut input: Input<'a>,
        sink: &impl Sink<Chunk = C>,
        may_map: bool,
    ) -> Result<Self> {
        let policy = scanner.options.policy;
        let mut folder_note = input.folder_note.take();
        if let Some(Note { place, finding }) = &folder_note
            && !finding.is_noted(policy).map_err(|refusal| refusal.into_error(place.clone()))?
        {
            folder_note = None;
        }
        let has_binary_name = input.as_path().is_some_and(|path| {
            Format::for_path(path).is_some_and(Format::is_binary)
                || Compression::named_by(path).is_some() && input.stored_len() == Some(0)
        });
        let is_found = input.is_found();
        let info = InputInfo {
            partitions: input.as_path().map(Partition::all_of).unwrap_or_default(),
            named: input.as_path().and_then(OutputFormat::for_path),
            output: input.output.clone(),
            ..InputInfo::default()
        };
        let source = Source::open(input, &scanner.cancel)?;
        let name = source.name().to_owned();
        let size_check = source.size_check();
        let detected = OpenInput::new(scanner, source, info, is_found, sink, may_map);
        if has_binary_name
            && detected.as_ref().is_ok_and(|input| matches!(input.info.layout, Layout::Empty))
        {
            let message = "found an empty file, which is probably a failed write; expected the format that its extension names";
            policy.check(FindingKind::EmptyFile, || {
                Error::invalid(message).at(Place::whole(&name))
            })?;
        }
        Ok(Self { name, size_check, folder_note, detected })
    }

    /// Reads on this thread and holds the results, until the input's turn comes or they take too
    /// much memory.
    pub fn read_ahead(&mut self, tools: &mut Tools<'a>, is_due: &pipeline::IsDue<'_>) {
        let Ok(input) = &mut self.detected else { return };
        while input.outcome.is_none() {
            input.read_some(tools, &mut |_, _| Ok(()));
            let is_full = input.result.size() > MAX_HELD_LEN
                || input.flow.ledger().rejects.len() > MAX_HELD_REJECTS;
            if is_full || is_due() {
                return;
            }
        }
    }

    /// Reports what was read ahead, and then reads the rest: on the pool, or else on this thread.
    pub fn finish(
        self,
        delivery: &mut Delivery<'_, C>,
        tools: &mut Tools<'a>,
        pool: Option<&Pool>,
    ) -> Result<()> {
        let format = self.detected.as_ref().ok().and_then(|input| input.format);
        let is_compressed =
            self.detected.as_ref().is_ok_and(|input| input.info.compression.is_some());
        delivery.notify(Event::Started { name: &self.name, format, is_compressed });
        if let Some(note) = &self.folder_note {
            delivery.notify(Event::Noted { note });
        }
        let finished =
            self.detected.and_then(|mut input| input.finish(delivery, tools, pool).map(|()| input));
        // A file that shrank is the cause of whatever else went wrong.
        self.size_check.verify(&self.name)?;
        delivery.close(finished?.flow.ledger())
    }
}

impl<'a, C: ChunkResult + Clone> OpenInput<'a, C> {
    fn new(
        scanner: &Scanner,
        mut source: Source<'a>,
        mut info: InputInfo,
        is_found: bool,
        sink: &impl Sink<Chunk = C>,
        may_map: bool,
    ) -> Result<Self> {
        let is_named_lines = info.named == Some(OutputFormat::Jsonl);
        let mut options = Options { may_map, is_named_lines, ..scanner.options.clone() };
        let in_path = options.choice.groups.iter().filter(|field| info.partition(field).is_some());
        options.choice.partitioned = in_path.cloned().collect();
        let mut ledger = Ledger::new(Cursor::new(source.name(), scanner.simd), options.policy);
        let (Opened { body, layout }, format) = format::open(&mut source, &mut ledger, &options)
            .map_err(|error| if is_found { error.of_stray_file() } else { error })?;
        let first_record = ledger.cursor.place();
        info.layout = layout;
        let mut plan = sink.plan(&info).map_err(|error| error.or_at(|| first_record.clone()))?;
        plan.needs.rejects |= scanner.each_reject.is_some();
        ledger.wants_all_rejects = plan.needs.rejects;
        if info.layout.has_other_columns() && plan.needs.finds_dropped && !plan.needs.copies_lines {
            let finding = match info.layout {
                Layout::Array { .. } => Finding::dropped(0, "other arrays", false),
                Layout::Log => Finding::dropped(0, "text around the grids", false),
                _ => Finding::dropped(0, "other columns", true),
            };
            ledger.add_findings(&[], 0, vec![finding])?;
        }
        info.compression = source.compression;
        let meter = source.meter();
        let flow: Box<dyn Flow<'a, C> + 'a> = match body {
            Body::Stream(decoder) => {
                let max_grids = plan.max_grids();
                let max_len = max_grids.saturating_mul(info.layout.shortest_record());
                Box::new(Chunked::new(
                    source.into_chunks(may_map),
                    decoder,
                    ledger,
                    max_len,
                    scanner.tuning.chunk,
                ))
            }
            Body::Segments(segments) => Box::new(Segmented::new(segments, ledger, meter.clone())),
        };
        let result = plan.blank.clone();
        Ok(Self { format, info, is_found, first_record, plan, result, meter, flow, outcome: None })
    }

    fn read_some(&mut self, tools: &mut Tools<'a>, deliver: &mut Deliver<'_, C>) {
        tools.scratch.records.needs = self.plan.needs;
        let worker = &mut Worker { scratch: &mut tools.scratch, result: &mut self.result, deliver };
        self.outcome = match self.flow.read_some(&mut tools.chunk, worker) {
            Ok(true) => None,
            ended => Some(ended.map(drop)),
        };
    }

    fn finish(
        &mut self,
        delivery: &mut Delivery<'_, C>,
        tools: &mut Tools<'a>,
        pool: Option<&Pool>,
    ) -> Result<()> {
        let opened = delivery.collector.open(&self.info);
        opened.map_err(|error| error.or_at(|| self.first_record.clone()))?;
        delivery.deliver(&mut self.result, self.flow.ledger())?;

        let (scanner, meter) = (delivery.scanner, self.meter.clone());
        let on_progress = || scanner.notify(Event::Progress { bytes: meter.get() });
        let deliver = &mut |result: &mut C, ledger: &mut Ledger| delivery.deliver(result, ledger);
        let outcome = loop {
            if let Some(outcome) = self.outcome.take() {
                break outcome;
            }
            self.read_some(tools, deliver);
            match pool {
                _ if self.outcome.is_some() => {}
                Some(pool) => {
                    let worker = &mut Worker {
                        scratch: &mut tools.scratch,
                        result: &mut self.result,
                        deliver,
                    };
                    break self.flow.read_in_parallel(pool, &self.plan.blank, worker, &on_progress);
                }
                None => on_progress(),
            }
        };

        let ledger = self.flow.ledger();
        match &outcome {
            Ok(()) => ledger.close()?,
            // Notes may explain an error in the content, but not a failure to read or write.
            Err(error) if error.kind() != ErrorKind::Invalid => return outcome,
            Err(_) => {}
        }
        delivery.tell_notes(ledger);
        match outcome {
            Err(error) if self.is_found && ledger.cursor.records == 0 => Err(error.of_stray_file()),
            outcome => outcome.inspect(|()| on_progress()),
        }
    }
}
