//! The scan: it splits an input, runs the pieces on rayon, and keeps the order.

mod generate;
mod join;
mod run;

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

pub use generate::Generator;
pub(crate) use run::Tuning;

use crate::board::Table;
use crate::error::Error;
use crate::format::{Format, Options};
use crate::simd::Simd;
use crate::text::Cells;

/// More threads than this would only take memory.
const MAX_THREADS: usize = 256;

/// Reads grids from files, readers or memory, on all cores.
///
/// Each method that reads takes one [`Input`](crate::Input) or a sequence of them. It detects the
/// format and any compression of each, keeps the order, and stops at the first error.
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
    listener: Option<Arc<Listener>>,
}

type Listener = dyn Fn(Event<'_>) + Send + Sync;

/// Something that a [`Scanner`] tells on the way, in input order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An input was opened.
    #[non_exhaustive]
    Started {
        /// The name of the input.
        name: &'a str,
    },
    /// More of the current input was read.
    #[non_exhaustive]
    Progress {
        /// How many of its bytes so far, as they are stored.
        bytes: u64,
    },
    /// Title lines above the first record were passed over.
    #[non_exhaustive]
    Titles {
        /// The name of the input.
        name: &'a str,
        /// How many lines.
        lines: usize,
    },
    /// A bad record was passed over. Only the first few of each input are told.
    #[non_exhaustive]
    Invalid {
        /// What is wrong with it.
        error: &'a Error,
    },
    /// An input has ended in which bad records were passed over.
    #[non_exhaustive]
    Skipped {
        /// The name of the input.
        name: &'a str,
        /// How many records in all.
        records: u64,
    },
}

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

    /// Names the JSON key or CSV column of the grid, in any letter case. The default is `grid`. A
    /// column may also be given by its number, from 1.
    pub fn field(mut self, name: impl Into<String>) -> Self {
        self.options.field = Some(name.into());
        self
    }

    /// Reads these characters as black and white.
    pub fn cells(mut self, cells: Cells) -> Self {
        self.options.cells = cells;
        self
    }

    /// Passes over bad records where records are single lines or CSV rows, and tells of them in
    /// [`Event`]s. They keep their index, but are not counted.
    pub fn skip_invalid(mut self, skip: bool) -> Self {
        self.options.skip_invalid = skip;
        self
    }

    /// Uses this many threads, or all cores for 0. Results are the same with any number.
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

    /// Calls `listener` with each [`Event`], on any thread, one call at a time for each scan.
    pub fn on_event(self, listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    fn notify(&self, event: Event<'_>) {
        if let Some(listener) = &self.listener {
            listener(event);
        }
    }

    fn thread_count(&self) -> usize {
        thread_count(self.threads)
    }
}

/// The threads to use when the user asks for so many, or for 0.
pub(crate) fn thread_count(asked: usize) -> usize {
    let count = NonZeroUsize::new(asked).or_else(|| std::thread::available_parallelism().ok());
    count.map_or(1, NonZeroUsize::get).min(MAX_THREADS)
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
