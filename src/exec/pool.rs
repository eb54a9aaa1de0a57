//! The threads of one scan.

use std::sync::OnceLock;

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};

/// More threads than this would only take memory.
const MAX_THREADS: usize = 256;

/// The caller's rayon pool if the scan runs inside one, and otherwise one of its own.
///
/// It is never the global pool, which does not survive a `fork` and cannot be sized for one scan.
pub(crate) struct Pool {
    /// With the calling thread. Counting the cores reads several files, so it waits until they are wanted.
    threads: OnceLock<usize>,
    is_callers: bool,
    /// Started when it is first needed. Without it, the calling thread works alone.
    own: OnceLock<Option<ThreadPool>>,
}

impl Pool {
    /// At most `asked` threads, or for 0 as many as rayon would use.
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

    /// How many threads a library that brings its own may start.
    pub fn threads_to_start(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if self.is_callers { 0 } else { self.threads().min(cores) }
    }

    /// Runs `work` on the calling thread, and waits for all that it spawns. It gets no scope if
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
