//! An ordered pipeline: items are produced in order, processed in parallel, and consumed in order,
//! in bounded memory.
//!
//! # How it works
//!
//! There is a fixed set of *slots*, two more than threads. Each holds one item, such as a chunk of
//! input and its result. Every thread runs the same loop:
//!
//! ```text
//! fill     take a free slot, fill it, and give it the next number    one thread at a time
//! work     process the slot                                          all threads at once
//! finish   hand the slot in, then consume every slot whose turn      one thread at a time
//!          has come, and free it
//! ```
//!
//! No thread is set aside for reading or writing. So both overlap with the work, and the bytes that
//! a thread has read are still in its cache when it decodes them. If finishing is slow, the free
//! slots run out and filling waits, which is what bounds memory.
//!
//! # Example
//!
//! With two threads, where slot 0 takes longest:
//!
//! ```text
//! thread A   fill 0 | work 0 . . . . . . . . . . . . . . . | finish 0, 1, 2 | fill 4 …
//! thread B          | fill 1 | work 1 | fill 2 | work 2 | fill 3 | work 3 . . | finish 3 …
//! ```
//!
//! B hands in 1 and 2 before their turn, leaves them in the queue, and goes on. A finishes them
//! after 0.
//!
//! # Why it is right
//!
//! Only the slot whose number equals `turn` is finished, and `turn` advances only afterwards, so
//! results are consumed once each and in order. The first error in input order is therefore the one
//! reported.
//!
//! The pipeline cannot deadlock in a rayon pool that it shares with other work. The calling thread
//! can run every step alone, and never waits for a helper that has not started. A helper that finds
//! no work returns to the pool after a short wait.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use rayon::Scope;

use super::{Pool, lock};
use crate::error::Result;

/// Slots beyond one for each thread, so that a thread that finishes out of turn need not wait.
pub(crate) const SPARE_SLOTS: usize = 2;
/// How long a helper waits for work before it returns to its pool. It is started again when there
/// is work.
const HELPER_WAIT: Duration = Duration::from_millis(5);

/// Tells a worker whether its slot is due: all earlier slots are finished, or the run has failed. A
/// worker with a large result can wait for this and then stream it.
pub(crate) type IsDue<'a> = dyn Fn() -> bool + 'a;

/// What `fill` has done with a slot.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Filled {
    /// The input is exhausted, and the slot is unused.
    No,
    Yes,
    /// The slot is filled, and filling the next may block for ever, as on a quiet pipe. The next
    /// fill starts only after this slot is finished, so that an error in it is not held up.
    BeforeWait,
}

impl From<bool> for Filled {
    fn from(is_filled: bool) -> Self {
        if is_filled { Self::Yes } else { Self::No }
    }
}

/// Runs the pipeline on at most `max_threads` threads, until `fill` has no more items. `finish`
/// gets the slots in the order in which they were filled, and its first error ends the run.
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

/// The part of [`run`] that is not generic. It knows slots only by index, so it is compiled once
/// and not for each sink.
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
    /// The slots that have been handed in and wait for their turn, by number.
    done: BTreeMap<u64, usize>,
    /// The `fill` callback. A thread takes it out while it fills a slot.
    fill: Option<Fill<'a>>,
    filled: u64,
    /// The number of the next slot to finish.
    turn: u64,
    /// Filling pauses until `turn` reaches this number.
    fill_from_turn: u64,
    /// How many more helpers may be started.
    idle_helpers: usize,
    /// Whether filling has stopped.
    has_ended: bool,
    /// Whether finishing has stopped too, after an error or a panic.
    has_failed: bool,
    outcome: Result<()>,
}

impl SlotQueue<'_> {
    fn can_fill(&self) -> bool {
        self.fill.is_some() && !self.free.is_empty() && self.turn >= self.fill_from_turn
    }
}

impl Pipeline<'_> {
    /// One thread's loop. Returns when the input is exhausted, or when no slot was free for
    /// `patience`.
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

    /// Takes a free slot and fills it. Returns the slot's number and its index.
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

    /// Queues a processed slot, and then finishes every slot whose turn has come.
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

/// Stops the pipeline if a callback panics, so that the other threads do not wait for this one for
/// ever.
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
