//! Exponential backoff, for trying something less and less often while it does not pay.

/// A wait that doubles each time it is started, up to `MAX` units of other work.
#[derive(Clone, Copy, Default)]
pub(crate) struct Backoff<const MAX: usize> {
    /// What is left of the current wait.
    left: usize,
    /// The length of the last wait.
    last: usize,
}

impl<const MAX: usize> Backoff<MAX> {
    #[inline]
    pub fn is_over(&self) -> bool {
        self.left == 0
    }

    /// Counts `work` units towards the current wait.
    #[inline]
    pub fn pass(&mut self, work: usize) {
        self.left = self.left.saturating_sub(work);
    }

    /// Starts a wait of twice the last one, plus `extra`.
    pub fn wait_longer(&mut self, extra: usize) {
        self.last = MAX.min(2 * self.last + extra);
        self.left = self.last;
    }

    /// Ends the wait, and makes the next a short one.
    pub fn reset(&mut self) {
        *self = Self::default();
    }
}
