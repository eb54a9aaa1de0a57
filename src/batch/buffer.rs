//! A growable buffer that a kernel can write into without `unsafe`.

/// A vector whose spare capacity stays initialised, so that it can be lent out as a plain slice.
#[derive(Clone, Default)]
pub(crate) struct Buffer<T> {
    storage: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> Buffer<T> {
    /// Lends `len` items past the end for writing. [`Self::advance`] then keeps those that were
    /// written.
    #[inline]
    pub fn room(&mut self, len: usize) -> &mut [T] {
        let end = self.len + len;
        if self.storage.len() < end {
            self.storage.resize(end, T::default());
        }
        &mut self.storage[self.len..end]
    }

    #[inline]
    pub fn advance(&mut self, len: usize) {
        self.len += len;
    }

    #[inline]
    pub fn extend(&mut self, items: &[T]) {
        self.room(items.len()).copy_from_slice(items);
        self.advance(items.len());
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl<T> std::ops::Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.storage[..self.len]
    }
}
