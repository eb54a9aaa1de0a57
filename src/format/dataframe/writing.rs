//! What the writers of both formats need: threads, a place for bytes to wait, and a way to copy values.

use std::fs::File;
use std::io::{self, Seek, Write};

use crate::column::Extents;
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
#[derive(Default)]
pub(super) struct Spool {
    file: Option<File>,
    /// They follow what is in the file.
    pieces: Vec<Vec<u8>>,
    len_in_memory: usize,
    pub len: u64,
}

impl Spool {
    pub fn push(&mut self, bytes: Vec<u8>) -> io::Result<()> {
        self.len += bytes.len() as u64;
        self.len_in_memory += bytes.capacity();
        self.pieces.push(bytes);
        if self.len_in_memory > MAX_SPOOL_IN_MEMORY {
            self.spill().map_err(source::in_temporary_file)
        } else {
            Ok(())
        }
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        let file = self.file.insert(file);
        self.len_in_memory = 0;
        self.pieces.drain(..).try_for_each(|piece| file.write_all(&piece))
    }

    pub fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(mut file) = self.file {
            file.rewind()?;
            io::copy(&mut io::BufReader::with_capacity(1 << 20, file), out)?;
        }
        self.pieces.iter().try_for_each(|piece| out.write_all(piece))
    }
}

/// Appends the values at these indices, each with so many bytes before it. Those fill its slot, if it has one.
pub(super) fn gather(
    out: &mut Vec<u8>,
    bytes: &[u8],
    extents: &Extents,
    before: usize,
    indices: &[u32],
) -> io::Result<()> {
    fn fixed<const N: usize>(room: &mut [u8], bytes: &[u8], indices: &[u32]) {
        let values = bytes.as_chunks::<N>().0;
        room.as_chunks_mut()
            .0
            .iter_mut()
            .zip(indices)
            .for_each(|(to, &index)| *to = values[index as usize]);
    }
    /// A short value is copied at this width, which spares a call.
    const WIDTH: usize = 32;
    let part = |&index: &u32| {
        let value = extents.get(index as usize);
        value.start - before..value.end
    };
    let len = match extents {
        Extents::Even { used, .. } => indices.len() * (before + used.len()),
        Extents::Listed(_) => indices.iter().map(|index| part(index).len()).sum(),
    };
    let start = out.len();
    source::grow(out, len + WIDTH)?;
    out.resize(start + len + WIDTH, 0);
    let room = &mut out[start..];
    match extents {
        Extents::Even { stride: 1, .. } => fixed::<1>(room, bytes, indices),
        Extents::Even { stride: 4, .. } => fixed::<4>(room, bytes, indices),
        Extents::Even { stride: 8, .. } => fixed::<8>(room, bytes, indices),
        Extents::Even { stride: 16, .. } => fixed::<16>(room, bytes, indices),
        _ => {
            let mut at = 0;
            for part in indices.iter().map(part) {
                match bytes[part.start..].first_chunk::<WIDTH>() {
                    Some(wide) if part.len() <= WIDTH => room[at..at + WIDTH].copy_from_slice(wide),
                    _ => room[at..at + part.len()].copy_from_slice(&bytes[part.clone()]),
                }
                at += part.len();
            }
        }
    }
    out.truncate(start + len);
    Ok(())
}
