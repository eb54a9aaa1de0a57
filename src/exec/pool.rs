//! The threads of one scan.

use std::sync::OnceLock;

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};

/// More threads than this would only take memory.
const MAX_THREADS: usize = 256;

/// The caller's rayon pool if the scan runs inside one, and otherwise one of its own.
///
/// It is never the global pool, which does not survive a `fork` and cannot be sized for one scan.
pub(crate) struct Pool {
    /// The number of threads, including the caller. Counting the cores reads several files, so it
    /// is done on first use.
    threads: OnceLock<usize>,
    is_callers: bool,
    /// The scan's own pool, started on first use. It is `None` if the calling thread works alone.
    own: OnceLock<Option<ThreadPool>>,
}

impl Pool {
    /// Returns a pool of at most `asked` threads. For 0, it has as many as rayon would use.
    pub fn new(asked: usize) -> Self {
        let is_callers = rayon::current_thread_index().is_some();
        let threads = match (asked, is_callers) {
            (0, true) => rayon::current_num_threads(),
            (_, true) => rayon::current_num_threads().min(asked),
            (_, false) => asked,
        };
        let threads = if threads == 0 { OnceLock::new() } else { threads.into() };
        Self { threads, is_callers, own: OnceLock::new() }
    }

    pub fn threads(&self) -> usize {
        let threads = match self.own.get() {
            Some(own) => own.as_ref().map_or(1, |pool| pool.current_num_threads() + 1),
            None => *self.threads.get_or_init(default_threads),
        };
        threads.min(MAX_THREADS)
    }

    /// How many threads a library with threads of its own, such as zstd, may start.
    pub fn threads_to_start(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if self.is_callers { 0 } else { self.threads().min(cores) }
    }

    /// Runs `work` on the calling thread, and waits for all that it spawns. The scope is `None` if
    /// there is no other thread.
    pub fn scope<'scope>(&self, work: impl FnOnce(Option<&Scope<'scope>>)) {
        if self.is_callers {
            return rayon::in_place_scope(|scope| work(Some(scope)));
        }
        let start = || match self.threads() - 1 {
            0 => None,
            helpers => ThreadPoolBuilder::new().num_threads(helpers).build().ok(),
        };
        match self.own.get_or_init(start) {
            Some(pool) => pool.in_place_scope(|scope| work(Some(scope))),
            None => work(None),
        }
    }
}

fn default_threads() -> usize {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
}
