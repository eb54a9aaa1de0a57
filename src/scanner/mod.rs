//! The public methods, and the wiring of sources, formats and sinks.

mod chunked;
mod context;
mod delivery;
mod event;
mod floor;
mod flow;
mod generate;
mod memory;
mod plan;
mod planner;
mod reading;
mod records;
mod run;
mod segmented;
mod totals;
mod verify;
mod visit;
mod write;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::{fmt, io};

pub use event::Event;
pub use generate::Generator;
pub use plan::{FilterFormat, Keep};
pub use verify::{Answers, Grading};

use crate::batch::{Paths, Reject};
use crate::board::Table;
use crate::error::Allow;
use crate::exec::Cancel;
use crate::format::{Format, Options, RawType};
use crate::simd::Simd;
use crate::text::Cells;

/// Reads grids from files, readers or memory, on all cores.
///
/// Each method that reads takes one [`Input`](crate::Input) or a sequence of them. It detects the
/// format and any compression of each, keeps the order, and stops at the first error. Small
/// and compressed files are read several at a time, so the sequence is asked for inputs some way
/// ahead. A reader, a pipe or standard input is not touched before its turn.
///
/// ```
/// use gridscan::{Input, Rule, Scanner, Table};
///
/// let dump = "id,grid\n1,BWB/BWW/BWB\n2,BBW/BBW/WWW\n";
/// let as_it_stands = Scanner::new().table(Table::new(Rule::new(0)));
/// let counts = as_it_stands.count(Input::reader("dump", dump.as_bytes()))?;
/// assert_eq!((counts.trues(), counts.falses()), (1, 1));
/// # Ok::<(), gridscan::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Scanner {
    pub(crate) table: Table,
    pub(crate) simd: Simd,
    pub(crate) options: Options,
    pub(crate) tuning: Tuning,
    threads: usize,
    mmap: bool,
    whole_records: bool,
    groups: Vec<String>,
    reserved: Vec<PathBuf>,
    cancel: Cancel,
    each_reject: Option<Arc<EachReject>>,
    listener: Option<Arc<Listener>>,
}

/// Settings that only tests change.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tuning {
    pub chunk: Option<usize>,

    /// Where to add up the paths that records took.
    pub paths: Option<Arc<Mutex<Paths>>>,
}

type EachReject = dyn Fn(&Reject) -> io::Result<()> + Send + Sync;
type Listener = dyn Fn(Event<'_>) + Send + Sync;

impl Scanner {
    /// A scanner with the default rule, which detects formats and uses all cores.
    pub fn new() -> Self {
        Self {
            table: Table::default(),
            simd: Simd::best(),
            options: Options::default(),
            tuning: Tuning::default(),
            threads: 0,
            mmap: true,
            whole_records: false,
            groups: Vec::new(),
            reserved: Vec::new(),
            cancel: Cancel::new(),
            each_reject: None,
            listener: None,
        }
    }

    /// Takes its verdicts from this table.
    pub fn table(self, table: Table) -> Self {
        Self { table, ..self }
    }

    /// Reads every input as this format, without detection.
    pub fn format(mut self, format: Format) -> Self {
        self.options.format = Some(format);
        self
    }

    /// Reads every input as values of this type without a header: nine for each grid, or one for a
    /// [mask](Self::masks) or for a string that holds a whole grid.
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// let dump = Input::bytes("dump", &[1, 0, 1, 0, 1, 0, 1, 0, 1]);
    /// assert_eq!(Scanner::new().raw("uint8".parse()?).count(dump)?.falses(), 1);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    pub fn raw(mut self, values: RawType) -> Self {
        self.options.raw = Some(values);
        self
    }

    /// Names the JSON key or CSV column of the grid, in any letter case. The default is `grid`. A
    /// column may also be given by its number, from 1, and `a.b` is a path into objects. A path
    /// that starts with a full stop starts at the top, and is written as in jq: `.samples[].grid`.
    pub fn field(mut self, name: impl Into<String>) -> Self {
        self.options.choice.grid = Some(name.into());
        self
    }

    /// Reads these characters as black and white.
    pub fn cells(mut self, cells: Cells) -> Self {
        self.options.cells = cells;
        self
    }

    /// Reads the grid's key or column as a mask from 0 to 511.
    pub fn masks(mut self, masks: bool) -> Self {
        self.options.choice.masks = masks;
        self
    }

    /// Reads the first row of a table as a record, and not as a header.
    pub fn no_header(mut self, no_header: bool) -> Self {
        self.options.no_header = no_header;
        self
    }

    /// Makes an error of each [`Note`](crate::error::Note).
    pub fn strict(mut self, strict: bool) -> Self {
        self.options.policy.strict = strict;
        self
    }

    /// Lifts a refusal. What is allowed gets no note, and a [strict](Self::strict) scan accepts it.
    ///
    /// ```
    /// use gridscan::{Allow, FilterFormat, Input, OutputFormat, Scanner};
    ///
    /// let dump = || Input::bytes("dump", b"id,grid\n7,BWBWBWBWB\n");
    /// let to = FilterFormat::OriginalIf(OutputFormat::Lines);
    /// let mut out = Vec::new();
    /// assert!(Scanner::new().filter(dump(), false, to, &mut out).is_err());
    /// Scanner::new().allow(Allow::DroppedFields).filter(dump(), false, to, &mut out)?;
    /// assert_eq!(out, b"BWBWBWBWB\n");
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    pub fn allow(mut self, refusal: Allow) -> Self {
        self.options.policy.allow(refusal);
        self
    }

    /// Passes over bad lines and rows, and over bad grids in well-formed JSON and in arrays. They
    /// keep their index, but are not counted as grids. To see each one, use [`Self::on_reject`]
    /// instead.
    pub fn skip_invalid(mut self, skip: bool) -> Self {
        self.options.policy.skip_invalid = skip;
        self
    }

    /// Passes over bad records, and calls `each` with every one, in order. An error from it stops
    /// the scan, and comes back as [`ErrorKind::Write`](crate::error::ErrorKind::Write).
    pub fn on_reject(
        self,
        each: impl Fn(&Reject) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { each_reject: Some(Arc::new(each)), ..self.skip_invalid(true) }
    }

    /// Makes [`Self::tally`] and [`Self::grade`] also count for each value of this key or column.
    /// Records without a value form the group `null`.
    pub fn group_by(self, field: impl Into<String>) -> Self {
        Self { groups: vec![field.into()], ..self }
    }

    /// Divides each group by one more field.
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// let log = Input::bytes("log", b"model,temp,grid\na,0,BWBWBWBWB\na,1,BBBBBBBBB\n");
    /// let tally = Scanner::new().group_by("model").then_by("temp").tally(log, None)?;
    /// let names: Vec<_> = tally.nested_groups(2).map(|(names, _)| names).collect();
    /// assert_eq!(names, [["a", "0"], ["a", "1"]]);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    pub fn then_by(mut self, field: impl Into<String>) -> Self {
        self.groups.push(field.into());
        self
    }

    /// Makes [`Self::filter`] write the objects of a JSON document as JSON Lines, and not as an
    /// array.
    pub fn whole_records(self, whole_records: bool) -> Self {
        Self { whole_records, ..self }
    }

    /// Names a file that the caller writes during the scan, such as one of rejects.
    /// [`Self::annotate_into`] and [`Self::filter_into`] refuse to give an output that name.
    #[doc(hidden)]
    pub fn reserve_output(mut self, path: impl Into<PathBuf>) -> Self {
        self.reserved.push(path.into());
        self
    }

    /// Uses at most this many threads. Results are the same with any number.
    ///
    /// The default is 0, which stands for `RAYON_NUM_THREADS`, or else all cores. Each scan then
    /// starts one pool, if its input is large enough. Inside a rayon pool it uses that pool
    /// instead, and starts no thread.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Whether to map regular files into memory, which is the default, or to read them.
    ///
    /// **A mapped file must not change during the scan.** If another program shortens it, the
    /// system raises `SIGBUS`, which ends a process that does not handle it; this library installs
    /// no signal handlers. Turn mapping off for files that may change. Reading takes about twice
    /// as long, and reports a file that shrinks as an error.
    pub fn mmap(self, mmap: bool) -> Self {
        Self { mmap, ..self }
    }

    /// Uses these vector instructions instead of the best there are.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Whether to use templates, the structural scan and dictionaries, which is the default. Without
    /// them each record is parsed by itself, to the same results. It shows what they gain.
    #[doc(hidden)]
    pub fn fast_paths(mut self, fast_paths: bool) -> Self {
        self.options.is_plain = !fast_paths;
        self
    }

    /// Stops scanning when `cancel` is cancelled.
    pub fn cancel_on(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// Calls `listener` with each [`Event`], on any thread, one call at a time for each scan.
    pub fn on_event(self, listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    fn notify(&self, event: Event<'_>) {
        if let Some(listener) = &self.listener {
            listener(event);
        }
    }
}

impl Default for Scanner {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Scanner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scanner")
            .field("table", &self.table)
            .field("simd", &format_args!("{}", self.simd))
            .field("options", &self.options)
            .field("threads", &self.threads)
            .field("mmap", &self.mmap)
            .finish_non_exhaustive()
    }
}
