//! Encodes the parts of an output in parallel, and writes them in order.

use std::io;

use super::error::{Fallible, guarded};
use crate::error::Error;
use crate::exec::{Pool, pipeline};

/// Runs `work` on each job on the pool, and hands the results to `finish` in the jobs' order.
pub(super) fn in_order<J: Send, R: Send>(
    pool: &Pool,
    mut next_job: impl FnMut() -> Fallible<Option<J>> + Send,
    work: impl Fn(J) -> Fallible<R> + Sync,
    mut finish: impl FnMut(R) -> Fallible<()> + Send,
) -> io::Result<()> {
    let mut has_failed = false;
    let mut outcome = Ok(());
    // The pipeline's own result only repeats that `outcome` holds an error.
    let _ = pipeline::run(
        pool,
        usize::MAX,
        || (None, None),
        |(job, _)| {
            *job = if has_failed { None } else { guarded(&mut next_job).transpose() };
            has_failed |= matches!(job, Some(Err(_)));
            job.is_some().into()
        },
        |(job, result), _| *result = job.take().map(|job| guarded(|| work(job?))),
        |(_, result)| {
            outcome = result.take().map_or(Ok(()), |result| guarded(|| finish(result?)));
            outcome.as_ref().map_err(|_| Error::cancelled()).copied()
        },
    );
    outcome
}
