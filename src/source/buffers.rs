//! Memory for bytes whose length a file claims. It may be refused, and it is used again.

use std::io;
use std::sync::{Arc, Mutex};

use bytes::Bytes;

use crate::exec::lock;

/// The most that one page or buffer may claim to hold.
const MAX_LEN: usize = 1 << 30;
/// The allocator keeps smaller ones itself, but gives the pages of larger ones back to the system.
const MIN_KEPT_LEN: usize = 64 << 10;
const MAX_SPARE_LEN: usize = 32 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Buffers {
    spare: Arc<Mutex<Vec<Vec<u8>>>>,
}

impl Buffers {
    /// So many bytes, all of which `fill` has to overwrite.
    pub fn filled(
        &self,
        len: usize,
        fill: impl FnOnce(&mut [u8]) -> io::Result<()>,
    ) -> io::Result<Bytes> {
        let mut storage = self.take_spare(len).map_or_else(|| zeros(len), Ok)?;
        fill(&mut storage[..len])?;
        Ok(Bytes::from_owner(Lent { storage, len, home: self.clone() }))
    }

    fn take_spare(&self, len: usize) -> Option<Vec<u8>> {
        let mut spare = (len >= MIN_KEPT_LEN).then(|| lock(&self.spare))?;
        let fitting = spare.iter().rposition(|storage| (len..2 * len).contains(&storage.len()))?;
        Some(spare.remove(fitting))
    }
}

/// With some room, since the pages of a column are nearly but not just equally long.
fn zeros(len: usize) -> io::Result<Vec<u8>> {
    check_claim(len)?;
    bytemuck::try_zeroed_vec(len + len / 16).map_err(|()| refused(len))
}

/// Makes room for `more` items that a file claims.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> io::Result<()> {
    check_claim(len_with(items, more))?;
    grow(items, more)
}

/// Makes room for `more` items, as for a copy of a page. If memory is refused, that is an error.
pub(crate) fn grow<T>(items: &mut Vec<T>, more: usize) -> io::Result<()> {
    items.try_reserve(more).map_err(|_| refused(len_with(items, more)))
}

fn len_with<T>(items: &[T], more: usize) -> usize {
    items.len().saturating_add(more).saturating_mul(size_of::<T>())
}

fn check_claim(len: usize) -> io::Result<()> {
    if len <= MAX_LEN {
        return Ok(());
    }
    let message = "found a page or a buffer that claims more than 1 GiB, which is the limit";
    Err(io::Error::new(io::ErrorKind::Unsupported, message))
}

fn refused(len: usize) -> io::Error {
    let message = format!("there is no memory for a page or a buffer of {len} bytes");
    io::Error::new(io::ErrorKind::OutOfMemory, message)
}

struct Lent {
    storage: Vec<u8>,
    len: usize,
    home: Buffers,
}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        &self.storage[..self.len]
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if (MIN_KEPT_LEN..MAX_SPARE_LEN).contains(&self.storage.len()) {
            let mut spare = lock(&self.home.spare);
            spare.push(std::mem::take(&mut self.storage));
            while spare.iter().map(Vec::len).sum::<usize>() > MAX_SPARE_LEN {
                spare.remove(0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_used_again_once_it_is_free_and_a_wild_claim_is_an_error() {
        let buffers = Buffers::default();
        let filled = |len, byte| {
            let fill = |room: &mut [u8]| {
                room[0] += byte;
                Ok(())
            };
            buffers.filled(len, fill)
        };
        let first = filled(100_000, 1).unwrap();
        assert_eq!(filled(100_000, 2).unwrap()[0], 2);
        drop(first);
        assert_eq!(filled(99_000, 4).unwrap()[0], 5);
        assert!(filled(MAX_LEN + 1, 0).unwrap_err().to_string().contains("1 GiB"));
    }
}
