//! Work on many threads, taken up and finished in order, in bounded memory.
//!
//! ```text
//! each thread:
//!     take a free slot and fill it        one thread at a time, which numbers the slots
//!     work on it                          all threads at once
//!     hand it in, and finish every slot whose turn has come
//! ```
//!
//! Every thread does all three, so reading overlaps with decoding and writing, and what a thread
//! reads is still in its cache when it decodes. A slow finish holds back the slots, and with them
//! everything else.
//!
//! It cannot deadlock in a shared pool, because nothing waits for a task that has not started, and
//! a helper waits only briefly for anything. The calling thread can do it all alone.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use rayon::Scope;

use super::{Pool, lock};
use crate::error::Result;

/// Slots beyond one for each thread, so that a thread that finishes out of turn need not wait.
pub(crate) const SPARE_SLOTS: usize = 2;
/// A helper that finds no work for this long goes back to its pool, until there is some.
const HELPER_WAIT: Duration = Duration::from_millis(5);

/// Tells a slot's worker whether it is wanted now: all before it are finished, or the run is over.
pub(crate) type IsDue<'a> = dyn Fn() -> bool + 'a;

/// What `fill` has done with a slot.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Filled {
    /// There is no more.
    No,
    Yes,
    /// Filling the next may take for ever. That must not hold up an error, so it starts only when
    /// this one is finished.
    BeforeWait,
}

impl From<bool> for Filled {
    fn from(is_filled: bool) -> Self {
        if is_filled { Self::Yes } else { Self::No }
    }
}

/// Fills slots with `fill` until it has no more, runs `work` on them on at most `max_threads`,
/// and hands them to `finish` in the order in which they were filled. The first error of `finish`
/// ends it all.
pub(crate) fn run<T: Send>(
    pool: &Pool,
    max_threads: usize,
    new_slot: impl FnMut() -> T,
    mut fill: impl FnMut(&mut T) -> Filled + Send,
    work: impl Fn(&mut T, &IsDue<'_>) + Sync,
    mut finish: impl FnMut(&mut T) -> Result<()> + Send,
) -> Result<()> {
    let threads = pool.threads().min(max_threads).max(1);
    // Only one thread has a slot's index at a time, so these locks never wait.
    let slots: Vec<_> =
        std::iter::repeat_with(new_slot).map(Mutex::new).take(threads + SPARE_SLOTS).collect();
    run_on_indices(
        pool,
        threads,
        &mut |index| fill(&mut lock(&slots[index])),
        &|index, is_due| work(&mut lock(&slots[index]), is_due),
        &mut |index| finish(&mut lock(&slots[index])),
    )
}

/// It knows slots only by their indices, so it is compiled once and not for each sink.
fn run_on_indices<'a>(
    pool: &Pool,
    threads: usize,
    fill: Fill<'a>,
    work: Work<'a>,
    finish: Finish<'a>,
) -> Result<()> {
    let pipeline = Pipeline {
        queue: Mutex::new(SlotQueue {
            free: (0..threads + SPARE_SLOTS).collect(),
            done: BTreeMap::new(),
            fill: Some(fill),
            filled: 0,
            turn: 0,
            fill_from_turn: 0,
            idle_helpers: threads - 1,
            has_ended: false,
            has_failed: false,
            outcome: Ok(()),
        }),
        changed: Condvar::new(),
        work,
        finish: Mutex::new(finish),
    };
    if threads == 1 {
        pipeline.serve(None, Duration::MAX);
    } else {
        pool.scope(|scope| pipeline.serve(scope, Duration::MAX));
    }
    pipeline.queue.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

type Fill<'a> = &'a mut (dyn FnMut(usize) -> Filled + Send);
type Work<'a> = &'a (dyn Fn(usize, &IsDue<'_>) + Sync);
type Finish<'a> = &'a mut (dyn FnMut(usize) -> Result<()> + Send);

struct Pipeline<'a> {
    queue: Mutex<SlotQueue<'a>>,
    changed: Condvar,
    work: Work<'a>,
    /// Only the thread that holds the slot whose turn it is locks this.
    finish: Mutex<Finish<'a>>,
}

struct SlotQueue<'a> {
    free: Vec<usize>,
    /// Slots that wait for their turn, by number.
    done: BTreeMap<u64, usize>,
    /// Absent while a thread is filling a slot.
    fill: Option<Fill<'a>>,
    filled: u64,
    /// The number of the next slot to finish.
    turn: u64,
    /// No slot is filled before this turn has come.
    fill_from_turn: u64,
    /// How many more helpers may be started.
    idle_helpers: usize,
    /// No more slots are to be filled.
    has_ended: bool,
    /// No more are to be finished either.
    has_failed: bool,
    outcome: Result<()>,
}

impl SlotQueue<'_> {
    fn can_fill(&self) -> bool {
        self.fill.is_some() && !self.free.is_empty() && self.turn >= self.fill_from_turn
    }
}

impl Pipeline<'_> {
    /// Works until there is no more to fill, or nothing to do for as long as `patience`.
    fn serve<'scope>(&'scope self, scope: Option<&Scope<'scope>>, patience: Duration) {
        let _guard = FailOnPanic(self);
        while let Some((number, slot)) = self.take(patience) {
            if let Some(scope) = scope {
                self.start_helper(scope);
            }
            let is_due = || {
                let queue = lock(&self.queue);
                queue.turn == number || queue.has_failed
            };
            (self.work)(slot, &is_due);
            self.hand_in(number, slot);
        }
    }

    fn start_helper<'scope>(&'scope self, scope: &Scope<'scope>) {
        let mut queue = lock(&self.queue);
        if queue.idle_helpers == 0 || queue.free.is_empty() {
            return;
        }
        queue.idle_helpers -= 1;
        drop(queue);
        scope.spawn(move |scope| {
            self.serve(Some(scope), HELPER_WAIT);
            lock(&self.queue).idle_helpers += 1;
        });
    }

    /// The next slot, filled, and its number.
    fn take(&self, patience: Duration) -> Option<(u64, usize)> {
        let must_wait = |queue: &mut SlotQueue<'_>| !queue.can_fill() && !queue.has_ended;
        let (mut queue, _) =
            self.changed.wait_timeout_while(lock(&self.queue), patience, must_wait).ok()?;
        if queue.has_ended || !queue.can_fill() {
            return None;
        }
        let fill = queue.fill.take()?;
        let slot = queue.free.pop()?;
        let number = queue.filled;
        drop(queue);

        let filled = fill(slot);
        let is_filled = filled != Filled::No;

        let mut queue = lock(&self.queue);
        queue.fill = Some(fill);
        queue.filled += 1;
        queue.has_ended |= !is_filled;
        if filled == Filled::BeforeWait {
            queue.fill_from_turn = queue.filled;
        }
        drop(queue);
        if is_filled {
            self.changed.notify_one();
            return Some((number, slot));
        }
        self.changed.notify_all();
        None
    }

    /// Leaves a slot for its turn, and finishes all whose turn has come.
    fn hand_in(&self, number: u64, slot: usize) {
        let mut queue = lock(&self.queue);
        queue.done.insert(number, slot);
        loop {
            let turn = queue.turn;
            let Some(slot) = queue.done.remove(&turn) else { return };
            drop(queue);
            if let Err(error) = lock(&self.finish)(slot) {
                return self.fail(Err(error));
            }
            queue = lock(&self.queue);
            queue.turn += 1;
            queue.free.push(slot);
            self.changed.notify_one();
        }
    }

    fn fail(&self, outcome: Result<()>) {
        let mut queue = lock(&self.queue);
        queue.outcome = outcome;
        queue.has_ended = true;
        queue.has_failed = true;
        self.changed.notify_all();
    }
}

/// The other threads must not wait for one that has panicked in a callback.
struct FailOnPanic<'p, 'a>(&'p Pipeline<'a>);

impl Drop for FailOnPanic<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.fail(Ok(()));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    use std::time::Duration;

    use super::{Filled, SPARE_SLOTS, run};
    use crate::error::Error;
    use crate::exec::Pool;

    /// Runs the numbers below `count` with a seeded delay at each stage. `fails` cannot finish.
    fn finished(seed: u64, threads: usize, count: u64, fails: Option<u64>) -> Vec<u64> {
        let dawdle = |number: u64, stage: u64| match fastrand::Rng::with_seed(
            seed << 16 | number << 2 | stage,
        )
        .u8(..60)
        {
            0 => std::thread::sleep(Duration::from_millis(7)),
            1..20 => std::thread::sleep(Duration::from_micros(50)),
            _ => {}
        };
        let (mut numbers, mut order) = (0..count, Vec::new());
        let (in_flight, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let outcome = run(
            &Pool::new(threads),
            usize::MAX,
            || 0,
            |slot| {
                let Some(number) = numbers.next() else { return Filled::No };
                let may_wait = |number: u64| number % 11 == 5;
                assert!(number == 0 || !may_wait(number - 1) || done.load(SeqCst) as u64 == number);
                assert!(in_flight.fetch_add(1, SeqCst) < threads + SPARE_SLOTS);
                dawdle(number, 0);
                *slot = number;
                if may_wait(number) { Filled::BeforeWait } else { Filled::Yes }
            },
            |&mut number, is_due| {
                dawdle(number, 1);
                assert!(fails.is_some() || !is_due() || done.load(SeqCst) as u64 == number);
            },
            |&mut number| {
                dawdle(number, 2);
                order.push(number);
                done.fetch_add(1, SeqCst);
                in_flight.fetch_sub(1, SeqCst);
                if Some(number) == fails { Err(Error::invalid("failed")) } else { Ok(()) }
            },
        );
        assert_eq!(outcome.is_err(), fails.is_some());
        order
    }

    #[test]
    fn slots_finish_in_order_up_to_the_first_error_under_any_timing() {
        for seed in 0..40 {
            let threads = 1 + seed as usize % 5;
            assert_eq!(finished(seed, threads, 30, None), Vec::from_iter(0..30));
            let fails = seed * 7 % 30;
            assert_eq!(finished(seed, threads, 30, Some(fails)), Vec::from_iter(0..=fails));
        }
    }
}
