//! Work on many threads, taken up and finished in order, in bounded memory.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::error::Result;

/// Slots beyond one for each thread, so that a thread that finishes out of turn need not wait.
const SPARE_SLOTS: usize = 2;

/// Fills slots with `fill` until it returns false, runs `work` on them in parallel, and hands them
/// to `finish` in the order in which they were filled. The first error of `finish` ends it all.
///
/// Every thread does all three, so reading overlaps with decoding and writing, and what a thread
/// reads is still in its cache when it decodes. A slow `finish` holds back the slots, and with
/// them everything else.
pub(crate) fn run<T: Send>(
    threads: usize,
    new_slot: impl FnMut() -> T,
    fill: impl FnMut(&mut T) -> bool + Send,
    work: impl Fn(&mut T) + Sync,
    finish: impl FnMut(&mut T) -> Result<()> + Send,
) -> Result<()> {
    let free = std::iter::repeat_with(new_slot).take(threads + SPARE_SLOTS).collect();
    let pipeline = Pipeline {
        board: Mutex::new(Board {
            free,
            done: BTreeMap::new(),
            turn: 0,
            stopped: false,
            outcome: Ok(()),
        }),
        slot_freed: Condvar::new(),
        fill: Mutex::new((fill, 0)),
        finish: Mutex::new(finish),
    };
    // If the system has no threads to give, this one does it all.
    let helpers =
        (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads - 1).build());
    match helpers {
        Some(Ok(pool)) => pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| pipeline.serve(&work));
            pipeline.serve(&work);
        }),
        _ => pipeline.serve(&work),
    }
    std::mem::replace(&mut lock(&pipeline.board).outcome, Ok(()))
}

struct Pipeline<T, Fill, Finish> {
    board: Mutex<Board<T>>,
    slot_freed: Condvar,
    /// With the number of slots filled so far.
    fill: Mutex<(Fill, u64)>,
    finish: Mutex<Finish>,
}

struct Board<T> {
    free: Vec<T>,
    /// Slots that wait for their turn, by number.
    done: BTreeMap<u64, T>,
    turn: u64,
    /// No more slots are to be filled.
    stopped: bool,
    outcome: Result<()>,
}

impl<T, Fill: FnMut(&mut T) -> bool, Finish: FnMut(&mut T) -> Result<()>>
    Pipeline<T, Fill, Finish>
{
    fn serve(&self, work: impl Fn(&mut T)) {
        // However a thread leaves, also by a panic in a callback, the others must not wait for it.
        let _stop = OnDrop(|| {
            lock(&self.board).stopped = true;
            self.slot_freed.notify_all();
        });
        while let Some((number, mut slot)) = self.take() {
            work(&mut slot);
            self.hand_in(number, slot);
        }
    }

    fn take(&self) -> Option<(u64, T)> {
        let board = self
            .slot_freed
            .wait_while(lock(&self.board), |board| board.free.is_empty() && !board.stopped);
        let mut slot = board.ok().filter(|board| !board.stopped)?.free.pop()?;
        let (fill, filled) = &mut *lock(&self.fill);
        *filled += 1;
        fill(&mut slot).then(|| (*filled - 1, slot))
    }

    /// Leaves a slot for its turn, and finishes all whose turn has come.
    fn hand_in(&self, number: u64, slot: T) {
        let mut board = lock(&self.board);
        board.done.insert(number, slot);
        while let Some(mut slot) = {
            let turn = board.turn;
            board.done.remove(&turn)
        } {
            drop(board);
            let finished = lock(&self.finish)(&mut slot);
            board = lock(&self.board);
            if finished.is_err() {
                (board.outcome, board.stopped) = (finished, true);
                return;
            }
            board.turn += 1;
            board.free.push(slot);
            self.slot_freed.notify_one();
        }
    }
}

/// A poisoned lock means that a panic is already on its way to the caller.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
