//! What the writers of both formats need: threads, a place for bytes to wait, and a way to copy values.

use std::io::{self, Seek, Write};
use std::ops::Range;

use tempfile::{SpooledData, SpooledTempFile};

use crate::error::Error;
use crate::exec::{Pool, pipeline};
use crate::source;

const MAX_SPOOL_IN_MEMORY: usize = 16 << 20;

/// Runs `work` on each job on the pool, and hands the results to `finish` in the jobs' order.
pub(super) fn in_order<J: Send, R: Send>(
    pool: &Pool,
    mut jobs: impl Iterator<Item = io::Result<J>> + Send,
    work: impl Fn(J) -> io::Result<R> + Sync,
    mut finish: impl FnMut(R) -> io::Result<()> + Send,
) -> io::Result<()> {
    let mut has_failed = false;
    let mut outcome = Ok(());
    // It has no error of its own.
    let _ = pipeline::run(
        pool,
        usize::MAX,
        || (None, None),
        |(job, _)| {
            *job = if has_failed { None } else { jobs.next() };
            has_failed |= matches!(job, Some(Err(_)));
            job.is_some().into()
        },
        |(job, result), _| *result = job.take().map(|job| job.and_then(&work)),
        |(_, result)| {
            outcome = result.take().map_or(Ok(()), |result| result.and_then(&mut finish));
            outcome.as_ref().map_err(|_| Error::cancelled()).copied()
        },
    );
    outcome
}

/// Bytes that wait for what has to stand before them: in memory, or in a file if they are many.
pub(super) struct Spool {
    bytes: SpooledTempFile,
    pub len: u64,
}

impl Spool {
    pub fn new() -> Self {
        Self { bytes: SpooledTempFile::new(MAX_SPOOL_IN_MEMORY), len: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.len += bytes.len() as u64;
        self.bytes.write_all(bytes).map_err(source::in_temporary_file)
    }

    pub fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        match self.bytes.into_inner() {
            SpooledData::InMemory(bytes) => out.write_all(bytes.get_ref()),
            SpooledData::OnDisk(mut file) => {
                file.rewind()?;
                io::copy(&mut io::BufReader::with_capacity(1 << 20, file), out).map(drop)
            }
        }
    }
}

/// Appends a part of `bytes`. A short one is copied at a fixed width, which spares a call.
#[inline(always)]
pub(super) fn append(out: &mut Vec<u8>, bytes: &[u8], part: Range<usize>) {
    const WIDTH: usize = 16;
    match bytes[part.start..].first_chunk::<WIDTH>() {
        Some(wide) if part.len() <= WIDTH => {
            let end = out.len() + part.len();
            out.extend_from_slice(wide);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&bytes[part]),
    }
}
